package tesla

import "cuobjdump_to_ptxplus/emit/internal/tesla/lower"

// rounding is an IEEE rounding direction.
type rounding uint8

const (
	nearest rounding = iota
	towardZero
	down
	up
)

// toWhole is the modifier with which cvt rounds to a whole number.
func (r rounding) toWhole() string { return [...]string{".rni", ".rzi", ".rmi", ".rpi"}[r] }

func (c *context) rounding() rounding {
	switch {
	case c.in.Has("TRUNC"):
		return towardZero
	case c.in.Has("FLOOR"):
		return down
	case c.in.Has("CEIL"):
		return up
	}
	return nearest
}

// widen converts a float to a double in a new pair.
func (c *context) widen(single value) value { return c.CalcPair("cvt.ff64.f32", single) }

// flush returns a float with a denormal replaced by zero of the same sign.
func (c *context) flush(single value) value {
	return c.Calc("cvt.f32.f32", single)
}

// saturate clamps a float to [0, 1]; NaN becomes 0, which cvt.sat would keep.
func (c *context) saturate(dst, single value) {
	c.Op("min.f32", dst, c.Calc("max.f32", single, lower.F32(0)), lower.F32(1))
}

// narrow rounds a double to a float. The simulator only rounds to nearest, so
// this steps back from that result where it fell on the wrong side.
func (c *context) narrow(dst, double value, mode rounding) {
	if mode == nearest {
		c.Op("cvt.rn.f32.ff64", dst, double)
		return
	}
	rounded := c.Calc("cvt.rn.f32.ff64", double)
	if mode == towardZero {
		tooFar := c.Calc("set.gt.abs.u32.ff64", c.widen(rounded), c.CalcPair("abs.ff64", double))
		c.Op("add.u32", dst, rounded, tooFar)
		return
	}
	// The comparison gives -1, and sign is the step of the bits toward +infinity.
	sign := c.Calc("or.b32", c.Calc("shr.s32", rounded, lower.Imm(31)), lower.Imm(1))
	if mode == down {
		c.Op("mad.lo.u32", dst, c.Calc("set.gt.u32.ff64", c.widen(rounded), double), sign, rounded)
	} else {
		c.Op("mad.lo.u32", dst, c.Calc("set.lt.u32.ff64", c.widen(rounded), double), sign.Neg(), rounded)
	}
}

// sumToOdd adds two doubles, truncating, and sets the last bit if that lost
// anything, so that a second rounding to a shorter format is still correct.
func (c *context) sumToOdd(x, y value) value {
	sum := c.CalcPair("add.rz.ff64", x, y)
	// Taking the larger term back out is exact, so one of these shows any loss.
	lost := c.Calc("setp.ne.ff64", c.CalcPair("sub.ff64", sum, x), y)
	c.OpIf(lower.Unless(lost), "setp.ne.ff64", lost, c.CalcPair("sub.ff64", sum, y), x)
	c.OpIf(lower.If(lost), "or.b32", sum.Part(0), sum.Part(0), lower.Imm(1))
	return sum
}

// roundToHalf rounds a float to the nearest half. The simulator rounds ties away from zero,
// so this also rounds the float just below and, where the two differ, takes the even one.
func (c *context) roundToHalf(dst, single value) {
	const justBelowOne = 0x3f7fffff
	below := c.Calc("mul.f32", single, lower.Imm(justBelowOne))
	away := c.Calc("cvt.rn.f16.f32", single)
	toward := c.Calc("cvt.rn.f16.f32", below)
	c.Op("and.b32", dst, away, c.Calc("or.b32", toward, lower.Imm(0xfffe)))
}

// inRegisterAsFloat copies a float that is not a plain register. An integer instruction would misread its minus sign.
func (c *context) inRegisterAsFloat(single value) value {
	if single.IsRegister() {
		return single
	}
	return c.Calc("mov.f32", single)
}

// magnitude clears the sign of a float. The simulator's abs leaves -0 as it is.
var magnitude = lower.Imm(0x7fffffff)

// absDouble returns the magnitude of a register pair.
func (c *context) absDouble(double value) value {
	return lower.Vector(double.Part(0), c.Calc("and.b32", double.Part(1), magnitude))
}
