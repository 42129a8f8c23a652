package handwritten

import "cuobjdump_to_ptxplus/tests/internal/pick"

// These cases steer the lanes of a warp apart and together. A VOTE of PT tells which lanes run with a thread.

// lanesLike is the mask of the lanes of a thread's warp that have the same key as it.
func lanesLike(thread int, key func(thread int) uint32) (mask uint32) {
	for lane := range 32 {
		mask |= pick.Bit(key(thread&^31+lane) == key(thread)) << lane
	}
	return mask
}

// Pair joins the results in R10 and R11.
func Pair(low, high uint32) uint64 { return uint64(high)<<32 | uint64(low) }

const allLanes = ^uint32(0)

// apartThenTogether expects in R10 the lanes whose a has the same last bit, and in R11 the whole warp.
func apartThenTogether(code string) Case {
	return perThread(code, func(thread int, a func(int) uint32) any {
		return Pair(lanesLike(thread, func(other int) uint32 { return a(other) & 1 }), allLanes)
	})
}

// loopThenTogether expects in R10 the last three bits of a, and in R11 the whole warp.
func loopThenTogether(code string) Case {
	return Ints(code, func(a, b, c uint32) any { return Pair(a&7, allLanes) })
}

// acrossWarps expects the a of the thread at the other end of the block.
func acrossWarps(code string) Case {
	return perThread(code, func(thread int, a func(int) uint32) any { return a(Threads - 1 - thread) })
}

func countOdd(_ int, a func(int) uint32) any {
	var count uint32
	for thread := range Threads {
		count += a(thread) & 1
	}
	return count
}

// convergenceCases are for Volta's convergence barriers.
func convergenceCases() []Case {
	const (
		ifOdd   = "LOP3.LUT P0, RZ, R4, 0x1, RZ, 0xc0, !PT;"
		here    = "VOTE.ANY R10, PT, PT;"
		after   = "VOTE.ANY R11, PT, PT"
		ownWord = "SHF.L.U32 R12, R0, 0x2, RZ; IADD3 R13, -R12, 0xbfc, RZ;"
	)
	return []Case{
		apartThenTogether(ifOdd + "BSSY B0, L3; @P0 BRA L1;" + here + "BRA L2; L1:" + here + "L2: BSYNC B0; " +
			"L3:" + after),
		apartThenTogether(ifOdd + "@P0 BRA L1;" + here + "BRA L2; L1:" + here + "L2: WARPSYNC.ALL;" + after),
		// The odd lanes leave the inner barrier, so the even ones pass it alone.
		apartThenTogether(ifOdd + "BSSY B0, L4; BSSY B1, L2; @P0 BREAK B1; @P0 BRA L1; BSYNC B1; L2:" + here +
			"BRA L3; L1:" + here + "L3: BSYNC B0; L4:" + after),
		// A function saves its caller's barrier and uses the same one.
		apartThenTogether(ifOdd + "BSSY B0, L3; @P0 BRA L1; BMOV.32.CLEAR R12, B0; BSSY B0, L4; BSYNC B0; L4:" + here +
			"BMOV.32 B0, R12; BRA L2; L1:" + here + "L2: BSYNC B0; L3:" + after),
		loopThenTogether("LOP3.LUT R12, R4, 0x7, RZ, 0xc0, !PT; BSSY B0, L3; L1: ISETP.EQ.AND P0, PT, R10, R12, PT;" +
			"@P0 BRA L2; IADD3 R10, R10, 0x1, RZ; BRA L1; L2: BSYNC B0; L3:" + after),
		// Lanes that exit are not waited for. They leave their result 0.
		perThread(ifOdd+"BSSY B0, L2; @!P0 BRA L1; EXIT; L1: BSYNC B0; L2:"+here+"NOP",
			func(thread int, a func(int) uint32) any {
				return lanesLike(thread, func(other int) uint32 { return a(other) & 1 }) * (1 - a(thread)&1)
			}),
		// Lanes at two different shuffles exchange their values.
		perThread(ifOdd+"MOV R12, 0xffffffff; @P0 BRA L1;"+
			"WARPSYNC.COLLECTIVE R12, L3; SHFL.BFLY PT, R10, R4, 0x1, 0x1f; ENDCOLLECTIVE; L3: BRA L2;"+
			"L1: WARPSYNC.COLLECTIVE R12, L2; SHFL.BFLY PT, R10, R4, 0x1, 0x1f; ENDCOLLECTIVE; L2: NOP",
			func(thread int, a func(int) uint32) any { return a(thread ^ 1) }),
		// Each lane takes its warp's lock and counts itself, while the others spin.
		Ints("LOP3.LUT R12, R0, 0x1e0, RZ, 0xc0, !PT; STS.64 [R12+0x400], RZ; MOV R13, 0x1; BSSY B0, L2;"+
			"L1: YIELD; ATOMS.EXCH R14, [R12+0x400], R13; ISETP.NE.AND P0, PT, R14, RZ, PT; @P0 BRA L1; BSYNC B0;"+
			"L2: LDS R14, [R12+0x404]; IADD3 R14, R14, 0x1, RZ; STS [R12+0x404], R14; STS [R12+0x400], RZ;"+
			"WARPSYNC.ALL; LDS R10, [R12+0x404]", func(a, b, c uint32) any { return uint32(32) }),
		// The later a warp is in the block, the longer it takes to reach the barrier.
		acrossWarps(ownWord + "SHF.R.U32.HI R14, RZ, 0x5, R0; L1: IADD3 R14, R14, -0x1, RZ;" +
			"ISETP.GE.AND P0, PT, R14, RZ, PT; @P0 BRA L1; STS [R12+0x400], R4; BAR.SYNC.DEFER_BLOCKING 0x0; " +
			"LDS R10, [R13]"),
		acrossWarps(ownWord + ifOdd + "@P0 BRA L1; STS [R12+0x400], R4; BAR.SYNC.DEFER_BLOCKING 0x1; BRA L2;" +
			"L1: STS [R12+0x400], R4; BAR.SYNC.DEFER_BLOCKING 0x1; L2: LDS R10, [R13]"),
		perThread(ifOdd+"BAR.RED.POPC.DEFER_BLOCKING 0x0, P0; B2R.RESULT R10, P1", countOdd),
	}
}

// tokenCases are for Maxwell's stack of tokens.
func tokenCases() []Case {
	const (
		ifOdd = "LOP.AND.NZ P0, RZ, R4, 0x1;"
		here  = "VOTE.ANY R10, PT, PT;"
		after = "VOTE.ANY R11, PT, PT"
		done  = "ISETP.EQ.AND P0, PT, R10, R12, PT;"
	)
	return []Case{
		apartThenTogether(ifOdd + "SSY L2; @P0 BRA L1;" + here + "SYNC; L1:" + here + "SYNC; L2:" + after),
		// The odd lanes return early, past a token of the function's.
		apartThenTogether(ifOdd + "CAL L1;" + after + "; BRA L4; L1: SSY L3; @!P0 BRA L2;" + here + "RET; L2: SYNC; " +
			"L3:" + here + "RET; L4: NOP"),
		apartThenTogether(ifOdd + "PRET L2; @P0 BRA L1;" + here + "RET; L1:" + here + "RET; L2:" + after),
		loopThenTogether("LOP.AND R12, R4, 0x7; PBK L2; L1:" + done + "@P0 BRK; IADD R10, R10, 0x1; BRA L1; " +
			"L2:" + after),
		loopThenTogether("LOP.AND R12, R4, 0x7; PBK L2; PCNT L1; L1:" + done + "@P0 BRK; IADD R10, R10, 0x1; CONT; " +
			"L2:" + after),
		// The branch is taken only if every lane wants it.
		perThread("ISETP.LT.AND P0, PT, R0, 0x50, PT; @P0 BRA.U L1; MOV R10, 0x1; L1: NOP",
			func(thread int, _ func(int) uint32) any { return pick.Bit(thread >= 64) }),
		acrossWarps("SHL R12, R0, 0x2; IADD R13, -R12, 0x7fc; STS [R12], R4; BAR.SYNC 0x0; LDS R10, [R13]"),
		perThread(ifOdd+"BAR.RED.POPC 0x0, P0; B2R.RESULT R10, P1", countOdd),
	}
}
