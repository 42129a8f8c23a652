package modern

import (
	"math"

	"cuobjdump_to_ptxplus/instlist"
)

// The simulator rounds the product of an fma. That is harmless in most code,
// but division and square root end in a Newton step that depends on fusion:
//
//	residual   e = w - u*v       v is about w/u, or sqrt(w) with u = v
//	correction v + e*h
//
// The compiler's sequences give the correctly rounded result, so where the
// operands provably come from one, the residual computes that with div or sqrt
// into the shadow of its destination and the correction copies it. That keeps
// one instruction for each of the GPU's. Other such pairs are expanded exactly.

// fusion is how an FFMA or DFMA is translated.
type fusion uint8

const (
	unfused fusion = iota
	exact
	// errorOfProduct is x*y - round(x*y), which a double holds exactly for floats.
	errorOfProduct
	// floorOfProduct rounds down x*y plus a large whole number, with x*y >= 0.
	floorOfProduct
	quotientResidual
	rootResidual
	correction
)

// note is what tracing values found out about one instruction.
type note struct {
	fusion fusion
	// divisor is the operand u of a residual; shadow is the register whose shadow a correction reads.
	divisor, shadow uint8
	// normal has a bit for each operand that cannot be denormal.
	normal uint8
}

func (f *fact) isProductOf(x, y *fact) bool {
	return (f.addend == nil || f.addend.constant == 0) && (f.factors == [2]*fact{x, y} || f.factors == [2]*fact{y, x})
}

func hasNegation(in *instlist.Inst) bool {
	return in.Args[1].Is(instlist.Negated) || in.Args[2].Is(instlist.Negated) || in.Args[3].Is(instlist.Negated)
}

// classify decides how to translate the fma that makes f.
func (t *tracer) classify(in *instlist.Inst, f *fact) {
	own := &t.notes[t.index]
	x, y, z := f.factors[0], f.factors[1], f.addend
	if in.Args[0].Reg.File == instlist.General {
		t.shadowOwner[in.Args[0].Reg.Num] = t.index
	}
	if x == z || y == z {
		f.reciprocalOf = z.reciprocalOf
	}
	f.rootOf = z.rootOf
	if x.saturated && y.constant > 0 && z.constant >= 1<<23 && y.constant+z.constant < 1<<24 && in.Mods == ".RM" && !hasNegation(in) {
		own.fusion = floorOfProduct
	}
	if z.isProductOf(x, y) && hasNegation(in) {
		own.fusion = errorOfProduct
	}
	if in.Mods != "" && in.Mods != ".FTZ" {
		return
	}
	for i, e := range f.factors {
		for j, v := range e.factors {
			if e.addend != nil && v == z && t.nodes[e.node].Op == in.Op {
				t.pair(in, f, e, f.factors[1-i], 1-j)
				return
			}
		}
	}
}

// pair handles a correction f = v + e*h whose residual is e = w - u*v; u is e's factor number at.
func (t *tracer) pair(in *instlist.Inst, f, e, h *fact, at int) {
	u, v, w := e.factors[at], f.addend, e.addend
	residual := t.nodes[e.node].Inst
	kind := exact
	switch {
	case u == v && (v.factors[0] == w && v.factors[1].rootOf == w || v.factors[1] == w && v.factors[0].rootOf == w) && v.addend == nil:
		kind = rootResidual
	case t.checked[[2]*fact{w, u}] || h.reciprocalOf == u && (v.isProductOf(w, h) || v.quotientOf == [2]*fact{w, u} || v == h && math.Abs(w.constant) == 1):
		kind, f.quotientOf = quotientResidual, [2]*fact{w, u}
	case !hasNegation(residual) && h.reciprocalOf == nil:
		// Only a polynomial.
		return
	}
	dst := residual.Args[0].Reg
	usable := dst.File == instlist.General && !dst.Hardwired() && t.shadowOwner[dst.Num] == e.node && residual.Mods == in.Mods && in.Args[3].Flags == 0
	if earlier := &t.notes[e.node]; kind == exact || !usable {
		t.notes[t.index].fusion, earlier.fusion = exact, max(earlier.fusion, exact)
	} else {
		earlier.fusion, earlier.divisor = kind, uint8(1+at)
		t.notes[t.index].fusion, t.notes[t.index].shadow = correction, dst.Num
	}
}
