package compiler

import "cuobjdump_to_ptxplus/instlist"

func logicRules() []rule {
	input := func(name string) role { return srcPredicate(name).only(predicate | register).suffixed("SIGN") }
	table := func(name string) role { return src(name).only(immediate) }
	return []rule{
		{
			ops: "LOP3 ULOP3", mods: mods{always("LUT"), flag("PAND")},
			operands: roles{
				dstPredicate("nonzero").optional(), dst("d"), src("a"), src("b"), src("c"), table("table"),
				srcPredicate("other"),
			},
			unit: integerUnit, ptxplus: "lop3, and setp for its predicate", lower: logicOnWords,
		},
		{
			ops: "PLOP3 UPLOP3", mods: mods{always("LUT")},
			operands: roles{
				dstPredicate("p"), dstPredicate("q"), input("a"), input("b"), input("c"), table("pTable"),
				table("qTable"),
			},
			unit: integerUnit, ptxplus: "lop3.pred", lower: logicOnPredicates,
		},
	}
}

func logicOnWords(c *context) {
	result, nonzero := c.result(), c.out("nonzero")
	c.emit("lop3.b32", result, c.get("a"), c.get("b"), c.get("c"), c.get("table"))
	if !nonzero.discarded() {
		isNonzero := func(outcome value) { c.emit("setp.ne.u32", outcome, result, zero) }
		c.combine(nonzero, isNonzero, c.choose("PAND", "AND", "OR"), c.get("other"))
	}
}

// predicateOrSign reads a predicate, or a register's sign as in R4.SIGN.
func (c *context) predicateOrSign(name string) value {
	o := c.arg(name)
	if (kindOf(o) == register) != (c.suffix(name) == "SIGN") {
		c.refusef("expected a predicate or a register's .SIGN")
	}
	if kindOf(o) == predicate {
		return c.get(name)
	}
	sign := c.calc("shr.u32", c.get(name).plain(), imm(31))
	if o.Is(instlist.Inverted) {
		return sign.not()
	}
	return sign
}

func logicOnPredicates(c *context) {
	x, y, z := c.predicateOrSign("a"), c.predicateOrSign("b"), c.predicateOrSign("c")
	if c.out("q").discarded() {
		c.emit("lop3.pred", c.out("p"), x, y, z, c.get("pTable"))
		return
	}
	second := c.calc("lop3.pred", x, y, z, c.get("qTable"))
	c.emit("lop3.pred", c.out("p"), x, y, z, c.get("pTable"))
	c.move(c.out("q"), second)
}
