package emit

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/emit/internal/compiler"
	"cuobjdump_to_ptxplus/emit/internal/tesla"
	"cuobjdump_to_ptxplus/instlist"
)

// Rule describes the instructions that are translated in one way.
type Rule struct {
	Ops []string
	// From and To bound the architectures. To is 0 if the newest has them.
	From, To instlist.Arch
	// Modifiers reads like ".LT/GE[.U32]", and Operands like "(register, [predicate], value)".
	Modifiers, Operands string
	// Example is an instruction that the rule accepts.
	Example string
	// Unit is the class of instructions whose pipe and latency it has. It is empty for sm_1x.
	Unit string
	// PTXPlus outlines the translation, and Limits says where that differs from a GPU.
	PTXPlus, Limits string
}

var compilerRules = sync.OnceValue(func() (rules []*Rule) {
	for _, description := range compiler.Descriptions() {
		rule := Rule(description)
		rules = append(rules, &rule)
	}
	return rules
})

var teslaRules = sync.OnceValue(func() (rules []*Rule) {
	for _, rule := range tesla.Rules() {
		rules = append(rules, &Rule{
			Ops: strings.Fields(rule.Ops), From: max(rule.From, 10), To: 13,
			Modifiers: rule.Modifiers(), Operands: rule.Operands(), Example: rule.Example,
			PTXPlus: rule.PTXPlus, Limits: rule.Limits,
		})
	}
	return rules
})

// Rules lists the rules for sm_50 and later.
func Rules() []*Rule { return compilerRules() }

// TeslaRules lists the rules for sm_1x.
func TeslaRules() []*Rule { return teslaRules() }

// Rules lists the rules that translated something in the module.
func (m *Module) Rules() (used []*Rule) {
	if !m.List.Arch.Tesla() {
		for _, i := range slices.Sorted(maps.Keys(m.usedRules)) {
			used = append(used, Rules()[i])
		}
		return used
	}
	matched := slices.Concat(m.usedTeslaRules...)
	for i, rule := range tesla.Rules() {
		if slices.Contains(matched, rule) {
			used = append(used, TeslaRules()[i])
		}
	}
	return used
}

// Mnemonic is a PTXPlus instruction that the output for sm_50 and later may hold.
type Mnemonic struct {
	Name     string
	Operands int
}

// Mnemonics lists every one, by name.
func Mnemonics() (all []Mnemonic) {
	for _, m := range compiler.Mnemonics() {
		all = append(all, Mnemonic(m))
	}
	return all
}
