package decode

// Writing an instruction's results. They are held back until it has been lowered, so that it reads its sources first.

import (
	"maps"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// write is a result that waits for its instruction's end.
type write struct {
	to   ptxplus.Word
	part ptxplus.Part
	from value
}

func requireWritable(o *ptxplus.Operand) {
	fillsBothHalves := o.Part >= ptxplus.LoLo && o.Part <= ptxplus.HiLo
	isFixed := func(w ptxplus.Word) bool { return !w.Kind.IsRegister() && w.Kind != ptxplus.Discard }
	if o.Marks != 0 || fillsBothHalves || o.IsAddress || slices.ContainsFunc(o.Words, isFixed) {
		failf(o.Pos, "a destination must be registers or _, without marks")
	}
}

// setWords writes as many of a destination's words as there are values.
func (l *lowering) setWords(i int, values ...value) {
	o := l.operand(i)
	for n, word := range o.Words[:min(len(o.Words), len(values))] {
		if word.Kind != ptxplus.Discard {
			l.writes = append(l.writes, write{word, o.Part, values[n]})
		}
	}
}

// setPair writes a destination of one or two words.
func (l *lowering) setPair(i int, p pair) { l.setWords(i, p[:]...) }

// set writes a word, extended with zeros.
func (l *lowering) set(i int, v value) { l.setWords(i, v, zero) }

// setTyped writes an integer of a type, extended with zeros.
func (l *lowering) setTyped(i int, p pair, t wire.NumberType) {
	if t.Width < 64 {
		p = pair{l.and(p[0], literal(lowBits(t.Width))), zero}
	}
	l.setPair(i, p)
}

// discards reports whether nothing is kept of a destination.
func (l *lowering) discards(i int) bool {
	return !slices.ContainsFunc(l.operand(i).Words, func(w ptxplus.Word) bool { return w.Kind != ptxplus.Discard })
}

func (l *lowering) commit() {
	writes := l.writes
	l.writes = nil
	// Converting a result comes before any move, while the steps that it may fold into its own are still valid.
	for i, w := range writes {
		if w.part == ptxplus.Whole && !l.isBound(w.to) {
			writes[i].from = l.as(l.registerOf(w.to).kind, w.from)
		}
	}
	for i, w := range writes {
		if w.part != ptxplus.Whole {
			w.from = l.inserted(w)
		}
		if l.isBound(w.to) {
			l.temporaries[w.to.Number] = w.from
			continue
		}
		to := l.registerOf(w.to)
		from := l.as(to.kind, w.from)
		for later := i + 1; later < len(writes); later++ {
			writes[later].from = l.preserved(writes[later].from, to)
		}
		for _, number := range slices.Sorted(maps.Keys(l.temporaries)) {
			l.temporaries[number] = l.preserved(l.temporaries[number], to)
		}
		l.move(to, from)
	}
}

// isBound reports whether a word is only a name for a value, and has no row.
func (l *lowering) isBound(w ptxplus.Word) bool {
	return w.Kind == ptxplus.Temporary && l.temporaries != nil
}

func (l *lowering) as(kind valueKind, v value) value {
	if kind == mask {
		return l.nonzero(v)
	}
	return l.rows(v)[0]
}

// inserted gives the whole word after a write to a part of it.
func (l *lowering) inserted(w write) value {
	whole := zero
	if _, written := l.temporaries[w.to.Number]; written || !l.isBound(w.to) {
		whole = l.read(w.to)
	}
	shift, width := fieldOf(w.part)
	kept := lowBits(width) << shift
	return l.merge(rotatedField{w.from, -shift % 32, kept}, rotatedField{whole, 0, ^kept})
}

// preserved gives a value that stays what it is now when a register is written.
func (l *lowering) preserved(v, written value) value {
	if !v.shares(written) {
		return v
	}
	return l.emit(copyOf(v), v.kind)[0]
}

func copyOf(v value) step {
	if v.kind == mask {
		return step{op: wire.OpMaskAnd, sources: []value{v, always}}
	}
	return step{op: wire.OpMove, sources: []value{v}}
}

// move writes a register. A uniform one gets the value of the first lane that takes part.
func (l *lowering) move(to, from value) {
	s := copyOf(from)
	if to.isUniform {
		s = step{op: choose(to.kind == mask, wire.OpMaskBroadcast, wire.OpBroadcast), sources: []value{from}}
	}
	s.results = []value{to}
	l.emit(s)
	l.settled = len(l.steps)
}
