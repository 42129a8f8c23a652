package decode

// atom and red. With .if, a last operand says which lanes take part.

import "cuobjdump_to_ptxplus/cmd/internal/wire"

// In the order of wire.Combination.
var combinationNames = []string{"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch"}

// takeReduction takes how to combine two values, and their type, as in .max.s32.
func (l *lowering) takeReduction() wire.Modifiers {
	combination := wire.Combination(l.needOneOf(combinationNames...))
	m := wire.Modifiers{Combination: combination, From: l.takeType()}
	bits := m.From.Width * m.From.Elements
	l.require(bits >= 32 && m.From.Padding == 0)
	if isFloat(m.From) {
		l.require(combination <= wire.CombinationMaximum)
		m.Flush = l.take("ftz")
	}
	m.Access.Bytes = bits / 8
	return m
}

// takeAtomicForm gives the operation, the bytes that it works on, and how many values it takes.
func (l *lowering) takeAtomicForm(returns bool) (op wire.Op, m wire.Modifiers, values int) {
	switch {
	case returns && l.take("cas"):
		size := l.needOneOf("u32", "s32", "u64", "s64", "b128")
		m.Access.Bytes = 4 << (size / 2)
		return wire.OpCompareAndSwap, m, 2
	case returns && l.take("b128"):
		l.require(l.take("exch"))
		m.Access.Bytes = 16
		return wire.OpExchangeQuad, m, 1
	}
	m = l.takeReduction()
	if size, found := l.takeOneOf("v2", "v4"); found {
		l.require(m.Access.Bytes == 4)
		m.Access.Bytes = 8 << size
	}
	return wire.OpAtomic, m, 1
}

func lowerAtomic(l *lowering) {
	returns := l.opcode == "atom"
	destinations := choose(returns, 1, 0)
	op, m, values := l.takeAtomicForm(returns)
	m.Access.Kind = choose(returns, wire.AccessKindAtomic, wire.AccessKindReduction)
	m.Access.Policy = wire.CachePolicyGlobal
	l.takeSpace(&m.Access)
	l.expectConditional(destinations, 1+values)

	words := int(m.Access.Bytes / 4)
	var data []value
	for i := range values {
		data = append(data, l.data(destinations+1+i, words)...)
	}
	a := l.address(destinations)
	if op == wire.OpAtomic && (!returns || l.discards(0)) {
		l.emit(l.accessing(wire.OpReduce, a, m, data...))
		return
	}
	m.Access.Ordered = true
	old := l.emitRows(l.accessing(op, a, m, data...), words)
	l.setWords(0, append(old, zero)...)
}
