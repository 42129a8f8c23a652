package compiler

// The tensor memory accelerator's copies. Their arguments are in consecutive uniform registers.

import (
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

const tensorAxes = ".{1d,2d,3d,4d,5d,3d.im2col,4d.im2col,5d.im2col}"

var bulkCopySpellings = []spelling{
	{"cp.bulk.{load,load.multicast,store,across,prefetch}", 4},
	{"cp.bulk.{store,across}" + reductionSpellings + ".{u32,s32,u64,s64}", 4},
	{"cp.bulk.store.{add,min,max}.{f16x2,bf16x2}", 4},
	{"cp.bulk.store.add.{f32.ftz,f64}", 4},
	{"cp.bulk.tensor" + tensorAxes + ".{load,load.multicast,store,prefetch}", 5},
	{"cp.bulk.tensor" + tensorAxes + ".store" + reductionSpellings, 5},
	{"cp.bulk.commit_group", 0},
}

func bulkCopyRules() []rule {
	axes, im2col, multicast := oneOf("axes", "1D 2D 3D 4D 5D"), flag("IM2COL"), flag("MULTICAST")
	reduction := oneOf("reduction", reductions)
	bracketed := func(name string) role { return src(name).only(memory) }
	extra, hint := src("extra").only(register), src("hint").only(cacheHint).optional()
	tensor := roles{bracketed("box"), bracketed("map"), extra.optional(), hint}
	plain := roles{bracketed("to"), bracketed("from"), extra, hint}
	copying := func(op string, groups mods, operands roles, lower func(*context)) rule {
		return rule{
			ops: op, from: hopper, mods: groups, operands: operands, unit: bulkCopyUnit, ptxplus: "cp.bulk",
			lower: lower,
		}
	}
	return []rule{
		copying("UTMALDG", mods{axes, im2col, multicast}, tensor, copyTensor(".load", 2)),
		copying("UTMASTG", mods{axes, im2col}, tensor, copyTensor(".store", 1)),
		copying("UTMAREDG", mods{axes, im2col, reduction}, tensor, copyTensor(".store", 1)),
		copying("UTMAPF", mods{always("L2"), axes, im2col}, tensor, copyTensor(".prefetch", 0)),
		copying("UBLKCP", mods{oneOf("to", "S G"), oneOf("from", "S G"), multicast}, plain, copyBulk),
		copying("UBLKRED", mods{
			oneOf("to", "S G"), oneOf("from", "S"), reduction,
			maybe("type", "S32 U64 S64 F16 BF16 F32 F64"), flag("RN"),
		}, plain, copyBulk),
		copying("UBLKPF", mods{always("L2")}, plain[1:], func(c *context) {
			c.emit("cp.bulk.prefetch", zero, c.uniformRun("from", 0, 2), c.bulkBytes(), zero)
		}),
		copying("UTMACMDFLUSH", nil, nil, func(c *context) { c.emit("cp.bulk.commit_group") }),
		{
			ops: "UTMACCTL", from: hopper, mods: mods{oneOf("what", "IV IVALL PF")},
			operands: roles{bracketed("map").optional()},
			unit:     uniformUnit, ptxplus: "nop", limits: "Reading a tensor map takes no time.", lower: nothing,
		},
		{
			ops: "CCTL", from: blackwell,
			mods:     mods{always("E"), always("C"), always("LDCU"), always("IV"), always("DEEP")},
			operands: roles{addressRole}, unit: uniformUnit, ptxplus: "nop", lower: nothing,
		},
	}
}

// uniformRun returns consecutive registers, counting first from the one that an operand such as [UR8] names.
func (c *context) uniformRun(name string, first, words int) value {
	o := c.arg(name)
	// A prefetch of one coordinate reads a single word, so it may name URZ.
	isRunOfZeros := o.Offset.Hardwired() && first+words > 1
	if o.Offset.File != instlist.Uniform || o.Reg.File != instlist.NoFile || o.Imm != 0 || isRunOfZeros {
		c.refusef("expected one uniform register in the brackets")
		return zero
	}
	return c.registersAfter(o.Offset, first, words, false)
}

// copyTensor makes the rule of a tensor copy. In the operand "box", the coordinates follow leading words: the shared
// address, and for a load the barrier's.
func copyTensor(direction string, leading int) func(*context) {
	return func(c *context) {
		axes := wholeNumber(strings.TrimSuffix(c.mod("axes"), "D"))
		shared, fifth := zero, zero
		if leading > 0 {
			shared = c.uniformRun("box", 0, leading)
		}
		if axes == 5 {
			fifth = c.uniformRun("box", leading+4, 1)
		}
		mnemonic := "cp.bulk.tensor" + dotted(c.mod("axes")) + c.choose("IM2COL", ".im2col", "") + direction +
			c.choose("MULTICAST", ".multicast", "") + dotted(c.mod("reduction"))
		tensorMap, coordinates := c.uniformRun("map", 0, 2), c.uniformRun("box", leading, min(axes, 4))
		c.emit(mnemonic, shared, tensorMap, coordinates, fifth, c.get("extra"))
	}
}

// bulkBytes reads the size, which is given in multiples of 16 bytes.
func (c *context) bulkBytes() value {
	return c.calc("shl.b32", c.get("extra").withPart(lowHalf), imm(4))
}

func copyBulk(c *context) {
	var route string
	var shared, other value
	switch c.mod("to") + c.mod("from") {
	case "SG":
		route, shared, other = ".load", c.uniformRun("to", 0, 2), c.uniformRun("from", 0, 2)
	case "GS":
		route, shared, other = ".store", c.uniformRun("from", 0, 1), c.uniformRun("to", 0, 2)
	case "SS":
		route, shared, other = ".across", c.uniformRun("to", 0, 2), c.uniformRun("from", 0, 1)
	}
	mnemonic := "cp.bulk" + route + c.choose("MULTICAST", ".multicast", "")
	if reduction := c.mod("reduction"); reduction != "" {
		suffixes := map[string]string{"F16": "x2", "BF16": "x2", "F32": ".ftz"}
		mnemonic += dotted(reduction) + dotted(c.modOr("type", "U32")) + suffixes[c.mod("type")]
	}
	if !isMnemonic(mnemonic) {
		c.refusef("no such copy is known")
		return
	}
	c.emit(mnemonic, shared, other, c.bulkBytes(), c.get("extra").withPart(highHalf))
}
