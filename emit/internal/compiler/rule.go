package compiler

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/instlist"
)

// rule is one row of the table: what is true of an opcode, and the function that writes its PTXPlus.
type rule struct {
	// ops are opcodes, separated by spaces. Rows that share one differ in their other fields.
	ops string
	// from and to bound the architectures. They default to sm_70 and the newest.
	from, to instlist.Arch
	mods     mods
	operands roles
	unit     unit
	// ptxplus and limits are for the reference.
	ptxplus, limits string
	lower           func(*context)
}

// The generations that rows tell apart. Each is its first architecture, but pascal is its last, for use as a bound.
const (
	maxwell   instlist.Arch = 50
	pascal    instlist.Arch = 62
	volta     instlist.Arch = 70
	hopper    instlist.Arch = 90
	blackwell instlist.Arch = 100
)

// forMaxwell bounds rows to sm_50 to sm_62.
func forMaxwell(rows ...rule) []rule {
	for i := range rows {
		rows[i].from, rows[i].to = maxwell, pascal
	}
	return rows
}

// group is modifiers that exclude each other. Each modifier fills the first free group that lists it.
type group struct {
	name     string
	choices  []string
	required bool
	// shown, unless empty, stands for the choices in the reference and in messages.
	shown string
}

// mods are a row's groups.
type mods []group

// oneOf is a required group. The choices are separated by spaces.
func oneOf(name, choices string) group {
	return group{name: name, choices: strings.Fields(choices), required: true}
}

// maybe is an optional group.
func maybe(name, choices string) group { return group{name: name, choices: strings.Fields(choices)} }

// flag is a modifier that may be there, and always is one that must.
func flag(modifier string) group   { return maybe(modifier, modifier) }
func always(modifier string) group { return oneOf(modifier, modifier) }

// maxGroups is the most groups that a row may have.
const maxGroups = 14

func (ms mods) bind(text string, bound []string) bool {
	clear(bound[:len(ms)])
	for text != "" {
		var modifier string
		modifier, text = instlist.CutModifier(text)
		if !ms.place(modifier, bound) {
			return false
		}
	}
	for i := range ms {
		if ms[i].required && bound[i] == "" {
			return false
		}
	}
	return true
}

func (ms mods) place(modifier string, bound []string) bool {
	for i := range ms {
		if bound[i] == "" && slices.Contains(ms[i].choices, modifier) {
			bound[i] = modifier
			return true
		}
	}
	return false
}

func (r *rule) covers(arch instlist.Arch) bool { return arch >= r.from && (r.to == 0 || arch <= r.to) }

var rules = sync.OnceValue(func() []rule {
	all := slices.Concat(
		adderRules(),
		multiplyRules(),
		shiftRules(),
		integerRules(),
		packedRules(),
		logicRules(),
		compareRules(),
		moveRules(),
		specialRules(),
		memoryRules(),
		atomicRules(),
		warpRules(),
		controlRules(),
		barrierRules(),
		flagRules(),
		maxwellArithmeticRules(),
		maxwellBitRules(),
		maxwellCompareRules(),
		maxwellControlRules(),
		videoRules(),
		memoryBarrierRules(),
		floatRules(),
		floatComparisonRules(),
		halfRules(),
		conversionRules(),
		packingRules(),
		matrixRules(),
		scaledMatrixRules(),
		warpgroupRules(),
		bulkCopyRules(),
		clusterRules(),
		textureRules(),
		surfaceRules(),
	)
	for i := range all {
		if all[i].from == 0 {
			all[i].from = volta
		}
	}
	return all
})

// rulesByOp holds indexes into rules.
var rulesByOp = sync.OnceValue(func() map[string][]int {
	byOp := map[string][]int{}
	for i, r := range rules() {
		for op := range strings.FieldsSeq(r.ops) {
			byOp[op] = append(byOp[op], i)
		}
	}
	return byOp
})

// match finds the row for the current instruction and binds its modifiers and operands. It returns the row's index.
func (c *context) match() (index int, found bool) {
	all := rules()
	for _, i := range rulesByOp()[c.in.Op] {
		r := &all[i]
		if r.covers(c.arch) && r.mods.bind(c.in.Mods, c.mods[:]) && r.operands.bind(c.in.Args, c.args[:]) {
			c.rule = r
			return i, true
		}
	}
	return 0, false
}

// mismatch says why no row matched, and what would have.
func (c *context) mismatch() string {
	candidates := rulesByOp()[c.in.Op]
	if candidates == nil {
		return unknownOpcode(c.in.Op)
	}
	var forms, modifiers []string
	for _, i := range candidates {
		r := &rules()[i]
		switch {
		case !r.covers(c.arch):
		case r.mods.bind(c.in.Mods, c.mods[:]):
			forms = append(forms, r.operands.String())
		default:
			modifiers = append(modifiers, c.in.Op+r.mods.String())
		}
	}
	switch {
	case forms != nil:
		return "unknown operand form; the accepted ones are " + strings.Join(forms, " or ")
	case modifiers != nil:
		return "unknown modifiers; the accepted ones are " + strings.Join(modifiers, " or ")
	}
	return fmt.Sprint("not an instruction of ", c.arch)
}

func unknownOpcode(op string) string {
	if strings.HasPrefix(op, "UTC") || op == "LDTM" || op == "STTM" {
		return "there is no simulation of the tcgen05 tensor cores and their memory"
	}
	return "unknown opcode"
}
