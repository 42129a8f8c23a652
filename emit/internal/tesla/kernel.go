package tesla

import (
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// Kernel translates one kernel.
func (m *Module) Kernel(k *instlist.Kernel) *Output {
	out := &Output{SASS: len(k.Insts)}
	if k.Refusal != "" {
		out.refuse(m.list.SASS, k.Pos, k.Refusal)
		return out
	}
	out.checkName(k.Name, k.Pos, m.list.SASS)
	if !k.Entry && k.Name != instlist.DummyKernel {
		out.refuse(m.list.SASS, k.Pos,
			"a device function with a section of its own cannot be called from sm_1x PTXPlus")
	}
	poolName := "constantd" + k.Name
	c := &context{Builder: lower.NewBuilder(poolName), Module: m, kernel: k, rules: make([]*Rule, len(k.Insts))}
	c.plan = planControl(c)
	codes, atEntry := c.Translate(c.plan.graph, len(k.Insts), c.translate)
	prologue := c.Extra(func() {
		c.copyArrays()
		// R0 starts with the thread's number, so it must not be zeroed.
		atEntry.Remove(int(lower.General))
		c.WriteFirst(&atEntry)
	})

	if c.Pool != nil {
		out.words(poolName, c.Pool)
	}
	out.shieldName(k.Name)
	m.signature(k, out)
	c.declare(out)
	out.printf("\n\t\n")
	out.code(prologue)
	c.writeBody(out, codes)
	out.code([]byte("\n\tl_exit: exit;\n"))
	if len(c.plan.viaSharedReturn) > 0 {
		out.code([]byte("\t" + sharedReturn + ": retp;\n"))
	}
	if c.callsFusedDouble {
		out.code(fusedDoubleRoutine())
	}
	out.printf("}\n")
	out.Rules, out.Emulates = c.rules, c.callsFusedDouble
	return out
}

func (c *context) writeBody(out *Output, codes []lower.Code) {
	size := 0
	for i := range codes {
		size += len(c.Text(&codes[i]))
	}
	// An eighth more leaves room for the labels.
	out.Text = slices.Grow(out.Text, size+size/8)
	annotator := annotate.Annotator{Options: c.annotation}
	for i := range codes {
		in := &c.kernel.Insts[i]
		if reason := codes[i].Refusal; reason != "" {
			out.Refusals = append(out.Refusals,
				refusal.Refusal{File: c.list.SASS, Pos: in.Pos, Inst: in, Reason: reason})
			continue
		}
		out.Text = annotator.Append(out.Text, c.list, c.kernel, in)
		text := c.Text(&codes[i])
		if c.plan.labelled[i] {
			out.printf("\t%s: ", codeLabel(in.PC))
			text = text[len("\t"):]
		}
		out.code(text)
	}
}

func (c *context) declare(out *Output) {
	highest := func(first lower.Reg, count int) int {
		for count > 0 && !c.Named.Has(int(first)+count-1) {
			count--
		}
		return count
	}
	if n := highest(lower.General, zeroRegister); n > 0 {
		out.printf("\t.reg .u32 $r<%d>;\n", n)
	}
	if n := highest(lower.Address, 8); n > 0 {
		out.printf("\t.reg .u32 $ofs<%d>;\n", n)
	}
	if highest(lower.Predicate, 4) > 0 {
		out.printf("\t.reg .pred $p<4>;\n")
	}
	for r := zeroRegister; r < registers; r++ {
		if c.Named.Has(int(lower.General) + r) {
			out.printf("\n\t.reg .u32 $r%d;\n", r)
		}
	}
	if c.Named.Has(int(lower.OutputReg)) {
		out.printf("\n\t.reg .u32 $o127;\n")
	}
	if c.Temporaries > 0 {
		out.printf("\t.reg .u32 $t<%d>;\n", c.Temporaries)
	}
	if c.Named.Has(int(lower.SinkReg)) {
		out.printf("\t.reg .u32 $sink;\n")
	}
	if c.callsFusedDouble {
		out.printf("\t.reg .u32 $h<%d>;\n", routineRegisters)
	}
}
