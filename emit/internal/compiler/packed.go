package compiler

// These instructions work on a whole word, or on each of its halves or bytes.

func packedRules() []rule {
	types := maybe("type", "U32 S32 U16x2 S16x2 U8x4 S8x4")
	minimum := srcPredicate("minimum")
	return []rule{
		{
			ops: "VIADD", from: hopper, mods: mods{oneOf("type", "16x2 U16x2 S16x2 U8x4 S8x4 U32 S32"), flag("ISAT")},
			operands: roles{dst("d"), src("a").signed(), src("b").signed()},
			unit:     integerUnit, ptxplus: "add for each field", lower: addFields,
		},
		{
			ops: "VIMNMX UVIMNMX", from: hopper, mods: mods{types, flag("RELU")},
			operands: roles{
				dst("d"), dstPredicate("p").optional(), dstPredicate("q").optional(), src("a"), src("b"), minimum,
			},
			unit: integerUnit, ptxplus: "min or max for each field", lower: extremeFields,
		},
		{
			ops: "VIMNMX3", from: hopper, mods: mods{types, flag("RELU")},
			operands: roles{dst("d"), src("a"), src("c"), src("b"), minimum},
			unit:     integerUnit, ptxplus: "two min or max for each field", lower: extremeFields,
		},
		{
			ops: "VIADDMNMX", from: hopper, mods: mods{types, flag("RELU")},
			operands: roles{dst("d"), src("a").signed(), src("addend").signed(), src("b"), minimum},
			unit:     integerUnit, ptxplus: "add, then min or max, for each field", lower: extremeFields,
		},
		{
			ops: "VABSDIFF4", from: maxwell, mods: mods{flag("U8"), maybe("b", "U8"), flag("ACC")},
			operands: roles{dst("d"), src("a"), src("b"), src("c")},
			unit:     integerUnit, ptxplus: "sad for each byte", lower: byteDifferences,
		},
	}
}

// eachField lets compute write the fields of operand d.
func (c *context) eachField(t fieldType, compute func(result value, n int)) {
	if t.bits == 32 {
		compute(c.out("d"), 0)
		return
	}
	packed := c.temp()
	for n := range 32 / t.bits {
		compute(packed.withPart(t.part(n)), n)
	}
	c.move(c.out("d"), packed)
}

func addFields(c *context) {
	t := parseFieldType(c.mod("type"))
	c.eachField(t, func(result value, n int) {
		if !c.has("ISAT") {
			c.emit("add.u32", result, c.get("a").withPart(t.part(n)), c.get("b").withPart(t.part(n)))
			return
		}
		if t.bits == 32 {
			sum := c.calc64("add.u64", c.widen(c.get("a"), t.signed), c.widen(c.get("b"), t.signed))
			c.move(result, c.saturate(sum, t).word(0))
			return
		}
		lowest, highest := t.bounds()
		sum := c.calc("add.u32", c.field(c.get("a"), t, n), c.field(c.get("b"), t, n))
		c.emit("min.s32", result, c.calc("max.s32", sum, imm(lowest)), imm(highest))
	})
}

func extremeFields(c *context) {
	t := parseFieldType(c.mod("type"))
	if !c.out("p").discarded() || !c.out("q").discarded() {
		c.tellChosenHalves(t)
	}
	c.eachField(t, func(result value, n int) {
		var a value
		if c.arg("addend") != nil {
			// The sum wraps around within its field.
			a = c.field(c.calc("add.u32", c.get("a").withPart(t.part(n)), c.get("addend").withPart(t.part(n))), t, 0)
		} else {
			a = c.field(c.get("a"), t, n)
		}
		if c.arg("c") != nil {
			first := c.temp()
			c.extreme(t.widened(), first, a, c.field(c.get("c"), t, n))
			a = first
		}
		c.extreme(t.widened(), result, a, c.field(c.get("b"), t, n))
		if c.has("RELU") {
			c.emit("max.s32", result, c.field(result, t, n), zero)
		}
	})
}

// tellChosenHalves sets p if the low half of the result is a's, and q if the high half is.
func (c *context) tellChosenHalves(t fieldType) {
	minimum := c.get("minimum")
	if t.bits != 16 || !minimum.isImm() || c.has("RELU") {
		c.refusef("the meaning of its predicates is known only for a plain minimum or maximum of halves")
		return
	}
	relation := "setp.ge"
	if minimum == one {
		relation = "setp.le"
	}
	for n, name := range []string{"p", "q"} {
		c.emit(relation+t.widened(), c.out(name), c.field(c.get("a"), t, n), c.field(c.get("b"), t, n))
	}
}

// byteDifferences sums the differences into its third source with .ACC, and else packs them.
func byteDifferences(c *context) {
	t := fieldType{bits: 8, signed: !c.has("U8")}
	if c.arch <= pascal && c.mod("b") == "" {
		c.refusef("before Volta, only unsigned bytes have a translation")
	}
	difference := func(result value, n int, addend value) {
		c.emit("sad.s32", result, c.field(c.get("a"), t, n), c.field(c.get("b"), t, n), addend)
	}
	if !c.has("ACC") {
		c.eachField(t, func(result value, n int) { difference(result, n, zero) })
		return
	}
	sum := c.get("c")
	for n := range 3 {
		next := c.temp()
		difference(next, n, sum)
		sum = next
	}
	difference(c.out("d"), 3, sum)
}
