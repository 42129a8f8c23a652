package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const intTypes = "U16 S16 U32 S32"

const (
	intResult = reg | halfReg | discard
	intSource = reg | halfReg | shared | constant | number | suffixed
)

var setsFlags = optional(flagsTo, "C0 C1 C2 C3")

func integerRules() []*Rule {
	const factorTypes = "U16 S16 U24 S24"
	typed, carryIn := optional(mainType, intTypes), optional(carryFrom, "CARRY0 CARRY1 CARRY2 CARRY3")
	return []*Rule{
		{
			Ops: "IADD IADD32 IADD32I", Example: "IADD.C0 R1, R2, -R3",
			groups:  []group{typed, carryIn, maybe("SAT"), setsFlags},
			forms:   []form{{intResult, intSource | negated, intSource | negated}},
			PTXPlus: "add, or sub where a borrow is read; madp with a carry in",
			lower:   add,
		},
		{
			Ops: "IMUL IMUL32 IMUL32I", Example: "IMUL.U16.U16 R1, R2L, R3H",
			groups: []group{
				required(mainType, factorTypes), required(secondType, factorTypes), maybe("HI"), setsFlags,
			},
			forms:   []form{{intResult, intSource, intSource}},
			PTXPlus: "mul.wide or mul24",
			lower:   multiply,
		},
		{
			Ops: "IMAD IMAD32 IMAD32I", Example: "IMAD32.U16 R1, R2L, R3L, R1",
			groups:  []group{required(mainType, factorTypes), carryIn, maybe("SAT"), maybe("HI"), setsFlags},
			forms:   []form{{intResult, intSource | negated, intSource, intSource | negated}},
			PTXPlus: "mad.wide, madp.wide, or mul24 and add",
			lower:   multiplyAdd,
		},
		{
			Ops: "ISAD ISAD32", Example: "ISAD.S32 R1, R2, R3, R4",
			groups:  []group{typed, setsFlags},
			forms:   []form{{intResult, intSource, intSource, intSource}},
			PTXPlus: "sad",
			lower:   absoluteDifference,
		},
		{
			Ops: "IMIN IMAX", Example: "IMIN.S32 R1, R2, R3",
			groups:  []group{typed, setsFlags},
			forms:   []form{{intResult, intSource, intSource}},
			PTXPlus: "min, max",
			lower:   integerExtreme,
		},
		{
			Ops: "ISET", Example: "ISET.S32.C0 o[0x7f], R1, R2, LT",
			groups:  []group{typed, setsFlags},
			forms:   []form{{intResult, intSource, intSource, keyword}},
			PTXPlus: "set",
			lower:   compareIntegers,
		},
		{
			Ops: "LOP LOP32I", Example: "LOP.AND R1, R2, ~R3",
			groups:  []group{required(operation, "AND OR XOR PASS_B"), maybe("U16"), setsFlags},
			forms:   []form{{intResult, intSource | inverted, intSource | inverted}},
			PTXPlus: "and, or, xor, andn, orn, not, mov",
			lower:   logic,
		},
		{
			Ops: "SHL SHR", Example: "SHR.S32 R1, R2, 0x4",
			groups:  []group{typed, setsFlags},
			forms:   []form{{intResult, intSource, intSource}},
			PTXPlus: "shl, shr",
			lower:   shift,
		},
	}
}

func integerExtreme(c *context) {
	kind := c.typeOf(mainType)
	c.integer(strings.ToLower(c.in.Op[1:])+kind.String(), kind, c.src(1, kind.Bits/8), c.src(2, kind.Bits/8))
}

// product returns the instruction and the sources that multiply operands 1 and 2.
func (c *context) product(first, second intType, high bool, size string) (string, value, value) {
	if first.Bits != second.Bits || first.Bits == 24 && first != second || high && first.Bits != 24 {
		c.Refusef("the multiplier has no such types")
	}
	if first.Bits == 24 {
		part := ".lo"
		if high {
			part = ".hi"
		}
		kind := intType{Bits: 32, Signed: first.Signed}
		return "mul24" + part + kind.String(), c.plain(c.arg(1), 4), c.plain(c.arg(2), 4)
	}
	x, y := c.plain(c.arg(1), 2), c.plain(c.arg(2), 2)
	if first != second {
		return "mul" + size + ".lo.s32", c.Calc("cvt.s32"+first.String(), x), c.Calc("cvt.s32"+second.String(), y)
	}
	return "mul" + size + ".wide" + first.String(), x, y
}

func multiply(c *context) {
	name, x, y := c.product(c.typeOf(mainType), c.typeOf(secondType), c.in.Has("HI"), c.short())
	// The simulator takes the flags from as many bits as the type has.
	if dst, live := c.result(); live != 0 {
		c.copy(".u32", dst, c.Calc(name, x, y))
	} else {
		c.Op(name, dst, x, y)
	}
}

func multiplyAdd(c *context) {
	mode, register := c.printedMode(1, 3)
	if c.in.Op == "IMAD" {
		// cuobjdump swaps two fields here: it prints the mode as the condition
		// register, and the condition register as signs.
		if !c.in.Encoded {
			c.Refusef("cuobjdump misprints IMAD, so its encoding is needed")
		}
		mode, register = addMode(c.in.Encoding>>58&3), conditionField(c.in)
	}
	kind, saturate := c.typeOf(mainType), c.in.Has("SAT")
	name, x, y := c.product(kind, kind, c.in.Has("HI"), "")
	addend := c.plain(c.arg(3), 4)
	dst, live := c.result()
	// mad takes zero and sign from 16 bits, gets the carry wrong for a product
	// from 2^31 on, and reads 16 bits of memory. mad24 does not mask its factors.
	if kind.Bits == 24 || saturate || mode == minus || mode == reverseMinus || live != 0 {
		c.adder("", 32, c.Calc(name, x, y), addend, mode, register, saturate)
		return
	}
	addend = c.once(addend, ".u32")
	if mode == plusCarry {
		c.Op("madp"+c.short()+".wide"+kind.String(), dst, x, y, addend, c.carryIn(register))
	} else {
		c.Op("mad"+c.short()+".wide"+kind.String(), dst, x, y, addend)
	}
}

func absoluteDifference(c *context) {
	kind := c.typeOf(mainType)
	size := kind.Bits / 8
	if _, live := c.result(); live != 0 || size == 2 {
		difference := c.Calc("sad"+kind.String(), c.src(1, size), c.src(2, size), lower.Imm(0))
		c.adder("", 32, difference, c.src(3, 4), plus, 0, false)
		return
	}
	c.integer("sad"+c.short()+kind.String(), kind, c.src(1, 4), c.src(2, 4), c.src(3, 4))
}

// comparisonOf returns the PTX spelling of the comparison that operand i names.
func (c *context) comparisonOf(i int, float bool) string {
	switch name := c.arg(i).Text; name {
	case "LT", "LE", "GT", "GE", "EQ", "NE":
		return "." + strings.ToLower(name)
	case "LTU", "LEU", "GTU", "GEU", "EQU", "NEU", "NUM", "NAN":
		if float {
			return "." + strings.ToLower(name)
		}
	}
	c.Refusef("unknown comparison %s", c.arg(i).Text)
	return ""
}

func compareIntegers(c *context) {
	kind := c.typeOf(mainType)
	dst, _ := c.result()
	name := "set" + c.comparisonOf(3, false) + kind.String() + kind.String()
	c.Op(name, dst, c.src(1, kind.Bits/8), c.src(2, kind.Bits/8))
}

func logic(c *context) {
	size, kind, bitsKind := 4, ".b32", ".b32"
	if c.in.Has("U16") {
		size, kind, bitsKind = 2, ".u16", ".b16"
	}
	dst, _ := c.result()
	x, y := c.plain(c.arg(1), size), c.plain(c.arg(2), size)
	notX, notY := c.arg(1).Is(instlist.Inverted), c.arg(2).Is(instlist.Inverted)
	name := strings.ToLower(c.mods[operation])
	if name == "pass_b" {
		if c.arg(1).Is(instlist.PostIncrement) {
			c.Op("mov"+kind, lower.Sink, x)
		}
		if notY {
			c.Op("not"+bitsKind, dst, y)
		} else {
			c.copy(bitsKind, dst, y)
		}
		return
	}
	if notX && !notY {
		x, y = y, x
		notX, notY = false, true
	}
	switch {
	case !notY || name == "xor" && notX:
		c.Op(name+kind, dst, x, y)
	case name == "xor":
		c.Op("not"+bitsKind, dst, c.Calc("xor"+kind, x, y))
	case notX:
		c.Op(name+"n"+bitsKind, dst, c.Calc("not"+bitsKind, x), y)
	default:
		c.Op(name+"n"+bitsKind, dst, x, y)
	}
}

func shift(c *context) {
	kind, left := c.typeOf(mainType), c.in.Op == "SHL"
	kind.Signed = kind.Signed && !left
	name, unsigned := strings.ToLower(c.in.Op)+kind.String(), intType{Bits: kind.Bits}.String()
	x, count := c.src(1, kind.Bits/8), c.src(2, kind.Bits/8)
	if _, live := c.result(); live&(carry|overflow) == 0 {
		c.integer(name, kind, x, count)
		return
	}
	// Carry is the last bit out, for a count below the width. Overflow is a
	// change of sign, for a count of one.
	x, count = c.Calc("cvt.u64"+unsigned, x), c.Calc("cvt.u64"+unsigned, count)
	result, last := c.Calc(name, x, count), c.Calc("sub.u32", count, lower.Imm(1))
	if left {
		last = c.Calc("sub.u32", lower.Imm(kind.Bits), count)
	}
	shiftedOut := c.Calc("shr.u32", x, last)
	inRange := c.Calc("selp.u32", lower.Imm(1), lower.Imm(0), c.Calc("setp.lt.u32", count, lower.Imm(kind.Bits)))
	carried := c.Calc("and.b32", shiftedOut, inRange)
	changed := c.Calc("bfe.u32", c.Calc("xor.b32", x, result), lower.Imm(kind.Bits-1), lower.Imm(1))
	overflowed := c.Calc("selp.u32", changed, lower.Imm(0), c.Calc("setp.eq.u32", count, lower.Imm(1)))
	c.storeWithFlags(unsigned, result, carried, overflowed)
}
