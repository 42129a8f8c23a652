package compiler

// How a rule reads the operands of its instruction.

import (
	"math"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

func (c *context) roleIndex(name string) int {
	for i := range c.rule.operands {
		if c.rule.operands[i].name == name {
			return i
		}
	}
	return -1
}

// arg returns the operand that fills a role. It is nil if none does, or the row has no such role.
func (c *context) arg(name string) *instlist.Operand {
	if i := c.roleIndex(name); i >= 0 {
		return c.args[i]
	}
	return nil
}

// suffix returns what an operand ends in, without the dot.
func (c *context) suffix(name string) string {
	if o := c.arg(name); o != nil && o.Kind != instlist.Name && o.Text != "" {
		return o.Text[1:]
	}
	return ""
}

// out returns a destination as wide as its role. One that is absent is discarded.
func (c *context) out(name string) value { return c.operandOr(name, discard) }

// get returns a source as wide as its role, with its marks and without its suffix. One that is absent is 0.
func (c *context) get(name string) value { return c.operandOr(name, zero) }

// condition returns a predicate that holds where it is absent.
func (c *context) condition(name string) value { return c.operandOr(name, one) }

func (c *context) operandOr(name string, absent value) value {
	i := c.roleIndex(name)
	if i < 0 || c.args[i] == nil {
		return absent
	}
	r, o := &c.rule.operands[i], c.args[i]
	if kindOf(o) == predicate {
		return c.predicateOf(o.Reg, r.written, o.Is(instlist.Inverted))
	}
	words := 1
	if r.width != nil {
		words = r.width(c)
	}
	v := c.wordsOf(o, words, r.written)
	v.negated = o.Is(instlist.Negated) || o.Text == ".NEG"
	v.absolute = o.Is(instlist.Absolute)
	v.inverted = o.Is(instlist.Inverted)
	return v
}

// predicates is the number of predicates in a file, without the one that is always true.
const predicates = 7

func (c *context) predicateOf(r instlist.Register, written, negated bool) value {
	v := oneWord(predicateWord, int(r.Num))
	switch {
	case r.Hardwired() && written:
		return discard
	case r.Hardwired():
		v = one
	case r.Num >= predicates:
		c.refusef("there is no such predicate")
	case r.File == instlist.UniformPredicate:
		v = oneWord(uniformPredicateWord, int(r.Num))
	}
	if negated {
		return v.not()
	}
	return v
}

func (c *context) wordsOf(o *instlist.Operand, words int, written bool) value {
	switch o.Kind {
	case instlist.Reg:
		return c.registers(o.Reg, words, written)
	case instlist.Int:
		return c.integerImmediate(o.Imm, words)
	case instlist.Float:
		return c.floatImmediate(o.Float(), words)
	case instlist.Memory:
		return c.constantOperand(o, words)
	}
	c.refusef("expected a value")
	return zero
}

// registers returns consecutive registers from r on.
func (c *context) registers(r instlist.Register, words int, written bool) value {
	return c.registersAfter(r, 0, words, written)
}

// registersAfter skips the first registers from r on. It reaches into an operand that is wider than a value can be.
func (c *context) registersAfter(r instlist.Register, skipped, words int, written bool) (v value) {
	const barriers = 16
	first := word{kind: generalWord, n: uint32(r.Num) + uint32(skipped)}
	count := int(instlist.RZ.Num)
	switch r.File {
	case instlist.General:
	case instlist.Uniform:
		first.kind, count = uniformWord, c.descriptor.UniformRegisters
	case instlist.Barrier:
		first.kind, count = barrierWord, barriers
	default:
		c.refusef("expected a general or a uniform register")
	}
	if !r.Hardwired() && int(first.n)+words > count {
		c.refusef("the operand runs past the last register")
	}
	v.count = uint8(words)
	for n := range words {
		switch {
		case !r.Hardwired():
			v.words[n] = word{kind: first.kind, n: first.n + uint32(n)}
		case written:
			v.words[n] = word{kind: discardedWord}
		}
	}
	return v
}

func (c *context) integerImmediate(n int64, words int) value {
	if r, found := c.function.relocations[c.in.PC]; found {
		return c.relocated(r, n, words)
	}
	if words == 1 {
		return imm(n)
	}
	return imm64(uint64(n))
}

// floatImmediate gives the bits of a float, or of a double where the role is a pair.
func (c *context) floatImmediate(x float64, words int) value {
	switch {
	case math.IsNaN(x) && words == 2:
		return list(zero, imm(c.encodedImmediate()))
	case math.IsNaN(x):
		return imm(c.encodedImmediate())
	case words == 2:
		return imm64(math.Float64bits(x))
	}
	return imm(math.Float32bits(float32(x)))
}

// encodedImmediate is the bits of an immediate that the text gives only as NaN.
func (c *context) encodedImmediate() uint32 {
	if !c.in.Encoded {
		c.refusef("only the encoding tells which NaN this is")
	}
	switch {
	case c.descriptor.Family != instlist.Maxwell:
		return uint32(c.in.Encoding >> 32)
	case strings.HasSuffix(c.in.Op, "32I"):
		return uint32(c.in.Encoding >> 20)
	}
	// A short immediate is the top 20 bits of the number, with the sign apart.
	return uint32(c.in.Encoding>>56&1)<<31 | uint32(c.in.Encoding>>20&0x7ffff)<<12
}
