package compiler

func multiplyRules() []rule {
	carry, carryIn := dstPredicate("carry").optional(), srcPredicate("carryIn").optional()
	return []rule{
		{
			ops: "IMAD UIMAD", mods: mods{flag("X"), flag("U32"), maybe("alias", "MOV SHL IADD")},
			operands: roles{dst("d"), src("a"), src("b").signed(), src("c").signed(), carryIn},
			unit:     multiplyUnit, ptxplus: "mad.lo, or mov", lower: multiplyLow,
		},
		{
			ops: "IMAD UIMAD", mods: mods{always("WIDE"), flag("X"), flag("U32")},
			operands: roles{dst("d").pair(), carry, src("a"), src("b"), src("c").signed().pair(), carryIn},
			unit:     wideMultiplyUnit, ptxplus: "mul.wide and add",
			lower: func(c *context) { c.multiplyWide(c.out("d")) },
		},
		{
			ops: "IMAD UIMAD", mods: mods{always("HI"), flag("X"), flag("U32")},
			operands: roles{dst("d"), carry, src("a"), src("b"), src("c").signed().pair(), carryIn},
			unit:     wideMultiplyUnit, ptxplus: "mul.wide and add",
			lower: func(c *context) { c.multiplyWide(list(discard, c.out("d"))) },
		},
		{
			ops: "IDP", from: 61,
			mods: mods{
				oneOf("shape", "4A 2A"), maybe("half", "LO HI"), oneOf("a", "U8 S8 U16 S16"), oneOf("b", "U8 S8"),
			},
			operands: roles{dst("d"), src("a"), src("b"), src("c")},
			unit:     multiplyUnit, ptxplus: "dp4a, dp2a", lower: dotProduct,
		},
	}
}

func multiplyLow(c *context) {
	a, b, addend := c.get("a"), c.get("b"), c.get("c")
	carries := c.carriesIn()
	switch {
	case a.isZero() || b.isZero():
		c.add(c.out("d"), []value{addend}, carries, noCarries)
	case c.has("X"):
		c.add(c.out("d"), []value{c.calc("mad.lo.u32", a, b, addend)}, carries, noCarries)
	default:
		c.emit("mad.lo.u32", c.out("d"), a, b, addend)
	}
}

// multiplyWide adds a 64-bit number to a 64-bit product.
func (c *context) multiplyWide(sum value) {
	product := c.calc64("mul.wide"+c.signedness(), c.get("a"), c.get("b"))
	c.addPairs(sum, []value{product, c.get("c")}, c.carriesIn(), c.carriesOut())
}

func dotProduct(c *context) {
	mnemonic := "dp4a"
	if c.has("2A") {
		mnemonic = c.choose("HI", "dp2a.hi", "dp2a.lo")
	}
	for _, factor := range []string{"a", "b"} {
		if c.mod(factor)[0] == 'S' {
			mnemonic += ".s32"
		} else {
			mnemonic += ".u32"
		}
	}
	c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"), c.get("c"))
}
