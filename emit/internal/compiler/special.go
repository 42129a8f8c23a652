package compiler

import "slices"

// specialNames are the special registers of the library.
var specialNames = []string{
	"tid.x", "tid.y", "tid.z", "ctaid.x", "ctaid.y", "ctaid.z", "laneid", "warpid", "nwarpid", "smid", "nsmid",
	"lanemask_eq", "lanemask_lt", "lanemask_le", "lanemask_gt", "lanemask_ge",
	"clock", "clock_hi", "globaltimer_lo", "globaltimer_hi", "total_smem_size", "shared_window_hi", "barrier_result",
	"cluster_ctarank",
}

func special(name string) value { return oneWord(specialWord, slices.Index(specialNames, name)) }

// specialRegisters holds both words of those that CS2R can read as a pair.
var specialRegisters = map[string]value{
	"SRZ":      imm64(0),
	"SR_TID.X": special("tid.x"), "SR_TID.Y": special("tid.y"), "SR_TID.Z": special("tid.z"),
	"SR_CTAID.X": special("ctaid.x"), "SR_CTAID.Y": special("ctaid.y"), "SR_CTAID.Z": special("ctaid.z"),
	"SR_LANEID": special("laneid"), "SR_VIRTUALSMID": special("smid"),
	"SR_EQMASK": special("lanemask_eq"),
	"SR_LTMASK": special("lanemask_lt"), "SR_LEMASK": special("lanemask_le"),
	"SR_GTMASK": special("lanemask_gt"), "SR_GEMASK": special("lanemask_ge"),
	"SR_CLOCKLO":       list(special("clock"), special("clock_hi")),
	"SR_CLOCKHI":       special("clock_hi"),
	"SR_GLOBALTIMERLO": list(special("globaltimer_lo"), special("globaltimer_hi")),
	"SR_GLOBALTIMERHI": special("globaltimer_hi"),
	"SR_SMEMSZ":        special("total_smem_size"),
	"SR_SWINHI":        special("shared_window_hi"),
	// The lowest address of the stack, which -G code checks.
	"SR_LMEMHIOFF": zero,
	"SR_CgaCtaId":  special("cluster_ctarank"),
	// It picks among copies of the driver's words, of which we fill only the first.
	"SR_CgaSize": zero,
}

// packedSpecials have a field for the warp from bit 8, and one for the multiprocessor from bit 20.
var packedSpecials = map[string][3]value{
	"SR_VIRTID":  {special("laneid"), special("warpid"), special("smid")},
	"SR_VIRTCFG": {imm(32), special("nwarpid"), special("nsmid")},
}

func specialRules() []rule {
	const limits = "Not the performance counters."
	name := src("SR_TID.X").only(keyword)
	pairUnless32 := func(c *context) int {
		if c.has("32") || c.arch <= pascal {
			return 1
		}
		return 2
	}
	return []rule{
		{
			ops: "S2R S2UR", from: maxwell, operands: roles{dst("d"), name},
			unit: specialRegisterUnit, ptxplus: "mov", limits: limits, lower: readSpecial,
		},
		{
			ops: "CS2R CS2UR", from: maxwell, mods: mods{flag("32")},
			operands: roles{dst("d").words(pairUnless32), name},
			unit:     integerUnit, ptxplus: "mov", limits: limits, lower: readSpecial,
		},
	}
}

func readSpecial(c *context) {
	name, result := c.in.Args[1].Text, c.out("d")
	if fields, found := packedSpecials[name]; found && result.count == 1 {
		c.emit("mad.lo.u32", result, fields[2], imm(1<<20), c.calc("mad.lo.u32", fields[1], imm(1<<8), fields[0]))
		return
	}
	v := specialRegisters[name]
	if name == "SR_SWINLO" {
		v = imm(uint32(c.descriptor.SharedWindow))
	}
	if v.count < result.count {
		c.refusef("%s is not simulated", name)
		return
	}
	v.count = result.count
	c.move(result, v)
}
