package compiler

var warpSpellings = []spelling{
	{"shfl.{idx,up,down,bfly}", 5},
	{"vote.{any,all,uni}", 3},
	{"match.{any,all}", 3},
	{"redux.{add,min,max,and,or,xor}.{u32,s32}", 2},
	{"elect", 2},
}

func warpRules() []rule {
	return []rule{
		{
			ops: "SHFL", from: maxwell, mods: mods{oneOf("mode", "IDX UP DOWN BFLY")},
			operands: roles{dstPredicate("inRange"), dst("d"), src("a"), src("lane"), src("bounds")},
			unit:     crossLaneUnit, ptxplus: "shfl", limits: "A lane that takes no part gives 0.",
			lower: func(c *context) {
				c.emit("shfl"+dotted(c.mod("mode")), c.out("d"), c.out("inRange"), c.get("a"), c.get("lane"),
					c.get("bounds"))
			},
		},
		{
			ops: "VOTE VOTEU", from: maxwell, mods: mods{oneOf("mode", "ANY ALL EQ")},
			operands: roles{dst("ballot").optional(), dstPredicate("p"), srcPredicate("a")},
			unit:     integerUnit, ptxplus: "vote",
			lower: func(c *context) {
				c.emit("vote"+c.choose("EQ", ".uni", dotted(c.mod("mode"))), c.out("ballot"), c.out("p"), c.get("a"))
			},
		},
		{
			ops: "MATCH", mods: mods{oneOf("mode", "ANY ALL"), maybe("type", "U64")},
			operands: roles{dstPredicate("p").optional(), dst("d"), src("a").words(typeWidth)},
			unit:     crossLaneUnit, ptxplus: "match",
			lower: func(c *context) { c.emit("match"+dotted(c.mod("mode")), c.out("d"), c.out("p"), c.get("a")) },
		},
		{
			ops: "REDUX CREDUX", from: 80, mods: mods{maybe("operation", "SUM MIN MAX OR XOR"), flag("S32")},
			operands: roles{dst("d"), src("a")}, unit: crossLaneUnit, ptxplus: "redux", lower: reduce,
		},
		{
			ops: "ELECT", from: hopper, operands: roles{dstPredicate("p"), dst("d"), srcPredicate("candidate")},
			unit: integerUnit, ptxplus: "elect", lower: elect,
		},
	}
}

func reduce(c *context) {
	operation := dotted(c.mod("operation"))
	switch operation {
	case "":
		operation = ".and"
	case ".sum":
		operation = ".add"
	}
	c.emit("redux"+operation+c.choose("S32", ".s32", ".u32"), c.out("d"), c.get("a"))
}

func elect(c *context) {
	if c.get("candidate") != one {
		c.refusef("only an election among all active lanes has a translation")
	}
	c.emit("elect", c.out("d"), c.out("p"))
}
