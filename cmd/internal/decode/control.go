package decode

// Branches, convergence and waits. With .if, a last operand says which lanes take part.

import (
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// expectSteering is expect for an instruction that may split or suspend lanes.
func (l *lowering) expectSteering(sources int) {
	l.expectConditional(0, sources)
	l.steers, l.endsRun = true, true
}

// jumping makes a step whose first source is where lanes go. The library looks up only a target that is not known here.
func (l *lowering) jumping(op wire.Op, target value, others ...value) step {
	const unknown = -1
	s := l.on(op, append([]value{target}, others...)...).withImmediate(unknown)
	address, isKnown := target.known()
	if !isKnown || address < l.table.Address || uint64(address) >= l.table.End {
		return s
	}
	// The address may be that of a scheduling word, which lies in the gap before its instruction.
	if index, found := slotAt(l.slots, address-l.table.Address, l.kernel.Module.InstructionBytes); found {
		s.immediate = int32(index)
	}
	return s
}

func lowerNothing(l *lowering) { l.expect(0, 0) }

func lowerTrap(l *lowering) {
	l.expect(0, 0)
	l.emit(step{op: wire.OpTrap})
}

func lowerBranch(l *lowering) {
	kind, tests := l.takeOneOf("conv", "div")
	if !tests {
		l.expectSteering(1)
		l.emit(l.jumping(wire.OpBranch, l.integer(0)))
		return
	}
	l.expectSteering(3)
	op := choose(kind == 0, wire.OpBranchIfConverged, wire.OpBranchIfDiverged)
	l.emit(l.jumping(op, l.integer(0), l.integer(1)).andMask(l.condition(l.operand(2))))
}

func lowerIndirectBranch(l *lowering) {
	l.expectSteering(2)
	l.emit(l.jumping(wire.OpBranch, l.add(l.integer(0), l.integer(1))))
}

func lowerExit(l *lowering) {
	l.expectSteering(0)
	l.emit(step{op: wire.OpExit})
}

func lowerYield(l *lowering) {
	l.expectSteering(0)
	l.emit(step{op: wire.OpYield})
}

func lowerSleep(l *lowering) {
	l.expectSteering(1)
	l.emit(l.on(wire.OpSleep, l.integer(0)))
}

// convergenceBarrier gives the first operand's row and number. Each lane has its own copy of the barrier's members, so
// that a function can save and restore it.
func (l *lowering) convergenceBarrier() (members value, number int32) {
	word := l.operand(0).Words[0]
	if word.Kind != ptxplus.Barrier {
		failf(l.operand(0).Pos, "an operand that should be one of $b0 to $b15")
	}
	return l.registerOf(word), int32(word.Number)
}

func lowerNoteMembers(l *lowering) {
	l.expectConditional(0, 1)
	l.convergenceBarrier()
	l.setWords(0, l.word(step{op: wire.OpNoteMembers}))
}

func lowerConverge(l *lowering) {
	l.expectSteering(1)
	members, number := l.convergenceBarrier()
	l.emit(l.on(wire.OpConverge, members).withImmediate(number))
}

func lowerLeave(l *lowering) {
	l.expectSteering(1)
	members, number := l.convergenceBarrier()
	l.emit(step{op: wire.OpLeave, immediate: number, results: []value{members}})
}

func lowerSynchronize(l *lowering) {
	how := wire.SynchronizationTogether
	if l.take("exclusive") {
		how = wire.SynchronizationExclusive
	} else if l.take("collective") {
		how = wire.SynchronizationCollective
	}
	l.expectSteering(1)
	l.emit(l.on(wire.OpSynchronize, l.integer(0)).withImmediate(int32(how)))
}

func lowerEndCollective(l *lowering) {
	l.expectSteering(0)
	l.emit(step{op: wire.OpEndCollective})
}

func (l *lowering) takeToken() wire.Token {
	return wire.Token(l.needOneOf("sync", "break", "continue", "return"))
}

func lowerPush(l *lowering) {
	token := l.takeToken()
	l.expect(0, 1)
	l.emit(l.jumping(wire.OpPush, l.integer(0), literal(uint32(token))))
}

func lowerPop(l *lowering) {
	token := l.takeToken()
	l.expectSteering(0)
	l.emit(step{op: wire.OpPop, immediate: int32(token)})
}

func lowerCounterWait(l *lowering) {
	const counters = 6
	l.expect(0, 3)
	counter, others := l.known(0), l.known(2)
	if counter >= counters || others>>counters != 0 {
		failf(l.instruction.Pos, "a scheduling counter that is not one of 0 to %d", counters-1)
	}
	l.wait(wire.WaitKindCounter, literal(counter), l.integer(1), literal(others))
}
