package compiler

import (
	"cmp"
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// Description is a row as the instruction reference shows it.
type Description struct {
	Ops      []string
	From, To instlist.Arch
	// Modifiers reads like ".LT/GE[.U32]", and Operands like "(register, [predicate], value)".
	Modifiers, Operands string
	// Example is an instruction of the row.
	Example               string
	Unit, PTXPlus, Limits string
}

// Descriptions lists the rows in order.
func Descriptions() []Description {
	var all []Description
	for _, r := range rules() {
		all = append(all, Description{
			Ops: strings.Fields(r.ops), From: r.from, To: r.to,
			Modifiers: r.mods.String(), Operands: r.operands.String(), Example: r.example(),
			Unit: r.unit.String(), PTXPlus: r.ptxplus, Limits: r.limits,
		})
	}
	return all
}

func (ms mods) String() string {
	var text strings.Builder
	for _, g := range ms {
		choices := "." + cmp.Or(g.shown, strings.Join(g.choices, "/"))
		if !g.required {
			choices = "[" + choices + "]"
		}
		text.WriteString(choices)
	}
	return text.String()
}

var kindNames = []struct {
	kind          kinds
	name, example string
}{
	{register, "register", "R%d"},
	{predicate, "predicate", "P%d"},
	{immediate, "immediate", "0x%d"},
	{constant, "constant", "c[0x3][0x%d0]"},
	{memory, "address", "[R%d]"},
	{barrier, "barrier", "B%d"},
	{set, "set", "{%d}"},
	{matrixDescriptors, "descriptors", "gdesc[UR%d]"},
	{cacheHint, "hint", "desc[UR%d]"},
	{keyword, "name", ""},
}

func (r *role) String() string {
	var names []string
	for _, k := range kindNames {
		if r.kinds&k.kind != 0 {
			names = append(names, k.name)
		}
	}
	text := strings.Join(names, "/")
	if r.kinds == number {
		text = "value"
	}
	if r.omissible {
		return "[" + text + "]"
	}
	return text
}

func (rs roles) String() string {
	var operands []string
	for i := range rs {
		operands = append(operands, rs[i].String())
	}
	return "(" + strings.Join(operands, ", ") + ")"
}

func (r *role) example(position int) string {
	for _, k := range kindNames {
		if r.kinds&k.kind != 0 && k.example != "" {
			return fmt.Sprintf(k.example, position)
		}
	}
	return strings.ToUpper(r.name)
}

// example has the required modifiers and operands only.
func (r *rule) example() string {
	text := strings.Fields(r.ops)[0]
	for _, g := range r.mods {
		if g.required {
			text += "." + g.choices[0]
		}
	}
	var operands []string
	for i := range r.operands {
		if !r.operands[i].omissible {
			operands = append(operands, r.operands[i].example(2*len(operands)%8))
		}
	}
	return strings.TrimSpace(text + " " + strings.Join(operands, ", "))
}
