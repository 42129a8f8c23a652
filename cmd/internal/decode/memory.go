package decode

// Loads, stores, copies and fences.

import (
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

const wordsInOperand = 4

// takeSpace fills in where an access goes. The space cluster is the shared memory of all of a cluster's blocks.
func (l *lowering) takeSpace(access *wire.Access) {
	space, found := l.takeOneOf("global", "shared", "local")
	access.Space = choose(found, wire.Space(space), wire.SpaceGeneric)
	if !found && l.take("cluster") {
		access.Space, access.InCluster = wire.SpaceShared, true
	}
}

func (l *lowering) takePolicy() wire.CachePolicy {
	policy, _ := l.takeOneOf("ca", "cg", "nc", "cs")
	return wire.CachePolicy(policy)
}

// transfer is a load or a store.
type transfer struct {
	wire.Access
	isSigned bool
}

func (l *lowering) takeTransfer(kind wire.AccessKind) transfer {
	index := l.needOneOf("u8", "s8", "u16", "s16", "b32", "b64", "b128", "b256")
	t := transfer{isSigned: index == 1 || index == 3}
	t.Access = wire.Access{Kind: kind, Policy: l.takePolicy()}
	l.takeSpace(&t.Access)
	t.Bytes = []uint8{1, 1, 2, 2, 4, 8, 16, 32}[index]
	// Volatile and coherent accesses are among those that bypass L1.
	t.Ordered = t.Policy == wire.CachePolicyGlobal
	l.require(t.operands() == 1 || t.Space == wire.SpaceGlobal)
	return t
}

func (t transfer) words() int { return (int(t.Bytes) + 3) / 4 }

// operands is 2 for eight words, of which the low ones come first.
func (t transfer) operands() int { return (t.words() + wordsInOperand - 1) / wordsInOperand }

// accessing makes a step on memory. Its sources are the address and then the others.
func (l *lowering) accessing(op wire.Op, a address, modifiers wire.Modifiers, others ...value) step {
	modifiers.Access.Wide = a.isWide
	s := l.on(op, append(a.base[:], others...)...).withImmediate(a.offset).with(modifiers)
	s.addressed = true
	return s
}

// setLoaded writes the words that a load has read.
func (l *lowering) setLoaded(t transfer, words []value) {
	if t.isSigned {
		words[0] = l.extend(words[0], wire.NumberType{Width: 8 * t.Bytes, IsSigned: true})
	}
	for i := range t.operands() {
		l.setWords(i, words[i*wordsInOperand:]...)
	}
}

func lowerLoad(l *lowering) {
	isConstant := l.take("const")
	t := l.takeTransfer(wire.AccessKindLoad)
	if isConstant {
		l.lowerConstantLoad(t)
		return
	}
	l.expect(t.operands(), 1)
	loading := l.accessing(wire.OpLoad, l.address(t.operands()), wire.Modifiers{Access: t.Access})
	l.setLoaded(t, l.emitRows(loading, t.words()))
}

func (l *lowering) lowerConstantLoad(t transfer) {
	l.require(t.operands() == 1)
	l.expect(1, 2)
	t.Space, t.Ordered = wire.SpaceConstant, false
	modifiers := wire.Modifiers{Access: t.Access}
	bank, a := l.and(l.integer(1), literal(ptxplus.ConstantBanks-1)), l.address(2)
	// Listings print an offset from 32 KiB on as negative.
	offset := l.and(l.add(a.base[0], literal(uint32(a.offset))), literal(ptxplus.ConstantBankBytes-1))

	number, bankIsKnown := bank.known()
	start, offsetIsKnown := offset.known()
	size := uint32(t.Bytes)
	if !bankIsKnown || !offsetIsKnown || size < 4 || start%size != 0 ||
		uint64(start+size) > l.kernel.bankBytes(number) {
		l.setLoaded(t, l.emitRows(l.on(wire.OpLoadConstant, offset, bank).with(modifiers), t.words()))
		return
	}
	if options := l.kernel.Module.options; options.Timed || options.Traced {
		noting := step{op: wire.OpNoteConstant, immediate: int32(number*ptxplus.ConstantBankBytes + start)}
		l.emit(noting.with(modifiers))
	}
	words := make([]value, t.words())
	for n := range words {
		words[n] = pooledFrom(wire.SourceBank, number, start+4*uint32(n))
	}
	l.setLoaded(t, words)
}

func lowerStore(l *lowering) {
	t := l.takeTransfer(wire.AccessKindStore)
	l.expect(0, 1+t.operands())
	var data []value
	for i := range t.operands() {
		data = append(data, l.data(1+i, min(t.words(), wordsInOperand))...)
	}
	l.emit(l.accessing(wire.OpStore, l.address(0), wire.Modifiers{Access: t.Access}, data...))
}

// data gives so many words of an operand. One or two are an integer, which may have marks.
func (l *lowering) data(i, words int) []value {
	if words > 2 {
		return l.words(i, words)
	}
	integer := l.long(i)
	return integer[:words]
}

// lowerCopy is for cp.async [shared], [global], bytes. The data moves at once, and the timing model sees to the
// waiting.
func lowerCopy(l *lowering) {
	if l.take("bulk") {
		l.lowerBulkCopy()
		return
	}
	l.require(l.take("async"))
	if l.take("commit_group") {
		l.expect(0, 0)
		l.wait(wire.WaitKindCommitGroup, zero, zero, zero)
		return
	}
	t := l.takeTransfer(wire.AccessKindLoad)
	l.require(t.operands() == 1)
	l.expect(0, 3)
	t.Space, t.Ordered, t.Asynchronous = wire.SpaceGlobal, false, true
	shared := l.address(0)
	to := l.add(shared.base[0], literal(uint32(shared.offset)))
	l.emit(l.accessing(wire.OpCopy, l.address(1), wire.Modifiers{Access: t.Access}, to, l.integer(2)))
}

func lowerSpaceTest(l *lowering) {
	l.expect(1, 1)
	var modifiers wire.Modifiers
	l.takeSpace(&modifiers.Access)
	l.setWords(0, l.test(l.accessing(wire.OpIsInSpace, l.address(1), modifiers)))
}

func lowerPrefetch(l *lowering) {
	l.expect(0, 1)
	access := wire.Access{Kind: wire.AccessKindPrefetch, Space: wire.SpaceGlobal, Policy: l.takePolicy(), Bytes: 1}
	l.emit(l.accessing(wire.OpPrefetch, l.address(0), wire.Modifiers{Access: access}))
}

func (l *lowering) wait(kind wire.WaitKind, counter, amount, counters value) {
	l.emit(l.on(wire.OpWait, counter, amount, counters).withImmediate(int32(kind)))
}

func lowerFence(l *lowering) {
	const wholeGPU = 1
	l.expect(0, 0)
	scope, found := l.takeOneOf("cta", "gl", "sys")
	l.wait(wire.WaitKindFence, zero, literal(uint32(choose(found, scope, wholeGPU))), zero)
}

func lowerInvalidate(l *lowering) {
	l.expect(0, 0)
	l.wait(wire.WaitKindInvalidate, zero, zero, zero)
}
