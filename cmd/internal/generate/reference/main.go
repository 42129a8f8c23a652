// Reference writes the instruction reference from the rule tables to the file that it is given.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"cuobjdump_to_ptxplus/emit"
)

const introduction = `# Instruction reference

<!-- Generated from the rule tables by go generate. Do not edit. -->

Every form that converts is here; anything else is refused. ` + "`convert`" +
	` shows the exact PTXPlus of an instruction.

- Modifiers may come in any order. A slash separates alternatives, and brackets mark what is optional.
- A register or a predicate may be a uniform one. A *value* is a register, an immediate or a word of constant memory.
- An opcode that starts with U runs on the uniform unit, whatever its row says.

[Running programs](run.md) lists where results differ from a GPU's.
`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference PAGE")
	}
	page := introduction + table("sm_50 and later", emit.Rules()) + table("sm_10 to sm_13", emit.TeslaRules())
	if err := os.WriteFile(os.Args[1], []byte(page), 0o644); err != nil {
		log.Fatal(err)
	}
}

func table(title string, rules []*emit.Rule) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n## %s\n\n", title)
	out.WriteString("| Opcodes | Architectures | Example | Modifiers | Operands | Unit | PTXPlus |\n")
	out.WriteString("|---|---|---|---|---|---|---|\n")
	for _, r := range rules {
		translation := r.PTXPlus
		if r.Limits != "" {
			translation += ". " + r.Limits
		}
		cells := []string{
			strings.Join(r.Ops, ", "), architectures(r), "`" + r.Example + "`",
			// The spaces let a long cell wrap.
			strings.TrimSpace(strings.NewReplacer("[.", " [.", ".", " .").Replace(r.Modifiers)),
			r.Operands, strings.ReplaceAll(r.Unit, "_", " "), translation,
		}
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
	}
	return out.String()
}

func architectures(r *emit.Rule) string {
	switch r.To {
	case 0:
		return fmt.Sprintf("%d on", r.From)
	case r.From:
		return fmt.Sprintf("%d", r.From)
	}
	return fmt.Sprintf("%d to %d", r.From, r.To)
}
