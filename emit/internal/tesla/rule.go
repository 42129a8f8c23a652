package tesla

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/instlist"
)

// Rule is one way to translate instructions, for matching and for the instruction reference.
type Rule struct {
	// Ops are the opcodes, separated by spaces. Rules that share one differ in modifiers.
	Ops string
	// From is the first architecture that has the instruction, if that is not sm_10.
	From    instlist.Arch
	Example string
	// PTXPlus and Limits are for the reference.
	PTXPlus, Limits string

	// Each modifier fills the first free group that lists it.
	groups []group
	forms  []form
	lower  func(*context)
}

// Rules lists the rules.
var Rules = sync.OnceValue(func() []*Rule {
	return slices.Concat(integerRules(), floatRules(), convertRules(), memoryRules(), controlRules())
})

var rulesByOp = sync.OnceValue(func() map[string][]*Rule {
	byOp := map[string][]*Rule{}
	for _, rule := range Rules() {
		for op := range strings.FieldsSeq(rule.Ops) {
			byOp[op] = append(byOp[op], rule)
		}
	}
	return byOp
})

// role is what a modifier says. One with noRole is found by its name instead.
type role uint8

const (
	noRole role = iota
	// mainType is the type of the result, or of every operand if there is no secondType.
	mainType
	secondType
	operation
	carryFrom
	flagsTo
	roleCount
)

// modifiers holds an instruction's modifier for each role, or "".
type modifiers [roleCount]string

// group is modifiers that exclude each other.
type group struct {
	role     role
	choices  []string
	required bool
}

func optional(r role, choices string) group { return group{r, strings.Fields(choices), false} }
func required(r role, choices string) group { return group{r, strings.Fields(choices), true} }
func maybe(choices string) group            { return optional(noRole, choices) }

// joinPoint may stand on every instruction. The simulator finds those points itself.
const joinPoint = "S"

// fill reads the modifiers of an instruction, and reports whether the rule takes them.
func (r *Rule) fill(text string, mods *modifiers) bool {
	*mods = modifiers{}
	var filled uint
	for text != "" {
		var modifier string
		modifier, text = instlist.CutModifier(text)
		i := 0
		for i < len(r.groups) && (filled&(1<<i) != 0 || !slices.Contains(r.groups[i].choices, modifier)) {
			i++
		}
		if i < len(r.groups) {
			mods[r.groups[i].role] = modifier
		} else if modifier != joinPoint {
			return false
		}
		filled |= 1 << i
	}
	for i := range r.groups {
		if r.groups[i].required && filled&(1<<i) == 0 {
			return false
		}
	}
	return true
}

// Modifiers reads like ".AND/OR[.U16]".
func (r *Rule) Modifiers() string {
	var text strings.Builder
	for _, g := range r.groups {
		format := "[.%s]"
		if g.required {
			format = ".%s"
		}
		fmt.Fprintf(&text, format, strings.Join(g.choices, "/"))
	}
	return text.String()
}

// match returns the rule for an instruction and fills mods, or says why there is none.
func match(arch instlist.Arch, in *instlist.Inst, mods *modifiers) (_ *Rule, refusal string) {
	candidates := rulesByOp()[in.Op]
	for _, rule := range candidates {
		if arch < rule.From || !rule.fill(in.Mods, mods) {
			continue
		}
		if !rule.takes(in.Args) {
			return nil, "unknown operand form; the accepted ones are " + rule.Operands()
		}
		return rule, ""
	}
	var accepted []string
	for _, rule := range candidates {
		if arch >= rule.From {
			accepted = append(accepted, in.Op+rule.Modifiers())
		}
	}
	switch {
	case candidates == nil:
		return nil, "unknown opcode"
	case accepted == nil:
		return nil, "not an instruction of " + arch.String()
	}
	return nil, "unknown modifiers; the accepted ones are " + strings.Join(accepted, " or ")
}
