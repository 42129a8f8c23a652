package decode

// Copies that one thread asks of the tensor memory accelerator. The first operand is the shared address, and for a
// load that of the barrier too. ROUTE is load, store, across (to another block's shared memory) or prefetch.
//
//	cp.bulk.ROUTE shared, other address, bytes, ranks
//	cp.bulk.tensor.2d.ROUTE shared, map, coordinates, fifth coordinate, extra
//
// ranks has a bit for each block that a .multicast fills. For a tensor, the high half of extra has the ranks, and the
// low half has the offsets of .im2col.

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

func (l *lowering) lowerBulkCopy() {
	if l.take("commit_group") {
		l.expect(0, 0)
		l.wait(wire.WaitKindCommitBulk, zero, zero, zero)
		return
	}
	bulk := wire.Bulk{Route: wire.Route(l.needOneOf("load", "store", "across", "prefetch"))}
	bulk.Multicasts = bulk.Route == wire.RouteLoad && l.take("multicast")
	if l.take("tensor") {
		l.lowerTensorCopy(bulk)
		return
	}
	var m wire.Modifiers
	if len(l.modifiers) > 0 {
		m = l.takeReduction()
		bulk.Reduces = true
		l.require(bulk.Route == wire.RouteStore || bulk.Route == wire.RouteAcross)
	}
	m.Bulk = bulk
	l.expect(0, 4)
	sources := slices.Concat(l.words(0, 2), l.words(1, 2), []value{l.integer(3), l.integer(2)})
	l.emit(l.on(wire.OpCopyBulk, sources...).with(m))
}

func (l *lowering) lowerTensorCopy(bulk wire.Bulk) {
	bulk.Axes = uint8(1 + l.needOneOf("1d", "2d", "3d", "4d", "5d"))
	bulk.GathersPixels = l.take("im2col")
	combination, reduces := l.takeOneOf(combinationNames[:wire.CombinationExchange]...)
	bulk.Reduces = reduces
	l.require(bulk.Route != wire.RouteAcross && (!reduces || bulk.Route == wire.RouteStore))
	l.require(!bulk.GathersPixels || bulk.Axes >= 3)
	l.expect(0, 5)
	extra := l.integer(4)
	shared, tensorMap := l.words(0, 2), l.words(1, 2)
	ranks, offsets := l.field(extra, 16, 16), l.field(extra, 0, 16)
	sources := slices.Concat(shared, tensorMap, []value{ranks, offsets}, l.words(2, wordsInOperand), l.words(3, 1))
	m := wire.Modifiers{Bulk: bulk, Combination: wire.Combination(combination)}
	l.emit(l.on(wire.OpCopyTensor, sources...).with(m))
}
