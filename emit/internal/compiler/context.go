package compiler

import (
	"fmt"

	"cuobjdump_to_ptxplus/instlist"
)

// context is what a rule sees: one instruction, matched to its row, and the PTXPlus so far.
type context struct {
	*Module
	function *Function

	in   *instlist.Inst
	rule *rule
	mods [maxGroups]string
	args [maxRoles]*instlist.Operand

	slot
}

// maxTemporaries is how many words of $t a slot may use.
const maxTemporaries = 32

// refusef records why the instruction has no translation. The rule may go on; its output is dropped.
func (c *context) refusef(format string, args ...any) {
	if c.refusal == "" {
		c.refusal = fmt.Sprintf(format, args...)
	}
}

// emit writes one PTXPlus instruction, destinations first, under the SASS instruction's guard.
func (c *context) emit(mnemonic string, operands ...value) {
	if known, found := mnemonics()[mnemonic]; !found || known.Operands != len(operands) {
		c.refusef("it needs %s with %d operands, which PTXPlus does not have", mnemonic, len(operands))
	}
	out := append(c.code, '\t')
	if c.guard != one {
		out = append(c.appendValue(append(out, '@'), &c.guard), ' ')
	}
	out = append(out, mnemonic...)
	for i := range operands {
		out = append(appendIf(out, i > 0, ","), ' ')
		out = c.appendValue(out, &operands[i])
	}
	c.code = append(out, ";\n"...)
	c.emitted++
}

// temp returns a word that lives until the end of the SASS instruction.
func (c *context) temp() value {
	if c.temporaries == maxTemporaries {
		c.refusef("it needs more than %d temporaries", maxTemporaries)
	}
	c.temporaries++
	return oneWord(temporaryWord, c.temporaries-1)
}

func (c *context) temps(words int) (joined value) {
	for range words {
		joined = list(joined, c.temp())
	}
	return joined
}

// calc emits an instruction whose result is a new temporary, and calc64 one whose result is a pair.
func (c *context) calc(mnemonic string, sources ...value) value {
	return c.calcInto(c.temp(), mnemonic, sources)
}

func (c *context) calc64(mnemonic string, sources ...value) value {
	return c.calcInto(c.temps(2), mnemonic, sources)
}

func (c *context) calcInto(result value, mnemonic string, sources []value) value {
	var operands [maxRoles]value
	c.emit(mnemonic, append(append(operands[:0], result), sources...)...)
	return result
}

// move copies a value of one or two words.
func (c *context) move(to, from value) {
	if to.count == 2 {
		c.emit("mov.u64", to, from)
	} else {
		c.emit("mov.u32", to, from)
	}
}

// pick copies one of two values by a predicate.
func (c *context) pick(result, condition, yes, no value) {
	switch {
	case condition == one:
		c.move(result, yes)
	case condition == zero:
		c.move(result, no)
	case result.count == 2:
		c.emit("selp.u64", result, yes, no, condition)
	default:
		c.emit("selp.u32", result, yes, no, condition)
	}
}

// nothing is the rule of an instruction that takes time and has no other effect.
func nothing(*context) {}
