package decode

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// step is an operation whose operands have no rows yet.
type step struct {
	op        wire.Op
	guard     value
	allLanes  bool
	immediate int32
	// modifiers may be nil.
	modifiers        *wire.Modifiers
	results, sources []value
	// narrows marks the step of an .if, whose first source is the instruction's guard.
	narrows bool
	// addressed tells that its first two sources are an address.
	addressed bool
}

// lowering turns one slot after another into steps. A step computes into scratch values, and only a move writes a
// register; simplify then removes most of the moves.
type lowering struct {
	*function
	slot      *ptxplus.Slot
	steps     []step
	scratches int
	// guards are those of the slot's instructions, which its first guardSteps compute.
	guards     []value
	guardSteps int
	// settled is the index of the first step after the last write to a register.
	settled int
	// temporaries has what each $t stands for. If the slot's instructions may run for different lanes, it is nil, and
	// they are registers like the others.
	temporaries map[uint32]value
	// destinations has, for each instruction, how many of its operands are destinations.
	destinations []int
	// steers tells that the last instruction may split or suspend lanes, and endsRun that the slot must end a run.
	steers, endsRun bool
	warpgroup       wire.WarpgroupWork

	// The rest is about the instruction being lowered.
	instruction *ptxplus.Instruction
	mnemonic
	guard  value
	writes []write
}

func (l *lowering) lowerSlot(slot *ptxplus.Slot) {
	*l = lowering{function: l.function, slot: slot, steps: l.steps[:0], guard: always}
	// An instruction may write the predicate that guards the rest, so all are read first.
	guards := make([]value, len(slot.Instructions))
	narrows := false
	for i := range slot.Instructions {
		l.instruction = &slot.Instructions[i]
		guards[i] = l.guardOf(i, guards)
		if !slices.Contains(l.guards, guards[i]) {
			l.guards = append(l.guards, guards[i])
		}
		narrows = narrows || strings.Contains(l.instruction.Mnemonic, ".if")
	}
	l.guardSteps = len(l.steps)
	if len(l.guards) == 1 && !narrows {
		l.temporaries = map[uint32]value{}
	}
	for i := range slot.Instructions {
		l.instruction, l.guard = &slot.Instructions[i], guards[i]
		if l.steers {
			failf(l.instruction.Pos, "an instruction that steers lanes must be the last of its .sass line")
		}
		l.lowerInstruction()
	}
}

// guardOf reads an instruction's guard, unless it is that of the one before.
func (l *lowering) guardOf(i int, earlier []value) value {
	guard := &l.slot.Instructions[i].Guard
	if len(guard.Words) == 0 {
		return always
	}
	if i > 0 {
		before := &l.slot.Instructions[i-1].Guard
		if before.Marks == guard.Marks && before.Part == guard.Part && slices.Equal(before.Words, guard.Words) {
			return earlier[i-1]
		}
	}
	return l.condition(guard)
}

func (l *lowering) lowerInstruction() {
	l.mnemonic = splitMnemonic(l.instruction.Mnemonic)
	lower := instructions[l.opcode]
	l.require(lower != nil)
	lower(l)
	l.require(len(l.modifiers) == 0)
	l.commit()
}

// require refuses the mnemonic unless a condition holds.
func (l *lowering) require(condition bool) {
	if !condition {
		failf(l.instruction.Pos, "there is no instruction %s", l.instruction.Mnemonic)
	}
}

// expect states how many operands the instruction has. The destinations come first.
func (l *lowering) expect(destinations, sources int) {
	if len(l.instruction.Operands) != destinations+sources {
		failf(l.instruction.Pos, "%s takes %d operands", l.instruction.Mnemonic, destinations+sources)
	}
	for i := range destinations {
		requireWritable(l.operand(i))
	}
	l.destinations = append(l.destinations, destinations)
}

// expectConditional is expect for an instruction that may have .if, and then runs only for the lanes that it picks.
func (l *lowering) expectConditional(destinations, sources int) {
	if !l.take("if") {
		l.expect(destinations, sources)
		return
	}
	l.expect(destinations, sources+1)
	l.narrow(func() value { return l.condition(l.operand(destinations + sources)) })
}

// narrow leaves out the lanes that fail a condition, for the rest of the instruction.
func (l *lowering) narrow(condition func() value) {
	guard := l.guard
	// The new guard must be right even if no lane passes the old one.
	l.guard = always
	l.guard = l.test(step{op: wire.OpMaskAnd, sources: []value{guard, condition()}, narrows: true})
}

func (l *lowering) scratch(kind valueKind) value {
	l.scratches++
	return value{kind: kind, isScratch: true, index: uint16(l.scratches - 1)}
}

// emit appends a step with a new scratch value of each kind for its results, and returns those. Its sources must be of
// the kinds that the operation takes.
func (l *lowering) emit(s step, kinds ...valueKind) []value {
	for _, kind := range kinds {
		s.results = append(s.results, l.scratch(kind))
	}
	s.guard = l.guard
	l.steps = append(l.steps, s)
	return slices.Clone(s.results)
}

// emitRows is emit for a step whose results are rows.
func (l *lowering) emitRows(s step, count int) []value {
	return l.emit(s, slices.Repeat([]valueKind{row}, count)...)
}

// on makes a step whose sources are all rows.
func (l *lowering) on(op wire.Op, sources ...value) step {
	return step{op: op, sources: l.rows(sources...)}
}

func (s step) withImmediate(immediate int32) step {
	s.immediate = immediate
	return s
}

func (s step) with(modifiers wire.Modifiers) step {
	s.modifiers = &modifiers
	return s
}

// andMask adds a last source that is a mask.
func (s step) andMask(m value) step {
	s.sources = append(s.sources, m)
	return s
}

// word, wide and test emit a step whose result is a row, a pair of them, or a mask.
func (l *lowering) word(s step) value { return l.emit(s, row)[0] }
func (l *lowering) wide(s step) pair  { return pair(l.emit(s, row, row)) }
func (l *lowering) test(s step) value { return l.emit(s, mask)[0] }

// producer returns the step of an operation that computed a value as its first result, if its sources still hold what
// they did. The caller may then fold that step into its own.
func (l *lowering) producer(v value, op wire.Op) *step {
	if !v.isScratch {
		return nil
	}
	for i := l.settled; i < len(l.steps); i++ {
		if s := &l.steps[i]; s.op == op && s.results[0] == v {
			return s
		}
	}
	return nil
}

// pairProducer is producer for both results.
func (l *lowering) pairProducer(p pair, op wire.Op) *step {
	if s := l.producer(p[0], op); s != nil && s.results[1] == p[1] {
		return s
	}
	return nil
}

// rows gives values as rows or pooled ones.
func (l *lowering) rows(values ...value) []value {
	rows := make([]value, len(values))
	for i, v := range values {
		rows[i] = v
		if v.kind == mask {
			rows[i] = l.pick(one, zero, v)
		}
	}
	return rows
}
