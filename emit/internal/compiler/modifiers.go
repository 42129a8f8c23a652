package compiler

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// How a rule reads the modifiers of its instruction.

// has reports whether the instruction carries a modifier.
func (c *context) has(modifier string) bool {
	return slices.Contains(c.mods[:len(c.rule.mods)], modifier)
}

// mod returns the modifier that fills a group. It is empty if none does, or the row has no such group.
func (c *context) mod(name string) string {
	for i := range c.rule.mods {
		if c.rule.mods[i].name == name {
			return c.mods[i]
		}
	}
	return ""
}

// modOr returns the modifier in a group, or the one that the listing leaves unsaid.
func (c *context) modOr(group, unsaid string) string { return cmp.Or(c.mod(group), unsaid) }

// choose returns one of two spellings by a modifier.
func (c *context) choose(modifier, with, without string) string {
	if c.has(modifier) {
		return with
	}
	return without
}

// signedness is the type of a 32-bit integer that is signed unless the instruction has .U32.
func (c *context) signedness() string { return c.choose("U32", ".u32", ".s32") }

// integerType is the type in the group "type", which is s32 by default.
func (c *context) integerType() string { return dotted(c.modOr("type", "S32")) }

// widthOf is the number of words of the type in a group.
func (c *context) widthOf(group string) int {
	if strings.HasSuffix(c.mod(group), "64") {
		return 2
	}
	return 1
}

// typeWidth is the width of an operand that has the type in the group "type".
func typeWidth(c *context) int { return c.widthOf("type") }

// wideIf64 is the width of an operand that .64 makes a pair.
func wideIf64(c *context) int {
	if c.has("64") {
		return 2
	}
	return 1
}

// dotted spells a SASS modifier as a PTXPlus one.
func dotted(modifier string) string {
	if modifier == "" {
		return ""
	}
	return "." + strings.ToLower(modifier)
}

// bitsOf is the size of a type such as S8 or BF16.
func bitsOf(numberType string) int {
	switch numberType {
	case "E4M3", "E5M2", "E3M2", "E2M3", "E2M1B8":
		return 8
	case "E2M1":
		return 4
	}
	return wholeNumber(strings.TrimLeft(numberType, "BFSTU"))
}

// wholeNumber reads digits that a row has already accepted.
func wholeNumber(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// selectorNumber reads the 2 of "B2", or the 1 of "H1". No selector means 0.
func selectorNumber(selector string) int {
	if selector == "" {
		return 0
	}
	return int(selector[1] - '0')
}
