package compare

import (
	"cmp"
	"slices"
	"strings"
)

// The prefixes keep a user's counter apart from one of ours.
const (
	stallPrefix   = "stall_"
	counterPrefix = "counter_"
)

const instructionsCounter = "warp_instructions"

// interval is a figure with its bounds, which equal it unless it is estimated.
type interval struct{ value, low, high float64 }

func (i interval) plus(j interval) interval {
	return interval{i.value + j.value, i.low + j.low, i.high + j.high}
}

func (i interval) times(factor float64) interval {
	return interval{i.value * factor, i.low * factor, i.high * factor}
}

// over has the widest bounds that the two allow.
func (i interval) over(j interval) interval {
	return interval{i.value / j.value, i.low / j.high, i.high / j.low}
}

// figures are the sums of some launches.
type figures struct {
	launches             int
	cycles, microseconds interval
	// cyclesOnly is set if a part of the sum has no microseconds.
	cyclesOnly bool
	// unbounded is set if a part is estimated without an interval.
	estimated, unbounded bool
	distorted, cutShort  bool
	standIn              bool
	counters             map[string]float64
}

func (f *figures) add(other *figures) {
	f.launches += other.launches
	f.cycles = f.cycles.plus(other.cycles)
	f.microseconds = f.microseconds.plus(other.microseconds)
	f.cyclesOnly = f.cyclesOnly || other.cyclesOnly
	f.estimated = f.estimated || other.estimated
	f.unbounded = f.unbounded || other.unbounded
	f.distorted = f.distorted || other.distorted
	f.cutShort = f.cutShort || other.cutShort
	f.standIn = f.standIn || other.standIn
	if f.counters == nil {
		f.counters = map[string]float64{}
	}
	for name, value := range other.counters {
		f.counters[name] += value
	}
}

func (k kernelStats) figures() *figures {
	f := &figures{
		launches: k.Launches, cycles: interval{k.Cycles, k.Cycles, k.Cycles}, cyclesOnly: k.Microseconds <= 0,
		estimated: k.Estimated, unbounded: k.Estimated && k.Interval == nil,
		distorted: k.Distorted, cutShort: k.CutShort, standIn: k.StandIn,
		counters: map[string]float64{
			instructionsCounter: k.WarpInstructions,
			"l1_accesses":       k.L1Accesses,
			"l1_misses":         k.L1Misses,
			"l2_accesses":       k.L2Accesses,
			"l2_misses":         k.L2Misses,
			"dram_reads":        k.DRAMReads,
			"dram_writes":       k.DRAMWrites,
		},
	}
	if k.Interval != nil {
		f.cycles.low, f.cycles.high = max(0, min(k.Interval[0], k.Cycles)), max(k.Interval[1], k.Cycles)
	}
	if k.Cycles > 0 {
		f.microseconds = f.cycles.times(k.Microseconds / k.Cycles)
		// Scaling back and forth would change the last digit.
		f.microseconds.value = k.Microseconds
	}
	for name, cycles := range k.Stalls {
		f.counters[stallPrefix+name] = cycles
	}
	for name, value := range k.Counters {
		f.counters[counterPrefix+name] = value
	}
	return f
}

// kernels sums each kernel over the processes, whose numbers depend on which started first.
func (s *stats) kernels() map[string]*figures {
	byName := map[string]*figures{}
	for _, kernel := range s.Kernels {
		if byName[kernel.Name] == nil {
			byName[kernel.Name] = &figures{}
		}
		byName[kernel.Name].add(kernel.figures())
	}
	return byName
}

// launches gives each kernel's launches, sorted by number, since the order in which they end depends on the timing.
func (s *stats) launches() map[string][]launchStats {
	sorted := slices.SortedFunc(slices.Values(s.Launches), func(a, b launchStats) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number),
			slices.Compare(a.Grid[:], b.Grid[:]), slices.Compare(a.Block[:], b.Block[:]))
	})
	byName := map[string][]launchStats{}
	for _, launch := range sorted {
		byName[launch.Kernel] = append(byName[launch.Kernel], launch)
	}
	return byName
}

// coreClock is in MHz, as the configuration spells it, or "" if the file does not say.
func (s *stats) coreClock() string {
	if len(s.Processes) == 0 {
		return ""
	}
	clock, _, _ := strings.Cut(s.Processes[0].Options.Clocks, ":")
	return clock
}

// gpu is "" if the file does not name one.
func (s *stats) gpu() string {
	if len(s.Processes) == 0 {
		return ""
	}
	return s.Processes[0].GPU
}

func (s *stats) hasRejections() bool {
	return slices.ContainsFunc(s.Processes, func(p processStats) bool { return len(p.Rejected) > 0 })
}
