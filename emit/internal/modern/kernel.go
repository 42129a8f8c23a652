package modern

import (
	"fmt"
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/flow"
	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	// stackTop is the size of a thread's local memory in the simulator.
	stackTop = 0x4000
	// printfBytes is how much of a printf's argument list the simulator copies.
	// Its two parameters come first in local memory, below the stack.
	printfBytes = 32 * 8
)

// Kernel translates one kernel.
func (t *Target) Kernel(k *instlist.Kernel, out *lower.Listing) {
	out.Name = t.renamed[k.Name]
	out.CheckName(k.Name, k.Pos, t.list.SASS)
	if k.LocalSize > stackTop-16 {
		out.Refuse(t.list.SASS, k.Pos, fmt.Sprintf("a stack of %d bytes is past the simulator's limit of 16 KiB", k.LocalSize))
	}
	if slices.ContainsFunc(k.Params, func(p instlist.Param) bool { return p.Size == 0 }) {
		out.Refuse(t.list.SASS, k.Pos, "the ELF text does not describe every parameter")
	}
	c := &context{Builder: lower.NewBuilder(fmt.Sprintf("constantd%d_%x", t.index, t.codeBase[k]), true), Target: t, kernel: k}
	c.plan = planControl(t, k)
	c.notes = traceValues(c.plan)
	codes, atEntry := c.Translate(c.plan.graph, len(c.plan.nodes), nil, c.translate)
	prologue := c.Extra(func() { c.prologue(codes, &atEntry) })
	c.BuildRoutines()

	out.Reserve(codes)
	out.Printf("\n")
	out.Pool(c.Builder)
	out.ShieldName(out.Name)
	out.Printf(".entry %s(", out.Name)
	for i, p := range k.Params {
		out.Printf("%s\n\t.param .align %d .b8 %s[%d]", ","[:min(i, 1)], lower.ParamAlign(p.Offset), c.paramName(i), p.Size)
	}
	out.Printf(")\n{\n")
	out.Declare(c.Builder)
	if c.prints {
		out.Printf("\t.param .b64 $format;\n\t.param .b64 $arguments;\n\t.local .b8 $frame[%d];\n", printfBytes)
	}
	out.Printf("\n")
	out.Helper("prologue", prologue.Text)
	for i := range c.plan.nodes {
		n, label := &c.plan.nodes[i], ""
		if n.labelled {
			label = c.plan.label(i)
		}
		out.Inst(t.list, label, lower.Origin{Function: n.function, Inst: n.Inst}, codes[i])
	}
	if c.plan.returns {
		out.Helper("return", []byte("\t"+sharedReturn+": retp;\n"))
	} else if !c.plan.endsFirmly() {
		out.Helper("exit", []byte("\texit;\n"))
	}
	out.Routines(c.Builder)
	out.Printf("}\n")
}

// paramName is short, and unique across modules because the simulator's names are.
func (c *context) paramName(i int) string {
	return fmt.Sprintf("k%d_%x_param_%d", c.Target.index, c.codeBase[c.kernel], i)
}

// paramAt is the operand of ld.param for a byte of the parameter block.
func (c *context) paramAt(offset int) value {
	return lower.Word(fmt.Sprintf("[%s+%d]", c.paramName(0), offset))
}

// prologue sets up what the GPU provides for free and the code depends on.
func (c *context) prologue(codes []*lower.Code, atEntry *flow.Set) {
	c.loadParams(codes)
	if atEntry.Has(int(lower.SharedWindow)) {
		c.Op("cvta.shared.u64", lower.R(lower.SharedWindow), lower.Imm(0))
	}
	if atEntry.Has(int(lower.LocalWindow)) {
		c.Op("cvta.local.u64", lower.R(lower.LocalWindow), lower.Imm(0))
	}
	if atEntry.Has(int(lower.Slot)) {
		c.Op("shl.b32", slot, c.LinearThread(), lower.Imm(2))
	}
	if c.plan.defersExit {
		c.Op("mov.u32", exited, falseBits)
	}
	c.WriteFirst(atEntry)
}

// loadParams loads the parameter words that are used as operands, four at a
// time: the simulator cannot read a parameter in an arithmetic instruction.
func (c *context) loadParams(codes []*lower.Code) {
	var used []int
	for i := range codes {
		for _, r := range codes[i].Uses() {
			if r >= lower.Param {
				used = append(used, int(r-lower.Param))
			}
		}
	}
	slices.Sort(used)
	for used = slices.Compact(used); len(used) > 0; {
		first, count := used[0], 1
		for count < len(used) && used[count] < first+4 {
			count++
		}
		width := used[count-1] - first + 1
		if width == 3 {
			width = 4
		}
		c.Op("ld.param"+[...]string{1: "", 2: ".v2", 4: ".v4"}[width]+".u32", consecutive(lower.Param+lower.Reg(first), width), c.paramAt(4*first))
		used = used[count:]
	}
}

// consecutive is one register, or a vector of several.
func consecutive(first lower.Reg, count int) value {
	if count == 1 {
		return lower.R(first)
	}
	var parts [4]value
	for i := range count {
		parts[i] = lower.R(first + lower.Reg(i))
	}
	return lower.Vector(parts[:count]...)
}
