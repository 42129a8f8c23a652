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
		l.appendSlot()
		endsRun[i] = l.endsRun || i == len(slots)-1
		if k.Module.options.Timed {
			table.Timings = append(table.Timings, l.timing(i))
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

// appendSlot adds the slot that has just been lowered to the table, and gives its operands their rows and masks.
func (l *lowering) appendSlot() {
	scratch := newScratchSpace(l)
	number := func(v value) uint16 {
		if v.isScratch {
			return scratch.number(v)
		}
		return l.number(v)
	}
	for i := range l.steps {
		s := &l.steps[i]
		operation := wire.Operation{
			Op:        s.op,
			Guard:     uint8(number(s.guard)),
			AllLanes:  s.allLanes,
			Immediate: s.immediate,
			Modifiers: l.modifierIndex(s.modifiers),
		}
		for n, operand := range slices.Concat(s.results, s.sources) {
			operation.Operands[n] = number(operand)
		}
		scratch.releaseAfter(i)
		l.table.Operations = append(l.table.Operations, operation)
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
	l.table.Slots = append(l.table.Slots, slot)
}

// number is the row or the mask of a value that outlasts its slot.
func (l *lowering) number(v value) uint16 {
	if v.kind != pooled {
		return v.operand()
	}
	index, found := l.poolIndexes[v.pool]
	if !found {
		index = len(l.table.Pool)
		l.poolIndexes[v.pool] = index
		l.table.Pool = append(l.table.Pool, v.pool)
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
