package compiler

// With .if, a last operand says which lanes take part.
var controlSpellings = []spelling{
	{"{nop,exit,trap,yield,endcollective}", 0},
	{"{exit.if,bra,bssy,bsync,break,nanosleep}", 1},
	{"{bra.if,brx,bsync.if,break.if}", 2},
	{"{brx.if,bra.div,bra.conv}", 3},
	{"warpsync{,.exclusive,.collective}", 1},
	{"push.{sync,break,continue,return}", 1},
	{"pop.{sync,break,continue,return}", 0},
	{"pop.{sync,break,continue,return}.if", 1},
}

var (
	conditionRole = srcPredicate("condition").optional()
	targetRole    = src("target").only(immediate)
)

func controlRules() []rule {
	convergence := src("barrier").only(barrier)
	reliability := maybe("reliability", "RECONVERGENT RELIABLE")
	pointer := src("pointer").only(register)
	control := func(ops string, groups mods, operands roles, ptxplus string, lower func(*context)) rule {
		return rule{ops: ops, mods: groups, operands: operands, unit: branchUnit, ptxplus: ptxplus, lower: lower}
	}
	return []rule{
		control("BRA", mods{flag("U")}, roles{conditionRole, targetRole}, "bra", branch),
		control("BRA", mods{always("U"), always("ANY")}, roles{targetRole}, "vote and bra", branchTogether),
		control("BRA", mods{oneOf("test", "DIV CONV")},
			roles{conditionRole, src("mask").only(register).signed().optional(), targetRole},
			"bra.div, bra.conv", branchOnDivergence),
		control("BRX BRXU", nil, roles{conditionRole, pointer, targetRole}, "brx", branchIndirectly),
		control("CALL", mods{oneOf("base", "REL ABS"), flag("NOINC")},
			roles{conditionRole, pointer.optional(), targetRole.optional()},
			"bra or brx", transfer),
		control("RET", mods{oneOf("base", "REL ABS"), flag("NODEC")}, roles{conditionRole, pointer, targetRole},
			"brx", transfer),
		control("EXIT", nil, roles{conditionRole}, "exit", func(c *context) { c.emitIf("exit") }),
		control("BSSY", mods{reliability}, roles{convergence, targetRole}, "bssy", func(c *context) {
			c.emit("bssy", c.get("barrier"))
		}),
		control("BSYNC", mods{reliability}, roles{conditionRole, convergence}, "bsync",
			func(c *context) { c.emitIf("bsync", c.get("barrier")) }),
		control("BREAK", mods{reliability}, roles{conditionRole, convergence}, "break",
			func(c *context) { c.emitIf("break", c.get("barrier")) }),
		control("BMOV", mods{always("32"), flag("CLEAR")},
			roles{dst("d").only(register | barrier), src("a").only(number | barrier)},
			"mov", moveBarrier),
		control("WARPSYNC", mods{maybe("mode", "EXCLUSIVE COLLECTIVE"), flag("ALL")},
			roles{src("mask").signed().optional(), targetRole.optional()},
			"warpsync", synchronizeWarp),
		control("ENDCOLLECTIVE", nil, nil, "endcollective", func(c *context) { c.emit("endcollective") }),
		control("YIELD", nil, nil, "yield", func(c *context) { c.emit("yield") }),
		control("NANOSLEEP", mods{flag("WARP")}, roles{src("time")}, "nanosleep", func(c *context) {
			c.emit("nanosleep", c.get("time"))
		}),
		{
			ops: "BPT", from: maxwell, mods: mods{oneOf("kind", "TRAP INT")},
			operands: roles{src("code").only(immediate).optional()},
			unit:     branchUnit, ptxplus: "trap", lower: func(c *context) { c.emit("trap") },
		},
		{
			ops: "PMTRIG", from: maxwell, operands: roles{src("events").only(immediate)},
			unit: branchUnit, ptxplus: "nop", lower: nothing,
		},
		{ops: "NOP ERRBAR CGAERRBAR", from: maxwell, unit: branchUnit, ptxplus: "nop", lower: nothing},
	}
}

// emitIf emits a control instruction for the lanes that meet its condition.
func (c *context) emitIf(mnemonic string, operands ...value) {
	condition := c.branchCondition()
	if condition != one {
		c.emit(mnemonic+".if", append(operands, condition)...)
	} else {
		c.emit(mnemonic, operands...)
	}
}

// target returns the operand "target", which is an instruction of the current function.
func (c *context) target() value {
	offset := c.arg("target").Imm
	index, found := c.function.Source.IndexOf(offset)
	if !found {
		c.refusef("there is no instruction at %#x", offset)
		return zero
	}
	return label(int64(c.function.Source.Insts[index].PC))
}

func branch(c *context) { c.emitIf("bra", c.target()) }

// branchTogether is taken if every active lane passes the guard, or with .ANY if one does.
func branchTogether(c *context) {
	passes, taken := c.guard, c.temp()
	c.guard = one
	c.emit(c.choose("ANY", "vote.any", "vote.all"), discard, taken, passes)
	c.emit("bra.if", c.target(), taken)
}

// branchOnDivergence tests whether the lanes that pass the guard are those of a mask, or else of the warp. The guard is
// part of the test: the compiler fails it where lanes have different masks, and then all must take the slow path.
func branchOnDivergence(c *context) {
	agrees := c.guard
	c.guard = one
	if condition := c.condition("condition"); condition != one {
		agrees = c.calc("and.b32", agrees, condition)
	}
	c.emit("bra"+dotted(c.mod("test")), c.target(), c.operandOr("mask", allOnes), agrees)
}

// branchIndirectly counts from the next instruction.
func branchIndirectly(c *context) {
	c.emitIf("brx", c.get("pointer"), label(int64(c.in.PC)+int64(c.in.Size)+int64(c.get("target").bits())))
}

// transfer is a call or a return. Either is only a jump, since the code keeps the return address in a register.
func transfer(c *context) {
	switch {
	case c.arg("pointer") != nil && c.has("ABS"):
		c.emitIf("brx", c.get("pointer"), c.get("target"))
	case c.arg("pointer") != nil:
		c.emitIf("brx", c.get("pointer"), label(int64(c.get("target").bits())))
	case c.arg("target") == nil:
		c.refusef("the call has no target")
	case c.has("ABS"):
		c.emitIf("bra", c.absoluteTarget())
	default:
		branch(c)
	}
}

// absoluteTarget is a function that a relocation names.
func (c *context) absoluteTarget() value {
	if _, relocated := c.function.relocations[c.in.PC]; !relocated {
		c.refusef("nothing tells where this call goes; `cuobjdump -elf -sass` prints the relocations with the code")
	}
	return c.get("target")
}

func moveBarrier(c *context) {
	if !c.out("d").discarded() {
		c.move(c.out("d"), c.get("a"))
	}
	if c.has("CLEAR") {
		if kindOf(c.arg("a")) != barrier {
			c.refusef("only a barrier can be cleared")
		}
		c.move(c.get("a"), zero)
	}
}

func synchronizeWarp(c *context) {
	mask := allOnes
	if !c.has("ALL") {
		mask = c.operandOr("mask", allOnes)
	}
	c.emit("warpsync"+dotted(c.mod("mode")), mask)
}
