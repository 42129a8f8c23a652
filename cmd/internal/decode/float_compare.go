package decode

// Floating-point comparisons:
//
//	setp.lt.f32 p, a, b
//	setp.lt.and.f32 p, q, a, b, c     p = a < b and c; q = !(a < b) and c
//	setp.lt.and.f16x2 p, q, a, b, c   p for the low halves and q for the high ones; with .both, as for one number
//	setp.min.and.f64 p, q, a, b, c    p if the minimum is a; q if both are NaN
//	set.lt.and.u32.f32 d, a, b, c     all ones in each element that passes; 1.0 if the first type is a float

import "cuobjdump_to_ptxplus/cmd/internal/wire"

// relation has a bit for each order of two numbers that passes.
type relation int32

const (
	isLess relation = 1 << iota
	isEqual
	isGreater
	isUnordered
	// These two come after all the sets of orders.
	isMinimum
	isMaximum = isMinimum + 1

	isOrdered = isLess | isEqual | isGreater
)

var relationNames = []string{
	"never", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu", "always",
	"min", "max",
}

type comparison struct {
	of            wire.NumberType
	relation      relation
	flushes, both bool
}

func (l *lowering) takeComparison() comparison {
	return comparison{l.takeFloatType(), relation(l.needOneOf(relationNames...)), l.take("ftz"), l.take("both")}
}

// comparable gives an element of a float as a double, if it is one, and otherwise as a single.
func (l *lowering) comparable(p pair, t wire.NumberType, element uint8, flushes bool) pair {
	p, t = l.element(p, t, element), elementOf(t)
	if flushes {
		p = l.flushed(p, t)
	}
	if t == f32 || t == f64 {
		return p
	}
	return l.convert(p, wire.Modifiers{To: f32, From: t})
}

// holds tests two comparable numbers.
func (l *lowering) holds(r relation, a, b pair, isDouble bool) value {
	if r&isUnordered != 0 {
		return l.holds(^r&isOrdered, a, b, isDouble).not()
	}
	if isDouble {
		return l.test(l.on(wire.OpCompareDouble, a[0], a[1], b[0], b[1]).withImmediate(int32(r)))
	}
	return l.test(l.on(wire.OpCompareSingle, a[0], b[0]).withImmediate(int32(r)))
}

// outcomes compares the operands first and first+1, and gives the masks for the two destinations.
func (l *lowering) outcomes(c comparison, first int) [2]value {
	a, b, isDouble := l.float(first, c.of), l.float(first+1, c.of), c.of == f64
	if c.relation >= isMinimum {
		l.require(c.of.Elements == 1)
		return l.extremeIsFirst(c.relation, l.comparable(a, c.of, 0, false), l.comparable(b, c.of, 0, false), isDouble)
	}
	passes := func(n uint8) value {
		return l.holds(c.relation, l.comparable(a, c.of, n, c.flushes), l.comparable(b, c.of, n, c.flushes), isDouble)
	}
	all := passes(0)
	if c.of.Elements == 2 && !c.both {
		return [2]value{all, passes(1)}
	}
	if c.of.Elements == 2 {
		all = l.both(all, passes(1))
	}
	return [2]value{all, all.not()}
}

// extremeIsFirst tells whether the minimum or the maximum has the bits of a, and whether both are NaN.
func (l *lowering) extremeIsFirst(r relation, a, b pair, isDouble bool) [2]value {
	aIsNaN, bIsNaN := l.holds(isUnordered, a, a, isDouble), l.holds(isUnordered, b, b, isDouble)
	if r == isMaximum {
		a, b = b, a
	}
	// Equal numbers differ at most in the sign of a zero, and -0 is the lesser as an integer too.
	signs := choose(isDouble, 1, 0)
	inOrder := l.both(l.holds(isEqual, a, b, isDouble), l.less(b[signs], a[signs], true).not())
	return [2]value{l.any(bIsNaN, l.any(l.holds(isLess, a, b, isDouble), inOrder)), l.both(aIsNaN, bIsNaN)}
}

// takeLogic takes .and, .or or .xor. It returns nil if the mnemonic has none.
func (l *lowering) takeLogic() func(a, b value) value {
	index, found := l.takeOneOf("and", "or", "xor")
	if !found {
		return nil
	}
	return []func(a, b value) value{l.both, l.any, l.differ}[index]
}

func lowerFloatSetPredicate(l *lowering) {
	c, combine := l.takeComparison(), l.takeLogic()
	if combine == nil {
		l.expect(1, 2)
		l.setWords(0, l.outcomes(c, 1)[0])
		return
	}
	l.expect(2, 3)
	other := l.condition(l.operand(4))
	for i, outcome := range l.outcomes(c, 2) {
		l.setWords(i, combine(outcome, other))
	}
}

func lowerFloatSet(l *lowering) {
	result := l.takeType()
	c, combine := l.takeComparison(), l.takeLogic()
	l.require(combine != nil)
	l.expect(1, 3)
	layout := choose(c.of.Elements == 2, c.of, result)
	truth := pair{literal(lowBits(layout.Width)), literal(choose[uint32](layout.Width == 64, allOnes, 0))}
	if result == f64 {
		truth = pair{zero, literal(0x3ff0_0000)}
	} else if isFloat(result) {
		truth = pair{literal(oneOf(result) & lowBits(layout.Width)), zero}
	}
	outcomes, other := l.outcomes(c, 1), l.condition(l.operand(3))
	passed := l.pickPair(truth, zeroPair, combine(outcomes[0], other))
	if layout.Elements == 2 {
		upper := l.shiftLeft(truth[0], literal(uint32(layout.Width)))
		passed[0] = l.or(passed[0], l.pick(upper, zero, combine(outcomes[1], other)))
	}
	l.setPair(0, passed)
}
