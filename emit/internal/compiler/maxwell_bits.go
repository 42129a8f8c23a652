package compiler

func maxwellBitRules() []rule {
	input := func(name string) role { return src(name).signed() }
	tested := dstPredicate("test").optional()
	zeroTest := maybe("test", "Z NZ")
	return forMaxwell(
		rule{
			ops: "LOP LOP32I", mods: mods{oneOf("operation", "AND OR XOR PASS_B"), flag("X"), zeroTest},
			operands: roles{tested, flagged, input("a"), input("b")},
			unit:     integerUnit, ptxplus: "and, or, xor, mov", lower: logicOfTwo,
		},
		rule{
			ops: "LOP3", mods: mods{always("LUT"), flag("X"), zeroTest},
			operands: roles{tested, flagged, src("a"), src("b"), src("c"), src("table").only(immediate)},
			unit:     integerUnit, ptxplus: "lop3", lower: logicOfThree,
		},
		rule{
			ops: "SHL", mods: mods{flag("W")}, operands: roles{flagged, src("a"), src("count")}, unit: integerUnit,
			ptxplus: "shl",
			lower:   func(c *context) { c.emitFlagged("shl.b32", c.get("a"), c.shiftCount("count", 32)) },
		},
		rule{
			ops: "SHR", mods: mods{flag("U32"), flag("W"), flag("BREV")},
			operands: roles{flagged, src("a"), src("count")},
			unit:     integerUnit, ptxplus: "shr",
			lower: func(c *context) {
				c.emitFlagged("shr"+c.signedness(), c.perhapsReversed(), c.shiftCount("count", 32))
			},
		},
		rule{
			ops: "SHF", mods: mods{oneOf("direction", "L R"), maybe("type", "U64 S64"), flag("W"), flag("HI")},
			operands: roles{dst("d"), src("low"), src("count"), src("high")}, unit: integerUnit,
			ptxplus: "a 64-bit shl or shr",
			lower:   func(c *context) { c.funnelShift(c.has("L") || c.has("HI")) },
		},
		rule{
			ops: "BFE", mods: mods{flag("U32"), flag("BREV")}, operands: roles{flagged, src("a"), src("field")},
			unit: integerUnit, ptxplus: "three shifts", lower: extractField,
		},
		rule{
			ops: "BFI", operands: roles{flagged, src("a"), src("field"), src("base")},
			unit: integerUnit, ptxplus: "shifts and lop3", lower: insertField,
		},
	)
}

func logicOfTwo(c *context) {
	if c.has("PASS_B") {
		c.finishLogic(c.calcInto(c.result(), "mov.u32", []value{c.get("b")}))
	} else {
		c.finishLogic(c.calcInto(c.result(), logical(c.mod("operation")), []value{c.get("a"), c.get("b")}))
	}
}

func logicOfThree(c *context) {
	c.finishLogic(c.calcInto(c.result(), "lop3.b32", []value{c.get("a"), c.get("b"), c.get("c"), c.get("table")}))
}

// finishLogic tests the result for zero, with the lower words too if there is .X.
func (c *context) finishLogic(result value) {
	if (c.mod("test") == "") != c.out("test").discarded() {
		c.refusef("a predicate goes with .Z or .NZ")
	}
	if c.mod("test") != "" {
		isZero := c.calc("setp.eq.u32", result, zero)
		if c.has("X") {
			isZero = c.calc("and.b32", isZero, zeroFlag)
		}
		if c.has("NZ") {
			isZero = isZero.not()
		}
		c.move(c.out("test"), isZero)
	}
	c.setFlags(result)
}

func (c *context) perhapsReversed() value {
	if c.has("BREV") {
		return c.calc("brev.b32", c.get("a"))
	}
	return c.get("a")
}

// bitField reads the position and the width from the low two bytes of the operand "field".
func (c *context) bitField() (position, width value) {
	field := c.get("field")
	if field.isImm() {
		return imm(field.bits() & 0xff), imm(min(field.bits()>>8&0xff, 32))
	}
	return field.withPart(byte0), c.calc("min.u32", field.withPart(byte0+1), imm(32))
}

func extractField(c *context) {
	position, width := c.bitField()
	result := c.result()
	c.extend(result, c.calc("shr"+c.signedness(), c.perhapsReversed(), position), width)
	c.setFlags(result)
}

func insertField(c *context) {
	const whereMasked = 0xca
	position, width := c.bitField()
	mask := c.temp()
	c.bitMask(mask, position, width)
	c.emitFlagged("lop3.b32", mask, c.calc("shl.b32", c.get("a"), position), c.get("base"), imm(whereMasked))
}
