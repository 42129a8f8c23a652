package compiler

var (
	integerRelation = oneOf("relation", "LT LE GT GE EQ NE")
	combination     = oneOf("combination", "AND OR XOR")
)

func compareRules() []rule {
	p, q, other := dstPredicate("p"), dstPredicate("q"), srcPredicate("other")
	return []rule{
		{
			ops: "ISETP UISETP", from: maxwell,
			mods:     mods{integerRelation, combination, maybe("type", "U32 S32 U64 S64")},
			operands: roles{p, q, src("a").words(typeWidth), src("b").words(typeWidth), other},
			unit:     integerUnit, ptxplus: "setp, and a logical instruction to combine",
			lower: func(c *context) { c.setPredicates(c.compareIntegers) },
		},
		{
			ops: "ISETP UISETP", mods: mods{integerRelation, combination, maybe("type", "U32 S32"), always("EX")},
			operands: roles{p, q, src("a"), src("b"), other, srcPredicate("low").optional()},
			unit:     integerUnit, ptxplus: "two setp and selp",
			lower: func(c *context) {
				c.setPredicates(func(outcome value) { c.compareHighWords(outcome, c.condition("low")) })
			},
		},
	}
}

// test writes the outcome of a comparison.
type test func(outcome value)

func (c *context) compareIntegers(outcome value) {
	c.emit("setp"+dotted(c.mod("relation"))+c.integerType(), outcome, c.get("a"), c.get("b"))
}

// compareHighWords finishes a 64-bit comparison: the low words decide only if the high ones are equal.
func (c *context) compareHighWords(outcome, low value) {
	high := c.temp()
	c.compareIntegers(high)
	c.emit("selp.u32", outcome, low, high, c.calc("setp.eq.u32", c.get("a"), c.get("b")))
}

// combine computes result = outcome AND, OR or XOR other.
func (c *context) combine(result value, compare test, operation string, other value) {
	if other.isImm() && (operation == "AND") == (other == one) {
		compare(result)
		return
	}
	outcome := c.temp()
	compare(outcome)
	c.emit(logical(operation), result, outcome, other)
}

// logical is the instruction for AND, OR or XOR.
func logical(operation string) string { return dotted(operation)[1:] + ".b32" }

// setPredicates writes the operands p and q of a SETP, each combined with the operand "other" by the group
// "combination". q takes the opposite outcome.
func (c *context) setPredicates(compare test) {
	if c.out("q").discarded() {
		c.combine(c.out("p"), compare, c.mod("combination"), c.get("other"))
		return
	}
	outcome := c.temp()
	compare(outcome)
	c.setEach(outcome, outcome.not())
}

// setEach is setPredicates with an outcome for each destination.
func (c *context) setEach(first, second value) {
	mnemonic, other := logical(c.mod("combination")), c.get("other")
	// The second outcome is combined first, because p may be the operand "other".
	combined := c.calc(mnemonic, second, other)
	c.emit(mnemonic, c.out("p"), first, other)
	c.move(c.out("q"), combined)
}
