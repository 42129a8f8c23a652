package modern

import (
	"math"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// halfFormat is a 16-bit floating-point format.
type halfFormat bool

const (
	ieeeHalf halfFormat = false
	bfloat   halfFormat = true
)

func halfRules() []rule {
	// An immediate is printed as two numbers, the high half first.
	const (
		h       = " ruc-+."
		two     = h + h
		formats = " BF16_V2|BF16 FTZ"
	)
	return lower.Join(
		variants("HADD2 HMUL2", lower.Row{Mods: "SAT" + formats, Forms: "r" + two + "; r" + h + " i i", PTXPlus: "each half as a float, rounded exactly"}, halfArithmetic),
		variants("HADD2 HMUL2", lower.Row{Mods: "!F32 FTZ", Forms: "r" + two + "; r" + h + " i i", PTXPlus: "cvt.f32.f16, of the result as a half"}, halfToSingle),
		variants("HFMA2", lower.Row{Mods: "SAT|RELU MMA" + formats, Forms: "r" + two + h + "; r" + h + " i i" + h + "; r" + two + " i i", PTXPlus: "mov for a constant; else each half fused exactly"}, halfArithmetic),
		variants("HMNMX2", lower.Row{From: 80, Mods: "NAN" + formats, Forms: "r" + two + " p~; r" + h + " i i p~", PTXPlus: "min.f32 or max.f32 for each half", Limits: signedZeros}, halfArithmetic),
		variants("HSETP2", lower.Row{Mods: floatComparisons + combinations + " H_AND" + formats, Forms: "p p" + two + " p~; p p" + h + " i i p~", PTXPlus: "setp.f32 for each half"}, compareHalves),
		variants("HSET2", lower.Row{Mods: floatComparisons + combinations + " BF" + formats, Forms: "r" + two + " p~; r" + h + " i i p~", PTXPlus: "setp.f32 and selp for each half"}, compareHalves),
	)
}

func (c *context) halfFormat() halfFormat { return halfFormat(strings.Contains(c.in.Mods, ".BF16")) }

// halfBits encodes a number that a 16-bit format holds exactly.
func halfBits(number float64, format halfFormat) uint32 {
	bits := math.Float32bits(float32(number))
	switch {
	case format == bfloat:
		return bits >> 16
	case math.IsInf(number, 0):
		return bits>>16&0x8000 | 0x7c00
	}
	// Scaling lines the exponents up, denormals included.
	return bits>>16&0x8000 | math.Float32bits(float32(math.Abs(number)*0x1p-112))>>13
}

// immediateHalf returns the bits of one half of the immediate that starts at operand i.
func (c *context) immediateHalf(i, part int, format halfFormat) uint32 {
	o := c.arg(min(i+1-part, len(c.in.Args)-1))
	if o.Kind != instlist.Float {
		c.Refusef("expected two decimal numbers")
	}
	if math.IsNaN(o.Float()) {
		return c.encodedImmediate() >> (16 * part) & 0xffff
	}
	return halfBits(o.Float(), format)
}

// widenHalf converts one half of a word to a float.
func (c *context) widenHalf(word value, part int, format halfFormat) value {
	switch {
	case word.IsZero():
		return zero
	case format == bfloat && part == 0:
		return c.Calc("shl.b32", word, lower.Imm(16))
	case format == bfloat:
		return c.Calc("and.b32", word, lower.Imm(0xffff0000))
	case part == 0:
		return c.Calc("cvt.f32.f16", word)
	}
	return c.Calc("cvt.f32.f16", c.InRegister(word).Hi())
}

// swizzle returns which half of operand i feeds a part of the result.
func (c *context) swizzle(i, part int) int {
	switch c.suffix(i) {
	case "", "H1_H0":
		return part
	case "H0_H0", "H0":
		return 0
	case "H1_H1", "H1":
		return 1
	}
	c.Refusef("unknown operand modifier %s", c.arg(i).Text)
	return 0
}

// halfOperand returns, as a float, what operand i contributes to a part of the result.
func (c *context) halfOperand(i, part int, format halfFormat) (v value) {
	switch o := c.arg(i); {
	case o.Kind == instlist.Float && !math.IsNaN(c.arg(min(i+1-part, len(c.in.Args)-1)).Float()):
		v = lower.F32(float32(c.arg(min(i+1-part, len(c.in.Args)-1)).Float()))
	case o.Kind == instlist.Float || o.Kind == instlist.Int:
		v = c.widenHalf(lower.Imm(c.immediateHalf(i, part, format)), 0, format)
	case o.Text == ".F32":
		// A float source is first truncated to a half.
		t := c.Temp()
		c.directedHalf(t, c.raw(i), lower.TowardZero, format)
		v = c.marked(i, c.widenHalf(t, 0, format))
	default:
		v = c.marked(i, c.widenHalf(c.raw(i), c.swizzle(i, part), format))
	}
	if c.in.Has("FTZ") {
		return c.flushHalf(v, format)
	}
	return v
}

func (c *context) flushHalf(v value, format halfFormat) value {
	if format == bfloat {
		return c.Flush(v)
	}
	v = c.InRegisterAsFloat(v)
	return c.Calc("and.b32", v, c.Calc("or.b32", c.Calc("set.geu.abs.u32.f32", v, lower.F32(0x1p-14)), lower.Imm(1<<31)))
}

// halfSources returns the index of each source from first on, an immediate counting once.
func (c *context) halfSources(first int) (sources []int) {
	for i := first; i < len(c.in.Args) && !isPredicate(c.arg(i)); i++ {
		if sources = append(sources, i); c.arg(i).Kind == instlist.Float || c.arg(i).Kind == instlist.Int {
			i++
		}
	}
	return sources
}

// roundToBfloat rounds a float to nearest, leaving the result in the high half.
func (c *context) roundToBfloat(single value) value { return c.roundOff(single, 16) }

// roundOff rounds a float to nearest with its last bits dropped, but leaves rubbish in them.
func (c *context) roundOff(single value, dropped int) value {
	single = c.InRegisterAsFloat(single)
	rounded := c.Calc("add.u32", c.Calc("add.u32", single, lower.Imm(1<<(dropped-1)-1)), c.Calc("bfe.u32", single, lower.Imm(dropped), one))
	return c.Calc("selp.u32", rounded, lower.Imm(math.MaxInt32), c.Calc("setp.num.f32", single, single))
}

// packHalves rounds two floats to nearest and packs them, low first.
func (c *context) packHalves(dst value, parts [2]value, format halfFormat) {
	switch {
	case format == bfloat:
		c.Op("bfi.b32", dst, c.Calc("shr.u32", c.roundToBfloat(parts[0]), lower.Imm(16)), c.roundToBfloat(parts[1]), zero, lower.Imm(16))
	case parts[1].IsZero():
		c.Halves(dst, parts[0])
	default:
		c.Halves(dst, parts[:]...)
	}
}

// directedHalf rounds a float to one half in any direction, by stepping from the nearest.
func (c *context) directedHalf(dst, single value, mode lower.Rounding, format halfFormat) {
	if mode == lower.Nearest {
		c.packHalves(dst, [2]value{single, zero}, format)
		return
	}
	nearest := c.Temp()
	c.packHalves(nearest, [2]value{single, zero}, format)
	back := c.widenHalf(nearest, 0, format)
	if mode == lower.TowardZero {
		c.Op("add.u32", dst, nearest, c.Calc("set.gt.abs.u32.f32", back, c.Calc("abs.f32", single)))
		return
	}
	sign := c.Calc("or.b32", c.Calc("shr.s32", back, lower.Imm(31)), one)
	if mode == lower.Down {
		c.Op("mad.lo.u32", dst, c.Calc("set.gt.u32.f32", back, single), sign, nearest)
	} else {
		c.Op("mad.lo.u32", dst, c.Calc("set.lt.u32.f32", back, single), sign.Neg(), nearest)
	}
}

// loadsConstant recognises -0*0 + x, with which the compiler loads a constant through the half units.
func loadsConstant(in *instlist.Inst) bool {
	return in.Args[1].Reg == instlist.RZ && in.Args[1].Flags == instlist.Negated && in.Args[2].Reg == instlist.RZ && in.Args[2].Flags == 0 &&
		in.Args[3].Kind == instlist.Float && !in.Has("SAT") && !in.Has("RELU") && !in.Has("FTZ")
}

func halfArithmetic(c *context) {
	format, sources := c.halfFormat(), c.halfSources(1)
	if c.in.Op == "HFMA2" && loadsConstant(c.in) {
		c.Op("mov.u32", c.dst(0), lower.Imm(c.immediateHalf(3, 1, format)<<16|c.immediateHalf(3, 0, format)))
		return
	}
	// Where every source repeats one half, so does the result.
	repeats := true
	for _, i := range sources {
		if c.arg(i).Kind == instlist.Float {
			repeats = repeats && c.arg(i).Imm == c.arg(i+1).Imm
		} else {
			repeats = repeats && (c.arg(i).Text == ".F32" || c.swizzle(i, 0) == c.swizzle(i, 1))
		}
	}
	var parts, below [2]value
	for part := range parts {
		if part == 1 && repeats {
			parts[1], below[1] = parts[0], below[0]
			break
		}
		parts[part], below[part] = c.Temp(), c.Temp()
		c.Scope(func() { c.halfPart(parts[part], below[part], sources, part, format) })
	}
	if format == bfloat {
		c.packHalves(c.dst(0), parts, format)
	} else {
		c.HalvesFrom(c.dst(0), parts[:], below[:])
	}
}

// halfPart computes a float that rounds to the right half, and the lower one for HalvesFrom.
func (c *context) halfPart(result, below value, sources []int, part int, format halfFormat) {
	x, y := c.halfOperand(sources[0], part, format), c.halfOperand(sources[1], part, format)
	var inexact value
	switch c.in.Op {
	case "HADD2":
		c.Op("add.f32", result, x, y)
	case "HMUL2":
		if format == bfloat {
			c.Op("mov.f32", result, c.NarrowToOdd(c.CalcPair("mul.ff64", c.Widen(x), c.Widen(y))))
		} else {
			c.Op("mul.f32", result, x, y)
		}
	case "HMNMX2":
		c.floatExtreme(result, c.predicate(len(c.in.Args)-1), x, y)
	default:
		z := c.halfOperand(sources[2], part, format)
		if format == bfloat {
			c.Op("mov.f32", result, c.NarrowToOdd(c.SumToOdd(c.CalcPair("mul.ff64", c.Widen(x), c.Widen(y)), c.Widen(z))))
			break
		}
		// The product is exact. A truncated sum that lost anything is no tie; see SumToOdd.
		product := c.Calc("mul.f32", x, y)
		c.Op("add.rz.f32", result, product, z)
		inexact = c.Calc("setp.ne.f32", c.Calc("sub.f32", result, product), z)
		c.OpIf(lower.Unless(inexact), "setp.ne.f32", inexact, c.Calc("sub.f32", result, z), product)
	}
	switch c.mods[0] {
	case "SAT":
		c.Saturate(result, result)
	case "RELU":
		c.OpIf(lower.If(c.Calc("setp.le.f32", result, zero)), "mov.u32", result, zero)
	}
	if c.in.Has("FTZ") {
		c.Op("mov.f32", result, c.flushHalf(result, format))
	}
	if c.Op("mul.f32", below, result, lower.JustBelowOne); !inexact.IsNone() {
		c.OpIf(lower.If(inexact), "mov.f32", below, result)
	}
}

func halfToSingle(c *context) {
	sources := c.halfSources(1)
	for n, i := range sources {
		other := sources[1-n]
		if o := c.arg(i); c.in.Op == "HADD2" && o.Reg == instlist.RZ && o.Flags == instlist.Negated && c.arg(other).Flags == 0 && c.arg(other).Kind != instlist.Float && !c.in.Has("FTZ") {
			source := c.raw(other)
			if c.swizzle(other, 0) == 1 {
				source = c.InRegister(source).Hi()
			}
			c.Op("cvt.f32.f16", c.dst(0), source)
			return
		}
	}
	// The result is rounded to a half first: the compiler writes float(a + b) this way.
	sum, below, half := c.Temp(), c.Temp(), c.Temp()
	c.halfPart(sum, below, sources, 0, ieeeHalf)
	c.HalvesFrom(half, []value{sum}, []value{below})
	c.Op("cvt.f32.f16", c.dst(0), half)
}

func compareHalves(c *context) {
	format, other, first := c.halfFormat(), c.predicate(len(c.in.Args)-1), 1
	if c.in.Op == "HSETP2" {
		first = 2
	}
	sources := c.halfSources(first)
	var outcomes [2]value
	for part := range outcomes {
		outcomes[part] = c.Calc("setp"+c.comparison()+".f32", c.halfOperand(sources[0], part, format), c.halfOperand(sources[1], part, format))
	}
	switch {
	case c.in.Has("H_AND"):
		both := c.Calc("or.b32", outcomes[0], outcomes[1])
		c.setEach(both, c.Calc("xor.b32", both, one), c.mods[1], other)
	case c.in.Op == "HSETP2":
		c.setEach(outcomes[0], outcomes[1], c.mods[1], other)
	default:
		truth := uint32(0xffff)
		if c.in.Has("BF") {
			truth = halfBits(1, format)
		}
		for part, outcome := range outcomes {
			c.merge(outcome, outcome, c.mods[1], other)
			outcomes[part] = c.Calc("selp.u32", lower.Imm(truth<<(16*part)), zero, outcome)
		}
		c.Op("or.b32", c.dst(0), outcomes[0], outcomes[1])
	}
}
