package decode

// Building sums and products of integers.

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

func (l *lowering) add(a, b value) value {
	x, aIsKnown := a.known()
	y, bIsKnown := b.known()
	switch {
	case aIsKnown && bIsKnown:
		return literal(x + y)
	case a == zero:
		return b
	case b == zero:
		return a
	}
	if sum, folded := l.foldIntoSum(a, b); folded {
		return sum
	}
	if sum, folded := l.foldIntoSum(b, a); folded {
		return sum
	}
	return l.word(l.on(wire.OpAdd, a, b))
}

// foldIntoSum adds b in the same step that computes a, or else adds a carry b as a mask.
func (l *lowering) foldIntoSum(a, b value) (sum value, folded bool) {
	if b.kind == mask {
		terms := []value{a, zero}
		if s := l.producer(a, wire.OpAdd); s != nil {
			terms = s.sources
		}
		return l.word(l.on(wire.OpAddCarry, terms...).andMask(b)), true
	}
	if s := l.producer(a, wire.OpSubtract); s != nil && s.sources[0] == zero {
		return l.subtract(b, s.sources[1]), true
	}
	if s := l.producer(a, wire.OpMultiplyAdd); s != nil && s.sources[2] == zero {
		return l.multiplyAdd(s.sources[0], s.sources[1], b), true
	}
	if s := l.producer(a, wire.OpAdd); s != nil {
		return l.word(l.on(wire.OpAddThree, s.sources[0], s.sources[1], b)), true
	}
	return value{}, false
}

func (l *lowering) subtract(a, b value) value {
	if number, isKnown := b.known(); isKnown {
		return l.add(a, literal(-number))
	}
	return l.word(l.on(wire.OpSubtract, a, b))
}

func (l *lowering) multiplyAdd(a, b, c value) value {
	switch {
	case a == zero || b == zero:
		return c
	case a == one:
		return l.add(b, c)
	case b == one:
		return l.add(a, c)
	}
	return l.word(l.on(wire.OpMultiplyAdd, a, b, c))
}

var zeroPair = pair{zero, zero}

func (l *lowering) multiplyWide(a, b value, isSigned bool) pair {
	return l.wide(l.on(choose(isSigned, wire.OpMultiplyWideSigned, wire.OpMultiplyWideUnsigned), a, b, zero, zero))
}

func (l *lowering) addPairs(a, b pair) pair {
	if a == zeroPair {
		return b
	}
	if b == zeroPair {
		return a
	}
	if sum, folded := l.foldIntoPairSum(a, b); folded {
		return sum
	}
	if sum, folded := l.foldIntoPairSum(b, a); folded {
		return sum
	}
	return l.wide(l.on(wire.OpAddWide, a[0], a[1], b[0], b[1]))
}

func (l *lowering) foldIntoPairSum(a, b pair) (sum pair, folded bool) {
	for _, op := range []wire.Op{wire.OpMultiplyWideSigned, wire.OpMultiplyWideUnsigned} {
		if s := l.pairProducer(a, op); s != nil && pair(s.sources[2:]) == zeroPair {
			return l.wide(l.on(op, s.sources[0], s.sources[1], b[0], b[1])), true
		}
	}
	if s := l.pairProducer(a, wire.OpSubtractWide); s != nil && pair(s.sources) == zeroPair {
		return l.subtractPairs(b, pair(s.sources[2:])), true
	}
	return pair{}, false
}

func (l *lowering) subtractPairs(a, b pair) pair {
	return l.wide(l.on(wire.OpSubtractWide, a[0], a[1], b[0], b[1]))
}

// addForCarry is addPairs where all that counts of the high word is whether it is 0.
func (l *lowering) addForCarry(a, b pair) pair {
	const maxTerms = 3
	terms := slices.Concat(l.wordsSummed(a), l.wordsSummed(b))
	if len(terms) > maxTerms || slices.Contains(terms, value{}) {
		return l.addPairs(a, b)
	}
	terms = append(terms, zero)
	return pair(l.emit(l.on(wire.OpAddForCarry, terms[:maxTerms]...), row, mask))
}

// wordsSummed lists words whose sum is a pair. It gives one empty value if it knows of none.
func (l *lowering) wordsSummed(p pair) []value {
	if p[1] == zero {
		return p[:1]
	}
	if s := l.pairProducer(p, wire.OpAddWide); s != nil && s.sources[1] == zero && s.sources[3] == zero {
		return []value{s.sources[0], s.sources[2]}
	}
	return []value{{}}
}

func (l *lowering) negated(p pair, isWide bool) pair {
	if isWide {
		return l.subtractPairs(zeroPair, p)
	}
	return pair{l.subtract(zero, p[0]), zero}
}

func (l *lowering) absolute(p pair, isWide bool) pair {
	negated := l.negated(p, isWide)
	if isWide {
		return l.pickPair(negated, p, l.less(p[1], zero, true))
	}
	return pair{l.maximum(p[0], negated[0], true), zero}
}

func (l *lowering) minimum(a, b value, isSigned bool) value {
	return l.word(l.on(choose(isSigned, wire.OpMinimumSigned, wire.OpMinimumUnsigned), a, b))
}

func (l *lowering) maximum(a, b value, isSigned bool) value {
	return l.word(l.on(choose(isSigned, wire.OpMaximumSigned, wire.OpMaximumUnsigned), a, b))
}
