package handwritten

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// These are forms of NVIDIA's libraries that a small CUDA program does not bring out, written for sm_90.

// toUniform gives the inputs to uniform registers of the same numbers.
const toUniform = "R2UR UR4, R4; R2UR UR5, R5; R2UR UR6, R6; R2UR UR7, R7; R2UR UR8, R8; R2UR UR9, R9;"

var (
	relations = []struct {
		name  string
		holds func(order int) bool
	}{
		{"LT", func(o int) bool { return o < 0 }},
		{"LE", func(o int) bool { return o <= 0 }},
		{"GT", func(o int) bool { return o > 0 }},
		{"GE", func(o int) bool { return o >= 0 }},
		{"EQ", func(o int) bool { return o == 0 }},
		{"NE", func(o int) bool { return o != 0 }},
	}
	combinations = []struct {
		name string
		of   func(x, y bool) bool
	}{
		{"AND", func(x, y bool) bool { return x && y }},
		{"OR", func(x, y bool) bool { return x || y }},
		{"XOR", func(x, y bool) bool { return x != y }},
	}
)

// comparer orders the inputs a and b.
type comparer func(in [3]uint64) (order int, unordered bool)

// everyComparison tries each relation with each way of combining it with c > 0.
// The format has the two as its first arguments, and has to set P0.
func everyComparison(suffix, format string, compare comparer, inputs [][3]uint64) Case {
	code := "NOP"
	for i, r := range relations {
		for j, c := range combinations {
			code += fmt.Sprintf("; ISETP.GT.AND P1, PT, R8, RZ, PT;"+format+"; @P0 IADD3 R10, R10, %#[3]x, RZ",
				r.name+suffix, c.name, 1<<(3*i+j))
		}
	}
	return Case{Kernel: asm.Kernel{Code: code}, inputs: inputs, model: func(_ int, in [3]uint64) any {
		var outcomes uint32
		order, unordered := compare(in)
		for i, r := range relations {
			holds := pick.If(unordered, suffix == "U", r.holds(order))
			for j, c := range combinations {
				outcomes |= pick.Bit(c.of(holds, int32(in[2]) > 0)) << (3*i + j)
			}
		}
		return outcomes
	}}
}

func comparisonCases() (cases []Case) {
	const toUniform = toUniform + "UISETP.GT.AND UP1, UPT, UR8, URZ, UPT;"
	const fromUniform = "; PLOP3.LUT P0, PT, PT, PT, UP0, 0x80, 0x0"
	for _, kind := range []string{"", ".U32"} {
		narrow := func(in [3]uint64) (int, bool) {
			return pick.If(kind == "", cmp.Compare(int32(in[0]), int32(in[1])),
				cmp.Compare(uint32(in[0]), uint32(in[1]))), false
		}
		wide := func(in [3]uint64) (int, bool) {
			return pick.If(kind == "", cmp.Compare(int64(in[0]), int64(in[1])), cmp.Compare(in[0], in[1])), false
		}
		cases = append(cases,
			everyComparison("", "ISETP.%s"+kind+".%s P0, PT, R4, R6, P1", narrow, IntInputs),
			everyComparison("", "ISETP.%s"+kind+".%s P1, PT, R4, R6, P1; PLOP3.LUT P0, PT, P1, PT, PT, 0x80, 0x0",
				narrow, IntInputs),
			everyComparison("",
				"ISETP.%[1]s.U32.AND P0, PT, R4, R6, PT; "+
					"ISETP.%[1]s"+kind+".%[2]s.EX P0, PT, R5, R7, P1, P0", wide, IntInputs),
			everyComparison("",
				"ISETP.%[1]s.U32.AND P2, PT, R4, R6, PT; ISETP.%[1]s"+kind+".%[2]s.EX P1, PT, R5, R7, P1, P2; "+
					"PLOP3.LUT P0, PT, P1, PT, PT, 0x80, 0x0", wide, IntInputs),
			everyComparison("", toUniform+"UISETP.%s"+kind+".%s UP0, UPT, UR4, UR6, UP1"+fromUniform, narrow,
				IntInputs),
			everyComparison("",
				toUniform+"UISETP.%[1]s.U32.AND UP0, UPT, UR4, UR6, UPT; "+
					"UISETP.%[1]s"+kind+".%[2]s.EX UP0, UPT, UR5, UR7, UP1, UP0"+fromUniform, wide, IntInputs))
	}
	floats := func(decode func(uint64) float64) comparer {
		return func(in [3]uint64) (int, bool) {
			x, y := decode(in[0]), decode(in[1])
			return cmp.Compare(x, y), math.IsNaN(x) || math.IsNaN(y)
		}
	}
	for _, suffix := range []string{"", "U"} {
		cases = append(cases,
			everyComparison(suffix, "FSETP.%s.%s P0, PT, R4, R6, P1",
				floats(func(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) }), singleInputs),
			everyComparison(suffix, "DSETP.%s.%s P0, PT, R4, R6, P1", floats(math.Float64frombits), doubleInputs),
			everyComparison(suffix, "HSETP2.BF16_V2.%s.%s PT, P0, R4, R6, P1",
				floats(func(x uint64) float64 { return float64(math.Float32frombits(uint32(x) &^ 0xffff)) }),
				singleInputs))
	}
	return cases
}

// everyTable checks each of LOP3's 256 functions, 32 to a kernel.
func everyTable() (cases []Case) {
	for first := 0; first < 256; first += 32 {
		code := "NOP"
		for table := first; table < first+32; table++ {
			code += fmt.Sprintf("; LOP3.LUT R12, R4, %s, R8, %#x, !PT; IMAD R10, R10, 0x3, R12",
				pick.If(table%3 == 0, "0xff0f00", "R6"), table)
		}
		cases = append(cases, Ints(code, func(a, b, c uint32) any {
			var hash uint32
			for table := first; table < first+32; table++ {
				var result uint32
				second := pick.If(table%3 == 0, 0xff0f00, b)
				for i := range 32 {
					result |= uint32(table) >> (a>>i&1<<2 | second>>i&1<<1 | c>>i&1) & 1 << i
				}
				hash = 3*hash + result
			}
			return hash
		}))
	}
	return cases
}

func hopperCases() []Case {
	const fromUniform = "; MOV R10, UR10; MOV R11, UR11"
	return slices.Concat(comparisonCases(), everyTable(), []Case{
		longs(toUniform+"ULEA UR10, UP0, UR4, UR6, 0x3; ULEA.HI.X.SX32 UR11, UR4, UR7, 0x3, UP0"+fromUniform,
			func(a, b, c uint64) any {
				return uint64(int32(a))<<3 + b
			}),
		longs(toUniform+"UIMAD.WIDE UR10, UR4, UR6, UR8"+fromUniform, func(a, b, c uint64) any {
			return int64(int32(a))*int64(int32(b)) + int64(c)
		}),
		longs(toUniform+"UIADD3 URZ, UP0, UR4, UR6, URZ; UIMAD.WIDE.U32.X UR10, UR4, UR6, UR8, UP0"+fromUniform,
			func(a, b, c uint64) any {
				return uint64(uint32(a))*uint64(uint32(b)) + c + uint64(carry(uint32(a), uint32(b)))
			}),
		longs(toUniform+"USHF.R.S64 UR10, UR4, 0x5, UR5; USHF.R.U64 UR11, UR6, 0x21, UR7"+fromUniform,
			func(a, b, c uint64) any {
				return uint64(uint32(a>>5)) | b>>33<<32
			}),
		Ints(toUniform+"UISETP.LT.AND UP0, UPT, UR4, UR6, UPT; UISETP.LT.AND UP1, UPT, UR4, UR8, UPT; "+
			"UPLOP3.LUT UP2, UPT, UP0, UP1, UPT, 0x20, 0x0; "+
			"UP2UR UR10, UPR, URZ, 0x7; MOV R10, UR10", func(a, b, c uint32) any {
			x, y := int32(a) < int32(b), int32(a) < int32(c)
			return pick.Bit(x) | pick.Bit(y)<<1 | pick.Bit(x && !y)<<2
		}),
		Ints("R2P PR, R4.B1, 0x7f; P2R.B1 R10, PR, R6, 0x3e", func(a, b, c uint32) any { return b&^0x3e00 | a&0x3e00 }),
		Ints("ISETP.NE.AND P0, PT, R8, RZ, PT; LOP3.LUT P0, R11, R4, R6, RZ, 0xc0, P0; SEL R10, RZ, 0x1, !P0",
			func(a, b, c uint32) any { return uint64(a&b)<<32 | uint64(pick.Bit(c != 0 || a&b != 0)) }),
		Ints("IMAD.IADD.U32 R12, R4, 0x1, R6; PLOP3.LUT P0, PT, R4.SIGN, R6.SIGN, R12.SIGN, 0x42, 0x0; "+
			"SEL R10, RZ, 0xffffffff, !P0", func(a, b, c uint32) any {
			return adder(32, a, b, 0).overflow
		}),
		Ints("IADD3 R12, P0, P1, R4, R6, R8; IADD3.X R10, RZ, RZ, RZ, P0, P1",
			func(a, b, c uint32) any { return (uint64(a) + uint64(b) + uint64(c)) >> 32 }),
		Ints("ULDC.U8 UR4, c[0x0][0x1]; MOV R10, UR4", func(a, b, c uint32) any { return uint32(Threads >> 8) }),
		Ints("STS.64 [RZ+0x400], RZ; SYNCS.CCTL.IV [RZ+0x400]; FENCE.VIEW.ASYNC.S; LDS R10, [RZ+0x400]; "+
			"IADD3 R10, R10, R4, RZ",
			func(a, b, c uint32) any { return a }),
		// A generic address of shared memory, as the compiler makes it from the window's two halves.
		Ints("SHF.L.U32 R14, R0, 0x2, RZ; STS [R14+0x400], R4; S2R R12, SR_SWINLO; S2R R13, SR_SWINHI; "+
			"IADD3 R12, R12, R14, RZ; LD.E R10, [R12.64+0x400]", func(a, b, c uint32) any { return a }),
		Ints("LEPC R12, L1; L1: LEPC R14; IADD3 R10, R14, -R12, R4", func(a, b, c uint32) any { return a }),
		// cuBLASLt's hand-written kernels call like this.
		Ints("MOV R10, R4; LEPC R12; CALL.REL L1; BRA L2; L1: IADD3 R10, R10, R6, RZ; RET.ABS R12 0x20; L2: NOP",
			func(a, b, c uint32) any { return a + b }),
		Ints("MOV R1, c[0x0][0x28]; STL.64 [R1+-0x8], R4; MEMBAR.ALL.CTA; LDL.LU R10, [R1+-0x8]; MEMBAR.ALL.GPU; "+
			"POPC R10, R10", func(a, b, c uint32) any {
			return uint32(bits.OnesCount32(a))
		}),
		// Guards and discarded results at which the timing model would stop.
		Ints("ISETP.LT.U32.AND P0, PT, R4, R6, PT; MOV R1, 0x100; @P0 STL [R1], R8; @P0 LDL R10, [R1]; CS2R RZ, SRZ; "+
			"LDS.64 RZ, [RZ]; @P0 LDC R11, c[0x0][0x4]",
			func(a, b, c uint32) any { return pick.If(a < b, Pair(c, 1), 0) }),
		Ints("ISETP.LT.U32.AND P0, PT, R4, R6, PT; @P0 LDG.E.64 R10, [R2.64+0x10]; @!P0 LD.E R10, [R2.64]; "+
			"ISETP.NE.AND P1, PT, R0, R0, PT; @P1 ST.E [R2.64], R4; MOV R11, RZ", func(a, b, c uint32) any {
			return pick.If(a < b, c, a)
		}),
		Ints("REDG.E.MAX.S32.STRONG.GPU [R2.64+0x10], R4; ATOMG.E.MIN.STRONG.GPU PT, R10, [R2.64+0x10], R6; "+
			"LD.E.STRONG.SYS R11, [R2.64+0x10]", func(a, b, c uint32) any {
			larger := uint32(max(int32(a), int32(c)))
			return uint64(min(larger, b))<<32 | uint64(larger)
		}),
		singles("FFMA.SAT R10, R4, R6, R8; FADD R10, R10, RZ",
			func(a, b, c float32) any { return saturated(fused(a, b, c, 24, big.ToNearestEven)) }),
		perThread("MOV R12, 0xffffffff; WARPSYNC.COLLECTIVE R12, L1; SHFL.BFLY P2, R10, R4, 0x1, 0x1f; ENDCOLLECTIVE; "+
			"L1: NOP", func(thread int, a func(int) uint32) any {
			return a(thread ^ 1)
		}),
		perThread("ISETP.NE.AND P0, PT, R4, RZ, PT; VOTEU.ALL UP0, P0; REDUX.MAX.S32 UR4, R4; "+
			"USEL UR4, UR4, 0x7, UP0; MOV R10, UR4", func(thread int, a func(int) uint32) any {
			largest := int32(math.MinInt32)
			for lane := range 32 {
				if a(thread&^31+lane) == 0 {
					return int32(7)
				}
				largest = max(largest, int32(a(thread&^31+lane)))
			}
			return largest
		}),
	})
}

// blackwellCases are forms that only releases after CUDA 12.8 emit. A load names its high half first, and a store last.
func blackwellCases() []Case {
	return []Case{
		longs("LDG.E.ENL2.256 R16, R12, [R2.64]; IADD.64 R10, R14, -R16", func(a, b, c uint64) any { return b - c }),
		longs("STG.E.ENL2.256 [R2.64], R4, R8; LDG.E.64 R12, [R2.64+0x8]; LDG.E.64 R14, [R2.64+0x10]; "+
			"IADD.64 R10, R12, -R14", func(a, b, c uint64) any { return b - c }),
	}
}
