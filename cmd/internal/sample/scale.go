package sample

// Carries measured figures over to work that was not timed.

import (
	"math"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

func trafficCounts(t *wire.Traffic) []*int64 {
	return []*int64{&t.L1Accesses, &t.L1Misses, &t.L2Accesses, &t.L2Misses, &t.DRAMReads, &t.DRAMWrites, &t.DRAMBytes}
}

func stallCounts(stalls *[wire.StallReasons]int64) (counts []*int64) {
	for i := range stalls {
		counts = append(counts, &stalls[i])
	}
	return counts
}

func times(count int64, factor float64) int64 { return int64(math.Round(float64(count) * factor)) }

func scale(counts []*int64, factor float64) {
	for _, count := range counts {
		*count = times(*count, factor)
	}
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 1
	}
	return a / b
}

// timedLike gives a launch the timing of another, and each of its instructions the figures for each thread that it has
// there. An instruction that the other has not executed keeps just its count.
func timedLike(counted, timed wire.LaunchFigures) wire.LaunchFigures {
	distorted := counted.Timing.Distorted || timed.Timing.Distorted
	counted.Timed, counted.Timing = true, timed.Timing
	counted.Timing.Distorted = distorted
	counted.Timing.Counters = slices.Clone(timed.Timing.Counters)
	measured := map[uint32]wire.SlotCounters{}
	for _, slot := range timed.Slots {
		measured[slot.Address] = slot
	}
	counted.Slots = slices.Clone(counted.Slots)
	for i, slot := range counted.Slots {
		like := measured[slot.Address]
		counts := []*int64{&like.Latency, &like.GlobalTransactions, &like.BankConflicts, &like.Divergences}
		scale(slices.Concat(counts, trafficCounts(&like.Traffic), stallCounts(&like.Stalls)),
			ratio(float64(slot.Threads), float64(like.Threads)))
		like.Address, like.Threads = slot.Address, slot.Threads
		counted.Slots[i] = like
	}
	return counted
}

// extended continues the counts of a replay: what they gained between two checkpoints, they gain so many times again.
func extended(counted, from, to wire.LaunchFigures, repeats float64) wire.LaunchFigures {
	whole := timedLike(counted, to)
	countsOf := func(t *wire.Timing) []*int64 {
		return slices.Concat(trafficCounts(&t.Traffic), stallCounts(&t.Stalls), []*int64{&t.SimulatorInstructions})
	}
	earlier := countsOf(&from.Timing)
	for i, count := range countsOf(&whole.Timing) {
		*count += times(*count-*earlier[i], repeats)
	}
	earlierCounters := map[string]float64{}
	for _, counter := range from.Timing.Counters {
		earlierCounters[counter.Name] = counter.Value
	}
	for i, counter := range whole.Timing.Counters {
		whole.Timing.Counters[i].Value += (counter.Value - earlierCounters[counter.Name]) * repeats
	}
	return whole
}

// resized gives a launch the counts of a representative, each scaled by what it depends on most.
func resized(l launch, to representative) wire.LaunchFigures {
	whole := timedLike(l.Figures, to.LaunchFigures)
	t := &whole.Timing
	threads := ratio(float64(whole.SASSInstructions), float64(to.SASSInstructions))
	own := l.accesses()
	requests := ratio(own.requests, to.accesses.requests)
	scale(trafficCounts(&t.Traffic), requests)
	addMisses(&t.Traffic, int64(own.coldSectors-requests*to.accesses.coldSectors))
	scale(stallCounts(&t.Stalls), ratio(l.instructions(), float64(to.WarpInstructions)))
	t.SimulatorInstructions = times(t.SimulatorInstructions, threads)
	for i := range t.Counters {
		t.Counters[i].Value *= threads
	}
	return whole
}

// addMisses turns so many of L2's hits into misses, or the other way round. DRAM's reads follow.
func addMisses(t *wire.Traffic, more int64) {
	misses := min(max(t.L2Misses+more, 0), t.L2Accesses)
	reads := t.DRAMReads + misses - t.L2Misses
	if misses < t.L2Misses {
		// Not every miss reads: that of a write does not.
		reads = times(t.DRAMReads, float64(misses)/float64(t.L2Misses))
	}
	t.DRAMBytes += (reads - t.DRAMReads) * sectorBytes
	t.L2Misses, t.DRAMReads = misses, reads
}

// accesses are the sectors that a launch asks for, and those of them that L2 seems to lack.
type accesses struct{ requests, coldSectors float64 }

func (l launch) accesses() (all accesses) {
	for _, stretch := range l.Stretches {
		all.requests += float64(stretch.Requests)
		all.coldSectors += float64(stretch.ColdSectors)
	}
	return all
}
