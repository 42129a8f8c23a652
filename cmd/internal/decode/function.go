package decode

import (
	"math"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// function is a table while it is being filled.
type function struct {
	kernel *Kernel
	slots  []ptxplus.Slot
	table  *wire.Function

	poolIndexes     map[wire.PoolRow]int
	modifierIndexes map[wire.Modifiers]int
}

func decodeFunction(k *Kernel, slots []ptxplus.Slot, table *wire.Function) {
	f := &function{
		kernel: k, slots: slots, table: table,
		poolIndexes: map[wire.PoolRow]int{}, modifierIndexes: map[wire.Modifiers]int{{}: 0},
	}
	table.Modifiers = []wire.Modifiers{{}}
	l := &lowering{function: f}
	endsRun := make([]bool, len(slots))
	for i := range slots {
		l.lowerSlot(&slots[i])
		l.simplify()
		f.appendSlot(l)
		endsRun[i] = l.endsRun || i == len(slots)-1
		if k.Module.options.Timed {
			table.Timings = append(table.Timings, f.timingOf(i, l))
		}
		if k.Module.options.Traced {
			table.TraceLines = append(table.TraceLines, k.Module.traceLine(&slots[i]))
		}
	}
	var run uint32
	for i := range slices.Backward(slots) {
		if endsRun[i] {
			run = 0
		}
		run++
		table.Slots[i].Run = run
	}
	table.Rows = uint32(len(k.rows))
	if k.Module.options.Timed {
		table.GeneralRows = k.generalRows()
	}
}

// appendSlot gives the operands of a slot's steps their rows and masks.
func (f *function) appendSlot(l *lowering) {
	scratch := newScratchSpace(l)
	number := func(v value) uint16 {
		if v.isScratch {
			return scratch.number(v)
		}
		return f.number(v, l)
	}
	for i := range l.steps {
		s := &l.steps[i]
		operation := wire.Operation{
			Op:        s.op,
			Guard:     uint8(number(s.guard)),
			AllLanes:  s.allLanes,
			Immediate: s.immediate,
			Modifiers: f.modifierIndex(s.modifiers),
		}
		for n, operand := range slices.Concat(s.results, s.sources) {
			operation.Operands[n] = number(operand)
		}
		scratch.releaseAfter(i)
		f.table.Operations = append(f.table.Operations, operation)
	}
	slot := wire.Slot{
		Offset:          l.slot.Offset,
		Operations:      uint32(len(l.steps)),
		Lines:           uint8(len(l.slot.Instructions)),
		GuardOperations: uint8(l.guardSteps),
	}
	for _, guard := range l.guards {
		slot.Guards = append(slot.Guards, uint8(number(guard)))
	}
	f.table.Slots = append(f.table.Slots, slot)
}

// number is the row or the mask of a value that outlasts its slot.
func (f *function) number(v value, l *lowering) uint16 {
	if v.kind != pooled {
		return v.operand()
	}
	index, found := f.poolIndexes[v.pool]
	if !found {
		index = len(f.table.Pool)
		f.poolIndexes[v.pool] = index
		f.table.Pool = append(f.table.Pool, v.pool)
	}
	const limit = math.MaxUint16 + 1 - wire.FirstPoolRow
	if index >= limit {
		failf(l.instruction.Pos, "the function has more than the limit of %d distinct constants", limit)
	}
	return uint16(wire.FirstPoolRow + index)
}

func (f *function) modifierIndex(modifiers *wire.Modifiers) uint32 {
	if modifiers == nil {
		return 0
	}
	index, found := f.modifierIndexes[*modifiers]
	if !found {
		index = len(f.table.Modifiers)
		f.modifierIndexes[*modifiers] = index
		f.table.Modifiers = append(f.table.Modifiers, *modifiers)
	}
	return uint32(index)
}

// scratchSpace hands out rows and masks to a slot's scratch values, each from its first step to its last.
type scratchSpace struct {
	l *lowering
	// places has the row or the pair of masks of each value, and lastSteps the last step that names it.
	places    []int
	lastSteps []int
	// holders has the value in each place, or vacant, for rows and for masks.
	holders map[valueKind][]int
}

const vacant = -1

func newScratchSpace(l *lowering) *scratchSpace {
	s := &scratchSpace{l: l}
	if l.scratches == 0 {
		return s
	}
	s.places = slices.Repeat([]int{vacant}, l.scratches)
	s.lastSteps = make([]int, l.scratches)
	s.holders = map[valueKind][]int{}
	note := func(step int, values ...value) {
		for _, v := range values {
			if v.isScratch {
				s.lastSteps[v.index] = step
			}
		}
	}
	for i, step := range l.steps {
		note(i, step.guard)
		note(i, step.results...)
		note(i, step.sources...)
	}
	note(len(l.steps), l.guards...)
	return s
}

func (s *scratchSpace) number(v value) uint16 {
	if s.places[v.index] == vacant {
		place := slices.Index(s.holders[v.kind], vacant)
		if place < 0 {
			place = len(s.holders[v.kind])
			s.holders[v.kind] = append(s.holders[v.kind], vacant)
		}
		s.holders[v.kind][place] = int(v.index)
		s.places[v.index] = place
	}
	place := s.places[v.index]
	if v.kind == row {
		return s.l.kernel.rowOf(register{scratchKind, uint32(place)})
	}
	if 2*(firstScratchMask+place) >= wire.MaskCount {
		failf(s.l.instruction.Pos, "the slot has too many conditions at once")
	}
	v.index = uint16(firstScratchMask + place)
	return v.operand()
}

func (s *scratchSpace) releaseAfter(step int) {
	for _, holders := range s.holders {
		for place, holder := range holders {
			if holder != vacant && s.lastSteps[holder] == step {
				holders[place] = vacant
			}
		}
	}
}
