package decode

// Logic, shifts, and work on bits and bytes, as the PTX manual defines them.

import "cuobjdump_to_ptxplus/cmd/internal/wire"

func lowerLogic(l *lowering) {
	t := l.integerForm(2)
	a, b := l.long(1), l.long(2)
	var result pair
	for n := range result {
		switch l.opcode {
		case "and":
			result[n] = l.and(a[n], b[n])
		case "or":
			result[n] = l.or(a[n], b[n])
		case "xor":
			result[n] = l.xor(a[n], b[n])
		case "andn":
			result[n] = l.and(a[n], l.xor(b[n], literal(allOnes)))
		case "orn":
			result[n] = l.or(a[n], l.xor(b[n], literal(allOnes)))
		}
	}
	l.setTyped(0, result, t)
}

func lowerNot(l *lowering) {
	t := l.integerForm(1)
	a := l.long(1)
	l.setTyped(0, pair{l.xor(a[0], literal(allOnes)), l.xor(a[1], literal(allOnes))}, t)
}

func lowerLogicalNot(l *lowering) {
	t := l.integerForm(1)
	l.set(0, l.nonzeroPair(l.typed(1, t)).not())
}

func lowerTruthTable(l *lowering) {
	onPredicates := l.needOneOf("b32", "pred") == 1
	l.expect(1, 4)
	table := uint8(l.known(4))
	a, b, c := l.integer(1), l.integer(2), l.integer(3)
	if !onPredicates {
		l.set(0, l.bitFunction(table, a, b, c))
		return
	}
	lastBit := func(v value) value { return l.nonzero(l.and(v, one)) }
	l.set(0, l.maskFunction(uint32(table), lastBit(a), lastBit(b), lastBit(c)))
}

func lowerShift(l *lowering) {
	t := l.integerForm(2)
	a, count := l.typed(1, t), l.integer(2)
	switch {
	case t.Width == 64 && l.opcode == "shl":
		l.setPair(0, l.shiftPairLeft(a, count))
	case t.Width == 64:
		l.setPair(0, l.shiftPairRight(a, count, t.IsSigned))
	case l.opcode == "shl":
		l.setTyped(0, pair{l.shiftLeft(a[0], count)}, t)
	default:
		l.setTyped(0, pair{l.shiftRight(a[0], count, t.IsSigned)}, t)
	}
}

func lowerCountOnes(l *lowering) {
	t := l.integerForm(1)
	a := l.typed(1, t)
	l.require(t.Width >= 32)
	count := l.word(l.on(wire.OpCountOnes, a[0]))
	if t.Width == 64 {
		count = l.add(count, l.word(l.on(wire.OpCountOnes, a[1])))
	}
	l.set(0, count)
}

func lowerCountZeros(l *lowering) {
	t := l.integerForm(1)
	a := l.typed(1, t)
	l.require(t.Width >= 32)
	count := l.word(l.on(wire.OpCountLeadingZeros, a[0]))
	if t.Width == 64 {
		count = l.pick(l.word(l.on(wire.OpCountLeadingZeros, a[1])), l.add(count, literal(32)), l.nonzero(a[1]))
	}
	l.set(0, count)
}

func lowerReverse(l *lowering) {
	l.require(l.integerForm(1).Width == 32)
	l.set(0, l.word(l.on(wire.OpReverseBits, l.integer(1))))
}

// Each of prmt's modes is four ordinary selectors, of which the last two bits of its operand choose one.
var permutationModes = [][4]uint32{
	{0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123}, {0x0000, 0x1111, 0x2222, 0x3333},
	{0x3210, 0x3211, 0x3222, 0x3333}, {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
}

func lowerPermute(l *lowering) {
	l.require(l.take("b32"))
	l.expect(1, 3)
	a, b, selector := l.integer(1), l.integer(2), l.integer(3)
	if mode, found := l.takeOneOf("f4e", "b4e", "rc8", "ecl", "ecr", "rc16"); found {
		choices := permutationModes[mode]
		odd, upper := l.nonzero(l.and(selector, one)), l.nonzero(l.and(selector, literal(2)))
		ofTwo := func(even int) value { return l.pick(literal(choices[even+1]), literal(choices[even]), odd) }
		selector = l.pick(ofTwo(2), ofTwo(0), upper)
	}
	if number, isKnown := selector.known(); isKnown {
		l.set(0, l.permute(a, b, number))
	} else {
		l.set(0, l.word(l.on(wire.OpPermuteBytes, a, b, selector)))
	}
}

func lowerDotProduct(l *lowering) {
	l.expect(1, 3)
	modifiers := wire.Modifiers{From: wire.NumberType{Width: 8}, B: wire.NumberType{Width: 8}}
	b := l.integer(2)
	if l.opcode == "dp2a" {
		modifiers.From.Width = 16
		b = l.shiftRight(b, literal(16*uint32(l.needOneOf("lo", "hi"))), false)
	}
	modifiers.From.IsSigned = l.needOneOf("u32", "s32") == 1
	modifiers.B.IsSigned = l.needOneOf("u32", "s32") == 1
	l.set(0, l.word(l.on(wire.OpDotProduct, l.integer(1), b, l.integer(3)).with(modifiers)))
}
