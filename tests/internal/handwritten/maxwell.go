package handwritten

import (
	"math"

	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// maxwellCases are forms of sm_50 to sm_62 that a small CUDA program does not bring out.
func maxwellCases() []Case {
	return []Case{
		longs("IADD R10.CC, R4, -R6; IADD.X R11, R5, ~R7", func(a, b, c uint64) any { return a - b }),
		Ints("XMAD R12, R4, R6, R8; XMAD.MRG R13, R4, R6.H1, RZ; XMAD.PSL.CBCC R10, R4.H1, R13.H1, R12",
			func(a, b, c uint32) any { return a*b + c }),
		// The listing prints this immediate's 20 bits without extending their sign.
		longs("IADD3 R10.CC, R4, R6, -R8; IADD3.X R11, R5, 0xfffff, R7",
			func(a, b, c uint64) any { return a + b - uint64(uint32(c)) }),
		longs("IADD RZ.CC, R4, -R6; ISET.NE.X.AND RZ.CC, R5, R7, PT; CSET.NEU.AND R10, CC, PT",
			func(a, b, c uint64) any { return a != b }),
		// Without .CC, the first step of a 64-bit maximum leaves the carry alone.
		longs("IADD R10.CC, R4, R6; IMNMX.U32.XHI R12, R5, R7, !PT; IADD.X R11, R5, R7",
			func(a, b, c uint64) any { return a + b }),
		Ints("IADD R10, R4, 0x5.NEG; IADD3 R11, R4, 0xffffd.NEG, R6",
			func(a, b, c uint32) any { return Pair(a-5, a+3+b) }),
		// LEA's predicate fails for an address in the shared window, and holds for a local or a global one.
		Ints("S2R R12, SR_SWINLO; LEA RZ.CC, R0, R12, 0x2; LEA.HI.X P0, RZ, R0, c[0x0][0x100], RZ, 0x2;"+
			"LEA RZ.CC, R0, c[0x0][0x4], 0x2; LEA.HI.X P1, RZ, R0, c[0x0][0x104], RZ, 0x2;"+
			"LEA RZ.CC, R12, RZ; LEA.HI.X P2, RZ, R12, RZ, R3; P2R R10, PR, RZ, 0x7",
			func(a, b, c uint32) any { return uint32(0b110) }),
		Ints("IADD3 R10, R4, 0x80000, R6", func(a, b, c uint32) any { return a + b - 0x80000 }),
		Ints("IMUL.U32.U32 R10, R4, R6; IMUL.U32.U32.HI R11, R4, R6",
			func(a, b, c uint32) any { return uint64(a) * uint64(b) }),
		Ints("IMUL32I R10, R4, -0x3; IMUL32I.HI R11, R4, -0x3",
			func(a, b, c uint32) any { return -3 * int64(int32(a)) }),
		longs("IMAD.U32.U32 R10.CC, R4, R6, R8; IMAD.U32.U32.HI.X R11, R4, R6, R9",
			func(a, b, c uint64) any { return uint64(uint32(a))*uint64(uint32(b)) + c }),
		Ints("IADD RZ.CC, R4, -R6; CSET.LT.AND R10, CC, PT; CSET.BF.NE.AND R11, CC, PT", func(a, b, c uint32) any {
			return Pair(-pick.Bit(int32(a) < int32(b)), pick.Bit(a != b)*math.Float32bits(1))
		}),
	}
}
