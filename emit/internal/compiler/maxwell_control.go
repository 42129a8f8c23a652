package compiler

// Before Volta a warp keeps a stack of tokens. Lanes push one together, and go on at its target once all have popped
// it.

func maxwellControlRules() []rule {
	pointer := src("pointer").only(register)
	push := func(op, kind string) rule {
		return rule{
			ops: op, operands: roles{targetRole}, unit: branchUnit, ptxplus: "push." + kind,
			lower: func(c *context) { c.emit("push."+kind, c.target()) },
		}
	}
	pop := func(op, kind string) rule {
		return rule{
			ops: op, operands: roles{flagTestRole}, unit: branchUnit, ptxplus: "pop." + kind,
			lower: func(c *context) { c.emitIf("pop." + kind) },
		}
	}
	return forMaxwell(
		push("SSY", "sync"), pop("SYNC", "sync"),
		push("PBK", "break"), pop("BRK", "break"),
		push("PCNT", "continue"), pop("CONT", "continue"),
		push("PRET", "return"), pop("RET", "return"),
		rule{
			ops: "CAL JCAL", operands: roles{targetRole}, unit: branchUnit, ptxplus: "push.return and bra", lower: call,
		},
		rule{
			ops: "BRA", mods: mods{flag("LMT")}, operands: roles{flagTestRole, targetRole}, unit: branchUnit,
			ptxplus: "bra", lower: branch,
		},
		rule{
			ops: "BRA", mods: mods{always("U")}, operands: roles{targetRole}, unit: branchUnit, ptxplus: "vote and bra",
			lower: branchTogether,
		},
		rule{
			ops: "BRX", operands: roles{flagTestRole, pointer, targetRole.optional()}, unit: branchUnit, ptxplus: "brx",
			lower: branchIndirectly,
		},
		rule{
			ops: "JMX", operands: roles{flagTestRole, pointer, targetRole.optional()}, unit: branchUnit, ptxplus: "brx",
			lower: func(c *context) { c.emitIf("brx", c.get("pointer"), c.get("target")) },
		},
		rule{
			ops: "EXIT", operands: roles{flagTestRole}, unit: branchUnit, ptxplus: "exit",
			lower: func(c *context) { c.emitIf("exit") },
		},
	)
}

func call(c *context) {
	if c.guard != one {
		c.refusef("a call cannot have a guard")
	}
	c.emit("push.return", label(int64(c.in.PC)+int64(c.in.Size)))
	if c.in.Op == "JCAL" {
		c.emit("bra", c.absoluteTarget())
	} else {
		branch(c)
	}
}
