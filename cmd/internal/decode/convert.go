package decode

// Conversions:
//
//	cvt.rzi.s32.f64 d, a
//	cvt.rn.f16x2.f32 d, a, b          a goes to the high half
//	cvt.rn.f16x2.e4m3x2 d, a          each element
//	cvt.pack.sat.u8.s32 d, a, b, c    b, a above it, and as much of c as fits above both

import (
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

func lowerConversion(l *lowering) {
	to, from := l.takeType(), l.takeType()
	c := l.takeMode()
	if !isFloat(to) && !isFloat(from) && c.Clamp != wire.ClampSat {
		l.require(c == wire.Modifiers{} && to.Width >= 32 && from.Width <= 32)
		l.expect(1, 1)
		l.setTyped(0, l.extendToPair(l.typed(1, from)[0], from), to)
		return
	}
	c.To, c.From = elementOf(to), elementOf(from)
	if rounding, found := l.takeOneOf("rni", "rzi", "rmi", "rpi"); found {
		l.require(isFloat(from) && (!isFloat(to) || c.To == c.From))
		c.Rounding, c.Integral = wire.Rounding(rounding), isFloat(to)
	}
	converted := func(i int, element uint8) pair { return l.convertOperand(i, from, element, c) }
	switch {
	case from.Elements == 2:
		l.require(to.Elements == 2)
		l.expect(1, 1)
		l.set(0, l.joined(converted(1, 1)[0], converted(1, 0)[0], to))
	case to.Elements == 2 && isHalf(to) && c == wire.Modifiers{To: c.To, From: f32}:
		l.expect(1, 2)
		l.set(0, l.toHalves(l.float(1, f32)[0], l.float(2, f32)[0], c.To))
	case to.Elements == 2:
		l.expect(1, 2)
		l.set(0, l.joined(converted(1, 0)[0], converted(2, 0)[0], to))
	case to.Width <= 16 && l.take("pack"):
		l.expect(1, 3)
		packed := l.shiftPairLeft(l.long(3), literal(2*uint32(to.Width)))
		l.setWords(0, l.or(packed[0], l.joined(converted(1, 0)[0], converted(2, 0)[0], to)), packed[1])
	default:
		l.expect(1, 1)
		result := converted(1, 0)
		l.setWords(0, l.shiftLeft(result[0], literal(uint32(to.Padding))), result[1])
	}
}

// element moves one of a word's elements to the low bits. Those above it are left as they fall.
func (l *lowering) element(p pair, t wire.NumberType, n uint8) pair {
	return pair{l.shiftRight(p[0], literal(uint32(n*t.Width)), false), p[1]}
}

func (l *lowering) joined(high, low value, t wire.NumberType) value {
	kept := lowBits(t.Width)
	return l.merge(field{high, 32 - t.Width, kept << t.Width}, field{low, 0, kept})
}

func (l *lowering) toHalves(high, low value, t wire.NumberType) value {
	return l.word(l.on(choose(t == f16, wire.OpSinglesToHalves, wire.OpSinglesToBfloats), high, low))
}

func (l *lowering) convertOperand(i int, t wire.NumberType, element uint8, c wire.Modifiers) pair {
	if isFloat(t) {
		return l.convert(l.element(l.float(i, t), t, element), c)
	}
	marks := l.operand(i).Marks
	if marks&(ptxplus.Inverted|ptxplus.LogicalNot) != 0 {
		failf(l.operand(i).Pos, "a conversion takes only the marks -x and |x|")
	}
	c.Absolute, c.Negated = marks&ptxplus.Absolute != 0, marks&ptxplus.Negated != 0
	return l.convert(l.unmarked(i), c)
}

// convert converts one element. An integer comes out extended to 64 bits, and a float without its padding.
func (l *lowering) convert(x pair, c wire.Modifiers) pair {
	var result pair
	switch {
	case c.Finite || c.Clamp == wire.ClampRelu:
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
