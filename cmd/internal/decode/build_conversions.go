package decode

// Building the conversion of one element: on the host's instructions where those serve, and else exactly.

import "cuobjdump_to_ptxplus/cmd/internal/wire"

// convert converts one element. An integer comes out extended to 64 bits, and a float without its padding.
func (l *lowering) convert(x pair, c wire.Modifiers) pair {
	var result pair
	switch {
	case c.Finite || c.Clamp == wire.ClampRelu:
		// Only the exact routine has these.
	case !isFloat(c.From):
		result = l.fromInteger(x, c)
	case c.From == f64:
		result = l.fromDouble(x, c)
	case c.From == f32:
		result = l.fromSingle(x, c)
	case isHalf(c.From) && !c.Flush && (c.To == f32 || !isFloat(c.To)):
		single := pair{l.singleOfHalf(x[0], c.From), zero}
		if c == (wire.Modifiers{To: f32, From: c.From, Rounding: c.Rounding}) {
			return single
		}
		widened := c
		widened.From = f32
		result = l.fromSingle(single, widened)
	}
	if result != (pair{}) {
		return result
	}
	return l.wide(l.on(wire.OpConvertExactly, x[:]...).with(c))
}

func (l *lowering) singleOfHalf(x value, t wire.NumberType) value {
	if t == f16 {
		return l.word(l.on(wire.OpHalfToSingle, x))
	}
	return l.canonical(l.shiftLeft(x, literal(16)))
}

// canonical replaces any NaN by the GPU's own.
func (l *lowering) canonical(x value) value {
	return l.word(l.on(wire.OpAddSingle, x, literal(signBit)))
}

// The next three give an empty pair for a conversion that only the exact routine has.

func (l *lowering) fromInteger(x pair, c wire.Modifiers) pair {
	isLong := c.From.Width == 64
	if c.Negated || c.Absolute && isLong {
		return pair{}
	}
	if !isLong {
		x[0] = l.extend(x[0], c.From)
	}
	if c.Absolute && c.From.IsSigned {
		x, c.From.IsSigned = l.absolute(x, false), false
	}
	signedness := wire.Modifiers{From: c.From}
	switch {
	case !isFloat(c.To) && !isLong && c.To.Width <= 32:
		return l.saturated(x[0], c.From.IsSigned, c.To)
	case c.Clamp != wire.ClampNone:
		return pair{}
	case c.To == f32 && isLong:
		return pair{l.rounded(c.Rounding, l.on(wire.OpLongToSingle, x[:]...).with(signedness), 1)[0], zero}
	case c.To == f32:
		op := choose(c.From.IsSigned, wire.OpSignedToSingle, wire.OpUnsignedToSingle)
		return pair{l.rounded(c.Rounding, l.on(op, x[0]), 1)[0], zero}
	case c.To == f64 && isLong:
		return pair(l.rounded(c.Rounding, l.on(wire.OpLongToDouble, x[:]...).with(signedness), 2))
	case c.To == f64:
		return l.wide(l.on(wire.OpIntegerToDouble, x[0]).with(signedness))
	}
	return pair{}
}

// saturated gives the nearest value to a word that an integer of up to 32 bits holds.
func (l *lowering) saturated(x value, isSigned bool, to wire.NumberType) pair {
	largest := lowBits(to.Width - choose[uint8](to.IsSigned, 1, 0))
	if isSigned {
		x = l.maximum(x, literal(choose(to.IsSigned, ^largest, 0)), true)
	}
	if largest != allOnes {
		x = l.minimum(x, literal(largest), isSigned)
	}
	return l.extendToPair(x, to)
}

func (l *lowering) fromSingle(x pair, c wire.Modifiers) pair {
	if c.Flush {
		x = l.flushed(x, f32)
	}
	v := x[0]
	if c.Integral || !isFloat(c.To) && c.Rounding != wire.RoundingTowardZero {
		v = l.word(l.on(wire.OpRoundSingle, v).withImmediate(int32(c.Rounding)))
	}
	switch {
	case c.To == f32 && c.Clamp == wire.ClampSat:
		return pair{l.word(l.on(wire.OpSaturateSingle, v)), zero}
	case c.Clamp != wire.ClampNone:
		return pair{}
	case c.To == f32 && c.Integral:
		return pair{v, zero}
	case c.To == f32:
		return pair{l.canonical(v), zero}
	case c.To == f64:
		return l.wide(l.on(wire.OpSingleToDouble, v))
	case isHalf(c.To) && c.Rounding == wire.RoundingNearestEven:
		return pair{l.toHalves(zero, v, c.To), zero}
	case isFloat(c.To):
		return pair{}
	case c.To.Width == 64:
		double := l.wide(l.on(wire.OpSingleToDouble, v))
		return l.wide(l.on(wire.OpDoubleToInteger, double[:]...).with(wire.Modifiers{To: c.To}))
	}
	whole := l.word(l.on(choose(c.To.IsSigned, wire.OpSingleToSigned, wire.OpSingleToUnsigned), v))
	if c.To.Width == 32 {
		return l.extendToPair(whole, c.To)
	}
	return l.saturated(whole, c.To.IsSigned, c.To)
}

func (l *lowering) fromDouble(x pair, c wire.Modifiers) pair {
	if c.Integral || !isFloat(c.To) && c.Rounding != wire.RoundingTowardZero {
		x = l.wide(l.on(wire.OpRoundDouble, x[:]...).withImmediate(int32(c.Rounding)))
	}
	switch {
	case c.Clamp != wire.ClampNone:
		return pair{}
	case c.Integral:
		return x
	case !isFloat(c.To):
		return l.wide(l.on(wire.OpDoubleToInteger, x[:]...).with(wire.Modifiers{To: c.To}))
	case c.To != f32:
		return pair{}
	}
	single := pair{l.rounded(c.Rounding, l.on(wire.OpDoubleToSingle, x[:]...), 1)[0], zero}
	if c.Flush {
		return l.flushed(single, f32)
	}
	return single
}
