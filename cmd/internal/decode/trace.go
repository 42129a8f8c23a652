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

// Accel-Sim stops at an opcode that is newer than sm_86, so each gets an older one of the same unit.
var olderOpcodes = map[string]string{
	"STSM": "STS", "REDG": "RED", "VIADD": "IADD3", "VIMNMX": "IMNMX", "VIADDMNMX": "IMNMX", "VIMNMX3": "IMNMX",
	"FMNMX3": "FMNMX", "CGAERRBAR": "ERRBAR", "LDCU": "ULDC", "CREDUX": "REDUX", "CS2UR": "S2UR",
	"ENDCOLLECTIVE": "NOP", "UI2F": "UF2FP", "UI2FP": "UF2FP", "UF2I": "UF2FP", "UF2F": "UF2FP", "UFADD": "UF2FP",
	"UFMUL": "UF2FP", "UFFMA": "UF2FP", "UFRND": "UF2FP", "UFSEL": "USEL", "UFSETP": "UISETP", "UFMNMX": "USEL",
	"UIMNMX": "USEL", "UVIMNMX": "USEL", "UVIADD": "UIADD3", "UIABS": "UIADD3", "QMMA": "HMMA",
}

// traceVersion is the newest architecture up to one that Accel-Sim has a table of opcodes for, or its oldest.
func traceVersion(arch uint32) uint32 {
	for _, known := range []uint32{86, 80, 75, 70, 61} {
		if arch >= known {
			return known
		}
	}
	return 60
}

const zeroRegister = "R255"

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// generalRegister returns the register that an operand such as -|R2| starts with, or "".
func generalRegister(operand string) string {
	words := splitAtAny(operand, "-+|~!.[]")
	if len(words) == 0 {
		return ""
	}
	if words[0] == "RZ" {
		return zeroRegister
	}
	number, isRegister := strings.CutPrefix(words[0], "R")
	if _, err := strconv.ParseUint(number, 10, 32); err != nil || !isRegister {
		return ""
	}
	return words[0]
}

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

func accessBytes(mnemonic string) uint32 {
	for modifier := range strings.SplitSeq(mnemonic, ".") {
		if bits, err := strconv.ParseUint(strings.TrimPrefix(modifier, "U"), 10, 32); err == nil && bits >= 8 {
			return uint32(bits / 8)
		}
	}
	return 4
}

func traceLine(slot *ptxplus.Slot) wire.TraceLine {
	const maxSources = 4
	// Maxwell's listings write some constants as c[0x0] [0x8].
	words := splitAtAny(strings.Replace(slot.SASS, "] [", "][", 1), " ,;")
	if len(words) > 0 && words[0][0] == '@' {
		words = words[1:]
	}
	if len(words) == 0 {
		failf(slot.Pos, "a trace needs the SASS text of the slot at %#x", slot.Offset)
	}
	mnemonic := words[0]
	opcode, _, _ := strings.Cut(mnemonic, ".")
	line := wire.TraceLine{Start: fmt.Sprintf("%04x ", slot.Offset), Generic: opcode == "LD" || opcode == "ST"}

	var destinations, sources []string
	var lastImmediate int64
	for i, operand := range words[1:] {
		base, general := addressRegister(operand), generalRegister(operand)
		switch {
		case base != "":
			line.Bytes = accessBytes(mnemonic)
			sources = append(sources, base)
		case general != "" && i == 0:
			destinations = append(destinations, general)
		case general != "":
			sources = append(sources, general)
		}
		if immediate, found := immediateOf(operand); found {
			lastImmediate = immediate
		}
	}
	counted := func(registers []string) string {
		return strings.Join(append([]string{strconv.Itoa(len(registers))}, registers...), " ")
	}
	known := cmp.Or(olderOpcodes[opcode], opcode) + mnemonic[len(opcode):]
	sources = sources[:min(len(sources), maxSources)]
	line.Middle = fmt.Sprintf(" %s %s %s %d ", counted(destinations), known, counted(sources), line.Bytes)
	line.End = fmt.Sprintf("%d \n", lastImmediate)
	return line
}
