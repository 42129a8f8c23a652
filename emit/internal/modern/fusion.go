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
	// errorOfProduct is x*y less a number close to it, which a double holds exactly for floats.
	errorOfProduct
	// floorOfProduct rounds down x*y plus a large whole number, with x*y >= 0.
	floorOfProduct
	// reduction takes a whole multiple of its second factor from a function's argument.
	reduction
	quotientResidual
	rootResidual
	correction
)

// note is what tracing values found out about one instruction.
type note struct {
	fusion fusion
	// divisor is the operand u of a residual; shadow is the register whose shadow a correction reads.
	divisor, shadow uint8
	// opposite tells that a residual and its correction read v with different signs.
	opposite bool
	// dividing marks a step of an integer division; see division.go.
	dividing bool
	// magnitude tells that the source of a conversion is the result of IABS, or a positive constant.
	magnitude bool
	// lowZero tells that the low word of a 64-bit addend is 0.
	lowZero bool
	// normal has a bit for each operand that cannot be denormal.
	normal uint8
}

// The first 32 bits of pi/2 and ln 2, as the maths library has them.
const halfPiSingle, halfPiDouble, logOfTwoDouble = 0x3fc90fda, 0x3ff921fb, 0x3fe62e42

func (f *fact) isProductOf(x, y *fact) bool {
	return (f.addend == nil || f.addend.constant == 0) && (f.factors == [2]*fact{x, y} || f.factors == [2]*fact{y, x})
}

// classify decides how to translate the fma that makes f.
func (t *tracer) classify(in *instlist.Inst, f *fact, subtracts bool) {
	own := &t.notes[t.index]
	x, y, z := f.factors[0], f.factors[1], f.addend
	if in.Args[0].Reg.File == instlist.General {
		// Only afterwards: a correction may overwrite its own residual.
		defer func() { t.shadowOwner[in.Args[0].Reg.Num] = t.index }()
	}
	if x == z || y == z {
		f.reciprocalOf = z.reciprocalOf
	}
	f.rootOf = z.rootOf
	// Only where the product and the addend have opposite signs can they cancel.
	f.cancels = (f.negative[0] != f.negative[1]) != subtracts
	if x.saturated && z.constant >= 1<<23 && y.constant+z.constant < 1<<24 && in.Mods == ".RM" && !subtracts && !f.cancels {
		own.fusion = floorOfProduct
	}
	if z.isProductOf(x, y) && (f.cancels || z.negative[0] != z.negative[1]) {
		own.fusion = errorOfProduct
	}
	if x.whole && (in.Op == "FFMA" && y.leadingBits == halfPiSingle || in.Op == "DFMA" && (y.leadingBits == halfPiDouble || y.leadingBits == logOfTwoDouble)) {
		own.fusion = reduction
	}
	// A remainder. fmod tries several quotients.
	if in.Op == "FFMA" && f.cancels && (x.truncated || y.truncated || z.dividend) {
		own.fusion, z.dividend = errorOfProduct, math.IsNaN(z.constant)
	}
	// A denormal quotient is rounded by the sign of its own residual.
	if t.nodes[t.index].slowPath && in.Op == "DFMA" && (x.corrected || y.corrected) && math.IsNaN(z.constant) {
		own.fusion = exact
	}
	for i, e := range f.factors {
		for j, v := range e.factors {
			if e.addend != nil && v == z && t.nodes[e.node].Op == in.Op {
				t.pair(in, f, e, f.factors[1-i], 1-j, subtracts)
				return
			}
		}
	}
}

// pair handles a correction f = v + e*h whose residual is e = w - u*v; u is e's factor number at.
func (t *tracer) pair(in *instlist.Inst, f, e, h *fact, at int, subtracts bool) {
	u, v, w := e.factors[at], f.addend, e.addend
	residual := t.nodes[e.node].Inst
	kind := exact
	switch {
	case u == v && !subtracts && v.addend == nil && v.negative == [2]bool{} && (v.factors[0] == w && v.factors[1].rootOf == w || v.factors[1] == w && v.factors[0].rootOf == w):
		kind = rootResidual
	case t.checked[[2]*fact{w, u}] || h.reciprocalOf == u && (v.isProductOf(w, h) || v.quotientOf == [2]*fact{w, u} || v == h && w.constant == 1):
		kind, f.quotientOf = quotientResidual, [2]*fact{w, u}
	case h.reciprocalOf == nil && (!e.cancels || w.constant != 1 && !math.IsNaN(w.constant)):
		// Only a polynomial.
		return
	}
	f.corrected = true
	dst := residual.Args[0].Reg
	usable := dst.File == instlist.General && !dst.Hardwired() && t.shadowOwner[dst.Num] == e.node && residual.Mods == in.Mods && (in.Mods == "" || in.Mods == ".FTZ")
	if earlier := &t.notes[e.node]; kind == exact || !usable {
		t.notes[t.index].fusion, earlier.fusion = exact, max(earlier.fusion, exact)
	} else {
		earlier.fusion, earlier.divisor, earlier.opposite = kind, uint8(1+at), e.negative[1-at] != subtracts
		t.notes[t.index].fusion, t.notes[t.index].shadow = correction, dst.Num
	}
}
