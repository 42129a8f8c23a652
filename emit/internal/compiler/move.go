package compiler

func moveRules() []rule {
	wide := func(r role) role { return r.words(wideIf64) }
	file := src("PR").only(keyword)
	return []rule{
		{
			ops: "MOV UMOV MOV32I", from: maxwell, mods: mods{flag("64")},
			operands: roles{wide(dst("d")), wide(src("a"))},
			unit:     integerUnit, ptxplus: "mov", lower: func(c *context) { c.move(c.out("d"), c.get("a")) },
		},
		{
			ops: "R2UR", from: 75, mods: mods{flag("OR"), flag("BROADCAST")},
			operands: roles{dstPredicate("differ").optional(), dst("d"), src("a").only(register)},
			unit:     uniformUnit, ptxplus: "mov from the first active lane", lower: moveToUniform,
		},
		{
			ops: "SEL USEL", from: maxwell, mods: mods{flag("64")},
			operands: roles{wide(dst("d")), wide(src("a")), wide(src("b")), srcPredicate("p")},
			unit:     integerUnit, ptxplus: "selp",
			lower: func(c *context) { c.pick(c.out("d"), c.get("p"), c.get("a"), c.get("b")) },
		},
		{
			ops: "LEPC ULEPC", operands: roles{dst("d").pair(), src("target").only(immediate).optional()},
			unit: integerUnit, ptxplus: "mov of a label", lower: loadProgramCounter,
		},
		{
			ops: "P2R UP2UR", from: maxwell, mods: mods{maybe("byte", "B1 B2 B3")},
			operands: roles{dst("d"), file, src("a"), src("mask").only(immediate)},
			unit:     integerUnit, ptxplus: "and, then mad.lo for each predicate", lower: packPredicates,
		},
		{
			ops: "R2P UR2UP", from: maxwell,
			operands: roles{file, src("a").suffixed("B0", "B1", "B2", "B3"), src("mask").only(immediate)},
			unit:     integerUnit, ptxplus: "shr and and for each predicate", lower: unpackPredicates,
		},
	}
}

// moveToUniform takes the first active lane's value, and tells each lane whether its own differs.
func moveToUniform(c *context) {
	first, differ := c.out("d"), c.out("differ")
	if first.discarded() {
		leader := c.temp()
		first = c.temp()
		c.emit("elect", leader, discard)
		c.emit("shfl.idx", first, discard, c.get("a"), leader, imm(31))
	} else {
		c.move(first, c.get("a"))
	}
	switch {
	case differ.discarded():
	case c.has("OR"):
		c.emit("or.b32", differ, differ, c.calc("setp.ne.u32", c.get("a"), first))
	default:
		c.emit("setp.ne.u32", differ, c.get("a"), first)
	}
}

func loadProgramCounter(c *context) {
	offset := int64(c.in.PC)
	if target := c.arg("target"); target != nil {
		offset = target.Imm
	}
	c.move(c.out("d"), label(offset))
}

// maskedPredicates calls use with each predicate of PR or UPR that the mask names.
func (c *context) maskedPredicates(use func(p value, n int)) {
	kind := predicateWord
	switch c.arg("PR").Text {
	case "PR":
	case "UPR":
		kind = uniformPredicateWord
	default:
		c.refusef("expected PR or UPR")
	}
	for n := range predicates {
		if c.get("mask").bits()>>n&1 != 0 {
			use(oneWord(kind, n), n)
		}
	}
}

func packPredicates(c *context) {
	shift := 8 * selectorNumber(c.mod("byte"))
	if c.arg("PR").Text == "CC" {
		c.saveFlags(shift)
		return
	}
	packed := c.result()
	c.emit("and.b32", packed, c.get("a"), imm(^(c.get("mask").bits() & 0xff << shift)))
	c.maskedPredicates(func(p value, n int) { c.emit("mad.lo.u32", packed, p, imm(1<<(n+shift)), packed) })
}

func unpackPredicates(c *context) {
	shift := 8 * selectorNumber(c.suffix("a"))
	if c.arg("PR").Text == "CC" {
		c.restoreFlags(shift)
		return
	}
	c.maskedPredicates(func(p value, n int) { c.emit("and.b32", p, c.calc("shr.u32", c.get("a"), imm(n+shift)), one) })
}
