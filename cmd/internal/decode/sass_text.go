package decode

// The SASS that a slot quotes. It decides no result, but traces and the power model go by it.

import (
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// sassText is an instruction without its guard. All of it may be empty in an edited file.
type sassText struct {
	opcode string
	// modifiers reads like ".E.64".
	modifiers string
	operands  []string
}

func sassOf(slot *ptxplus.Slot) sassText {
	// Maxwell's listings write some constants as c[0x0] [0x8].
	words := splitAtAny(strings.Replace(slot.SASS, "] [", "][", 1), " ,;")
	if len(words) > 0 && words[0][0] == '@' {
		words = words[1:]
	}
	if len(words) == 0 {
		return sassText{}
	}
	opcode, _, _ := strings.Cut(words[0], ".")
	return sassText{opcode, words[0][len(opcode):], words[1:]}
}

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

const zeroRegister = "R255"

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
