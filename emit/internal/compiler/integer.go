package compiler

var bitSpellings = []spelling{
	{"lop3.{b32,pred}", 5},
	{"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", 4},
	{"{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}", 4},
}

func integerRules() []rule {
	unary := roles{dst("d"), src("a").signed()}
	return []rule{
		{
			ops: "IABS UIABS", operands: roles{dst("d"), src("a")}, unit: integerUnit, ptxplus: "abs",
			lower: func(c *context) { c.emit("abs.s32", c.out("d"), c.get("a")) },
		},
		{
			ops: "IMNMX", mods: mods{flag("U32")},
			operands: roles{dst("d"), src("a"), src("b"), srcPredicate("minimum")},
			unit:     integerUnit, ptxplus: "min, max",
			lower: func(c *context) { c.extreme(c.signedness(), c.out("d"), c.get("a"), c.get("b")) },
		},
		{
			ops: "IMNMX UIMNMX", from: blackwell, mods: mods{maybe("type", "U32 S32 U64 S64")},
			operands: roles{
				dstPredicate("p"), dstPredicate("q"), dst("d").words(typeWidth), src("a").words(typeWidth),
				src("b").words(typeWidth), srcPredicate("minimum"), srcPredicate("unknown"),
			},
			unit: integerUnit, ptxplus: "min, max", limits: "Only without its other three predicates.",
			lower: wideExtreme,
		},
		{
			ops: "POPC UPOPC", from: maxwell, operands: unary, unit: bitCountUnit, ptxplus: "popc",
			lower: func(c *context) { c.emit("popc.b32", c.out("d"), c.get("a")) },
		},
		{
			ops: "BREV UBREV", operands: unary, unit: bitCountUnit, ptxplus: "brev",
			lower: func(c *context) { c.emit("brev.b32", c.out("d"), c.get("a")) },
		},
		{
			ops: "FLO UFLO", from: maxwell, mods: mods{flag("U32"), flag("SH")}, operands: unary,
			unit: bitCountUnit, ptxplus: "clz and sub", lower: findLeadingOne,
		},
		{
			ops: "PRMT UPRMT", from: maxwell, mods: mods{maybe("mode", "F4E B4E RC8 ECL ECR RC16")},
			operands: roles{dst("d"), src("a"), src("selector"), src("b")}, unit: integerUnit, ptxplus: "prmt",
			lower: func(c *context) {
				c.emit("prmt.b32"+dotted(c.mod("mode")), c.out("d"), c.get("a"), c.get("b"), c.get("selector"))
			},
		},
		{
			ops: "VABSDIFF", mods: mods{flag("U32")}, operands: roles{dst("d"), src("a"), src("b"), src("c")},
			unit: integerUnit, ptxplus: "sad",
			lower: func(c *context) { c.emit("sad"+c.signedness(), c.out("d"), c.get("a"), c.get("b"), c.get("c")) },
		},
	}
}

// extreme computes the minimum where the operand "minimum" holds, and else the maximum.
func (c *context) extreme(suffix string, result, a, b value) {
	switch minimum := c.get("minimum"); minimum {
	case one:
		c.emit("min"+suffix, result, a, b)
	case zero:
		c.emit("max"+suffix, result, a, b)
	default:
		less := c.calcInto(c.temps(int(result.count)), "min"+suffix, []value{a, b})
		greater := c.calcInto(c.temps(int(result.count)), "max"+suffix, []value{a, b})
		c.pick(result, minimum, less, greater)
	}
}

func wideExtreme(c *context) {
	if !c.out("p").discarded() || !c.out("q").discarded() || c.get("unknown") != zero {
		c.refusef("no public source gives the meaning of its other predicates")
	}
	c.extreme(c.integerType(), c.out("d"), c.get("a"), c.get("b"))
}

// findLeadingOne gives -1 if there is none.
func findLeadingOne(c *context) {
	a := c.get("a")
	if !c.has("U32") {
		a = c.calc("xor.b32", a, c.calc("shr.s32", a, imm(31)))
	}
	zeros := c.calc("clz.b32", a)
	if c.has("SH") {
		c.emit("selp.u32", c.out("d"), zeros, allOnes, c.calc("setp.ne.u32", a, zero))
	} else {
		c.emit("sub.u32", c.out("d"), imm(31), zeros)
	}
}
