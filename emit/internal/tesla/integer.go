package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	setsFlags = " C0|C1|C2|C3"
	intTypes  = "U16|S16|U32|S32"
	carryIn   = " CARRY0|CARRY1|CARRY2|CARRY3"
	intSource = "rhsci."
)

func integerRules() []rule {
	two, three := "rho "+intSource+" "+intSource, "rho "+intSource+"- "+intSource+" "+intSource+"-"
	return lower.Join(
		variants("IADD IADD32 IADD32I", lower.Row{Mods: intTypes + carryIn + " SAT" + setsFlags, Forms: "rho rhsci.- rhsci.-",
			PTXPlus: "add, or sub where a borrow is read; madp with a carry in"}, add),
		variants("IMUL IMUL32 IMUL32I", lower.Row{Mods: "!U16|S16|U24|S24 !U16|S16|U24|S24 HI" + setsFlags, Forms: two,
			PTXPlus: "mul.wide or mul24"}, multiply),
		variants("IMAD IMAD32 IMAD32I", lower.Row{Mods: "!U16|S16|U24|S24" + carryIn + " SAT HI" + setsFlags, Forms: three,
			PTXPlus: "mad.wide, madp.wide, or mul24 and add"}, multiplyAdd),
		variants("ISAD ISAD32", lower.Row{Mods: intTypes + setsFlags, Forms: two + " " + intSource, PTXPlus: "sad"}, absoluteDifference),
		variants("IMIN IMAX", lower.Row{Mods: intTypes + setsFlags, Forms: two, PTXPlus: "min, max"}, func(c *context) {
			kind := c.intType(0)
			c.integer(strings.ToLower(c.in.Op[1:])+kind.String(), kind, c.src(1, kind.Bits/8), c.src(2, kind.Bits/8))
		}),
		variants("ISET", lower.Row{Mods: intTypes + setsFlags, Forms: two + " n", PTXPlus: "set"}, compareIntegers),
		variants("LOP LOP32I", lower.Row{Mods: "!AND|OR|XOR|PASS_B U16" + setsFlags, Forms: "rho rhsci.~ rhsci.~",
			PTXPlus: "and, or, xor, andn, orn, not, mov"}, logic),
		variants("SHL SHR", lower.Row{Mods: intTypes + setsFlags, Forms: two, PTXPlus: "shl, shr"}, shift),
	)
}

// intType is the type in a modifier group; none means U32.
func (c *context) intType(group int) lower.IntType {
	if c.mods[group] == "" {
		return lower.IntType{Bits: 32}
	}
	return lower.ParseInt(c.mods[group])
}

// addMode is what the adder does with its inputs x and y, as the encoding numbers it.
type addMode uint8

const (
	plus         addMode = iota // x + y
	minus                       // x - y
	reverseMinus                // y - x
	plusCarry                   // x + y + carry
)

// printedMode reads the mode from the signs of two operands and a .CARRYn modifier.
func (c *context) printedMode(x, y int, carryModifier string) (mode addMode, register uint8) {
	count := 0
	if c.arg(y).Is(instlist.Negated) {
		mode, count = minus, count+1
	}
	if c.arg(x).Is(instlist.Negated) {
		mode, count = reverseMinus, count+1
	}
	if carryModifier != "" {
		mode, register, count = plusCarry, carryModifier[5]-'0', count+1
	}
	if count > 1 {
		c.Refusef("the adder cannot combine these signs and carries")
	}
	return mode, register
}

func (c *context) carryFrom(register uint8) value {
	c.useFlags(register, carry)
	return lower.R(lower.Predicate + lower.Reg(register))
}

func add(c *context) {
	mode, register := c.printedMode(1, 2, c.mods[1])
	bits := c.intType(0).Bits
	c.adder(c.short(), bits, c.plain(c.arg(1), bits/8), c.plain(c.arg(2), bits/8), mode, register, c.mods[2] != "")
}

// adder is the last stage of IADD and IMAD.
func (c *context) adder(size string, bits int, x, y value, mode addMode, register uint8, saturate bool) {
	dst, live := c.result()
	kind := lower.IntType{Bits: bits}.String()
	switch {
	case saturate || live&overflow != 0 || mode == plusCarry && live&carry != 0:
		c.exactAdder(bits, x, y, mode, register, saturate)
	case mode == plusCarry:
		// addp adds 4 for a carry.
		c.Op("madp"+size+".lo"+kind, dst, x, lower.Imm(1), y, c.carryFrom(register))
	case mode == plus:
		c.Op("add"+size+kind, dst, x, y)
	case mode == minus && live&carry != 0:
		c.Op("sub"+size+kind, dst, x, y)
	case mode == minus:
		c.Op("add"+size+kind, dst, x, y.Neg())
	case live&carry != 0:
		c.Op("sub"+size+kind, dst, y, x)
	default:
		c.Op("add"+size+kind, dst, x.Neg(), y)
	}
}

// exactAdder sums in 64 bits and derives every flag from that.
func (c *context) exactAdder(bits int, x, y value, mode addMode, register uint8, saturate bool) {
	kind := lower.IntType{Bits: bits}.String()
	in := lower.Imm(1)
	switch mode {
	case plus:
		in = lower.Imm(0)
	case minus:
		y = c.Calc("xor"+kind, y, lower.Imm(-1))
	case reverseMinus:
		x = c.Calc("xor"+kind, x, lower.Imm(-1))
	case plusCarry:
		in = c.Calc("bfe.u32", c.carryFrom(register), lower.Imm(2), lower.Imm(1))
	}
	x, y = c.Calc("cvt.u64"+kind, x), c.Calc("cvt.u64"+kind, y)
	sum := c.Calc("add.u64", c.Calc("add.u64", x, y), in)
	carried := c.Calc("shr.u64", sum, lower.Imm(bits))
	overflowed := c.Calc("bfe.u32", c.Calc("and.b32", c.Calc("xor.b32", x, sum), c.Calc("xor.b32", y, sum)), lower.Imm(bits-1), lower.Imm(1))
	if saturate {
		limit := c.Calc("sub.u32", lower.Imm(1<<(bits-1)), c.Calc("bfe.u32", sum, lower.Imm(bits-1), lower.Imm(1)))
		c.Op("selp.u32", sum, sum, limit, overflowed)
	}
	c.storeWithFlags(kind, sum, carried, overflowed)
}

// storeWithFlags writes a result whose carry and overflow are given as 0 or 1.
func (c *context) storeWithFlags(kind string, result, carried, overflowed value) {
	extra := c.Calc("mad.lo.u32", overflowed, lower.Imm(2), carried)
	dst, _ := c.result()
	c.copy(kind, dst, result)
	if register, _ := c.flagResult(); !register.IsNone() {
		c.Op("mad.lo.u32", register, extra, lower.Imm(4), register)
	}
}

// product returns the instruction and the sources that multiply operands 1 and 2.
func (c *context) product(first, second lower.IntType, high bool, size string) (string, value, value) {
	if first.Bits != second.Bits || first.Bits == 24 && first != second || high && first.Bits != 24 {
		c.Refusef("the multiplier has no such types")
	}
	if first.Bits == 24 {
		part := ".lo"
		if high {
			part = ".hi"
		}
		return "mul24" + part + lower.IntType{Bits: 32, Signed: first.Signed}.String(), c.plain(c.arg(1), 4), c.plain(c.arg(2), 4)
	}
	x, y := c.plain(c.arg(1), 2), c.plain(c.arg(2), 2)
	if first != second {
		return "mul" + size + ".lo.s32", c.Calc("cvt.s32"+first.String(), x), c.Calc("cvt.s32"+second.String(), y)
	}
	return "mul" + size + ".wide" + first.String(), x, y
}

func multiply(c *context) {
	name, x, y := c.product(c.intType(0), c.intType(1), c.mods[2] != "", c.short())
	// The simulator takes the flags from as many bits as the type has.
	if dst, live := c.result(); live != 0 {
		c.copy(".u32", dst, c.Calc(name, x, y))
	} else {
		c.Op(name, dst, x, y)
	}
}

func multiplyAdd(c *context) {
	mode, register := c.printedMode(1, 3, c.mods[1])
	if c.in.Op == "IMAD" {
		// cuobjdump swaps two fields here: it prints the mode as the condition
		// register, and the condition register as signs.
		if !c.in.Encoded {
			c.Refusef("cuobjdump misprints IMAD, so its encoding is needed")
		}
		mode, register = addMode(c.in.Encoding>>58&3), conditionField(c.in)
	}
	kind, saturate := c.intType(0), c.mods[2] != ""
	name, x, y := c.product(kind, kind, c.mods[3] != "", "")
	addend := c.plain(c.arg(3), 4)
	dst, live := c.result()
	// mad takes zero and sign from 16 bits, gets the carry wrong for a product
	// from 2^31 on, and reads 16 bits of memory. mad24 does not mask its factors.
	if kind.Bits == 24 || saturate || mode == minus || mode == reverseMinus || live != 0 {
		c.adder("", 32, c.Calc(name, x, y), addend, mode, register, saturate)
		return
	}
	if addend = c.once(addend, ".u32"); mode == plusCarry {
		c.Op("madp"+c.short()+".wide"+kind.String(), dst, x, y, addend, c.carryFrom(register))
	} else {
		c.Op("mad"+c.short()+".wide"+kind.String(), dst, x, y, addend)
	}
}

func absoluteDifference(c *context) {
	kind := c.intType(0)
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
	kind := c.intType(0)
	dst, _ := c.result()
	c.Op("set"+c.comparisonOf(3, false)+kind.String()+kind.String(), dst, c.src(1, kind.Bits/8), c.src(2, kind.Bits/8))
}

func logic(c *context) {
	size, kind, bitsKind := 4, ".b32", ".b32"
	if c.mods[1] != "" {
		size, kind, bitsKind = 2, ".u16", ".b16"
	}
	dst, _ := c.result()
	x, y := c.plain(c.arg(1), size), c.plain(c.arg(2), size)
	notX, notY := c.arg(1).Is(instlist.Inverted), c.arg(2).Is(instlist.Inverted)
	name := strings.ToLower(c.mods[0])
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
		x, y, notX, notY = y, x, false, true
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
	kind, left := c.intType(0), c.in.Op == "SHL"
	kind.Signed = kind.Signed && !left
	name, unsigned := strings.ToLower(c.in.Op)+kind.String(), lower.IntType{Bits: kind.Bits}.String()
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
	carried := c.Calc("and.b32", c.Calc("shr.u32", x, last), c.Calc("selp.u32", lower.Imm(1), lower.Imm(0), c.Calc("setp.lt.u32", count, lower.Imm(kind.Bits))))
	changed := c.Calc("bfe.u32", c.Calc("xor.b32", x, result), lower.Imm(kind.Bits-1), lower.Imm(1))
	c.storeWithFlags(unsigned, result, carried, c.Calc("selp.u32", changed, lower.Imm(0), c.Calc("setp.eq.u32", count, lower.Imm(1))))
}
