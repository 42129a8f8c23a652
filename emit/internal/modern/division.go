package modern

import (
	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// The compiler divides integers by starting from a low estimate of 2^32/d:
//
//	I2F.RP; MUFU.RCP; add 0xffffffe, which is times 2^32 less 2 ulp; F2I.U32.TRUNC
//
// The simulator's reciprocal is correctly rounded, so the 2 ulp also cover
// rounding d to nearest, and no step can overflow or be denormal. Each is then
// one instruction. The conversion goes to a shadow register, so any other
// reader still gets the value rounded up.

const divisionScale = 0xffffffe

// traceDivision follows those steps. It returns a fact for the addition.
func (t *tracer) traceDivision(in *instlist.Inst) *fact {
	switch args := in.Args; {
	case (in.Op == "IADD3" && len(args) == 4 && args[3].Reg == instlist.RZ && args[3].Flags == 0 || in.Op == "VIADD" && len(args) == 3) &&
		in.Mods == "" && args[1].Flags == 0 && args[2].Kind == instlist.Int && args[2].Imm == divisionScale:
		if estimate := t.read(in, 1, 0); estimate.reciprocalOf != nil && !estimate.negative {
			scaled := t.fresh()
			scaled.scaled = estimate.fact
			return scaled
		}
	case in.Op == "F2I" && in.Mods == ".FTZ.U32.TRUNC.NTZ" && len(args) == 2 && args[1].Flags == 0:
		if scaled := t.read(in, 1, 0); scaled.scaled != nil && !scaled.negative {
			t.markDivision(scaled.scaled.reciprocalOf.node, scaled.scaled.node)
		}
	case in.Op == "MUFU" && in.Mods == ".RCP" && len(args) == 2 && args[1].Reg.File == instlist.General && args[1].Flags == 0:
		if divisor := t.read(in, 1, 0); divisor.whole && !divisor.negative && t.nodes[divisor.node].Op == "I2F" {
			if register := t.nodes[divisor.node].Args[0].Reg; register.File == instlist.General && t.shadowOwner[register.Num] == divisor.node {
				t.notes[t.index].shadow, t.notes[t.index].divisor = register.Num, 1
			}
		}
	case in.Op == "IMAD" && in.Has("HI") && len(args) == 4 && args[3].Kind == instlist.Reg && args[3].Flags == 0:
		t.notes[t.index].lowZero = t.read(in, 3, 0).zero
	}
	return nil
}

func (t *tracer) markDivision(conversion, reciprocal int) {
	in := t.nodes[conversion].Inst
	// A signed divisor has been through IABS, and a negative one would need F2I's clamp.
	positive := in.Mods == ".U32.RP" || in.Mods == ".RP" && t.notes[conversion].magnitude
	if positive && in.Op == "I2F" && in.Args[1].Text == "" && t.nodes[reciprocal].Op == "MUFU" && t.notes[reciprocal].divisor == 1 {
		t.notes[conversion].dividing, t.notes[reciprocal].dividing, t.notes[t.index].dividing = true, true, true
	}
}

// divisionStep translates a marked instruction, and reports whether that is all of it.
func (c *context) divisionStep() (done bool) {
	n := c.notes[c.Index()]
	switch {
	case !n.dividing:
		return false
	case c.in.Op == "I2F":
		c.Op("cvt.rn.f32.u32", shadow(c.arg(0).Reg.Num, 1), c.raw(1))
		return false
	case c.in.Op == "MUFU":
		c.Op("rcp.approx.f32", c.dst(0), shadow(n.shadow, 1))
	default:
		c.Op("cvt"+lower.TowardZero.Whole()+".u32.f32", c.dst(0), c.raw(1))
	}
	return true
}
