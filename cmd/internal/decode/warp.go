package decode

// Instructions in which the lanes of a warp see each other's operands. They have no mask: the lanes that take part are
// those that have come together.
//
//	shfl.MODE d, inRange, a, lane, bounds
//	vote.MODE ballot, p, a
//	match.MODE d, p, a
//	redux.OPERATION.TYPE d, a
//	elect leader, p

import "cuobjdump_to_ptxplus/cmd/internal/wire"

// setWordAndMask emits a step whose results are the instruction's two destinations.
func (l *lowering) setWordAndMask(s step) {
	results := l.emit(s, row, mask)
	l.set(0, results[0])
	l.set(1, results[1])
}

func lowerShuffle(l *lowering) {
	mode := l.needOneOf("idx", "up", "down", "bfly")
	l.expect(2, 3)
	a := l.long(2)
	shuffling := l.on(wire.OpShuffle, a[0], a[1], l.integer(3), l.integer(4)).withImmediate(int32(mode))
	results := l.emit(shuffling.with(wire.Modifiers{Access: wire.Access{Wide: a[1] != zero}}), row, row, mask)
	l.setWords(0, results[0], choose(a[1] == zero, zero, results[1]))
	l.setWords(1, results[2])
}

func lowerVote(l *lowering) {
	mode := l.needOneOf("any", "all", "uni")
	l.expect(2, 1)
	l.setWordAndMask(step{op: wire.OpVote, immediate: int32(mode)}.andMask(l.nonzeroPair(l.long(2))))
}

func lowerMatch(l *lowering) {
	mode := l.needOneOf("any", "all")
	l.expect(2, 1)
	a := l.long(2)
	l.setWordAndMask(l.on(wire.OpMatch, a[:]...).withImmediate(int32(mode)))
}

func lowerWarpReduction(l *lowering) {
	m := l.takeReduction()
	l.require(m.Access.Bytes == 4)
	l.expect(1, 1)
	l.set(0, l.word(l.on(wire.OpReduceWarp, l.integer(1)).with(m)))
}

func lowerElect(l *lowering) {
	l.expect(2, 0)
	l.setWordAndMask(step{op: wire.OpElect})
}
