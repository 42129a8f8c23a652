package decode

import (
	"maps"
	"math"
	"slices"
	"sort"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// Kernel decodes the functions that one kernel reaches. Their registers get rows in the order of their first use, so
// that a warp holds no more than it needs. It is not for several goroutines at once.
type Kernel struct {
	Module   *Module
	Declared *ptxplus.Function

	rows map[register]uint16
	// slots has the code that Place has needed, by the function's address.
	slots map[uint32][]ptxplus.Slot
}

// register names a row of a warp. Those of the kind scratchKind hold values within a slot.
type register struct {
	kind   ptxplus.WordKind
	number uint32
}

const scratchKind = ptxplus.Discard

// FindKernel returns nil if the module has none of that name.
func (m *Module) FindKernel(name string) *Kernel {
	declared := m.Kernel(name)
	if declared == nil {
		return nil
	}
	return newKernel(m, declared)
}

func newKernel(m *Module, declared *ptxplus.Function) *Kernel {
	return &Kernel{Module: m, Declared: declared, rows: map[register]uint16{}, slots: map[uint32][]ptxplus.Slot{}}
}

// Table describes the kernel to the library, but for its ID.
func (k *Kernel) Table() wire.Kernel {
	const variableBank = 3
	entry := k.Declared.Entry
	table := wire.Kernel{
		Name:          k.Declared.Name,
		Refusal:       refusalOf(k.Declared),
		Arch:          int32(k.Module.Arch),
		VirtualArch:   k.Module.options.VirtualArch,
		Address:       k.Declared.Address,
		ParameterBase: entry.ParameterBase,
		Bank0Bytes:    uint32(k.bankBytes(0)),
		Registers:     entry.Registers,
		SharedBytes:   entry.Shared,
		SharedBase:    entry.SharedBase,
		LocalBytes:    entry.Local,
		ConstantBytes: uint32(k.bankBytes(variableBank)),
		MaxThreads:    entry.MaxThreads,
		Block:         entry.Block,
		Cluster:       entry.Cluster,
		MaxCluster:    entry.MaxCluster,
		NeedsCluster:  entry.NeedsCluster,
		TraceVersion:  traceVersion(k.Module.Arch),
	}
	for _, parameter := range entry.Parameters {
		table.Parameters = append(table.Parameters, wire.Parameter(parameter))
	}
	for _, number := range slices.Sorted(maps.Keys(entry.Banks)) {
		table.Banks = append(table.Banks, wire.Bank{Number: number, Section: uint32(entry.Banks[number])})
	}
	return table
}

func refusalOf(f *ptxplus.Function) string {
	if f.Refusal == "" && f.Start == f.End {
		return "it has no instructions"
	}
	return f.Refusal
}

// bankBytes is 0 for a constant bank that the kernel lacks.
func (k *Kernel) bankBytes(number uint32) uint64 {
	const parameterAlignment = 16
	entry := k.Declared.Entry
	if entry == nil {
		return 0
	}
	if number == 0 {
		var end uint32
		for _, parameter := range entry.Parameters {
			end = max(end, parameter.Offset+parameter.Size)
		}
		return uint64(entry.ParameterBase + (end+parameterAlignment-1)/parameterAlignment*parameterAlignment)
	}
	if data, found := entry.Banks[number]; found {
		return k.Module.Data[data].Size
	}
	return 0
}

func (k *Kernel) rowOf(r register) uint16 {
	row, found := k.rows[r]
	if !found {
		row = uint16(len(k.rows))
		k.rows[r] = row
	}
	return row
}

func (k *Kernel) generalRows() []uint16 {
	rows := slices.Repeat([]uint16{wire.FirstPoolRow}, math.MaxUint8)
	for r, row := range k.rows {
		if r.kind == ptxplus.General {
			rows[r.number] = row
		}
	}
	return rows
}

// functionAt returns the function whose addresses hold one, or nil, and where those addresses end.
func (m *Module) functionAt(address uint32) (f *ptxplus.Function, end uint64) {
	after := sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].Address > address })
	end = math.MaxUint32 + 1
	if after < len(m.Functions) {
		end = uint64(m.Functions[after].Address)
	}
	if after == 0 {
		return nil, end
	}
	return m.Functions[after-1], end
}

// Function decodes the function that holds an address. Before the first one, it gives one without slots.
func (k *Kernel) Function(address uint32) (wire.Function, error) {
	declared, end := k.Module.functionAt(address)
	if declared == nil {
		return wire.Function{End: end}, nil
	}
	table := wire.Function{Name: declared.Name, Address: declared.Address, End: end, Refusal: declared.Refusal}
	if table.Refusal != "" {
		return table, nil
	}
	slots, err := k.Module.Slots(declared)
	if err != nil {
		return table, err
	}
	err = k.Module.catch(func() { decodeFunction(k, slots, &table) })
	return table, err
}

// slotAt finds the first slot at an offset, or up to a gap past it.
func slotAt(slots []ptxplus.Slot, offset, gap uint32) (index int, found bool) {
	index = sort.Search(len(slots), func(i int) bool { return slots[i].Offset >= offset })
	return index, index < len(slots) && slots[index].Offset-offset <= gap
}
