package compiler

// These are PTX's mbarrier: a barrier that is a 64-bit word of shared memory.

var memoryBarrierSpellings = []spelling{
	{"mbarrier.arrive.plain", 4},
	{"mbarrier.arrive{,.cluster}.counting{,.drop}", 4},
	{"mbarrier.try_wait", 3},
}

func memoryBarrierRules() []rule {
	const copyLimit = "The arrival does not wait for the copies, so timing is optimistic."
	state := dst("d").pair()
	return []rule{
		{
			ops: "ATOMS", from: 80, to: 89, mods: mods{always("ARRIVE"), always("64")},
			operands: roles{state, addressRole},
			unit:     memoryUnit, ptxplus: "mbarrier.arrive", lower: func(c *context) { c.arriveInMemory(one, zero) },
		},
		{
			ops: "ARRIVES", from: 80, mods: mods{always("LDGSTSBAR"), always("64"), maybe("count", "ARVCNT TRANSCNT")},
			operands: roles{addressRole}, unit: memoryUnit, ptxplus: "mbarrier.arrive", limits: copyLimit,
			lower: arriveAfterCopies,
		},
		{
			ops: "SYNCS", from: hopper,
			mods: mods{
				always("ARRIVE"), always("TRANS64"), flag("RED"), flag("OPTOUT"),
				maybe("counts", "A1T0 ART0 A0T1 A0TR A0TX"),
			},
			operands: roles{state, addressRole, src("count")}, unit: memoryUnit, ptxplus: "mbarrier.arrive",
			lower: arriveWithCounts,
		},
		{
			ops: "SYNCS", from: hopper, mods: mods{always("EXCH"), always("64")},
			operands: roles{state, addressRole, src("a").pair()},
			unit:     memoryUnit, ptxplus: "atom.shared.exch",
			lower: func(c *context) {
				c.emit("atom.shared.exch.u64", c.out("d"), c.address("address", sharedSpace), c.get("a"))
			},
		},
		{
			ops: "SYNCS", from: hopper, mods: mods{always("PHASECHK"), always("TRANS64"), flag("TRYWAIT")},
			operands: roles{dstPredicate("passed"), addressRole, src("phase")},
			unit:     memoryUnit, ptxplus: "mbarrier.try_wait, or ld.shared and a test", lower: checkPhase,
		},
		{
			ops: "SYNCS", from: hopper, mods: mods{always("CCTL"), oneOf("what", "IV IVALL")},
			operands: roles{addressRole.optional()},
			unit:     integerUnit, ptxplus: "nop", lower: nothing,
		},
		{
			ops: "NANOSLEEP", from: hopper, mods: mods{always("SYNCS")}, operands: roles{src("time")},
			unit: branchUnit, ptxplus: "nop", limits: "The TRYWAIT before it does the waiting.", lower: nothing,
		},
		{
			ops: "FENCE", from: hopper, mods: mods{always("VIEW"), always("ASYNC"), maybe("space", "S G")},
			unit: integerUnit, ptxplus: "nop", lower: nothing,
		},
	}
}

// arriveInMemory counts arrivals, and from sm_90 on adds to the transactions that the barrier expects.
func (c *context) arriveInMemory(arrivals, transactions value) {
	mnemonic := "mbarrier.arrive.plain"
	if c.arch >= hopper {
		// Only an arrival without a result may be at another block's barrier.
		mnemonic = "mbarrier.arrive" + c.choose("RED", ".cluster", "") + ".counting" + c.choose("OPTOUT", ".drop", "")
	}
	c.emit(mnemonic, c.out("d"), c.address("address", sharedSpace), arrivals, transactions)
}

func arriveAfterCopies(c *context) {
	c.mistimed = true
	if c.has("TRANSCNT") {
		c.arriveInMemory(zero, allOnes)
	} else {
		c.arriveInMemory(one, zero)
	}
}

// arriveWithCounts reads a modifier such as A1T0: so many arrivals and transactions. R is the register, and X its
// negative.
func arriveWithCounts(c *context) {
	amounts := map[byte]value{'0': zero, '1': one, 'R': c.get("count"), 'X': c.get("count").neg()}
	counts := c.modOr("counts", "A1TR")
	c.arriveInMemory(amounts[counts[1]], amounts[counts[3]])
}

// checkPhase tells whether the barrier has left the phase in the operand's highest bit.
func checkPhase(c *context) {
	if c.has("TRYWAIT") {
		c.emit("mbarrier.try_wait", c.out("passed"), c.address("address", sharedSpace), c.get("phase"))
		return
	}
	high := c.temp()
	c.emit("ld.shared.b64", list(discard, high), c.address("address", sharedSpace))
	c.emit("shr.u32", c.out("passed"), c.calc("xor.b32", high, c.get("phase")), imm(31))
}
