package decode

// Building steps on masks. Like the other builders, these emit nothing where the result is at hand.

import "cuobjdump_to_ptxplus/cmd/internal/wire"

// nonzero gives the mask of the lanes in which a value is not 0.
func (l *lowering) nonzero(v value) value {
	if v.kind == mask {
		return v
	}
	if number, isKnown := v.known(); isKnown {
		return always.notIf(number == 0)
	}
	if s := l.producer(v, wire.OpSelect); s != nil && s.sources[0].isBoolean() && s.sources[1].isBoolean() {
		return l.pickMask(l.nonzero(s.sources[0]), l.nonzero(s.sources[1]), s.sources[2])
	}
	return l.test(l.on(wire.OpEqual, v, zero)).not()
}

func (l *lowering) nonzeroPair(p pair) value { return l.any(l.nonzero(p[0]), l.nonzero(p[1])) }

func (l *lowering) both(a, b value) value {
	switch {
	case a == never || b == never || a == b.not():
		return never
	case a == always || a == b:
		return b
	case b == always:
		return a
	}
	return l.test(step{op: wire.OpMaskAnd, sources: []value{a, b}})
}

func (l *lowering) any(a, b value) value { return l.both(a.not(), b.not()).not() }

func (l *lowering) differ(a, b value) value {
	switch {
	case a.shares(never):
		return b.notIf(a == always)
	case b.shares(never):
		return a.notIf(b == always)
	}
	return l.test(step{op: wire.OpMaskXor, sources: []value{a, b}})
}

// pickMask gives a where p holds, and b elsewhere.
func (l *lowering) pickMask(a, b, p value) value {
	switch {
	case p == always || a == b:
		return a
	case p == never:
		return b
	case a == b.not():
		return l.differ(b, p)
	case a.shares(never):
		return l.both(p.not(), b.notIf(a == always)).notIf(a == always)
	case b.shares(never):
		return l.both(p, a.notIf(b == always)).notIf(b == always)
	}
	return l.test(step{op: wire.OpMaskSelect, sources: []value{a, b, p}})
}

// areConditions reports whether two values are best combined as masks.
func areConditions(a, b value) bool {
	return a.isBoolean() && b.isBoolean() && (a.kind == mask || b.kind == mask)
}

// pick gives a where the mask p holds, and b elsewhere.
func (l *lowering) pick(a, b, p value) value {
	switch {
	case areConditions(a, b):
		return l.pickMask(l.nonzero(a), l.nonzero(b), p)
	case p == always || a == b:
		return a
	case p == never:
		return b
	}
	return l.word(l.on(wire.OpSelect, a, b).andMask(p))
}

func (l *lowering) pickPair(a, b pair, p value) pair {
	return pair{l.pick(a[0], b[0], p), l.pick(a[1], b[1], p)}
}

// maskFunction applies a truth table, whose most significant index bit is the first input.
func (l *lowering) maskFunction(table uint32, inputs ...value) value {
	if len(inputs) == 0 {
		return never.notIf(table&1 != 0)
	}
	half := uint8(1) << (len(inputs) - 1)
	ifSet, ifClear := table>>half&lowBits(half), table&lowBits(half)
	if ifSet == ifClear {
		return l.maskFunction(ifSet, inputs[1:]...)
	}
	return l.pickMask(l.maskFunction(ifSet, inputs[1:]...), l.maskFunction(ifClear, inputs[1:]...), inputs[0])
}

func (l *lowering) equal(a, b value) value {
	switch {
	case b == zero:
		return l.nonzero(a).not()
	case a == zero:
		return l.nonzero(b).not()
	}
	return l.test(l.on(wire.OpEqual, a, b))
}

func (l *lowering) less(a, b value, isSigned bool) value {
	if a == zero && !isSigned {
		return l.nonzero(b)
	}
	return l.test(l.on(choose(isSigned, wire.OpLessSigned, wire.OpLessUnsigned), a, b))
}

// lessTyped and equalTyped compare what typed has read.

func (l *lowering) lessTyped(a, b pair, t wire.NumberType) value {
	if t.Width < 64 {
		return l.less(a[0], b[0], t.IsSigned)
	}
	return l.pickMask(l.less(a[0], b[0], false), l.less(a[1], b[1], t.IsSigned), l.equal(a[1], b[1]))
}

func (l *lowering) equalTyped(a, b pair) value {
	return l.both(l.equal(a[0], b[0]), l.equal(a[1], b[1]))
}
