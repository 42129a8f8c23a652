package lower

// Rounding is an IEEE rounding direction.
type Rounding uint8

const (
	Nearest Rounding = iota
	TowardZero
	Down
	Up
)

// Whole is the modifier with which cvt rounds to a whole number.
func (r Rounding) Whole() string { return [...]string{".rni", ".rzi", ".rmi", ".rpi"}[r] }

// Widen converts a float to a double in a new pair.
func (b *Builder) Widen(single Value) Value { return b.CalcPair("cvt.ff64.f32", single) }

// Flush returns a float with a denormal replaced by zero of the same sign.
func (b *Builder) Flush(single Value) Value {
	if single.IsImm() {
		if single.imm&0x7f800000 == 0 {
			return Imm(single.imm & 0x80000000)
		}
		return single
	}
	return b.Calc("cvt.f32.f32", single)
}

// Saturate clamps a float to [0, 1]; NaN becomes 0, which cvt.sat would keep.
func (b *Builder) Saturate(dst, single Value) {
	b.Op("min.f32", dst, b.Calc("max.f32", single, F32(0)), F32(1))
}

// Narrow rounds a double to a float. The simulator only rounds to nearest, so
// this steps back from that result where it fell on the wrong side.
func (b *Builder) Narrow(dst, double Value, mode Rounding) {
	if mode == Nearest {
		b.Op("cvt.rn.f32.ff64", dst, double)
		return
	}
	nearest := b.Calc("cvt.rn.f32.ff64", double)
	if mode == TowardZero {
		b.Op("add.u32", dst, nearest, b.Calc("set.gt.abs.u32.ff64", b.Widen(nearest), b.CalcPair("abs.ff64", double)))
		return
	}
	// The comparison gives -1, and sign is the step of the bits toward +infinity.
	sign := b.Calc("or.b32", b.Calc("shr.s32", nearest, Imm(31)), Imm(1))
	if mode == Down {
		b.Op("mad.lo.u32", dst, b.Calc("set.gt.u32.ff64", b.Widen(nearest), double), sign, nearest)
	} else {
		b.Op("mad.lo.u32", dst, b.Calc("set.lt.u32.ff64", b.Widen(nearest), double), sign.Neg(), nearest)
	}
}

// NarrowToOdd truncates a double to a float and sets the last bit if that lost
// anything, so that a second rounding to a shorter format is still correct.
func (b *Builder) NarrowToOdd(double Value) Value {
	single := b.Temp()
	b.Narrow(single, double, TowardZero)
	b.OpIf(If(b.Calc("setp.ne.ff64", b.Widen(single), double)), "or.b32", single, single, Imm(1))
	return single
}

// SumToOdd adds two doubles, rounding as NarrowToOdd does.
func (b *Builder) SumToOdd(x, y Value) Value {
	sum := b.CalcPair("add.rz.ff64", x, y)
	// Taking the larger term back out is exact, so one of these shows any loss.
	lost := b.Calc("setp.ne.ff64", b.CalcPair("sub.ff64", sum, x), y)
	b.OpIf(Unless(lost), "setp.ne.ff64", lost, b.CalcPair("sub.ff64", sum, y), x)
	b.OpIf(If(lost), "or.b32", sum.Part(0), sum.Part(0), Imm(1))
	return sum
}

// FusedSingle computes x*y+z with one rounding, which the simulator's fma lacks.
func (b *Builder) FusedSingle(dst, x, y, z Value, mode Rounding) {
	switch mode {
	case TowardZero:
		b.Narrow(dst, b.CalcPair("mad.rz.ff64", b.Widen(x), b.Widen(y), b.Widen(z)), mode)
	case Down:
		// By symmetry, which also gives an exact zero its minus sign.
		opposite := b.Temp()
		b.FusedSingle(opposite, x.FloatNeg(), y, z.FloatNeg(), Up)
		b.Op("mov.f32", dst, opposite.Neg())
	default:
		b.Narrow(dst, b.SumToOdd(b.CalcPair("mul.ff64", b.Widen(x), b.Widen(y)), b.Widen(z)), mode)
	}
}

// RoundToWhole rounds a float to a whole float. With denormals kept, it goes
// through a double, because cvt flushes them first.
func (b *Builder) RoundToWhole(dst, single Value, mode Rounding, keepDenormals bool) {
	if keepDenormals && mode >= Down {
		b.Op("cvt.rn.f32.ff64", dst, b.CalcPair("cvt"+mode.Whole()+".ff64.ff64", b.Widen(single)))
		return
	}
	b.Op("cvt"+mode.Whole()+".f32.f32", dst, single)
}

// Halves rounds one or two floats to nearest halves, packed low first. The
// simulator rounds ties away from zero, so this also rounds a float just below
// each and, where the two differ, takes the even one.
func (b *Builder) Halves(dst Value, singles ...Value) {
	below := make([]Value, len(singles))
	for i, single := range singles {
		below[i] = b.Calc("mul.f32", single, JustBelowOne)
	}
	b.HalvesFrom(dst, singles, below)
}

// JustBelowOne multiplies a float into the next one toward zero.
var JustBelowOne = Imm(0x3f7fffff)

// HalvesFrom is Halves with the lower floats given.
func (b *Builder) HalvesFrom(dst Value, singles, below []Value) {
	away, toward := b.Temp(), b.Temp()
	b.Op("cvt.rn.f16.f32", away, singles[0])
	b.Op("cvt.rn.f16.f32", toward, below[0])
	mask := Imm(0xfffe)
	if len(singles) == 2 {
		b.Op("cvt.rn.f16.f32", away.Hi(), singles[1])
		b.Op("cvt.rn.f16.f32", toward.Hi(), below[1])
		mask = Imm(0xfffefffe)
	}
	b.Op("and.b32", dst, away, b.Calc("or.b32", toward, mask))
}

// InRegisterAsFloat is InRegister for a float, whose minus sign an integer instruction would misread.
func (b *Builder) InRegisterAsFloat(single Value) Value {
	if single.IsRegister() {
		return single
	}
	return b.Calc("mov.f32", single)
}

// Magnitude clears the sign of a float. The simulator's abs leaves -0 as it is.
var Magnitude = Imm(0x7fffffff)

// AbsDouble returns the magnitude of a register pair or of 8 bytes of memory.
func (b *Builder) AbsDouble(double Value) Value {
	return Vector(b.InRegister(double.Part(0)), b.Calc("and.b32", double.Part(1), Magnitude))
}
