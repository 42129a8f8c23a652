package modern

import (
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func adderRules() []rule {
	const sum, tail = " x-~ x-~ x-~", " x-~ x-~ x i"
	return lower.Join(
		variants("IADD3 UIADD3", lower.Row{Forms: "ru" + sum + "; ru p" + sum + "; ru p p" + sum, PTXPlus: "add or sub for each pair of terms"}, addThree),
		variants("IADD3 UIADD3", lower.Row{Mods: "!X", Forms: "ru" + sum + " p~ p~; ru p" + sum + " p~ p~; ru p p" + sum + " p~ p~", PTXPlus: "madp"}, addThree),
		variants("VIADD", lower.Row{From: 90, Forms: "r x- x-", PTXPlus: "add"}, func(c *context) {
			c.add(c.dst(0), []term{c.term(1, 0), c.term(2, 0)}, nil, noCarry, noCarry)
		}),
		variants("LEA ULEA", lower.Row{Mods: "X", Forms: "ru x-~ x-~ i; ru p x-~ x-~ i; ru x~ x~ i p~; ru p x~ x~ i p~", PTXPlus: "mad.lo, or shl and add for a carry"}, shiftAndAdd),
		variants("LEA ULEA", lower.Row{Mods: "X !HI", Forms: "ru" + tail + "; ru p" + tail + "; ru" + tail + " p~; ru p" + tail + " p~", PTXPlus: "shf and add"}, shiftAndAdd),
		variants("LEA ULEA", lower.Row{Mods: "X !HI !SX32", Forms: "ru x-~ x-~ i; ru p x-~ x-~ i; ru x~ x~ i p~; ru p x~ x~ i p~", PTXPlus: "shr and add"}, shiftAndAdd),
		variants("IMAD UIMAD", lower.Row{Mods: "X U32 MOV|SHL|IADD", Forms: "ru x x- x-; ru x x x~ p~", PTXPlus: "mad.lo, madp.lo or mov"}, multiplyLow),
		variants("IMAD UIMAD", lower.Row{Mods: "X U32 !WIDE|HI", Forms: "ru x x x-; ru p x x x-; ru x x x~ p~; ru p x x x~ p~",
			PTXPlus: "mad.lo if the high word is dead; else mul.lo, mul.hi, add and madp"}, multiplyWide),
	)
}

// term is an input of the adder. A negated one is ~x + 1, so that subtracting 0 carries.
type term struct {
	value
	negated, inverted bool
}

var noCarry = predicate{constant: true}

// term returns the n-th word of operand i. Negation adds its 1 to the low word only.
func (c *context) term(i, n int) term {
	o := c.arg(i)
	return term{c.word(i, n), o.Is(instlist.Negated) && n == 0, o.Is(instlist.Inverted) || o.Is(instlist.Negated) && n > 0}
}

// shape splits the operands into the carries out, the index of the first source, and the carries in.
func (c *context) shape() (out [2]predicate, first int, in []predicate) {
	out = [2]predicate{noCarry, noCarry}
	for first = 1; isPredicate(c.arg(first)); first++ {
		out[first-1] = c.predicate(first)
	}
	for i := first; i < len(c.in.Args); i++ {
		if isPredicate(c.arg(i)) && !c.predicate(i).isFalse() {
			in = append(in, c.predicate(i))
		}
	}
	if c.in.Has("X") != isPredicate(c.arg(len(c.in.Args)-1)) {
		c.Refusef("a carry in goes with .X")
	}
	return out, first, in
}

// add computes a sum. The first carry out is set if it reaches 2^32, the second at 2^33.
func (c *context) add(dst value, terms []term, in []predicate, first, second predicate) {
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.IsZero() && !t.negated && !t.inverted })
	wantFirst, wantSecond := c.wanted(first), c.wanted(second)
	if !wantFirst && !wantSecond {
		c.addModulo(dst, terms, in)
		return
	}
	for i, t := range terms {
		if t.inverted {
			terms[i] = term{value: c.invert(t.value)}
		}
	}
	for _, p := range in {
		terms = append(terms, term{value: c.Calc("bfe.u32", c.carryIn(p), lower.Imm(2), one)})
	}
	for len(terms) < 2 {
		terms = append(terms, term{value: zero})
	}
	plain := slices.IndexFunc(terms, func(t term) bool { return !t.negated })
	if len(terms) > 3 || plain < 0 {
		c.addWide(dst, terms, first, second)
		return
	}
	terms[0], terms[plain] = terms[plain], terms[0]
	step := func(dst, flags, x value, y term) {
		if y.negated {
			c.Op("sub.u32", dst.WithFlags(flags, "|"), x, y.value)
		} else {
			c.Op("add.u32", dst.WithFlags(flags, "|"), x, y.value)
		}
	}
	if len(terms) == 2 {
		if first.constant {
			first.carry = lower.Sink
		}
		step(dst, first.carry, terms[0].value, terms[1])
		c.carryWritten(first)
		if wantSecond {
			c.setPredicate(second, func(dst value) { c.Op("mov.u32", dst, falseBits) })
		}
		return
	}
	// Where the two carries only go into another sum, it does not matter which is which.
	partial, flags := c.Temp(), [2]value{c.Temp(), c.Temp()}
	onlySummed := wantFirst && wantSecond && !c.Live(first.reg) && !c.Live(second.reg)
	if onlySummed {
		flags = [2]value{first.carry, second.carry}
	}
	step(partial, flags[0], terms[0].value, terms[1])
	step(dst, flags[1], partial, terms[2])
	if wantFirst && !onlySummed {
		c.Op("or.b32", first.carry, flags[0], flags[1])
		c.carryWritten(first)
	}
	if wantSecond && !onlySummed {
		c.Op("and.b32", second.carry, flags[0], flags[1])
		c.carryWritten(second)
	}
}

// addWide is add in 64 bits, for any number of terms.
func (c *context) addWide(dst value, terms []term, first, second predicate) {
	sum := zero
	for _, t := range terms {
		if t.negated {
			sum = c.Calc("add.u64", c.Calc("add.u64", sum, one), c.Calc("cvt.u64.u32", c.invert(t.value)))
		} else {
			sum = c.Calc("add.u64", sum, c.Calc("cvt.u64.u32", t.value))
		}
	}
	c.Op("mov.b64", lower.Vector(dst, sum), sum)
	for i, p := range []predicate{first, second} {
		if c.wanted(p) {
			c.Op("selp.u32", p.carry, carryFlag, zero, c.Calc("setp.gt.u32", sum, lower.Imm(i)))
			c.carryWritten(p)
		}
	}
}

// addModulo is add without carries out.
func (c *context) addModulo(dst value, terms []term, in []predicate) {
	var constant uint32
	values := make([]value, 0, 4)
	for _, t := range terms {
		v := t.value
		if t.negated || t.inverted {
			v = c.negate(v)
		}
		if t.inverted {
			constant--
		}
		if v.IsImm() {
			constant += v.Bits()
		} else {
			values = append(values, v)
		}
	}
	if constant != 0 {
		values = append(values, lower.Imm(constant))
	}
	for len(values) < max(2, len(in)+1) {
		values = append(values, zero)
	}
	sum := values[0]
	for i, v := range values[1:] {
		next := dst
		if i+2 < len(values) {
			next = c.Temp()
		}
		if i < len(in) {
			c.Op("madp.lo.u32", next, sum, one, v, c.carryIn(in[i]))
		} else {
			c.Op("add.u32", next, sum, v)
		}
		sum = next
	}
}

func addThree(c *context) {
	out, i, in := c.shape()
	c.add(c.dst(0), []term{c.term(i, 0), c.term(i+1, 0), c.term(i+2, 0)}, in, out[0], out[1])
}

// shiftAndAdd is LEA. A mark on its first source applies after the shift.
func shiftAndAdd(c *context) {
	out, i, in := c.shape()
	shifted, addend, at := c.term(i, 0), c.term(i+1, 0), i+2
	high := c.in.Has("HI") && !c.in.Has("SX32")
	if high {
		at++
	}
	count := int(c.arg(at).Imm & 31)
	t := c.Temp()
	switch {
	case high:
		c.funnelLeft(t, shifted.value, c.raw(i+2), count)
	case c.in.Has("SX32"):
		c.Op("shr.s32", t, shifted.value, lower.Imm(32-count))
	case !c.wanted(out[0]) && in == nil && !shifted.inverted:
		factor := lower.Imm(1 << count)
		if shifted.negated {
			factor = factor.Neg()
		}
		c.Op("mad.lo.u32", c.dst(0), shifted.value, factor, c.src(i+1))
		return
	default:
		c.Op("shl.b32", t, shifted.value, lower.Imm(count))
	}
	shifted.value = t
	c.add(c.dst(0), []term{shifted, addend}, in, out[0], noCarry)
}

func (c *context) multiplyAdd(dst, x, y, z value, in []predicate) {
	switch {
	case len(in) > 0:
		c.Op("madp.lo.u32", dst, x, y, z, c.carryIn(in[0]))
	case (x.IsZero() || y.IsZero()) && !z.IsMemory():
		c.Op("mov.u32", dst, z)
	default:
		c.Op("mad.lo.u32", dst, x, y, z)
	}
}

func multiplyLow(c *context) {
	_, _, in := c.shape()
	c.multiplyAdd(c.dst(0), c.raw(1), c.src(2), c.src(3), in)
}

// multiplyWide adds a 64-bit number to a 64-bit product. The simulator's mad.wide cuts the product short.
func multiplyWide(c *context) {
	out, i, in := c.shape()
	x, y, kind := c.raw(i), c.raw(i+1), c.signedUnless("U32")
	low, high := c.dst(0), value{}
	if c.mods[2] == "HI" {
		low, high = lower.Sink, low
	} else {
		high = c.dstWord(0, 1)
	}
	addLow, addHigh := c.term(i+2, 0), c.term(i+2, 1)
	switch wantCarry := c.wanted(out[0]); {
	case !wantCarry && !c.Live(high):
		c.multiplyAdd(low, x, y, c.src(i+2), in)
	case !wantCarry && in == nil && addLow == term{value: zero} && addHigh == term{value: zero}:
		if !c.Live(low) {
			c.Op("mul.hi"+kind, high, x, y)
		} else {
			c.Op("mov.b64", lower.Vector(low, high), c.Calc("mul.wide"+kind, x, y))
		}
	case !wantCarry && in == nil && c.notes[c.Index()].lowZero:
		c.Op("add.u32", high, c.Calc("mul.hi"+kind, x, y), addHigh.value)
	default:
		productHigh, between := c.Calc("mul.hi"+kind, x, y), predicate{carry: c.Temp()}
		c.add(low, []term{{value: c.Calc("mul.lo.u32", x, y)}, addLow}, in, between, noCarry)
		c.add(high, []term{{value: productHigh}, addHigh}, []predicate{between}, out[0], noCarry)
	}
}
