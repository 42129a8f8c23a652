package handwritten

import (
	"math"

	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// These are floating-point forms of NVIDIA's libraries, or of other CUDA releases, that float.cu and half.cu do not
// bring out.

// fusedSingle is exact for the constants that it is used with, whose sums a double holds.
func fusedSingle(a, b, c float32) float32 { return float32(float64(a)*float64(b) + float64(c)) }

// extreme passes over NaN. Go's min and max order the zeros as a GPU does.
func extreme(minimum bool, a, b float32) float32 {
	switch {
	case math.IsNaN(float64(a)):
		return b
	case math.IsNaN(float64(b)):
		return a
	case minimum:
		return min(a, b)
	}
	return max(a, b)
}

// halfValue reads the low half of a word.
func halfValue(word uint32) float64 {
	exponent, fraction := int(word>>10&0x1f), float64(word&0x3ff)
	magnitude := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		magnitude = math.Inf(1)
	case exponent == 0x1f:
		magnitude = math.NaN()
	}
	return math.Copysign(magnitude, float64(int16(word)))
}

func maxwellFloatCases() []Case {
	return []Case{
		singles("FFMA R10, R4, 2.NEG, R6", func(a, b, c float32) any { return b - 2*a }),
		doubles("DFMA R10, R4, 2.NEG, R6", func(a, b, c float64) any { return math.FMA(a, -2, b) }),
		singles("MOV R10, R6; FFMA32I R10, R4, 0.25, R10", func(a, b, c float32) any {
			return fusedSingle(a, 0.25, b)
		}),
		singles("FCMP R10, R4, R6, R8", func(a, b, c float32) any { return pick.If(c > 0, a, b) }),
		singles("FSET.GEU.AND RZ.CC, R4, R6, PT; CSET.NEU.AND R10, CC, PT",
			func(a, b, c float32) any { return -pick.Bit(!(a < b)) }),
		doubles("DSET.GE.AND RZ.CC, R4, R6, PT; CSET.EQ.AND R10, CC, PT",
			func(a, b, c float64) any { return -pick.Bit(!(a >= b)) }),
		Ints("I2I.S32.S8 R10, -R4.B2; I2I.U32.U16 R11, R6.H1",
			func(a, b, c uint32) any { return Pair(-uint32(int8(a>>16)), b>>16) }),
		Ints("I2F.F32.S32 R10, |R4|", func(a, b, c uint32) any { return float32(math.Abs(float64(int32(a)))) }),
	}
}

func hopperFloatCases() []Case {
	return []Case{
		singles("FSETP.GT.AND P0, PT, R8, RZ, PT; FMNMX R10, R4, -R6, P0",
			func(a, b, c float32) any { return extreme(c > 0, a, -b) }),
		singles("FSETP.GT.AND P0, PT, R8, RZ, PT; FSEL R10, -|R4|, -R6, !P0",
			func(a, b, c float32) any { return pick.If(c > 0, -b, -float32(math.Abs(float64(a)))) }),
		singles("FMUL.D4 R10, R4, R6", func(a, b, c float32) any { return float32(float64(a) * float64(b) / 4) }),
		Ints("HFMA2.F32 R10, R4.H1_H1, -1, -1, -RZ.H0_H0",
			func(a, b, c uint32) any { return float32(-halfValue(a >> 16)) }),
		Ints("HSETP2.LT.H_AND.AND P0, P1, R4, R6, PT; SEL R10, RZ, 0x1, !P0; SEL R11, RZ, 0x1, !P1",
			func(a, b, c uint32) any {
				both := halfValue(a) < halfValue(b) && halfValue(a>>16) < halfValue(b>>16)
				return Pair(pick.Bit(both), pick.Bit(!both))
			}),
		Ints("F2FP.SATFINITE.E4M3.F32.PACK_AB_MERGE_C R10, RZ, 1, R4.H1",
			func(a, b, c uint32) any { return a&0xffff0000 | 0x38 }),
	}
}

// blackwellFloatCases give each warp the inputs of one thread.
func blackwellFloatCases() []Case {
	uniform := func(code string, model func(a, b, c float32) any) Case {
		each := singles(toUniform+code+"; MOV R10, UR10", model)
		each.inputs = nil
		for thread := range Threads {
			each.inputs = append(each.inputs, singleInputs[thread/32*31])
		}
		return each
	}
	return []Case{
		uniform("UFADD UR10, UR4, -UR6; UFMUL UR10, UR10, UR8", func(a, b, c float32) any { return (a - b) * c }),
		uniform("UFFMA UR10, UR4, 0.5, UR6", func(a, b, c float32) any { return fusedSingle(a, 0.5, b) }),
		uniform("UFSETP.NEU.AND UP0, UPT, UR8, 1, UPT; UFSEL UR10, UR4, UR6, UP0",
			func(a, b, c float32) any { return pick.If(c != 1, a, b) }),
		uniform("UI2FP.F32.S32 UR10, UR4", func(a, b, c float32) any { return float32(int32(math.Float32bits(a))) }),
		Ints("F2FP.F16.E2M1.UNPACK_B R10, R4.B1", func(a, b, c uint32) any {
			// The format has 0, 0.5, 1, 1.5, 2, 3, 4 and 6.
			halves := []uint32{0, 0x3800, 0x3c00, 0x3e00, 0x4000, 0x4200, 0x4400, 0x4600}
			widen := func(nibble uint32) uint32 { return nibble&8<<12 | halves[nibble&7] }
			return widen(a>>12)<<16 | widen(a>>8)
		}),
	}
}
