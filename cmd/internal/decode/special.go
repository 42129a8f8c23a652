package decode

import "cuobjdump_to_ptxplus/cmd/internal/wire"

var specials = map[string]wire.Special{
	"tid.x": wire.SpecialThreadX, "tid.y": wire.SpecialThreadY, "tid.z": wire.SpecialThreadZ,
	"ctaid.x": wire.SpecialBlockX, "ctaid.y": wire.SpecialBlockY, "ctaid.z": wire.SpecialBlockZ,
	"laneid": wire.SpecialLane, "warpid": wire.SpecialWarp, "nwarpid": wire.SpecialWarps,
	"smid": wire.SpecialMultiprocessor, "nsmid": wire.SpecialMultiprocessors,
	"clock": wire.SpecialClockLow, "clock_hi": wire.SpecialClockHigh,
	"globaltimer_lo": wire.SpecialNanosecondsLow, "globaltimer_hi": wire.SpecialNanosecondsHigh,
	"total_smem_size": wire.SpecialSharedBytes, "barrier_result": wire.SpecialBarrierResult,
	"cluster_ctarank": wire.SpecialRank,
}

// special reads a special register, such as %tid.x.
func (l *lowering) special(name string) value {
	fromLane := func(bits uint32) value { return l.shiftLeft(literal(bits), l.special("laneid")) }
	switch name {
	case "lanemask_eq":
		return fromLane(1)
	case "lanemask_ge":
		return fromLane(allOnes)
	case "lanemask_gt":
		return fromLane(allOnes - 1)
	case "lanemask_lt":
		return l.xor(fromLane(allOnes), literal(allOnes))
	case "lanemask_le":
		return l.xor(fromLane(allOnes-1), literal(allOnes))
	case "shared_window_hi":
		return literal(uint32(l.kernel.Module.SharedWindow >> 32))
	}
	special, found := specials[name]
	if !found {
		failf(l.instruction.Pos, "there is no special register %%%s", name)
	}
	// Without timing, the clock advances only between runs.
	if special >= wire.SpecialClockLow && special <= wire.SpecialNanosecondsHigh {
		l.endsRun = true
	}
	return l.word(step{op: wire.OpReadSpecial, immediate: int32(special)})
}

// readsLane reports whether a step reads a special register that differs within a warp.
func readsLane(s *step) bool {
	special := wire.Special(s.immediate)
	return s.op == wire.OpReadSpecial && (special <= wire.SpecialThreadZ || special == wire.SpecialLane)
}
