package compiler

import (
	"math"
	"slices"
)

func adderRules() []rule {
	term := func(name string) role { return src(name).signed().words(wideIf64) }
	sum := dst("d").words(wideIf64)
	carry, carry2 := dstPredicate("carry").optional(), dstPredicate("carry2").optional()
	carryIn, carryIn2 := srcPredicate("carryIn").optional(), srcPredicate("carryIn2").optional()
	return []rule{
		{
			ops: "IADD3 UIADD3", mods: mods{flag("64"), flag("X")},
			operands: roles{sum, carry, carry2, term("a"), term("b"), term("c"), carryIn, carryIn2},
			unit:     integerUnit, ptxplus: "add for each term; in 64 bits for a carry", lower: addTerms,
		},
		{
			ops: "IADD", from: blackwell, mods: mods{flag("64"), flag("X")},
			operands: roles{sum, carry, term("a"), term("b"), carryIn},
			unit:     integerUnit, ptxplus: "as IADD3", lower: addTerms,
		},
		{
			ops: "VIADD", from: hopper, operands: roles{sum, term("a"), term("b")},
			unit: integerUnit, ptxplus: "add", lower: addTerms,
		},
		{
			ops: "LEA ULEA", mods: mods{flag("HI"), flag("X"), flag("SX32")},
			operands: roles{
				sum, carry, term("a"), term("b"), src("high").optional(), src("shift").only(immediate), carryIn,
			},
			unit: integerUnit, ptxplus: "mad.lo, or a shift and add", lower: shiftAndAdd,
		},
	}
}

// carriesOut returns the destinations for a sum's reaching 2^32 and 2^33.
func (c *context) carriesOut() [2]value { return [2]value{c.out("carry"), c.out("carry2")} }

var noCarries = [2]value{discard, discard}

// carriesIn returns the carries that .X adds.
func (c *context) carriesIn() []value {
	if c.has("X") != (c.arg("carryIn") != nil) {
		c.refusef("a carry in goes with .X")
	}
	return []value{c.get("carryIn"), c.get("carryIn2")}
}

// add computes a sum of words. A negated term is ~x + 1, so that subtracting 0 carries.
func (c *context) add(sum value, terms, carriesIn []value, carriesOut [2]value) {
	if carriesOut == noCarries {
		c.addAll("add.u32", sum, slices.Concat(terms, carriesIn))
		return
	}
	var addends []value
	var known, largest uint64
	for _, t := range terms {
		if t.negated {
			t = t.neg().complement()
			known++
		}
		switch {
		case t.isImm():
			known += uint64(t.bits())
		case t.complement().isImm():
			known += uint64(^t.bits())
		default:
			addends = append(addends, t)
			largest += math.MaxUint32
		}
	}
	for _, carry := range carriesIn {
		if !carry.isZero() {
			addends = append(addends, carry)
			largest++
		}
	}
	addends = append(addends, imm64(known))
	if carriesOut[0] == carryFlag || largest+known < 1<<33 && carriesOut[1].discarded() {
		c.addAll("add.u64", list(sum, carriesOut[0]), addends)
		return
	}
	high := c.temp()
	c.addAll("add.u64", list(sum, high), addends)
	for i, carry := range carriesOut {
		if !carry.discarded() {
			c.emit("setp.gt.u32", carry, high, imm(i))
		}
	}
}

// addAll adds the terms that are not zero, and writes the sum last.
func (c *context) addAll(mnemonic string, sum value, terms []value) {
	terms = slices.DeleteFunc(terms, func(t value) bool { return t.isZero() || t.neg().isZero() })
	if len(terms) < 2 {
		c.move(sum, append(terms, zero)[0])
		return
	}
	total := terms[0]
	for _, t := range terms[1 : len(terms)-1] {
		total = c.calcInto(c.temps(int(sum.count)), mnemonic, []value{total, t})
	}
	c.emit(mnemonic, sum, total, terms[len(terms)-1])
}

// addPairs is add for 64-bit terms.
func (c *context) addPairs(sum value, terms, carriesIn []value, carriesOut [2]value) {
	if carriesOut == noCarries {
		c.addAll("add.u64", sum, slices.Concat(terms, carriesIn))
		return
	}
	var lows, highs []value
	for _, t := range terms {
		low, high := t.word(0), t.word(1)
		low.negated, low.inverted = t.negated, t.inverted
		high.inverted = t.negated || t.inverted
		lows = append(lows, low)
		highs = append(highs, high)
	}
	low := c.temp()
	between := [2]value{c.temp(), c.temp()}
	c.add(low, lows, carriesIn, between)
	c.add(sum.word(1), highs, between[:], carriesOut)
	if !sum.word(0).discarded() {
		c.move(sum.word(0), low)
	}
}

func addTerms(c *context) {
	terms := []value{c.get("a"), c.get("b"), c.get("c")}
	if c.has("64") {
		c.addPairs(c.out("d"), terms, c.carriesIn(), c.carriesOut())
	} else {
		c.add(c.out("d"), terms, c.carriesIn(), c.carriesOut())
	}
}

// shifted returns the word of operand a that LEA adds. A mark applies after the shift.
func (c *context) shifted() value {
	a, count := c.get("a"), c.get("shift").bits()&31
	result := c.temp()
	switch {
	case c.has("SX32"):
		c.emit("shr.s32", result, a.plain(), imm(32-count))
	case c.has("HI"):
		c.emit("shl.b64", list(discard, result), list(a, c.get("high")), imm(count))
	default:
		c.emit("shl.b32", result, a.plain(), imm(count))
	}
	result.negated, result.inverted = a.negated, a.inverted
	return result
}

func shiftAndAdd(c *context) {
	if (c.arg("high") != nil) != (c.has("HI") && !c.has("SX32")) {
		c.refusef("a high word goes with .HI")
	}
	carriesIn := c.carriesIn()
	if !c.has("HI") && !c.has("X") && c.carriesOut() == noCarries && !c.get("a").inverted {
		c.emit("mad.lo.u32", c.out("d"), c.get("a"), imm(1<<(c.get("shift").bits()&31)), c.get("b"))
		return
	}
	c.add(c.out("d"), []value{c.shifted(), c.get("b")}, carriesIn, c.carriesOut())
}
