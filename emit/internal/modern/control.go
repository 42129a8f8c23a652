package modern

import (
	"fmt"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

var exited = lower.R(lower.Exited)

func controlRules() []rule {
	const postDominators = "The simulator reconverges at post-dominators instead."
	return lower.Join(
		variants("BRA", lower.Row{Mods: "U|CONV", Forms: "i; pu~ i", PTXPlus: "bra", Limits: "BRA.CONV is always taken."}, jump),
		variants("BRA", lower.Row{Mods: "!DIV", Forms: "i; u~ i", PTXPlus: "nop", Limits: "Never taken."}, func(c *context) { c.TakeGuard() }),
		variants("BRX BRXU", lower.Row{Forms: "ru i", PTXPlus: "setp and bra for each target"}, indirectJump),
		variants("CALL", lower.Row{Mods: "!REL|ABS !NOINC", Forms: "i; p~ i; r; r i", PTXPlus: "callp; a test for each function that a pointer may name",
			Limits: "Of the driver's functions, only printf and assert. A failed assertion ends the simulation."}, call),
		variants("RET", lower.Row{Mods: "!REL|ABS !NODEC", Forms: "r i; p~ r i", PTXPlus: "bra to the kernel's one retp"}, func(c *context) {
			c.DoIf(c.condition(), "bra", lower.Word(sharedReturn))
		}),
		variants("EXIT", lower.Row{Forms: "; p~", PTXPlus: "exit, put off to the BSYNC inside a BSSY region"}, func(c *context) { c.leave(c.condition(), true) }),
		variants("BPT", lower.Row{Mods: "!TRAP", Forms: "i", PTXPlus: "trap", Limits: "Ends the simulation."}, func(c *context) { c.Trap() }),
		variants("BSSY", lower.Row{Forms: "b i", PTXPlus: "nop", Limits: postDominators}, nothing),
		variants("BSYNC", lower.Row{Forms: "b", PTXPlus: "nop, or the exit of threads that left the region", Limits: postDominators}, func(c *context) {
			if c.plan.nodes[c.Index()].joinsExits {
				c.leave(lower.If(exited), false)
			}
		}),
		variants("BREAK", lower.Row{Forms: "b; p~ b", PTXPlus: "nop", Limits: postDominators}, nothing),
		variants("BMOV", lower.Row{Mods: "!32 CLEAR", Forms: "r b; b ri", PTXPlus: "nop", Limits: "Convergence barriers hold no state."}, nothing),
		variants("WARPSYNC", lower.Row{Mods: "ALL|COLLECTIVE|EXCLUSIVE", Forms: "; x; r i", PTXPlus: "nop", Limits: postDominators}, nothing),
		variants("NOP YIELD ERRBAR", lower.Row{PTXPlus: "nop"}, nothing),
		variants("LDGDEPBAR", lower.Row{From: 80, PTXPlus: "nop"}, nothing),
		variants("CGAERRBAR ENDCOLLECTIVE", lower.Row{From: 90, PTXPlus: "nop"}, nothing),
		variants("DEPBAR", lower.Row{Mods: "LE", Forms: "n i; n i z; z", PTXPlus: "nop", Limits: "The simulator's scoreboard waits instead."}, nothing),
		variants("NANOSLEEP", lower.Row{Mods: "WARP", Forms: "x", PTXPlus: "nop", Limits: "No time passes."}, nothing),
		variants("BAR", lower.Row{Mods: "!SYNC|ARV DEFER_BLOCKING", Forms: "x; x x", PTXPlus: "bar.sync, bar.arrive"}, barrier),
		variants("BAR", lower.Row{Mods: "!RED !AND|OR|POPC DEFER_BLOCKING", Forms: "x p~; x x p~", PTXPlus: "an atomic sum between three barriers"}, barrier),
		variants("B2R", lower.Row{Mods: "!RESULT", Forms: "r; r p", PTXPlus: "mov"}, func(c *context) {
			c.Op("mov.u32", c.dst(0), lower.R(lower.Reduced))
			if len(c.in.Args) == 2 {
				c.setPredicate(c.predicate(1), func(dst value) { c.Op("setp.ne.u32", dst, lower.R(lower.Reduced), zero) })
			}
		}),
	)
}

// nothing leaves the builder empty, which gives a nop.
func nothing(*context) {}

// condition joins the guard of a branch with the predicate that it may have as an operand.
func (c *context) condition() lower.Guard {
	guard := c.TakeGuard()
	if len(c.in.Args) == 0 || !isPredicate(c.arg(0)) || c.predicate(0).isTrue() {
		return guard
	}
	p := c.predicate(0)
	if p.constant {
		p = predicate{reg: c.boolean(p)}
	}
	if guard.Always() {
		return lower.Guard{Reg: p.reg, Negated: p.negated}
	}
	// Select p where the guard passes, and what makes p fail elsewhere.
	both, fails := c.Temp(), falseBits
	if p.negated {
		fails = trueBits
	}
	c.choose(".u32", both, predicate{reg: guard.Reg, negated: guard.Negated}, p.reg, fails)
	return lower.Guard{Reg: both, Negated: p.negated}
}

func (c *context) labelOf(node int) value { return lower.Word(c.plan.label(node)) }

func jump(c *context) {
	n, guard := &c.plan.nodes[c.Index()], c.condition()
	if !n.endless || !guard.Always() {
		c.DoIf(guard, "bra", c.labelOf(int(n.target)))
		return
	}
	// The simulator needs a way out of every loop, so this gives it one that is never taken.
	c.DoIf(lower.If(c.boolean(predicate{constant: true})), "bra", c.labelOf(int(n.target)))
	if n.called {
		c.Do("bra", lower.Word(sharedReturn))
	} else {
		c.Do("exit")
	}
}

// leave takes a thread one step toward its exit: to the end of its BSSY region or function.
func (c *context) leave(guard lower.Guard, first bool) {
	n := &c.plan.nodes[c.Index()]
	if n.join == 0 && !n.called {
		c.DoIf(guard, "exit")
		return
	}
	if first {
		c.AccessIf(guard, "mov.u32", exited, trueBits)
	}
	if n.join != 0 {
		c.DoIf(guard, "bra", c.labelOf(int(n.join)))
	} else {
		c.DoIf(guard, "bra", lower.Word(sharedReturn))
	}
}

// indirectJump compares the register with each target, because the simulator's addresses are not the GPU's.
func indirectJump(c *context) {
	targets := c.plan.graph.Jumps(c.Index())
	for i, target := range targets {
		if i == len(targets)-1 {
			c.Do("bra", c.labelOf(target))
			return
		}
		c.Scope(func() {
			offset := int64(c.plan.nodes[target].PC) - int64(c.in.PC) - 16 - c.arg(1).Imm
			c.DoIf(lower.If(c.Calc("setp.eq.u32", c.raw(0), lower.Imm(offset))), "bra", c.labelOf(target))
		})
	}
}

func call(c *context) {
	callees := c.plan.callees[c.Index()]
	if callees == nil {
		jump(c)
		return
	}
	// The simulator cannot call under a guard.
	done, guard := c.LocalLabel("returned"), c.condition()
	if !guard.Always() {
		guard.Negated = !guard.Negated
		c.DoIf(guard, "bra", done)
	}
	indirect := c.arg(0).Kind == instlist.Reg && !isPredicate(c.arg(0))
	if indirect && len(c.in.Args) == 2 && c.arg(1).Imm != 0 {
		c.Refusef("the pointer does not count from the start of the kernel")
	}
	for i, target := range callees {
		if !indirect {
			c.invoke(target)
			break
		}
		next := c.LocalLabel(fmt.Sprint("not", i, "_"))
		c.Scope(func() { c.DoIf(lower.If(c.Calc("setp.ne.u32", c.raw(0), lower.Imm(target.address))), "bra", next) })
		c.invoke(target)
		c.Do("bra", done)
		if c.Label(next); i == len(callees)-1 {
			c.Trap()
		}
	}
	if indirect || !guard.Always() {
		c.Label(done)
	}
	if c.plan.exitsInCall {
		c.leave(lower.If(exited), false)
	}
}

func (c *context) invoke(target callee) {
	switch target.extern {
	case "":
		c.Do("callp", c.labelOf(target.node))
	case "vprintf":
		// The format and the arguments are in R4 and R6, and go to the first two parameters.
		c.prints = true
		for i, r := range []lower.Reg{4, 6} {
			pointer := lower.R(lower.General + r)
			if c.list.Arch >= 90 {
				pointer = c.Calc("add.u32", pointer, lower.R(lower.General+r+1))
			}
			c.Op("mov.wb.bb64", lower.Mem("l", zero, int64(8*i)), lower.Vector(pointer, zero))
		}
		c.Do("call.uni vprintf, ($format, $arguments)")
	default:
		c.Trap()
	}
}

func barrier(c *context) {
	operands, last := []value{c.raw(0)}, len(c.in.Args)-1
	if last > 0 && !isPredicate(c.arg(1)) {
		operands = append(operands, c.raw(1))
	}
	// A barrier counts warps, so one that no lane passes the guard of must not arrive.
	c.BranchOver()
	switch c.mods[0] {
	case "SYNC":
		c.Do("bar.sync", operands...)
	case "ARV":
		if last == 0 {
			c.Refusef("arriving needs a count of threads")
		}
		c.Do("bar.arrive", operands...)
	default:
		c.reduceAtBarrier(operands, c.predicate(last))
	}
}

// reduceAtBarrier counts votes in the exchange area. The simulator's bar.red
// never clears its totals, and aborts on .popc.
func (c *context) reduceAtBarrier(barrier []value, vote predicate) {
	operation, result, count := c.mods[1], lower.R(lower.Reduced), c.Temp()
	vote.negated = vote.negated != (operation == "AND")
	c.choose(".u32", count, vote, one, zero)
	counter := lower.Mem("", c.Calc("mad.lo.u32", barrier[0], lower.Imm(4), lower.Imm(barrierCounters)), 0)
	c.Do("bar.sync", barrier...)
	c.Op("st.shared.u32", counter, zero)
	c.Do("bar.sync", barrier...)
	c.Access("atom.shared.add.u32", c.Temp(), counter, count)
	c.Do("bar.sync", barrier...)
	c.Access("ld.shared.u32", result, counter)
	if operation != "POPC" {
		c.Op(map[string]string{"AND": "set.eq.u32.u32", "OR": "set.ne.u32.u32"}[operation], result, result, zero)
	}
}
