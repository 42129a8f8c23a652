package decode

// Moves, sums, products and comparisons of integers, as the PTX manual defines them.

import (
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// integerForm takes the type of an instruction with one destination.
func (l *lowering) integerForm(sources int) wire.NumberType {
	t := l.takeIntegerType()
	l.expect(1, sources)
	return t
}

func lowerMove(l *lowering) {
	t := l.integerForm(1)
	l.setTyped(0, l.long(1), t)
}

func lowerSelect(l *lowering) {
	t := l.integerForm(3)
	l.setTyped(0, l.pickPair(l.long(1), l.long(2), l.nonzeroPair(l.long(3))), t)
}

func lowerAdd(l *lowering) {
	t := l.integerForm(2)
	a, b, sum := l.long(1), l.long(2), l.operand(0).Words
	switch {
	case t.Width < 64:
		l.setTyped(0, pair{l.add(a[0], b[0])}, t)
	case len(sum) > 1 && (sum[1].Kind == ptxplus.Predicate || sum[1].Kind == ptxplus.UniformPredicate):
		l.setPair(0, l.addForCarry(a, b))
	default:
		l.setPair(0, l.addPairs(a, b))
	}
}

func lowerSubtract(l *lowering) {
	t := l.integerForm(2)
	a, b := l.long(1), l.long(2)
	if t.Width < 64 {
		l.setTyped(0, pair{l.subtract(a[0], b[0])}, t)
	} else {
		l.setPair(0, l.subtractPairs(a, b))
	}
}

func lowerNegate(l *lowering) {
	t := l.integerForm(1)
	l.setTyped(0, l.negated(l.long(1), t.Width == 64), t)
}

func lowerAbsolute(l *lowering) {
	t := l.integerForm(1)
	l.require(t.IsSigned)
	l.setTyped(0, l.absolute(l.typed(1, t), t.Width == 64), t)
}

func lowerMultiply(l *lowering) {
	const low, high = 0, 1
	kept := l.needOneOf("lo", "hi", "wide")
	t := l.integerForm(2)
	l.require(t.Width == 32)
	a, b := l.integer(1), l.integer(2)
	switch kept {
	case low:
		l.set(0, l.multiplyAdd(a, b, zero))
	case high:
		l.set(0, l.multiplyWide(a, b, t.IsSigned)[1])
	default:
		l.setPair(0, l.multiplyWide(a, b, t.IsSigned))
	}
}

func lowerMultiplyAdd(l *lowering) {
	l.require(l.take("lo"))
	t := l.integerForm(3)
	a, b, c := l.long(1), l.long(2), l.long(3)
	if t.Width < 64 {
		l.setTyped(0, pair{l.multiplyAdd(a[0], b[0], c[0])}, t)
		return
	}
	sum := l.addPairs(l.multiplyWide(a[0], b[0], false), c)
	l.setWords(0, sum[0], l.multiplyAdd(a[0], b[1], l.multiplyAdd(a[1], b[0], sum[1])))
}

func lowerDistance(l *lowering) {
	t := l.integerForm(3)
	l.require(t.Width == 32)
	a, b := l.integer(1), l.integer(2)
	l.set(0, l.add(l.subtract(l.maximum(a, b, t.IsSigned), l.minimum(a, b, t.IsSigned)), l.integer(3)))
}

func lowerExtreme(l *lowering) {
	t := l.integerForm(2)
	a, b := l.typed(1, t), l.typed(2, t)
	switch {
	case t.Width == 64:
		l.setPair(0, l.pickPair(a, b, l.lessTyped(a, b, t).notIf(l.opcode == "max")))
	case l.opcode == "max":
		l.setTyped(0, pair{l.maximum(a[0], b[0], t.IsSigned)}, t)
	default:
		l.setTyped(0, pair{l.minimum(a[0], b[0], t.IsSigned)}, t)
	}
}

// compareIntegers takes a relation and the type of the two sources.
func (l *lowering) compareIntegers() value {
	// Each is followed by its opposite.
	const less, greater = 0, 1
	relation := l.needOneOf("lt", "ge", "gt", "le", "eq", "ne")
	t := l.integerForm(2)
	a, b := l.typed(1, t), l.typed(2, t)
	opposite := relation%2 == 1
	switch relation / 2 {
	case less:
		return l.lessTyped(a, b, t).notIf(opposite)
	case greater:
		return l.lessTyped(b, a, t).notIf(opposite)
	}
	return l.equalTyped(a, b).notIf(opposite)
}

func lowerSetPredicate(l *lowering) {
	holds := l.compareIntegers()
	l.set(0, holds)
}

func lowerSet(l *lowering) {
	l.require(l.takeIntegerType().Width == 32)
	holds := l.compareIntegers()
	l.set(0, l.pick(literal(allOnes), zero, holds))
}
