package decode

// A slot's line in Accel-Sim's traces: PC MASK NDST [Rd] OPCODE NSRC [Rs...] WIDTH [MODE ADDRESSES] IMM.

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// addressRegister returns the base of an address such as [R2.64+0x4] or desc[UR4][R2.64], or "" for another operand.
func addressRegister(operand string) string {
	if !strings.HasPrefix(operand, "[") && !strings.HasPrefix(operand, "desc[") {
		return ""
	}
	return cmp.Or(generalRegister(operand[strings.LastIndex(operand, "["):]), zeroRegister)
}

func immediateOf(operand string) (immediate int64, found bool) {
	magnitude, negative := strings.CutPrefix(operand, "-")
	digits, isHex := strings.CutPrefix(magnitude, "0x")
	number, err := strconv.ParseUint(digits, 16, 64)
	return int64(choose(negative, -number, number)), isHex && err == nil
}

func accessBytes(modifiers string) uint32 {
	for modifier := range strings.SplitSeq(modifiers, ".") {
		if bits, err := strconv.ParseUint(strings.TrimPrefix(modifier, "U"), 10, 32); err == nil && bits >= 8 {
			return uint32(bits / 8)
		}
	}
	return 4
}

func (m *Module) traceLine(slot *ptxplus.Slot) wire.TraceLine {
	const maxSources = 4
	sass := sassOf(slot)
	if sass.opcode == "" {
		failf(slot.Pos, "a trace needs the SASS text of the slot at %#x", slot.Offset)
	}
	for _, instruction := range slot.Instructions {
		if strings.HasPrefix(instruction.Mnemonic, "wgmma") || strings.HasPrefix(instruction.Mnemonic, "cp.bulk") ||
			strings.HasPrefix(instruction.Mnemonic, "barrier.cluster") {
			failf(slot.Pos, "Accel-Sim's traces have no way to say %s", slot.SASS)
		}
	}
	opcode := tracedOpcode(sass.opcode, traceVersion(m.Arch), m.table.Units[slot.Unit].Pipe)
	line := wire.TraceLine{
		Start:        fmt.Sprintf("%04x ", slot.Offset),
		Generic:      opcode == "LD" || opcode == "ST",
		CommitsGroup: opcode == "LDGDEPBAR",
		AwaitsGroups: opcode == "DEPBAR",
	}

	var destinations, sources []string
	for i, operand := range sass.operands {
		base, general := addressRegister(operand), generalRegister(operand)
		switch {
		case base != "":
			line.Bytes = accessBytes(sass.modifiers)
			sources = append(sources, base)
		case general != "" && i == 0:
			destinations = append(destinations, general)
		case general != "":
			sources = append(sources, general)
		}
		if immediate, found := immediateOf(operand); found {
			line.Immediate = immediate
		}
	}
	counted := func(registers []string) string {
		return strings.Join(append([]string{strconv.Itoa(len(registers))}, registers...), " ")
	}
	sources = sources[:min(len(sources), maxSources)]
	name := opcode + sass.modifiers
	line.Middle = fmt.Sprintf(" %s %s %s %d ", counted(destinations), name, counted(sources), line.Bytes)
	return line
}
