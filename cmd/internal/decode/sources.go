package decode

// Reading an instruction's operands.

import (
	"math"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

func (l *lowering) operand(i int) *ptxplus.Operand { return &l.instruction.Operands[i] }

// registerOf returns the place of a word that is a register.
func (l *lowering) registerOf(w ptxplus.Word) value {
	switch w.Kind {
	case ptxplus.Predicate:
		return value{kind: mask, index: firstPredicate + uint16(w.Number)}
	case ptxplus.UniformPredicate:
		return value{kind: mask, index: firstUniformPredicate + uint16(w.Number), isUniform: true}
	}
	return value{kind: row, index: l.kernel.rowOf(register{w.Kind, w.Number}), isUniform: w.Kind == ptxplus.Uniform}
}

func (l *lowering) read(w ptxplus.Word) value {
	switch w.Kind {
	case ptxplus.Immediate:
		return literal(w.Number)
	case ptxplus.Discard:
		return zero
	case ptxplus.Label:
		return literal(l.table.Address + w.Number)
	case ptxplus.Special:
		return l.special(w.Name)
	case ptxplus.Constant:
		if uint64(w.Number)+4 > l.kernel.bankBytes(uint32(w.Index)) {
			l.emit(step{op: wire.OpMissConstant})
			return zero
		}
		return pooledFrom(wire.SourceBank, uint32(w.Index), w.Number)
	case ptxplus.DataLow, ptxplus.DataHigh:
		address := pooledFrom(wire.SourceSection, uint32(w.Index), w.Number)
		address.pool.Shift = choose[uint8](w.Kind == ptxplus.DataHigh, 32, 0)
		return address
	}
	if w.Kind != ptxplus.Temporary || l.temporaries == nil {
		return l.registerOf(w)
	}
	v, written := l.temporaries[w.Number]
	if !written {
		failf(l.instruction.Pos, "$t%d is read before its slot has written it", w.Number)
	}
	return v
}

// readWords gives so many words of a list, with zeros past its end.
func (l *lowering) readWords(words []ptxplus.Word, count int) []value {
	values := make([]value, count)
	for n := range values {
		values[n] = zero
		if n < len(words) {
			values[n] = l.read(words[n])
		}
	}
	return values
}

func requireValue(o *ptxplus.Operand) {
	if o.IsAddress {
		failf(o.Pos, "an address where a value belongs")
	}
}

// words gives so many words of an operand that can have no marks.
func (l *lowering) words(i, count int) []value {
	o := l.operand(i)
	requireValue(o)
	if o.Marks != 0 || o.Part != ptxplus.Whole {
		failf(o.Pos, "this operand of %s takes no mark and no part", l.instruction.Mnemonic)
	}
	return l.readWords(o.Words, count)
}

// unmarked gives an operand's first two words, with its part selected.
func (l *lowering) unmarked(i int) pair {
	o := l.operand(i)
	requireValue(o)
	p := pair(l.readWords(o.Words, 2))
	switch o.Part {
	case ptxplus.Whole:
	case ptxplus.LoLo:
		p[0] = l.permute(p[0], zero, 0x1010)
	case ptxplus.HiHi:
		p[0] = l.permute(p[0], zero, 0x3232)
	case ptxplus.HiLo:
		p[0] = l.permute(p[0], zero, 0x1032)
	default:
		shift, width := fieldOf(o.Part)
		p[0] = l.field(p[0], shift, width)
	}
	return p
}

func fieldOf(part ptxplus.Part) (shift, width uint8) {
	if part == ptxplus.Lo || part == ptxplus.Hi {
		return 16 * uint8(part-ptxplus.Lo), 16
	}
	return 8 * uint8(part-ptxplus.Byte0), 8
}

// long gives an operand with its marks applied as to an integer of its own width, and extended with zeros.
func (l *lowering) long(i int) pair {
	marks, isWide := l.operand(i).Marks, len(l.operand(i).Words) > 1
	p := l.unmarked(i)
	if marks&ptxplus.Absolute != 0 {
		p = l.absolute(p, isWide)
	}
	if marks&ptxplus.Inverted != 0 {
		p[0] = l.xor(p[0], literal(allOnes))
		if isWide {
			p[1] = l.xor(p[1], literal(allOnes))
		}
	}
	if marks&ptxplus.Negated != 0 {
		p = l.negated(p, isWide)
	}
	if marks&ptxplus.LogicalNot != 0 {
		p = pair{l.nonzeroPair(p).not(), zero}
	}
	return p
}

// integer is the low word of long.
func (l *lowering) integer(i int) value { return l.long(i)[0] }

// typed gives an operand as an integer of a type. One of fewer than 32 bits is extended to a word.
func (l *lowering) typed(i int, t wire.NumberType) pair {
	p := l.long(i)
	if t.Width < 64 {
		return pair{l.extend(p[0], t), zero}
	}
	return p
}

// known gives an operand that must be an immediate.
func (l *lowering) known(i int) uint32 {
	number, isKnown := l.integer(i).known()
	if !isKnown {
		failf(l.operand(i).Pos, "this operand of %s must be a number", l.instruction.Mnemonic)
	}
	return number
}

// unnegated gives a float with |x| applied to each element, and tells whether it has a minus sign too.
func (l *lowering) unnegated(i int, t wire.NumberType) (p pair, negated bool) {
	o := l.operand(i)
	if o.Marks&(ptxplus.Inverted|ptxplus.LogicalNot) != 0 {
		failf(o.Pos, "a float takes only the marks -x and |x|")
	}
	p = l.unmarked(i)
	if o.Marks&ptxplus.Absolute != 0 {
		word, signs := signsOf(t)
		p[word] = l.and(p[word], literal(^signs))
	}
	return p, o.Marks&ptxplus.Negated != 0
}

// float gives an operand with -x and |x| applied to each element.
func (l *lowering) float(i int, t wire.NumberType) pair {
	p, negated := l.unnegated(i, t)
	if negated {
		word, signs := signsOf(t)
		p[word] = l.xor(p[word], literal(signs))
	}
	return p
}

func signsOf(t wire.NumberType) (word int, signs uint32) {
	if t == f64 {
		return 1, signBit
	}
	return 0, inEachElement(t, signOf(t))
}

// condition gives the mask of the lanes in which an operand is not zero.
func (l *lowering) condition(o *ptxplus.Operand) value {
	if o.Marks&^ptxplus.LogicalNot != 0 || o.Part != ptxplus.Whole || o.IsAddress || len(o.Words) > 1 {
		failf(o.Pos, "a condition that is not one word, with or without !")
	}
	return l.nonzero(l.read(o.Words[0])).notIf(o.Marks != 0)
}

// address is a base and an offset. Unless it is wide, it wraps around at 32 bits.
type address struct {
	base   pair
	offset int32
	isWide bool
}

func (l *lowering) address(i int) address {
	o := l.operand(i)
	if !o.IsAddress {
		failf(o.Pos, "a value where an address in brackets belongs")
	}
	a := address{base: pair(l.readWords(o.Words, 2)), offset: int32(o.Offset)}
	a.isWide = len(o.Words) > 1 || len(o.Index) > 1
	index := pair(l.readWords(o.Index, 2))
	if !a.isWide {
		a.base[0] = l.add(a.base[0], index[0])
		return a
	}
	a.base = l.addPairs(a.base, index)
	if o.Offset < math.MinInt32 || o.Offset > math.MaxInt32 {
		a.base = l.addPairs(a.base, pair{literal(uint32(o.Offset)), literal(uint32(o.Offset >> 32))})
		a.offset = 0
	}
	return a
}
