package tesla

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// sharedReturn is the one retp of a kernel's subroutines. The simulator can
// return only once a warp has reconverged.
const sharedReturn = "l_return"

func controlRules() []rule {
	nop := func(c *context) { c.Do("nop") }
	return lower.Join(
		variants("BRA", lower.Row{Forms: "i; k. i", PTXPlus: "bra"}, jump),
		variants("BRK", lower.Row{Forms: "; k.", PTXPlus: "bra to the target of the innermost open PBK"}, jump),
		variants("BRX", lower.Row{Forms: "c; k. c", PTXPlus: "setp and bra for each address in the table", Limits: "The table has to be in constant memory, with its contents in the ELF text."}, indirectJump),
		variants("PBK", lower.Row{Forms: "i", PTXPlus: "nop"}, nop),
		variants("NOP", lower.Row{PTXPlus: "nop"}, nop),
		variants("SSY", lower.Row{Forms: "i", PTXPlus: "ssy"}, func(c *context) { c.Do("ssy", c.src(0, 4)) }),
		variants("CAL", lower.Row{Mods: "NOINC", Forms: "i; k. i", PTXPlus: "callp"}, func(c *context) {
			c.BranchOver()
			c.Do("callp", c.target(c.plan.targets[c.Index()]))
		}),
		variants("RET", lower.Row{Forms: "; k.", PTXPlus: "retp"}, func(c *context) {
			if c.plan.viaSharedReturn[c.Index()] {
				c.Do("bra", lower.Word(sharedReturn))
			} else {
				c.Do("retp")
			}
		}),
		variants("EXIT", lower.Row{Forms: "; k.", PTXPlus: "exit"}, func(c *context) { c.Do("exit") }),
		variants("TRAP", lower.Row{Forms: "; k.", PTXPlus: "trap", Limits: "Ends the simulation."}, func(c *context) { c.Trap() }),
		variants("BAR", lower.Row{Mods: "!ARV WAIT", Forms: "n i", PTXPlus: "bar.sync, bar.arrive"}, barrier),
		variants("VOTE", lower.Row{From: 12, Mods: "!ANY|ALL", Forms: "k k.", PTXPlus: "vote"}, vote),
		variants("C2R", lower.Row{Forms: "r k", PTXPlus: "mov"}, func(c *context) {
			// Flags that only go back through R2C need be no more exact than R2C's readers ask.
			needs := c.liveFlags(savedFlags)
			if c.Live(c.dst()) {
				needs = allFlags
			}
			c.useFlags(c.arg(1).Reg.Num, needs)
			c.Op("mov.u32", c.dst(), c.src(1, 4))
		}),
		variants("R2C", lower.Row{Forms: "k r", PTXPlus: "mov.pred"}, func(c *context) {
			register, live := c.overwriteFlags(c.arg(0).Reg.Num)
			c.useFlags(savedFlags, live)
			c.Op("mov.pred", register, c.src(1, 4).Untracked())
		}),
		variants("S2R", lower.Row{Forms: "r n", PTXPlus: "%clock for SR1; the lane and the warp for SR0", Limits: "SR0 shows multiprocessor 0, and counts warps within the block."}, specialRegister),
	)
}

func (c *context) target(index int) value {
	return lower.Word(lower.CodeLabel(c.kernel.Insts[index].PC))
}

func jump(c *context) { c.Do("bra", c.target(c.plan.targets[c.Index()])) }

// indirectJump compares the address with each in the table, because the
// simulator's addresses are not the GPU's.
func indirectJump(c *context) {
	o := *c.arg(len(c.in.Args) - 1)
	o.Imm = int64(tableOffset(c.in) / 4)
	address := c.Calc("mov.u32", c.plain(&o, 4))
	match := c.Temp()
	for _, target := range c.plan.graph.Jumps(c.Index()) {
		c.Op("setp.eq.u32", match, address, lower.Imm(c.kernel.Insts[target].PC))
		c.DoIf(lower.If(match), "bra", c.target(target))
	}
	c.Trap()
}

var barriers = strings.Fields("b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11 b12 b13 b14 b15")

func barrier(c *context) {
	const everyWarp = 0xfff
	number := slices.Index(barriers, c.arg(0).Text)
	switch warps := c.arg(1).Imm; {
	case number < 0 || warps == everyWarp && c.mods[1] == "":
		c.Refusef("the simulator has no such barrier")
	case warps == everyWarp:
		c.Do("bar.sync", lower.Imm(number))
	case c.mods[1] == "":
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
	c.Op("vote."+strings.ToLower(c.mods[0])+".pred", register, ballot)
}

func specialRegister(c *context) {
	switch c.arg(1).Text {
	case "SR0":
		c.Op("mad.lo.u32", c.dst(), c.Calc("shr.u32", c.LinearThread(), lower.Imm(5)), lower.Imm(256), lower.Word("%laneid"))
	case "SR1":
		c.Op("cvt.u32.u32", c.dst(), lower.Word("%clock"))
	case "SR2":
		c.Op("mov.u32", c.dst(), lower.Imm(0))
	default:
		c.Refusef("the simulator does not have %s", c.arg(1).Text)
	}
}

// tableOffset returns the byte offset of BRX's table, or -1. The encoding
// counts bytes, and no real listing shows what unit cuobjdump prints.
func tableOffset(in *instlist.Inst) int {
	printed, encoded := int(in.Args[len(in.Args)-1].Imm), int(in.Encoding>>9&0xffff)
	switch {
	case printed == 0:
		return 0
	case in.Encoded && (encoded == printed || encoded == 4*printed) && encoded%4 == 0:
		return encoded
	}
	return -1
}
