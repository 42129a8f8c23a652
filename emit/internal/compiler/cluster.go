package compiler

// What the blocks of a cluster do together, and what lets one launch overlap the next. A shared address has the rank
// of its block in the top byte.

import "cuobjdump_to_ptxplus/instlist"

var clusterSpellings = []spelling{
	{"barrier.cluster.{arrive,wait}", 0},
	{"st.cluster.{b32,b64,b128}", 2},
	{"red.cluster" + reductionSpellings + ".{u32,s32,u64}", 2},
	{"isspacep.cluster", 2},
}

func clusterRules() []rule {
	const early = "The barrier is signalled at once."
	data := src("data").only(register).words(accessWidth)
	return []rule{
		{
			ops: "UCGABAR_ARV", from: hopper, unit: uniformUnit, ptxplus: "barrier.cluster.arrive",
			lower: func(c *context) { c.emit("barrier.cluster.arrive") },
		},
		{
			ops: "UCGABAR_WAIT", from: hopper, unit: uniformUnit, ptxplus: "barrier.cluster.wait",
			lower: func(c *context) { c.emit("barrier.cluster.wait") },
		},
		{
			ops: "STAS", from: hopper, mods: mods{maybe("size", "64 128")}, operands: roles{addressRole, data},
			unit: memoryUnit, ptxplus: "st.cluster and mbarrier.arrive", limits: early,
			lower: func(c *context) { c.writeAndSignal("st.cluster" + c.accessType()) },
		},
		{
			ops: "REDAS", from: hopper,
			mods:     mods{oneOf("reduction", reductions), maybe("size", "S32 64")},
			operands: roles{addressRole, data}, unit: memoryUnit, ptxplus: "red.cluster and mbarrier.arrive",
			limits: early,
			lower: func(c *context) {
				types := map[string]string{"": ".u32", "S32": ".s32", "64": ".u64"}
				c.writeAndSignal("red.cluster" + dotted(c.mod("reduction")) + types[c.mod("size")])
			},
		},
		{
			ops: "ACQBULK PREEXIT", from: hopper, unit: branchUnit, ptxplus: "nop",
			limits: "A dependent launch starts when the one before it has ended.", lower: nothing,
		},
	}
}

// writeAndSignal takes a pair of registers with the addresses of the data and of a barrier, which counts the bytes.
func (c *context) writeAndSignal(mnemonic string) {
	o := c.arg("address")
	if o.Imm != 0 || o.Offset.File != instlist.NoFile {
		c.refusef("only a pair of registers is known as the address")
	}
	pair := c.registers(o.Reg, 2, false)
	data, barrier := pair.word(0), pair.word(1)
	data.isAddress, barrier.isAddress = true, true
	c.emit(mnemonic, data, c.get("data"))
	c.emit("mbarrier.arrive.cluster.counting", discard, barrier, zero, imm(-4*accessWidth(c)))
}
