package modern

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// A predicate has two forms in the output. $pN is true if its last bit is
// clear, which is what guards and selp test. $ccN holds it in the carry flag,
// which is what add sets and madp reads. Each writer fills the live ones.
var (
	trueBits, falseBits = zero, one
	carryFlag           = lower.Imm(4)
)

// predicate is a source: reg, or true if constant, and then perhaps negated.
type predicate struct {
	reg, carry        value
	constant, negated bool
}

func (p predicate) isTrue() bool  { return p.constant && !p.negated }
func (p predicate) isFalse() bool { return p.constant && p.negated }

func isPredicate(o *instlist.Operand) bool {
	return o.Kind == instlist.Reg && (o.Reg.File == instlist.Predicate || o.Reg.File == instlist.UniformPredicate)
}

func (c *context) predicateOf(o *instlist.Operand) predicate {
	n := lower.Reg(o.Reg.Num & 7)
	if o.Reg.File == instlist.UniformPredicate {
		n += 8
	}
	if o.Reg.Hardwired() {
		return predicate{constant: true, negated: o.Is(instlist.Inverted)}
	}
	return predicate{reg: lower.R(lower.Predicate + n), carry: lower.R(lower.Carry + n), negated: o.Is(instlist.Inverted)}
}

func (c *context) predicate(i int) predicate { return c.predicateOf(c.arg(i)) }

// wanted reports whether anything reads a predicate destination.
func (c *context) wanted(p predicate) bool {
	if p.constant {
		return false
	}
	asBoolean := !p.reg.IsNone() && c.Live(p.reg)
	return c.Live(p.carry) || asBoolean
}

// setPredicate lets compute write a predicate destination in its $p form.
func (c *context) setPredicate(p predicate, compute func(dst value)) {
	if p.constant {
		compute(lower.Sink)
		return
	}
	if compute(p.reg); c.Live(p.carry) {
		c.Op("selp.u32", p.carry, carryFlag, zero, p.reg)
	}
}

// carryWritten completes a predicate destination whose $cc form has been written.
func (c *context) carryWritten(p predicate) {
	if !p.reg.IsNone() && c.Live(p.reg) {
		c.Op("and.b32", lower.Sink.WithFlags(p.reg, "|"), p.carry, carryFlag)
	}
}

// boolean returns a register that holds p, negation included.
func (c *context) boolean(p predicate) value {
	switch {
	case p.isTrue():
		return c.Calc("mov.u32", trueBits)
	case p.isFalse():
		return c.Calc("mov.u32", falseBits)
	case p.negated:
		return c.Calc("xor.b32", p.reg, one)
	}
	return p.reg
}

// carryIn returns p in its $cc form.
func (c *context) carryIn(p predicate) value {
	switch {
	case p.constant:
		return c.Calc("mov.u32", carryFlag)
	case p.negated:
		return c.Calc("xor.b32", p.carry, carryFlag)
	}
	return p.carry
}

// choose computes dst = p ? yes : no. selp ignores a negation of its predicate.
func (c *context) choose(kind string, dst value, p predicate, yes, no value) {
	if p.negated {
		yes, no = no, yes
	}
	if p.constant {
		c.Op("mov"+kind, dst, yes)
	} else {
		c.Op("selp"+kind, dst, yes, no, p.reg)
	}
}

// test writes the outcome of a comparison to dst, under a guard.
type test func(guard lower.Guard, dst value)

// combine computes dst = outcome AND, OR or XOR other.
func (c *context) combine(dst value, outcome test, operation string, other predicate) {
	if other.constant && (operation == "AND") == other.isTrue() {
		outcome(lower.Guard{}, dst)
		return
	}
	if other.reg == dst && !other.negated && operation != "XOR" && c.in.Guard.Reg.File == instlist.NoFile {
		// In place, the comparison matters only where the old value does not decide.
		outcome(lower.Guard{Reg: dst, Negated: operation == "OR"}, dst)
		return
	}
	t := c.Temp()
	outcome(lower.Guard{}, t)
	c.merge(dst, t, operation, other)
}

func (c *context) merge(dst, outcome value, operation string, other predicate) {
	switch operation {
	case "AND":
		c.choose(".u32", dst, other, outcome, falseBits)
	case "OR":
		c.choose(".u32", dst, other, trueBits, outcome)
	default:
		c.choose(".u32", dst, other, c.Calc("xor.b32", outcome, one), outcome)
	}
}

// setBoth writes the two destinations of a SETP; the second combines the opposite outcome.
func (c *context) setBoth(outcome test, operation string, other predicate) {
	if c.predicate(1).constant {
		c.setPredicate(c.predicate(0), func(dst value) { c.combine(dst, outcome, operation, other) })
		return
	}
	t := c.Temp()
	outcome(lower.Guard{}, t)
	c.setEach(t, c.Calc("xor.b32", t, one), operation, other)
}

// setEach combines an outcome for each destination, either of which may be the other source.
func (c *context) setEach(first, second value, operation string, other predicate) {
	if !other.constant {
		other.reg = c.Calc("mov.u32", other.reg)
	}
	c.setPredicate(c.predicate(0), func(dst value) { c.merge(dst, first, operation, other) })
	c.setPredicate(c.predicate(1), func(dst value) { c.merge(dst, second, operation, other) })
}

const (
	intComparisons   = "!LT|LE|GT|GE|EQ|NE"
	floatComparisons = intComparisons + "|LTU|LEU|GTU|GEU|EQU|NEU|NUM|NAN"
	combinations     = " !AND|OR|XOR"
)

func (c *context) comparison() string { return "." + strings.ToLower(c.mods[0]) }

func compareRules() []rule {
	return lower.Join(
		variants("ISETP UISETP", lower.Row{Mods: intComparisons + combinations + " U32", Forms: "p p x x p~", PTXPlus: "setp, and selp to combine"}, func(c *context) {
			c.setBoth(func(guard lower.Guard, dst value) {
				c.OpIf(guard, "setp"+c.comparison()+c.signedUnless("U32"), dst, c.raw(2), c.raw(3))
			}, c.mods[1], c.predicate(4))
		}),
		variants("ISETP UISETP", lower.Row{Mods: intComparisons + combinations + " U32 !EX", Forms: "p p x x p~ p~", PTXPlus: "two setp"}, compareHighWords),
		variants("FSETP", lower.Row{Mods: floatComparisons + combinations + " FTZ", Forms: "p p x-+ x-+ p~", PTXPlus: "setp"}, func(c *context) {
			c.setBoth(c.compareSingles(2), c.mods[1], c.predicate(4))
		}),
		variants("FSET", lower.Row{Mods: floatComparisons + combinations + " FTZ !BF", Forms: "r x-+ x-+ p~", PTXPlus: "set"}, func(c *context) {
			if other := c.predicate(3); c.mods[1] == "AND" && other.isTrue() {
				c.Op("set"+c.comparison()+".f32.f32", c.dst(0), c.single(1), c.single(2))
				return
			}
			t := c.Temp()
			c.combine(t, c.compareSingles(1), c.mods[1], c.predicate(3))
			c.Op("selp.u32", c.dst(0), lower.F32(1), zero, t)
		}),
		variants("DSETP", lower.Row{Mods: floatComparisons + combinations, Forms: "p p x-+ x-+ p~", PTXPlus: "setp.ff64"}, func(c *context) {
			x, y := c.double(2), c.double(3)
			c.setBoth(func(guard lower.Guard, dst value) { c.OpIf(guard, "setp"+c.comparison()+".ff64", dst, x, y) }, c.mods[1], c.predicate(4))
		}),
		variants("DSETP", lower.Row{Mods: "!MIN|MAX" + combinations, Forms: "p p x-+ x-+ p~", PTXPlus: "setp.ff64 for the choice and for NaN", Limits: signedZeros}, pickDouble),
	)
}

// signedUnless returns the 32-bit type that a modifier makes unsigned.
func (c *context) signedUnless(modifier string) string {
	if c.in.Has(modifier) {
		return ".u32"
	}
	return ".s32"
}

// compareHighWords finishes a 64-bit comparison: the low words decide only if the high ones are equal.
func compareHighWords(c *context) {
	x, y, low := c.raw(2), c.raw(3), c.predicate(5)
	name := "setp" + c.comparison() + c.signedUnless("U32")
	c.setBoth(func(guard lower.Guard, dst value) {
		inPlace := low.reg == dst && !low.negated && guard.Always() && c.in.Guard.Reg.File == instlist.NoFile
		switch {
		case inPlace && (c.mods[0] == "EQ" || c.mods[0] == "NE"):
			c.OpIf(lower.Guard{Reg: dst, Negated: c.mods[0] == "NE"}, name, dst, x, y)
		case inPlace:
			c.OpIf(lower.If(c.Calc("setp.ne.u32", x, y)), name, dst, x, y)
		default:
			c.OpIf(guard, "selp.u32", dst, c.Calc(name, x, y), c.boolean(low), c.Calc("setp.ne.u32", x, y))
		}
	}, c.mods[1], c.predicate(4))
}

func (c *context) compareSingles(first int) test {
	y := c.single(first + 1)
	if o := c.arg(first); o.Flags == instlist.Absolute && !c.flushes(first) {
		// Only set takes |x|. It gives all ones, the opposite of a predicate, so its flags are used.
		x := c.raw(first)
		return func(guard lower.Guard, dst value) {
			c.OpIf(guard, "set"+c.comparison()+".abs.u32.f32", c.Temp().WithFlags(dst, "/"), x, y)
		}
	}
	x := c.single(first)
	return func(guard lower.Guard, dst value) { c.OpIf(guard, "setp"+c.comparison()+".f32", dst, x, y) }
}

// pickDouble tells whether fmin or fmax takes its first operand, and whether both are NaN.
func pickDouble(c *context) {
	x, y := c.double(2), c.double(3)
	name := "setp.lt.ff64"
	if c.mods[0] == "MAX" {
		name = "setp.gt.ff64"
	}
	secondNaN := c.Calc("setp.nan.ff64", y, y)
	first := c.Calc("selp.u32", trueBits, c.Calc(name, x, y), secondNaN)
	c.setEach(first, c.Calc("selp.u32", c.Calc("setp.nan.ff64", x, x), falseBits, secondNaN), c.mods[1], c.predicate(4))
}
