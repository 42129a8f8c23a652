package compiler

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// Maxwell and Pascal have one condition code, which a destination's .CC sets and .X reads.
var (
	zeroFlag = oneWord(flagWord, 0)
	// lessFlag is the sign that the result would have without overflow.
	lessFlag = oneWord(flagWord, 1)
	// carryFlag counts to 2 after an IADD3.
	carryFlag = oneWord(flagWord, 2)
	signFlag  = oneWord(flagWord, 3)
)

// flagged is a destination that may set the condition code.
var flagged = dst("d").suffixed("CC")

// flagTestRole is a test of the condition code, such as CC.NE.
var flagTestRole = src("CC.NE").only(keyword).optional()

const flagTests = "LT LE GT GE EQ NE LTU LEU GTU GEU EQU NEU SFT SFF T F"

func flagRules() []rule {
	flags := src("CC").only(keyword)
	return []rule{
		{
			ops: "CSETP", from: maxwell, to: pascal, mods: mods{oneOf("relation", flagTests), combination},
			operands: roles{dstPredicate("p"), dstPredicate("q"), flags, srcPredicate("other")},
			unit:     integerUnit, ptxplus: "logic on the flags",
			lower: func(c *context) { c.setPredicates(c.testFlags) },
		},
		{
			ops: "CSET", from: maxwell, to: pascal, mods: mods{oneOf("relation", flagTests), combination, flag("BF")},
			operands: roles{flagged, flags, srcPredicate("other")},
			unit:     integerUnit, ptxplus: "logic on the flags",
			lower: func(c *context) { c.setRegister(c.testFlags) },
		},
	}
}

// readsSign reports whether an instruction may read more of the condition code than zero and carry.
func readsSign(in instlist.Inst) bool {
	return slices.ContainsFunc(in.Args, func(o instlist.Operand) bool {
		return o.Kind == instlist.Name && strings.HasPrefix(o.Text, "CC")
	})
}

func (c *context) setsFlags() bool { return c.suffix("d") == "CC" }

// result returns the operand d, or a temporary if that is RZ, so that flags and predicates can be set from it.
func (c *context) result() value {
	if c.out("d").discarded() {
		return c.temp()
	}
	return c.out("d")
}

// setZeroFlag extends the test to the lower words with .X.
func (c *context) setZeroFlag(result value) {
	// ISET's .X belongs to its comparison, and its flags tell only the outcome.
	if c.has("X") && c.in.Op != "ISET" {
		c.emit("and.b32", zeroFlag, zeroFlag, c.calc("setp.eq.u32", result, zero))
	} else {
		c.emit("setp.eq.u32", zeroFlag, result, zero)
	}
}

// setFlags sets the condition code from a result that is not a sum, if the instruction asks for that.
func (c *context) setFlags(result value) {
	if !c.setsFlags() {
		return
	}
	c.setZeroFlag(result)
	c.emit("shr.u32", signFlag, result, imm(31))
	c.emit("mov.u32", lessFlag, signFlag)
	c.emit("mov.u32", carryFlag, zero)
}

// emitFlagged computes the operand d, and the condition code if that is asked for.
func (c *context) emitFlagged(mnemonic string, sources ...value) {
	c.setFlags(c.calcInto(c.result(), mnemonic, sources))
}

// addWithFlags is add for Maxwell. With .X it adds the carry, and a minus sign only inverts. It returns the sum.
func (c *context) addWithFlags(terms ...value) value {
	var carriesIn []value
	if c.has("X") {
		carriesIn = []value{carryFlag}
		for i, t := range terms {
			if t.negated {
				terms[i] = t.neg().complement()
			}
		}
	}
	sum := c.result()
	if !c.setsFlags() {
		c.add(sum, terms, carriesIn, noCarries)
		return sum
	}
	var signs []value
	if c.function.readsSign {
		for _, t := range terms {
			if t.negated {
				t = t.neg().complement()
			}
			signs = append(signs, c.calc("shr.s32", t, imm(31)))
		}
	}
	c.add(sum, terms, carriesIn, [2]value{carryFlag, discard})
	c.setZeroFlag(sum)
	if c.function.readsSign {
		// This is the next word of the sum of the terms with their signs extended.
		c.addAll("add.u32", lessFlag, append(signs, carryFlag))
		c.emit("shr.u32", lessFlag, lessFlag, imm(31))
		c.emit("shr.u32", signFlag, sum, imm(31))
	}
	return sum
}

// relationOf evaluates a relation from whether one side is less and whether both are equal.
func (c *context) relationOf(relation string, less, equal value) value {
	switch strings.TrimSuffix(relation, "U") {
	case "LT":
		return less
	case "GE":
		return less.not()
	case "EQ":
		return equal
	case "NE":
		return equal.not()
	case "LE":
		return c.calc("or.b32", less, equal)
	case "GT":
		return c.calc("or.b32", less, equal).not()
	case "SFT":
		return signFlag
	case "SFF":
		return signFlag.not()
	case "T":
		return one
	case "F":
		return zero
	}
	c.refusef("unknown test of the condition code; the accepted ones are %s", flagTests)
	return zero
}

func (c *context) testFlags(outcome value) {
	c.move(outcome, c.relationOf(c.mod("relation"), lessFlag, zeroFlag))
}

// branchCondition says which lanes a control instruction steers.
func (c *context) branchCondition() value {
	if o := c.arg("CC.NE"); o != nil {
		return c.relationOf(strings.TrimPrefix(o.Text, "CC."), lessFlag, zeroFlag)
	}
	return c.condition("condition")
}

// saveFlags and restoreFlags are P2R and R2P on the condition code, which has four bits. Our carry needs two of them,
// so signFlag is not saved, and is restored from lessFlag.
func (c *context) saveFlags(shift int) {
	c.requireAllFlags()
	packed := c.calc("mad.lo.u32", carryFlag, imm(4), c.calc("mad.lo.u32", lessFlag, imm(2), zeroFlag))
	c.emit("mad.lo.u32", c.out("d"), packed, imm(1<<shift), c.calc("and.b32", c.get("a"), imm(^(0xf<<shift))))
}

func (c *context) restoreFlags(shift int) {
	c.requireAllFlags()
	c.emit("and.b32", zeroFlag, c.calc("shr.u32", c.get("a"), imm(shift)), one)
	c.emit("and.b32", lessFlag, c.calc("shr.u32", c.get("a"), imm(shift+1)), one)
	c.emit("mov.u32", signFlag, lessFlag)
	c.emit("and.b32", carryFlag, c.calc("shr.u32", c.get("a"), imm(shift+2)), imm(3))
}

func (c *context) requireAllFlags() {
	if c.get("mask").bits()&0xf != 0xf {
		c.refusef("only the whole condition code can be saved and restored")
	}
}
