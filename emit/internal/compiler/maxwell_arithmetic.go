package compiler

func maxwellArithmeticRules() []rule {
	term := func(name string) role { return src(name).signed().suffixed("NEG") }
	halves := func(name string) role { return term(name).suffixed("H0", "H1") }
	factor := func(name string) role { return src(name).suffixed("H0", "H1") }
	shift := src("shift").only(immediate)
	wordTypes := mods{maybe("a", "U32 S32"), maybe("b", "U32 S32"), flag("HI"), flag("X"), flag("SAT")}
	return forMaxwell(
		rule{
			ops: "IADD IADD32I", mods: mods{flag("X"), flag("PO")}, operands: roles{flagged, term("a"), term("b")},
			unit: integerUnit, ptxplus: "add; in 64 bits for a carry", lower: addTwo,
		},
		rule{
			ops: "IADD", mods: mods{always("SAT")}, operands: roles{dst("d"), term("a"), term("b")},
			unit: integerUnit, ptxplus: "a 64-bit add, max and min",
			lower: func(c *context) { c.addSaturating(c.term("a"), c.term("b")) },
		},
		rule{
			ops: "IADD3", mods: mods{flag("X"), maybe("shift", "RS LS")},
			operands: roles{flagged, halves("a"), halves("b"), halves("c")},
			unit:     integerUnit, ptxplus: "add for each term", lower: addThree,
		},
		rule{
			ops: "ISCADD ISCADD32I", operands: roles{flagged, term("a"), term("b"), shift},
			unit: integerUnit, ptxplus: "shl and add",
			lower: func(c *context) { c.addWithFlags(c.shifted(), c.term("b")) },
		},
		rule{
			ops: "LEA", mods: mods{flag("HI"), flag("X")},
			operands: roles{
				dstPredicate("window").optional(), flagged, term("a"), src("b"), src("high").only(register).optional(),
				shift.optional(),
			},
			unit: integerUnit, ptxplus: "a shift and add", lower: computeAddress,
		},
		rule{
			ops: "XMAD",
			mods: mods{
				maybe("a", "U16 S16"), maybe("b", "U16 S16"), flag("PSL"), flag("MRG"),
				maybe("addend", "CLO CHI CSFU CBCC"), flag("X"),
			},
			operands: roles{flagged, factor("a"), factor("b"), src("c")},
			unit:     multiplyUnit, ptxplus: "mul.lo of two halves, and add", lower: multiplyHalves,
		},
		rule{
			ops: "IMUL IMUL32I", mods: wordTypes, operands: roles{flagged, src("a"), src("b")},
			unit: multiplyUnit, ptxplus: "mul.lo, mul.hi", lower: multiplyWords,
		},
		rule{
			ops: "IMAD IMAD32I", mods: wordTypes, operands: roles{flagged, term("a"), term("b"), term("c")},
			unit: multiplyUnit, ptxplus: "mul and add", lower: multiplyWords,
		},
	)
}

// term returns an operand of Maxwell's adder with its suffix applied.
func (c *context) term(name string) value {
	v := c.get(name)
	if c.in.Op == "IADD3" && v.plain().isImm() && v.bits()>>19 == 1 {
		// Its immediate has 20 bits and a sign, which the listing does not extend.
		v.words[0].n |= 0xfff0_0000
	}
	switch c.suffix(name) {
	case "H0":
		return v.withPart(lowHalf)
	case "H1":
		return v.withPart(highHalf)
	}
	return v
}

func addTwo(c *context) {
	if c.has("PO") {
		c.addWithFlags(c.term("a"), c.term("b"), one)
	} else {
		c.addWithFlags(c.term("a"), c.term("b"))
	}
}

func (c *context) addSaturating(a, b value) {
	if c.has("X") || c.setsFlags() {
		c.refusef("no public source says how saturation and the flags combine")
	}
	sum := c.calc64("add.u64", c.widen(a, true), c.widen(b, true))
	c.move(c.out("d"), c.saturate(sum, fieldType{bits: 32, signed: true}).word(0))
}

// addThree may shift the sum of its first two terms by 16 bits, with its carry if that is to the right.
func addThree(c *context) {
	a, b := c.term("a"), c.term("b")
	if c.mod("shift") == "" {
		c.addWithFlags(a, b, c.term("c"))
		return
	}
	if c.has("X") {
		c.refusef("no public source says where a carry enters a shifted sum")
	}
	sum := c.temps(2)
	c.add(sum.word(0), []value{a, b}, nil, [2]value{sum.word(1), discard})
	c.addWithFlags(c.calc(c.choose("RS", "shr.u64", "shl.b64"), sum, imm(16)), c.term("c"))
}

// computeAddress is LEA. Its predicate tells that a generic address is not a shared one, and picks between ATOM and
// ATOMS. The low word's part of that test waits in a flag.
func computeAddress(c *context) {
	window, outside := c.descriptor.SharedWindow, c.out("window")
	if !outside.discarded() && (!c.has("HI") || !c.has("X")) {
		c.refusef("its predicate has a translation only for the high word of an address")
	}
	sum := c.addWithFlags(c.shifted(), c.term("b"))
	switch {
	case !outside.discarded():
		c.emit("or.b32", outside, c.calc("setp.ne.u32", sum, imm(uint32(window>>32))), lessFlag.not())
	case c.setsFlags() && !c.has("HI"):
		c.emit("setp.eq.u32", lessFlag, sum.withPart(byte0+3), imm(uint32(window)>>24))
	}
}

// half extends the half of a factor that its suffix names, by the type in the group of the same name.
func (c *context) half(name string) value {
	return c.field(c.get(name), fieldType{bits: 16, signed: c.mod(name) == "S16"}, selectorNumber(c.suffix(name)))
}

// multiplyHalves is the step from which the compiler builds every 32-bit product.
func multiplyHalves(c *context) {
	product := c.calc("mul.lo.u32", c.half("a"), c.half("b"))
	if c.has("PSL") {
		product = c.calc("shl.b32", product, imm(16))
	}
	addend := c.get("c")
	switch c.mod("addend") {
	case "CLO":
		addend = addend.withPart(lowHalf)
	case "CHI":
		addend = addend.withPart(highHalf)
	case "CBCC":
		addend = c.calc("mad.lo.u32", c.get("b"), imm(1<<16), addend)
	case "CSFU":
		// The two cross products of a signed high word are summed as if unsigned. This takes back what that adds.
		for _, factors := range [][2]value{{c.get("a"), c.get("b")}, {c.get("b"), c.get("a")}} {
			negative := c.calc("min.u32", c.calc("shr.u32", factors[0], imm(31)), factors[1].withPart(lowHalf))
			addend = c.calc("mad.lo.u32", negative, imm(-1<<16), addend)
		}
	}
	if !c.has("MRG") {
		c.addWithFlags(product, addend)
		return
	}
	if c.has("X") || c.setsFlags() {
		c.refusef("no public source says how merging and the flags combine")
	}
	merged := c.calc("add.u32", product, addend)
	c.emit("mov.u32", merged.withPart(highHalf), c.get("b"))
	c.move(c.out("d"), merged)
}

func multiplyWords(c *context) {
	a, b := c.term("a"), c.term("b")
	unsigned := c.mod("a") == "U32"
	if c.has("HI") && (unsigned != (c.mod("b") == "U32") || a.negated || b.negated) {
		c.refusef("the high word has a translation only for plain factors of one type")
	}
	product := c.calc(c.choose("HI", "mul.hi", "mul.lo")+c.signedness(), a.plain(), b.plain())
	product.negated = a.negated != b.negated
	if c.has("SAT") {
		c.addSaturating(product, c.term("c"))
		return
	}
	c.addWithFlags(product, c.term("c"))
}
