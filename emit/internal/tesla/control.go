package tesla

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
)

// sharedReturn is the one retp of a kernel's subroutines. The simulator can
// return only once a warp has reconverged.
const sharedReturn = "l_return"

func controlRules() []*Rule {
	const tested = conditionReg | suffixed
	return []*Rule{
		{
			Ops: "BRA", Example: "BRA C0.NE, 0x0",
			forms:   []form{{number}, {tested, number}},
			PTXPlus: "bra",
			lower:   jump,
		},
		{
			Ops: "BRK", Example: "BRK C0.EQ",
			forms:   []form{{}, {tested}},
			PTXPlus: "bra to the target of the innermost open PBK",
			lower:   jump,
		},
		{
			Ops: "BRX", Example: "BRX c[0x1][A1+0x0]",
			forms:   []form{{constant}, {tested, constant}},
			PTXPlus: "setp and bra for each address in the table",
			Limits:  "The table has to be in constant memory, with its contents in the ELF text.",
			lower:   indirectJump,
		},
		{
			Ops: "PBK", Example: "PBK 0x0",
			forms:   []form{{number}},
			PTXPlus: "nop",
			lower:   only("nop"),
		},
		{
			Ops: "NOP", Example: "NOP",
			PTXPlus: "nop",
			lower:   only("nop"),
		},
		{
			Ops: "SSY", Example: "SSY 0x0",
			forms:   []form{{number}},
			PTXPlus: "ssy",
			lower:   func(c *context) { c.Do("ssy", c.src(0, 4)) },
		},
		{
			Ops: "CAL", Example: "CAL.NOINC 0x0",
			groups:  []group{maybe("NOINC")},
			forms:   []form{{number}, {tested, number}},
			PTXPlus: "callp",
			lower:   call,
		},
		{
			Ops: "RET", Example: "RET C0.NE",
			forms:   []form{{}, {tested}},
			PTXPlus: "retp",
			lower:   leave,
		},
		{
			Ops: "EXIT", Example: "EXIT",
			forms:   []form{{}, {tested}},
			PTXPlus: "exit",
			lower:   only("exit"),
		},
		{
			Ops: "TRAP", Example: "TRAP",
			forms:   []form{{}, {tested}},
			PTXPlus: "trap",
			Limits:  "Ends the simulation.",
			lower:   only(trap),
		},
		{
			Ops: "BAR", Example: "BAR.ARV.WAIT b0, 0xfff",
			groups:  []group{required(noRole, "ARV"), maybe("WAIT")},
			forms:   []form{{keyword, number}},
			PTXPlus: "bar.sync, bar.arrive",
			lower:   barrier,
		},
		{
			Ops: "VOTE", From: 12, Example: "VOTE.ANY C0, C1.NE",
			groups:  []group{required(operation, "ANY ALL")},
			forms:   []form{{conditionReg, tested}},
			PTXPlus: "vote",
			lower:   vote,
		},
		{
			Ops: "C2R", Example: "C2R R1, C0",
			forms:   []form{{reg, conditionReg}},
			PTXPlus: "mov",
			lower:   saveFlags,
		},
		{
			Ops: "R2C", Example: "R2C C0, R1",
			forms:   []form{{conditionReg, reg}},
			PTXPlus: "mov.pred",
			lower:   restoreFlags,
		},
		{
			Ops: "S2R", Example: "S2R R1, SR1",
			forms:   []form{{reg, keyword}},
			PTXPlus: "%clock for SR1; the lane and the warp for SR0",
			Limits:  "SR0 shows multiprocessor 0, and counts warps within the block.",
			lower:   specialRegister,
		},
	}
}

// trap ends the simulation. The simulator insists on a type.
const trap = "trap.u32"

// only translates to one instruction without operands.
func only(name string) func(*context) { return func(c *context) { c.Do(name) } }

func call(c *context) {
	c.BranchOver()
	c.Do("callp", c.target(c.plan.targets[c.index]))
}

func leave(c *context) {
	if c.plan.viaSharedReturn[c.index] {
		c.Do("bra", lower.Word(sharedReturn))
	} else {
		c.Do("retp")
	}
}

func saveFlags(c *context) {
	// If only R2C reads the copy, it needs just the flags that are read after that R2C.
	needs := c.liveFlags(savedFlags)
	if c.Live(c.dst()) {
		needs = allFlags
	}
	c.useFlags(c.arg(1).Reg.Num, needs)
	c.Op("mov.u32", c.dst(), c.src(1, 4))
}

func restoreFlags(c *context) {
	register, live := c.overwriteFlags(c.arg(0).Reg.Num)
	c.useFlags(savedFlags, live)
	c.Op("mov.pred", register, c.src(1, 4).Untracked())
}

func (c *context) target(index int) value {
	return lower.Word(codeLabel(c.kernel.Insts[index].PC))
}

func jump(c *context) { c.Do("bra", c.target(c.plan.targets[c.index])) }

// indirectJump compares the address with each in the table, because the
// simulator's addresses are not the GPU's.
func indirectJump(c *context) {
	o := *c.arg(len(c.in.Args) - 1)
	o.Imm = int64(tableOffset(c.in) / 4)
	address := c.Calc("mov.u32", c.plain(&o, 4))
	match := c.Temp()
	for _, target := range c.plan.graph.Jumps(c.index) {
		c.Op("setp.eq.u32", match, address, lower.Imm(c.kernel.Insts[target].PC))
		c.DoIf(lower.If(match), "bra", c.target(target))
	}
	c.Do(trap)
}

var barriers = strings.Fields("b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11 b12 b13 b14 b15")

func barrier(c *context) {
	const everyWarp = 0xfff
	number := slices.Index(barriers, c.arg(0).Text)
	switch warps := c.arg(1).Imm; {
	case number < 0 || warps == everyWarp && !c.in.Has("WAIT"):
		c.Refusef("the simulator has no such barrier")
	case warps == everyWarp:
		c.Do("bar.sync", lower.Imm(number))
	case !c.in.Has("WAIT"):
		c.Do("bar.arrive", lower.Imm(number), lower.Imm(32*warps))
	default:
		c.Do("bar.sync", lower.Imm(number), lower.Imm(32*warps))
	}
}

// vote sets the zero flag if the vote fails, as a comparison does.
func vote(c *context) {
	o := c.arg(1)
	test, known := conditions[o.Text]
	if !known {
		c.Refusef("unknown condition %s", o.Text)
	}
	c.useFlags(o.Reg.Num, test.needs)
	ballot := lower.R(c.reg(o.Reg, 0))
	if o.Text != ".NE" {
		ballot = c.passes(ballot, test)
	}
	register, live := c.overwriteFlags(c.arg(0).Reg.Num)
	if live&(sign|carry|overflow) != 0 && !c.Live(lower.R(flagReg(savedFlags, 0))) {
		c.Refusef("only the zero flag of a vote is known")
	}
	c.BranchOver()
	c.Op("vote."+strings.ToLower(c.mods[operation])+".pred", register, ballot)
}

func specialRegister(c *context) {
	switch c.arg(1).Text {
	case "SR0":
		// The simulator has no %warpid.
		row := c.Calc("mad.lo.u32", lower.Word("%tid.z"), lower.Word("%ntid.y"), lower.Word("%tid.y"))
		thread := c.Calc("mad.lo.u32", row, lower.Word("%ntid.x"), lower.Word("%tid.x"))
		c.Op("mad.lo.u32", c.dst(), c.Calc("shr.u32", thread, lower.Imm(5)), lower.Imm(256), lower.Word("%laneid"))
	case "SR1":
		c.Op("cvt.u32.u32", c.dst(), lower.Word("%clock"))
	case "SR2":
		c.Op("mov.u32", c.dst(), lower.Imm(0))
	default:
		c.Refusef("the simulator does not have %s", c.arg(1).Text)
	}
}
