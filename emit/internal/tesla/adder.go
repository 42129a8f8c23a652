package tesla

// The adder, which IADD, IMAD and ISAD share.

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// addMode is what the adder does with its inputs x and y, as the encoding numbers it.
type addMode uint8

const (
	plus         addMode = iota // x + y
	minus                       // x - y
	reverseMinus                // y - x
	plusCarry                   // x + y + carry
)

// printedMode reads the mode from the signs of two operands and a .CARRYn modifier.
func (c *context) printedMode(x, y int) (mode addMode, register uint8) {
	count := 0
	if c.arg(y).Is(instlist.Negated) {
		mode = minus
		count++
	}
	if c.arg(x).Is(instlist.Negated) {
		mode = reverseMinus
		count++
	}
	if digit, found := strings.CutPrefix(c.mods[carryFrom], "CARRY"); found {
		mode, register = plusCarry, digit[0]-'0'
		count++
	}
	if count > 1 {
		c.Refusef("the adder cannot combine these signs and carries")
	}
	return mode, register
}

func (c *context) carryIn(register uint8) value {
	c.useFlags(register, carry)
	return lower.R(lower.Predicate + lower.Reg(register))
}

func add(c *context) {
	mode, register := c.printedMode(1, 2)
	bits := c.typeOf(mainType).Bits
	c.adder(c.short(), bits, c.plain(c.arg(1), bits/8), c.plain(c.arg(2), bits/8), mode, register, c.in.Has("SAT"))
}

// adder is the last stage of IADD and IMAD.
func (c *context) adder(size string, bits int, x, y value, mode addMode, register uint8, saturate bool) {
	dst, live := c.result()
	kind := intType{Bits: bits}.String()
	switch {
	case saturate || live&overflow != 0 || mode == plusCarry && live&carry != 0:
		c.exactAdder(bits, x, y, mode, register, saturate)
	case mode == plusCarry:
		// addp adds 4 for a carry.
		c.Op("madp"+size+".lo"+kind, dst, x, lower.Imm(1), y, c.carryIn(register))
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
	kind := intType{Bits: bits}.String()
	in := lower.Imm(1)
	switch mode {
	case plus:
		in = lower.Imm(0)
	case minus:
		y = c.Calc("xor"+kind, y, lower.Imm(-1))
	case reverseMinus:
		x = c.Calc("xor"+kind, x, lower.Imm(-1))
	case plusCarry:
		in = c.Calc("bfe.u32", c.carryIn(register), lower.Imm(2), lower.Imm(1))
	}
	x, y = c.Calc("cvt.u64"+kind, x), c.Calc("cvt.u64"+kind, y)
	sum := c.Calc("add.u64", c.Calc("add.u64", x, y), in)
	carried := c.Calc("shr.u64", sum, lower.Imm(bits))
	bothChanged := c.Calc("and.b32", c.Calc("xor.b32", x, sum), c.Calc("xor.b32", y, sum))
	overflowed := c.Calc("bfe.u32", bothChanged, lower.Imm(bits-1), lower.Imm(1))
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
