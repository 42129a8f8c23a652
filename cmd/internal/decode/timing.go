package decode

// What the timing model needs to know of units and slots.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// These are in the order of wire.Pipe and wire.Work.
var (
	pipeNames = []string{
		"int", "fp32", "fp64", "sfu", "tensor", "memory", "uniform", "branch", "barrier", "shuffle", "shared_fp64",
	}
	workNames = []string{"other", "int", "imad", "ffma", "dfma", "sfu", "tensor", "texture"}
	unitKeys  = []string{"pipe", "work", "latency", "interval", "repeat", "counters"}
)

func (m *Module) units() []wire.Unit {
	units := make([]wire.Unit, len(m.Units))
	for i, u := range m.Units {
		for _, key := range slices.Sorted(maps.Keys(u.Properties)) {
			if !slices.Contains(unitKeys, key) {
				failf(u.Pos, ".unit %s has the unknown key %s", u.Name, key)
			}
		}
		units[i] = wire.Unit{
			Name:     u.Name,
			Pipe:     wire.Pipe(choiceOf(u, "pipe", pipeNames, "a pipeline")),
			Work:     wire.Work(choiceOf(u, "work", workNames, "a kind of work")),
			Latency:  cyclesOf(u, "latency"),
			Interval: cyclesOf(u, "interval"),
		}
		if _, found := u.Properties["repeat"]; found {
			units[i].Repeat = cyclesOf(u, "repeat")
		}
		if _, found := u.Properties["counters"]; found {
			choiceOf(u, "counters", []string{"ignored"}, `"ignored"`)
			units[i].IgnoresCounters = true
		}
	}
	return units
}

// latencyOf gives 0 if there is no such unit.
func latencyOf(units []wire.Unit, name string) uint32 {
	index := slices.IndexFunc(units, func(u wire.Unit) bool { return u.Name == name })
	if index < 0 {
		return 0
	}
	return units[index].Latency
}

func propertyOf(u ptxplus.Unit, key string) string {
	text, found := u.Properties[key]
	if !found {
		failf(u.Pos, ".unit %s has no %s", u.Name, key)
	}
	return text
}

func choiceOf(u ptxplus.Unit, key string, choices []string, wanted string) int {
	index := slices.Index(choices, propertyOf(u, key))
	if index < 0 {
		failf(u.Pos, ".unit %s has %s=%s, which is not %s", u.Name, key, u.Properties[key], wanted)
	}
	return index
}

func cyclesOf(u ptxplus.Unit, key string) uint32 {
	const longest = 10000
	cycles, err := strconv.ParseUint(propertyOf(u, key), 10, 32)
	if err != nil || cycles < 1 || cycles > longest {
		failf(u.Pos, ".unit %s has %s=%s, which is not from 1 to %d", u.Name, key, u.Properties[key], longest)
	}
	return uint32(cycles)
}

// timing describes the slot that has just been lowered, which has an index in its function.
func (l *lowering) timing(index int) wire.SlotTiming {
	slot, sass := l.slot, sassOf(l.slot)
	use := registerUse{wire.SlotTiming{
		Power:     powerOf(sass, l.kernel.Module.table.Units[slot.Unit].Work),
		Kept:      keptBy(slot, sass),
		SASS:      slot.SASS,
		Unit:      uint32(slot.Unit),
		Bytes:     l.kernel.Module.InstructionBytes,
		Scheduled: slot.Scheduled,
		Mistimed:  slot.Mistimed,
		Warpgroup: l.warpgroup,
		Control: wire.Control{
			Stall:        slot.Control.Stall,
			Yield:        slot.Control.Yield,
			WriteCounter: slot.Control.WriteCounter,
			ReadCounter:  slot.Control.ReadCounter,
			WaitMask:     slot.Control.WaitMask,
		},
	}}
	if index+1 < len(l.slots) {
		use.Bytes = l.slots[index+1].Offset - slot.Offset
	}
	for i, instruction := range slot.Instructions {
		use.noteRead(instruction.Guard.Words)
		for _, source := range instruction.Operands[l.destinations[i]:] {
			use.noteRead(source.Words)
			use.noteRead(source.Index)
		}
		for _, destination := range instruction.Operands[:l.destinations[i]] {
			use.noteWritten(destination.Words)
		}
	}
	describeKind(&use.SlotTiming, sass, l.steps)
	return use.SlotTiming
}

// keptBy lists the registers that a slot keeps in the reuse cache.
func keptBy(slot *ptxplus.Slot, sass sassText) []uint8 {
	kept := slices.Clone(slot.Control.Kept)
	if slot.Control.KeptByPlace == 0 {
		return kept
	}
	isPredicate := func(operand string) bool { return strings.HasPrefix(strings.TrimLeft(operand, "!U"), "P") }
	// The first operand is the result.
	sources := slices.Clone(sass.operands[min(1, len(sass.operands)):])
	sources = slices.DeleteFunc(sources, isPredicate)
	for place, operand := range sources {
		number, err := strconv.ParseUint(strings.TrimPrefix(generalRegister(operand), "R"), 10, 8)
		if err == nil && slot.Control.KeptByPlace>>place&1 != 0 {
			kept = append(kept, uint8(number))
		}
	}
	return kept
}

// registerUse collects what a slot reads from before it, and what it writes.
type registerUse struct{ wire.SlotTiming }

// scoreboardName is 0 for a word that does not outlast its slot in a register.
func scoreboardName(w ptxplus.Word) uint32 {
	const registersOfAKind = 256
	if !w.Kind.IsRegister() || w.Kind == ptxplus.Temporary {
		return 0
	}
	return uint32(w.Kind-ptxplus.General)*registersOfAKind + w.Number + 1
}

func (u *registerUse) noteRead(words []ptxplus.Word) {
	for _, w := range words {
		if w.Kind == ptxplus.Constant {
			const lineBytes, linesInBank = 64, 1024
			u.ConstantLine = 1 + uint32(w.Index)*linesInBank + w.Number/lineBytes
		}
		name := scoreboardName(w)
		if name == 0 || slices.Contains(u.Reads, name) || slices.Contains(u.Writes, name) {
			continue
		}
		u.Reads = append(u.Reads, name)
		if w.Kind == ptxplus.General {
			u.Sources = append(u.Sources, wire.SourceRegister{Number: uint8(w.Number), Operand: uint8(words[0].Number)})
		}
	}
}

func (u *registerUse) noteWritten(words []ptxplus.Word) {
	for _, w := range words {
		name := scoreboardName(w)
		if name == 0 || slices.Contains(u.Writes, name) {
			continue
		}
		u.Writes = append(u.Writes, name)
		if w.Kind == ptxplus.General {
			u.Results = append(u.Results, uint8(w.Number))
		}
	}
}
