package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

type value = lower.Value

const (
	registers = 128
	// zeroRegister and those above it are beyond any allocation, and read as 0.
	zeroRegister = 124
)

// context is what a rule sees: one instruction and the builder for its output.
type context struct {
	*lower.Builder
	*Module
	kernel *instlist.Kernel
	plan   *plan

	// rules has the rule that matched each instruction.
	rules            []*Rule
	callsFusedDouble bool

	index int
	in    *instlist.Inst
	mods  modifiers
}

func (c *context) translate(index int) {
	c.index, c.in = index, &c.kernel.Insts[index]
	rule, refusal := match(c.list.Arch, c.in, &c.mods)
	if rule == nil {
		c.Refusef("%s", refusal)
		return
	}
	c.rules[index] = rule
	if fault := c.plan.faults[index]; fault != "" {
		c.Refusef("%s", fault)
	}
	for i := range c.in.Args {
		// A register that the translation drops is declared all the same.
		if o := &c.in.Args[i]; o.Kind == instlist.Reg {
			c.Named.Add(int(c.reg(o.Reg, 0)))
		}
	}
	if c.applyGuard(c.guardOf(c.in)) {
		rule.lower(c)
	}
	if exits(c.in) && c.index < len(c.kernel.Insts)-1 {
		c.AfterGuard("exit")
	}
}

// exits reports whether the encoding ends the thread, which the text does not show.
func exits(in *instlist.Inst) bool {
	return in.Encoded && in.Size == 8 && in.Encoding&3 == 1 && in.Encoding>>32&3 == 1
}

// short gives ".half" to the opcodes that name a 32-bit encoding.
func (c *context) short() string {
	if c.in.Size == 4 || !c.in.Encoded && strings.HasSuffix(c.in.Op, "32") {
		return ".half"
	}
	return ""
}
