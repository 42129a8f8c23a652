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
	return l.merge(rotatedField{high, 32 - t.Width, kept << t.Width}, rotatedField{low, 0, kept})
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
