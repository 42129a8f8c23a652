package decode

// The barriers of a block, those of a cluster, and those in shared memory:
//
//	bar.sync barrier, threads
//	bar.red.popc barrier, threads, p
//	barrier.cluster.wait
//	mbarrier.arrive.counting old, [barrier], arrivals, transactions
//	mbarrier.try_wait passed, [barrier], phase

import "cuobjdump_to_ptxplus/cmd/internal/wire"

func lowerBlockBarrier(l *lowering) {
	arrival := wire.Arrival{Waits: true, WholeWarp: l.take("aligned")}
	votes := never
	if l.take("red") {
		arrival.Tally = wire.TallyCount + wire.Tally(l.needOneOf("popc", "and", "or"))
		l.expectSteering(3)
		votes = l.condition(l.operand(2))
	} else {
		arrival.Waits = l.needOneOf("sync", "arrive") == 0
		l.expectSteering(2)
	}
	l.emit(l.on(wire.OpArrive, l.integer(0), l.integer(1)).andMask(votes).with(wire.Modifiers{Arrival: arrival}))
}

// lowerClusterBarrier makes a wait a jump to its own slot, taken until all threads of the cluster have arrived.
func lowerClusterBarrier(l *lowering) {
	l.require(l.take("cluster"))
	if l.needOneOf("arrive", "wait") == 0 {
		l.expect(0, 0)
		l.emit(step{op: wire.OpArriveInCluster})
		return
	}
	l.expectSteering(0)
	l.emit(l.jumping(wire.OpAwaitCluster, literal(l.table.Address+l.slot.Offset)))
}

func lowerMemoryBarrier(l *lowering) {
	if l.take("try_wait") {
		l.expect(1, 2)
		l.endsRun = true
		m := wire.Modifiers{Access: wire.Access{Space: wire.SpaceShared, Bytes: 8}}
		l.setWords(0, l.test(l.accessing(wire.OpTryWait, l.address(1), m, l.integer(2))))
		return
	}
	l.require(l.take("arrive"))
	l.expect(1, 3)
	m := wire.Modifiers{
		Access: wire.Access{
			Kind:      wire.AccessKindAtomic,
			Space:     wire.SpaceShared,
			Bytes:     8,
			InCluster: l.take("cluster"),
		},
		CountsBytes: l.needOneOf("plain", "counting") == 1,
		Drops:       l.take("drop"),
	}
	l.setPair(0, l.wide(l.accessing(wire.OpArriveInMemory, l.address(1), m, l.integer(2), l.integer(3))))
}
