package compiler

import "strings"

// A field is a whole word, or one of its halves or bytes, as an integer.

// fieldType is the type of the equal parts of a word.
type fieldType struct {
	bits   int
	signed bool
}

func parseFieldType(modifier string) fieldType {
	t := fieldType{bits: 32, signed: !strings.HasPrefix(modifier, "U")}
	if strings.Contains(modifier, "16") {
		t.bits = 16
	} else if strings.Contains(modifier, "8") {
		t.bits = 8
	}
	return t
}

// widened is the type of a field once it is extended to a word.
func (t fieldType) widened() string {
	if t.signed {
		return ".s32"
	}
	return ".u32"
}

func (t fieldType) bounds() (lowest, highest int64) {
	if t.signed {
		return -1 << (t.bits - 1), 1<<(t.bits-1) - 1
	}
	return 0, 1<<t.bits - 1
}

func (t fieldType) part(n int) part {
	switch t.bits {
	case 8:
		return byte0 + part(n)
	case 16:
		return lowHalf + part(n)
	}
	return whole
}

// field extends the n-th field of a word. Its marks apply to the field.
func (c *context) field(word value, t fieldType, n int) value {
	field := word.withPart(t.part(n))
	if !t.signed || t.bits == 32 {
		return field
	}
	mnemonic := "cvt.s32.s16"
	if t.bits == 8 {
		mnemonic = "cvt.s32.s8"
	}
	extended := c.calc(mnemonic, field.plain())
	extended.negated, extended.inverted = word.negated, word.inverted
	return extended
}

// widen extends a word to a pair. A minus sign applies afterwards.
func (c *context) widen(word value, signed bool) value {
	if word.inverted {
		c.refusef("an operand with ~ cannot be widened")
	}
	mnemonic := "mul.wide.u32"
	if signed {
		mnemonic = "mul.wide.s32"
	}
	wide := c.calc64(mnemonic, word.plain(), one)
	wide.negated = word.negated
	return wide
}

// saturate limits a 64-bit number to the range of a type.
func (c *context) saturate(wide value, t fieldType) value {
	lowest, highest := t.bounds()
	return c.calc64("min.s64", c.calc64("max.s64", wide, imm64(uint64(lowest))), imm64(uint64(highest)))
}
