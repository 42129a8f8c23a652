package modern

import (
	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func moveRules() []rule {
	return lower.Join(
		variants("MOV UMOV", lower.Row{Forms: "ru x", PTXPlus: "mov"}, func(c *context) { c.copy(c.dst(0), c.raw(1)) }),
		variants("R2UR", lower.Row{Forms: "u r; p u r", PTXPlus: "mov", Limits: "Its predicate may only guard a BRA.DIV."}, func(c *context) {
			last := len(c.in.Args) - 1
			if c.copy(c.dst(last-1), c.raw(last)); last == 2 && c.wanted(c.predicate(0)) {
				c.Refusef("the meaning of its predicate is not known")
			}
		}),
		variants("SEL USEL", lower.Row{Forms: "ru x x p~", PTXPlus: "selp"}, func(c *context) {
			c.choose(".u32", c.dst(0), c.predicate(3), c.raw(1), c.raw(2))
		}),
		variants("S2R S2UR", lower.Row{Forms: "ru n", PTXPlus: "mov from a special register", Limits: "Thread, block and lane numbers, lane masks, the clock and the shared window."}, readSpecial),
		variants("CS2R", lower.Row{Mods: "32", Forms: "r n", PTXPlus: "mov", Limits: "The clock has 32 bits."}, func(c *context) {
			switch name := c.arg(1).Text; {
			case c.mods[0] != "":
				readSpecial(c)
			case name == "SRZ":
				c.Op("mov.b64", c.dstWords(0, 2), zero)
			case name == "SR_CLOCKLO":
				c.Op("mov.b64", c.dstWords(0, 2), lower.Word("%clock"))
			default:
				c.Refusef("the simulator does not have %s", name)
			}
		}),
		variants("LEPC", lower.Row{Forms: "r; r i", PTXPlus: "mov"}, func(c *context) {
			pc := int64(c.in.PC)
			if len(c.in.Args) == 2 {
				pc = c.arg(1).Imm
			}
			c.Op("mov.b64", c.dstWords(0, 2), lower.Imm(int64(c.codeBase[c.plan.nodes[c.Index()].function])+pc))
		}),
		variants("P2R UP2UR", lower.Row{Mods: "B1|B2|B3", Forms: "ru n x i", PTXPlus: "and, then a guarded or for each predicate"}, packPredicates),
		variants("R2P", lower.Row{Forms: "n r. i", PTXPlus: "and for each predicate"}, unpackPredicates),
	)
}

// copy is a move that stays in the arithmetic units: mov from memory is a load.
func (c *context) copy(dst, source value) {
	if source.IsMemory() {
		c.Op("or.b32", dst, source, zero)
	} else {
		c.Op("mov.u32", dst, source)
	}
}

var specialRegisters = map[string]value{
	"SR_TID.X": lower.Word("%tid.x"), "SR_TID.Y": lower.Word("%tid.y"), "SR_TID.Z": lower.Word("%tid.z"),
	"SR_CTAID.X": lower.Word("%ctaid.x"), "SR_CTAID.Y": lower.Word("%ctaid.y"), "SR_CTAID.Z": lower.Word("%ctaid.z"),
	"SR_LANEID": lane, "SR_CLOCKLO": lower.Word("%clock"), "SRZ": zero, "SR_CLOCKHI": zero,
	// The lowest address of the stack, which -G code checks. Below it are printf's parameters.
	"SR_LMEMHIOFF": lower.Imm(16),
	// Without clusters, each block is the first of its own.
	"SR_CgaCtaId": zero,
	// sm_90 puts the window in the high word of a generic address; see genericAddress.
	"SR_SWINHI": lower.R(lower.SharedWindow),
}

// laneMasks gives each mask for lane 0, and whether it is the complement of that shifted left.
var laneMasks = map[string]struct {
	first      int
	complement bool
}{"SR_EQMASK": {1, false}, "SR_GEMASK": {-1, false}, "SR_GTMASK": {-2, false}, "SR_LTMASK": {-1, true}, "SR_LEMASK": {-2, true}}

func readSpecial(c *context) {
	name := c.arg(1).Text
	if v, found := specialRegisters[name]; found {
		c.Op("mov.u32", c.dst(0), v)
	} else if mask, found := laneMasks[name]; !found {
		c.Refusef("the simulator does not have %s", name)
	} else if mask.complement {
		c.Op("not.b32", c.dst(0), c.Calc("shl.b32", lower.Imm(mask.first), lane))
	} else {
		c.Op("shl.b32", c.dst(0), lower.Imm(mask.first), lane)
	}
}

// predicateFile returns the predicates that operand i, PR or UPR, stands for.
func (c *context) predicateFile(i int) (file [7]predicate) {
	class := map[string]instlist.RegisterFile{"PR": instlist.Predicate, "UPR": instlist.UniformPredicate}[c.arg(i).Text]
	if class == instlist.NoFile {
		c.Refusef("expected PR or UPR")
	}
	for n := range file {
		file[n] = c.predicateOf(&instlist.Operand{Reg: instlist.Register{File: class, Num: uint8(n)}})
	}
	return file
}

// byteNumber reads a selector such as "B2".
func (c *context) byteNumber(selector string) int {
	if selector == "" {
		return 0
	}
	if len(selector) != 2 || selector[0] != 'B' || selector[1] < '0' || selector[1] > '3' {
		c.Refusef("unknown byte selector %s", selector)
		return 0
	}
	return int(selector[1] - '0')
}

func packPredicates(c *context) {
	mask, shift := uint32(c.arg(3).Imm&0xff), 8*c.byteNumber(c.mods[0])
	packed := c.dst(0)
	if c.in.Guard.Reg.File != instlist.NoFile {
		packed = c.Temp()
	}
	c.Op("and.b32", packed, c.raw(2), lower.Imm(^(mask << shift)))
	for n, p := range c.predicateFile(1) {
		if mask>>n&1 != 0 {
			c.OpIf(lower.If(p.reg), "or.b32", packed, packed, lower.Imm(1<<(n+shift)))
		}
	}
	if packed != c.dst(0) {
		c.Op("mov.u32", c.dst(0), packed)
	}
}

func unpackPredicates(c *context) {
	shift := 8 * c.byteNumber(c.suffix(1))
	for n, p := range c.predicateFile(0) {
		if c.arg(2).Imm>>n&1 != 0 {
			c.setPredicate(p, func(dst value) { c.Op("and.b32", c.Temp().WithFlags(dst, "|"), c.raw(1), lower.Imm(1<<(n+shift))) })
		}
	}
}

// suffix returns the suffix of operand i without its dot.
func (c *context) suffix(i int) string {
	if text := c.arg(i).Text; text != "" {
		return text[1:]
	}
	return ""
}
