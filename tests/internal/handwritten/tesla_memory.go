package handwritten

import (
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// DataModule has two constant banks, and variables with the names and bindings that the original refuses.
var DataModule = asm.Module{
	Sections: []asm.ELFSection{
		{Name: ".nv.constant0", Words: "0x11223344 0x8899aabb 0x00000005 0x00000007"},
		{Name: ".nv.constant2", Words: "0x0000002a"},
		{Name: ".nv.global.init", Words: "0x00000080 0xcafef00d"},
		{Name: ".nv.global", Words: ""},
		{Name: ".nv.constant14", Words: "0x00000000 0x00000000 0x00000000"},
		{Name: ".rel.nv.constant14", Words: "0 dec R_CUDA_32\n4 a R_CUDA_32\n8 dec R_CUDA_32"},
	},
	Symbols: []string{"0 8 11 0 3 dec", "0 2048 1 0 4 a", "8 8 11 0 1 table"},
}

// StructArgument is a second argument, for the kernel that has one.
var StructArgument = []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0}

func named(name string, c Case) Case {
	c.Name = name
	return c
}

func memoryCases() []Case {
	// own points A1 at 16 bytes of shared memory for each thread, from 0x40 on.
	const own = "R2A A1, R0, 0x4;"
	const barrier = "BAR.ARV.WAIT b0, 0xfff;"
	byValue := Ints("IADD R10, g [0xb], g [0x7]", func(a, b, c uint32) any { return uint32(6 + 2) })
	byValue.Name, byValue.Params = "by_value", ".param .u64 data, .param .align 8 .b8 fields[24]"
	// update applies an atomic operation with a to c, and gives the old value and the new one.
	update := func(operation string, model func(old, a, b uint32) uint32) Case {
		return Ints(operation+"; GLD.U32 R11, global14 [R1]",
			func(a, b, c uint32) any { return uint64(model(c, a, b))<<32 | uint64(c) })
	}
	return []Case{
		named("MOV", Ints("MOV R10, R4; MOV.U16 R10H, R6L", func(a, b, c uint32) any { return low(a) | b<<16 })),
		named("add", Ints("MVI R10, 0x80000001; MVI.U16 R10L, 0x1234",
			func(a, b, c uint32) any { return uint32(0x80001234) })),
		named("R1", Ints("MOV R10, g [0x1].U16; IADD.U16 R10H, g [0x4].U16, g [0x6].U16",
			func(a, b, c uint32) any { return uint32(1<<16 | Threads) })),
		named("local_global14", Ints("MVC R10, c [0x1] [0x1]; IADD R10, R10, c [0x2] [0x0]",
			func(a, b, c uint32) any { return uint32(9 + 42) }).withBank1("0 9")),
		Ints("LOP32I.AND R2, R4, 0x7; R2A A1, R2; MVC R10, c [0x0] [A1+0x0].U8",
			func(a, b, c uint32) any { return uint32(uint64(0x8899aabb11223344) >> (a & 7 * 8) & 0xff) }),
		Ints("MVC R10, c [0x0] [0x3].S16; MVC.U16 R10L, c [0x0] [0x1].U16",
			func(a, b, c uint32) any { return uint32(0xffff1122) }),
		Ints("MVC R2, c [0xe] [0x0]; GLD.U64 R10, global14 [R2]",
			func(a, b, c uint32) any { return uint64(0xcafef00d00000080) }),
		Ints("SHL R2, R0, 0x2; IADD R2, R2, c [0xe] [0x1]; GST.U32 global14 [R2], R4; GLD.U32 R10, global14 [R2]",
			func(a, b, c uint32) any { return a }),
		byValue,

		Ints("GLD.S8 R10, global14 [R1]", func(a, b, c uint32) any { return int32(int8(c)) }),
		Ints("GLD.S16 R10, global14 [R1]", func(a, b, c uint32) any { return short(c) }),
		Ints("GST.U16 global14 [R1], R4; GST.U8 global14 [R1], R6; GLD.U32 R10, global14 [R1]",
			func(a, b, c uint32) any { return c&^0xffff | a&0xff00 | b&0xff }),
		longs("GST.U64 global14 [R1], R4; GLD.U64 R10, global14 [R1]", func(a, b, c uint64) any { return a }),
		Ints("GLD.U32 R2, global15 [R124]; I2I.U32.U32 o [0x7f], R2; GLD.U8 R10, global14 [R1]",
			func(a, b, c uint32) any { return c & 0xff }),
		longs("LST.U128 local [0x10], R4; LLD.U64 R10, local [0x18]", func(a, b, c uint64) any { return b }),
		Ints("ISET.C0 o [0x7f], R4, R6, LT; LST.U32 local [0x4] (C0.NE), R8; LLD.U32 R10 (C0.NE), local [0x4]",
			func(a, b, c uint32) any { return c * pick.Bit(a < b) }),
		Ints("R2A A2, R124; LST.U32 local [A2+++0x4], R4; LST.U32 local [A2+0x0], R6; R2A A2, R124; "+
			"LLD.U32 R2, local [A2+++0x4]; LLD.S8 R3, local [A2+0x0]; IADD R10, R2, R3",
			func(a, b, c uint32) any { return int32(a) + int32(int8(b)) }),

		perThread(own+"R2G.U32.U32 g [A1+0x10], R4;"+barrier+"LOP32I.XOR R2, R0, 0x1ff; R2A A2, R2, 0x4; "+
			"G2R.U32 R10, g [A2+0x10].U32",
			func(thread int, a func(int) uint32) any { return a(thread ^ 0x1ff) }),
		Ints(own+"R2G.U32.U32 g [A1+0x10], R4; R2G.U16.U8 g [A1+0x41], R12; R2G.U16.U16 g [A1+0x21], R17; "+
			"MOV R10, g [A1+0x10]",
			func(a, b, c uint32) any { return a&0xff | b&0xff<<8 | c&^0xffff }),
		Ints(own+"R2G.U32.U32 g [A1+0x10], R4; G2R.U16 R10L, g [A1+0x41].U8; IADD.U16 R10H, g [A1+0x42].U8, R6L",
			func(a, b, c uint32) any { return a>>8&0xff | (a>>16&0xff+b)<<16 }),
		Ints(own+"R2G.U32.U32 g [A1+0x10], R4; R2G.U32.U32 g [A1+0x11], R6; ADA A2, A1, 0x44; ADA A2, A2, 0xfffc; "+
			"MOV R10, g [A2+++0x1]; IADD R10, g [A2+0x0], -R10",
			func(a, b, c uint32) any { return b - a }),
		perThread("R2A A3, R0, 0x2; ADA A3, A3, 0x8; A2R.S R10, A3",
			func(thread int, _ func(int) uint32) any { return uint32(4*thread + 8) }),
		// Every thread adds one to a word under its lock.
		Ints("R2G.U32.U32 g [0x10], R124;"+barrier+"SSY L2; L1: G2R.U32.LCK.C0 R2, g [0x10].U32; "+
			"IADD R2 (C0.LT), R2, 0x1; R2G.U32.U32.UNL g [0x10] (C0.LT), R2; BRA C0.GEU, L1; "+
			"L2: NOP.S;"+barrier+"MOV R10, g [0x10]",
			func(a, b, c uint32) any { return uint32(Threads) }),

		update("GATOM.IADD.U32 R10, global14 [R1], R4", func(old, a, b uint32) uint32 { return old + a }),
		update("GATOM.IMIN.S32 R10, global14 [R1], R4",
			func(old, a, b uint32) uint32 { return uint32(min(int32(old), int32(a))) }),
		update("GATOM.IMAX.U32 R10, global14 [R1], R4", func(old, a, b uint32) uint32 { return max(old, a) }),
		update("GATOM.INC.U32 R10, global14 [R1], R4",
			func(old, a, b uint32) uint32 { return pick.If(old >= a, 0, old+1) }),
		update("GATOM.DEC.U32 R10, global14 [R1], R4",
			func(old, a, b uint32) uint32 { return pick.If(old == 0 || old > a, a, old-1) }),
		update("GATOM.AND.U32 R10, global14 [R1], R4", func(old, a, b uint32) uint32 { return old & a }),
		update("GATOM.OR.U32 R10, global14 [R1], R4", func(old, a, b uint32) uint32 { return old | a }),
		update("GATOM.EXCH.U32 R10, global14 [R1], R4", func(old, a, b uint32) uint32 { return a }),
		update("GATOM.CAS.U32 R10, global14 [R1], R4, R6",
			func(old, a, b uint32) uint32 { return pick.If(old == a, b, old) }),
		update("MOV R10, R8; GRED.XOR.U32 global14 [R1], R4", func(old, a, b uint32) uint32 { return old ^ a }),
		update("MOV R10, R8; ISET.C0 o [0x7f], R4, R6, LT; GRED.IADD.S32 global14 [R1] (C0.NE), R4",
			func(old, a, b uint32) uint32 { return old + a*pick.Bit(a < b) }),
		longs("GATOM.IADD.U64 R2, global14 [R1], R4; GATOM.EXCH.U64 R10, global14 [R1], R2",
			func(a, b, c uint64) any { return a + c }),
	}
}
