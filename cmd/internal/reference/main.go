// Reference writes the instruction reference from the rule tables to the file that it is given.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
)

const introduction = `# Instruction reference

<!-- Generated from the rule tables by go generate. Do not edit. -->

Every form that converts is here; anything else is refused. ` + "`convert -annotate`" + ` shows the exact PTXPlus of an
instruction in its place, which is shorter where some of its results are never read.

- **Modifiers** are groups of alternatives, in any order. A group in brackets is optional.
- **Operands** has a line for each form. An operand is the letters of what it may be, then the marks that it may carry:
  ` + emit.OperandLegend + `.

Limits that hold for all instructions are in [Running programs](run.md#what-the-model-leaves-out).
`

func main() {
	page := introduction + table("sm_70 to sm_90", emit.ModernRows(), 70, 90) + table("sm_10 to sm_13", emit.TeslaRows(), 10, 13)
	if err := os.WriteFile(os.Args[1], []byte(page), 0o644); err != nil {
		log.Fatal(err)
	}
}

func table(title string, rows []*emit.Row, first, last instlist.Arch) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n## %s\n\n| Opcode | Architectures | Modifiers | Operands | PTXPlus | Limits |\n|---|---|---|---|---|---|\n", title)
	var opcodes []string
	for i, row := range rows {
		opcodes = append(opcodes, row.Op)
		// Opcodes that share everything else share a line.
		if i+1 < len(rows) && describe(rows[i+1], first, last) == describe(row, first, last) {
			continue
		}
		fmt.Fprintf(&out, "| %s | %s |\n", strings.Join(opcodes, ", "), describe(row, first, last))
		opcodes = nil
	}
	return out.String()
}

func describe(row *emit.Row, first, last instlist.Arch) string {
	if first = max(first, row.From); row.To != 0 {
		last = row.To
	}
	span := fmt.Sprintf("%d to %d", first, last)
	if first == last {
		span = fmt.Sprint(int(first))
	}
	var groups, forms []string
	for group := range strings.FieldsSeq(strings.ReplaceAll(row.Mods, "|", "/")) {
		group, required := strings.CutPrefix(group, "!")
		if !required {
			group = "[" + group + "]"
		}
		groups = append(groups, group)
	}
	for form := range strings.SplitSeq(row.Forms, ";") {
		if operands := strings.Fields(form); len(operands) > 0 {
			forms = append(forms, "`"+strings.Join(operands, ", ")+"`")
		} else {
			forms = append(forms, "none")
		}
	}
	return strings.Join([]string{span, strings.Join(groups, " "), strings.Join(forms, "<br>"), row.PTXPlus, row.Limits}, " | ")
}
