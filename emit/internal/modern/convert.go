package modern

import (
	"cmp"
	"math"

	"cuobjdump_to_ptxplus/emit/internal/lower"
)

func convertRules() []rule {
	const (
		integers = "U8|S8|U16|S16|U32|S32|U64|S64"
		floats   = "F16|BF16|F32|F64"
		whole    = " TRUNC|FLOOR|CEIL"
		bytes    = "!E4M3|E5M2"
	)
	return lower.Join(
		variants("I2F", lower.Row{Mods: floats + " " + integers + " " + roundings, Forms: "r x.", PTXPlus: "cvt; through a double with a rounding mode"}, intToFloat),
		variants("I2FP", lower.Row{From: 86, Mods: "!F32 !U32|S32 RZ", Forms: "r x", PTXPlus: "cvt"}, intToFloat),
		variants("F2I", lower.Row{Mods: integers + " " + floats + whole + " FTZ NTZ", Forms: "r x-+.", PTXPlus: "cvt, with saturation added"}, floatToInt),
		variants("F2IP", lower.Row{From: 86, Mods: "!U8|S8 !F32 TRUNC NTZ", Forms: "r x x x", PTXPlus: "as F2I for each byte"}, packIntegers),
		variants("F2F", lower.Row{Mods: "!" + floats + " !" + floats + " " + roundings + " FTZ", Forms: "r x-+.", PTXPlus: "cvt, corrected for ties and rounding modes"}, floatToFloat),
		variants("FRND", lower.Row{Mods: floats + whole + " FTZ", Forms: "r x-+.", PTXPlus: "cvt"}, roundToWhole),
		variants("I2I", lower.Row{Mods: "!U8|S8|U16|S16 !S32 !SAT", Forms: "r x", PTXPlus: "max and min"}, func(c *context) {
			c.clamp(c.dst(0), c.raw(1), lower.ParseInt(c.mods[0]))
		}),
		variants("I2IP", lower.Row{From: 75, Mods: "!U8|S8|U16|S16 !S32 !SAT", Forms: "r x x x", PTXPlus: "max, min and bfi for each field"}, packIntegers),
		variants("F2FP", lower.Row{From: 75, Mods: "F16|BF16 F32 !PACK_AB RZ RELU", Forms: "r x-+ x-+", PTXPlus: "cvt or integer rounding for each half"}, packFloats),
		variants("F2FP", lower.Row{From: 90, Mods: "!TF32 !F32 !PACK_B", Forms: "r x-+", PTXPlus: "integer rounding"}, func(c *context) {
			c.Op("and.b32", c.dst(0), c.roundOff(c.single(1), 13), lower.Imm(0xffffe000))
		}),
		variants("F2FP", lower.Row{From: 89, Mods: bytes + " !SATFINITE !F32 !PACK_AB_MERGE_C", Forms: "r x-+ x-+ x", PTXPlus: "rounding by addition, for each byte"}, packBytes),
		variants("F2FP", lower.Row{From: 89, Mods: bytes + " !F16 !UNPACK_B", Forms: "r x.", PTXPlus: "shifts and cvt for each byte"}, unpackBytes),
	)
}

func isHalf(format string) (halfFormat, bool) {
	return format == "BF16", format == "F16" || format == "BF16"
}

// singleOf returns operand 1, of any format but F64, as a float.
func (c *context) singleOf(format string) value {
	if half, found := isHalf(format); found {
		return c.halfOperand(1, 0, half)
	}
	if c.suffix(1) != "" {
		c.Refusef("unknown operand modifier %s", c.arg(1).Text)
	}
	return c.single(1)
}

func (c *context) doubleOf(format string) value {
	if format == "F64" && c.suffix(1) == "" {
		return c.double(1)
	}
	return c.Widen(c.singleOf(format))
}

func intToFloat(c *context) {
	c.divisionStep()
	from, mode := lower.ParseInt(cmp.Or(c.mods[1], "S32")), c.rounding()
	source := c.words(1, max(1, from.Bits/32))
	switch selector := c.suffix(1); {
	case selector == "":
	case from.Bits == 16 && (selector == "H1" || selector == "B2"):
		source = c.InRegister(source).Hi()
	case from.Bits == 8:
		source = c.Calc("shr.u32", source, lower.Imm(8*c.byteNumber(selector)))
	default:
		c.Refusef("unknown operand modifier .%s", selector)
	}
	half, toHalf := isHalf(c.mods[0])
	switch {
	case c.mods[0] == "F64":
		c.IntToDouble(c.dstWords(0, 2), source, from, mode)
	case toHalf:
		// Truncating and then marking what was lost keeps the second rounding right.
		below, above := c.Temp(), c.Temp()
		c.IntToSingle(below, source, from, lower.Down)
		c.IntToSingle(above, source, from, lower.Up)
		c.directedHalf(c.dst(0), c.Calc("selp.u32", above, below, below), mode, half)
	default:
		c.IntToSingle(c.dst(0), source, from, mode)
	}
}

// floatToInt gives 0 for NaN, unless source or result has 64 bits.
func floatToInt(c *context) {
	if c.divisionStep() {
		return
	}
	to, mode := lower.ParseInt(cmp.Or(c.mods[0], "S32")), c.rounding()
	if wide := to.Bits == 64 || c.mods[1] == "F64"; wide {
		c.DoubleToInt(c.dstWords(0, max(1, to.Bits/32)), c.doubleOf(c.mods[1]), to, mode, true)
		return
	}
	var source value
	if _, fromHalf := isHalf(c.mods[1]); fromHalf || c.suffix(1) != "" {
		source = c.singleOf(c.mods[1])
	} else {
		// cvt flushes by itself.
		source = c.marked(1, c.raw(1))
	}
	if mode >= lower.Down && !c.in.Has("FTZ") && c.mods[1] != "F16" && (to.Signed || mode == lower.Up) {
		rounded := c.Temp()
		c.RoundToWhole(rounded, source, mode, true)
		source = rounded
	}
	c.SingleToInt(c.dst(0), source, to, mode)
}

func floatToFloat(c *context) {
	to, from, mode := c.mods[0], c.mods[1], c.rounding()
	half, toHalf := isHalf(to)
	switch {
	case to == from:
		c.Refusef("the two formats are the same")
	case to == "F64":
		c.Op("cvt.ff64.f32", c.dstWords(0, 2), c.singleOf(from))
	case toHalf && from == "F64":
		c.directedHalf(c.dst(0), c.NarrowToOdd(c.doubleOf(from)), mode, half)
	case toHalf:
		c.directedHalf(c.dst(0), c.singleOf(from), mode, half)
	case from == "F64":
		c.singleResult(func(dst value) { c.Narrow(dst, c.doubleOf(from), mode) })
	default:
		c.Op("mov.f32", c.dst(0), c.singleOf(from))
	}
}

func roundToWhole(c *context) {
	mode := c.rounding()
	if half, found := isHalf(c.mods[0]); found {
		t := c.Temp()
		c.RoundToWhole(t, c.singleOf(c.mods[0]), mode, half == bfloat)
		c.directedHalf(c.dst(0), t, lower.Nearest, half)
	} else if c.mods[0] == "F64" {
		c.Op("cvt"+mode.Whole()+".ff64.ff64", c.dstWords(0, 2), c.doubleOf("F64"))
	} else {
		c.RoundToWhole(c.dst(0), c.singleOf(""), mode, !c.in.Has("FTZ") && c.notes[c.Index()].normal&2 == 0)
	}
}

func (c *context) clamp(dst, x value, to lower.IntType) {
	low, past := to.Range()
	c.Op("min.s32", dst, c.Calc("max.s32", x, lower.Imm(int(low))), lower.Imm(int(past)-1))
}

// packIntegers shifts its third source up and puts the other two below it, the first higher.
func packIntegers(c *context) {
	to, result := lower.ParseInt(c.mods[0]), c.raw(3)
	for i := 1; i <= 2; i++ {
		part, next := c.Temp(), c.dst(0)
		if c.in.Op == "F2IP" {
			c.SingleToInt(part, c.raw(i), to, c.rounding())
		} else {
			c.clamp(part, c.raw(i), to)
		}
		if i == 1 {
			next = c.Temp()
		}
		c.Op("bfi.b32", next, result, part, lower.Imm(to.Bits), lower.Imm(32-to.Bits))
		result = next
	}
}

func packFloats(c *context) {
	format, parts := c.halfFormat(), [2]value{c.single(2), c.single(1)}
	for i, part := range parts {
		if c.in.Has("RELU") {
			parts[i] = c.Calc("selp.f32", zero, part, c.Calc("setp.le.f32", part, zero))
		}
	}
	if !c.in.Has("RZ") {
		c.packHalves(c.dst(0), parts, format)
		return
	}
	low, high := c.Temp(), c.Temp()
	c.directedHalf(low, parts[0], lower.TowardZero, format)
	c.directedHalf(high, parts[1], lower.TowardZero, format)
	c.Op("bfi.b32", c.dst(0), high, low, lower.Imm(16), lower.Imm(16))
}

// byteFormat is an 8-bit floating-point format.
type byteFormat struct {
	fractionBits, bias int
	largest            float32
}

var byteFormats = map[string]byteFormat{"E4M3": {3, 7, 448}, "E5M2": {2, 15, 57344}}

func power(exponent int) value { return lower.F32(float32(math.Ldexp(1, exponent))) }

func packBytes(c *context) {
	f, result := byteFormats[c.mods[0]], c.raw(3)
	dropped := 23 - f.fractionBits
	for i := 1; i <= 2; i++ {
		x := c.InRegisterAsFloat(c.single(i))
		size := c.Calc("min.f32", c.Calc("abs.f32", x), lower.F32(f.largest))
		// Adding a larger power of two pushes out the bits that do not fit.
		magic := c.Calc("mul.f32", c.Calc("max.f32", c.Calc("and.b32", size, lower.Imm(0x7f800000)), power(1-f.bias)), power(dropped))
		scaled := c.Calc("mul.f32", c.Calc("sub.f32", c.Calc("add.f32", size, magic), magic), power(f.bias-127))
		signed := c.Calc("bfi.b32", c.Calc("shr.u32", x, lower.Imm(31)), c.Calc("shr.u32", scaled, lower.Imm(dropped)), lower.Imm(7), one)
		part, next := c.Calc("selp.u32", signed, lower.Imm(0x7f), c.Calc("setp.num.f32", x, x)), c.dst(0)
		if i == 1 {
			next = c.Temp()
		}
		c.Op("mad.lo.u32", next, result, lower.Imm(256), part)
		result = next
	}
}

func unpackBytes(c *context) {
	f, first := byteFormats[c.mods[0]], 16*c.swizzle(1, 0)
	var halves [2]value
	for i := range halves {
		bits := c.Calc("bfe.u32", c.raw(1), lower.Imm(first+8*i), lower.Imm(8))
		if c.mods[0] == "E5M2" {
			halves[i] = c.Calc("shl.b32", bits, lower.Imm(8))
			continue
		}
		size := c.Calc("and.b32", bits, lower.Imm(0x7f))
		half := c.Calc("cvt.rn.f16.f32", c.Calc("mul.f32", c.Calc("shl.b32", size, lower.Imm(23-f.fractionBits)), power(127-f.bias)))
		signed := c.Calc("bfi.b32", c.Calc("shr.u32", bits, lower.Imm(7)), half, lower.Imm(15), one)
		halves[i] = c.Calc("selp.u32", signed, lower.Imm(0x7fff), c.Calc("setp.ne.u32", size, lower.Imm(0x7f)))
	}
	c.Op("bfi.b32", c.dst(0), halves[1], halves[0], lower.Imm(16), lower.Imm(16))
}
