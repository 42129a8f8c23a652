package tesla

import (
	"math"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
)

// intToSingle converts an integer to a float. A 64-bit source is a pair.
func (c *context) intToSingle(dst, source value, from intType, mode rounding) {
	switch {
	case from.Bits == 64:
		high, low := c.intWords(source, from)
		c.narrow(dst, c.sumToOdd(c.CalcPair("mul.ff64", high, c.Double(1<<32)), low), mode)
	case mode == nearest || from.Bits < 32:
		c.Op("cvt.rn.f32"+from.String(), dst, source)
	default:
		// The simulator ignores the direction, so step back as narrow does.
		exact := c.CalcPair("cvt.ff64"+from.String(), source)
		if from.Signed {
			c.narrow(dst, exact, mode)
			return
		}
		rounded := c.Calc("cvt.rn.f32.ff64", exact)
		if mode == up {
			c.Op("sub.u32", dst, rounded, c.Calc("set.lt.u32.ff64", c.widen(rounded), exact))
		} else {
			c.Op("add.u32", dst, rounded, c.Calc("set.gt.u32.ff64", c.widen(rounded), exact))
		}
	}
}

// intToDouble converts an integer to a double. A 64-bit source is a pair.
func (c *context) intToDouble(dst, source value, from intType, mode rounding) {
	if from.Bits < 64 {
		c.Op("cvt.ff64"+from.String(), dst, source)
		return
	}
	high, low := c.intWords(source, from)
	switch mode {
	case nearest:
		c.Op("mad.ff64", dst, high, c.Double(1<<32), low)
	case towardZero:
		c.Op("mad.rz.ff64", dst, high, c.Double(1<<32), low)
	default:
		c.fusedDouble(dst, high, c.Double(1<<32), low, mode)
		// An integer zero is +0 in every direction.
		c.Op("add.ff64", dst, dst, c.Double(0))
	}
}

func (c *context) intWords(pair value, from intType) (high, low value) {
	high = c.CalcPair("cvt.ff64"+intType{32, from.Signed}.String(), pair.Part(1))
	return high, c.CalcPair("cvt.ff64.u32", pair.Part(0))
}

// singleToInt converts a float to an integer of at most 32 bits. Like the GPU,
// and unlike cvt, it saturates and turns NaN into 0. Denormals count as zero.
func (c *context) singleToInt(dst, source value, to intType, mode rounding) {
	low, past := to.bounds()
	name := "cvt" + mode.toWhole() + intType{32, to.Signed}.String() + ".f32"
	if to.Signed {
		source = c.inRegisterAsFloat(source)
		source = c.Calc("and.b32", source, c.Calc("set.num.u32.f32", source, source))
	}
	if !to.Signed || to.Bits < 32 {
		source = c.Calc("max.f32", source, lower.F32(float32(low)))
	}
	if to.Bits < 32 {
		c.Op(name, dst, c.Calc("min.f32", source, lower.F32(float32(past-1))))
		return
	}
	// Too large a float converts to 0x80000000 if signed, so flipping every bit gives the maximum.
	merge := "or.b32"
	if to.Signed {
		merge = "xor.b32"
	}
	c.Op(merge, dst, c.Calc(name, source), c.Calc("set.ge.u32.f32", source, lower.F32(float32(past))))
}

// doubleToInt converts a double to an integer, saturating. A 64-bit dst is a
// pair. NaN gives the sign bit alone.
func (c *context) doubleToInt(dst, source value, to intType, mode rounding) {
	if to == (intType{32, true}) {
		c.Op("cvt"+mode.toWhole()+".s32.ff64", dst, source)
		return
	}
	low, past := to.bounds()
	nan := lower.Imm(1 << (min(to.Bits, 32) - 1))
	// Adding this leaves a whole number's low 32 bits in the low word.
	magic := c.Double(0x1.8p52)
	ordered := c.Calc("setp.num.ff64", source, source)
	whole := c.CalcPair("max.ff64", c.CalcPair("cvt"+mode.toWhole()+".ff64.ff64", source), c.Double(low))
	if to.Bits < 64 {
		clamped := c.CalcPair("min.ff64", whole, c.Double(past-1))
		c.Op("selp.u32", dst, c.CalcPair("add.ff64", clamped, magic).Part(0), nan, ordered)
		return
	}
	fits := c.Calc("setp.lt.ff64", whole, c.Double(past))
	high := c.CalcPair("cvt.rmi.ff64.ff64", c.CalcPair("mul.ff64", whole, c.Double(0x1p-32)))
	lowWord := c.CalcPair("add.ff64", c.CalcPair("mad.ff64", high, c.Double(-0x1p32), whole), magic).Part(0)
	largest := lower.Imm(-1)
	if to.Signed {
		largest = lower.Imm(math.MaxInt32)
	}
	highWord := c.Calc("selp.u32", c.CalcPair("add.ff64", high, magic).Part(0), largest, fits)
	c.Op("selp.u32", dst.Part(0), c.Calc("selp.u32", lowWord, lower.Imm(-1), fits), lower.Imm(0), ordered)
	c.Op("selp.u32", dst.Part(1), highWord, nan, ordered)
}
