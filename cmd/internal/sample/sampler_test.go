package sample

import (
	"math"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const launchLatency = 3000

var testGPU = wire.Properties{Multiprocessors: 10, ClockKHz: 1e6, MemoryClockKHz: 1e6, MemoryBusBits: 1024}

// fakeLaunch has blocks of eight warps. Its cycles are any function of the instructions that have issued.
type fakeLaunch struct {
	blocks, inWarp int64
	cycles         func(instructions float64) float64
	// coldFrom is the share of the launch after which it reads from DRAM.
	coldFrom float64
	polls    bool
	// codeMisses are the cycles that each multiprocessor waits for code, at the start.
	codeMisses  int64
	hasWarmCode bool
}

func (f fakeLaunch) instructions() int64 { return f.blocks * 8 * f.inWarp }

func (f fakeLaunch) figuresAt(instructions int64) wire.LaunchFigures {
	return wire.LaunchFigures{
		Kernel: 1, Grid: [3]int64{f.blocks, 1, 1}, Block: [3]int64{256, 1, 1},
		WarpInstructions: instructions, SASSInstructions: 32 * instructions,
		Timing: wire.Timing{
			LaunchLatency: launchLatency, Cycles: launchLatency + f.codeMisses + int64(f.cycles(float64(instructions))),
			CodeMissCycles: f.codeMisses * min(f.blocks, int64(testGPU.Multiprocessors)),
			Traffic:        wire.Traffic{L2Accesses: instructions / 4},
		},
	}
}

// play does what the library does with a launch, and returns how many instructions it timed.
func (f fakeLaunch) play(t *testing.T, s *Sampler) (timed int64) {
	const stretches = 100
	profile := wire.LaunchProfile{
		Figures: f.figuresAt(f.instructions()), LongestWarp: f.inWarp, BlocksPerMultiprocessor: 4, Polls: f.polls,
		HasWarmCode: f.hasWarmCode,
	}
	profile.Figures.Timing = wire.Timing{}
	for i := range stretches {
		stretch := wire.Stretch{Requests: f.instructions() / 4 / stretches}
		if f.coldFrom != 0 && float64(i)/stretches >= f.coldFrom {
			stretch.ColdSectors = stretch.Requests
		}
		profile.Stretches = append(profile.Stretches, stretch)
	}
	for plan := s.Profiled(&profile); plan.TimeUntil != 0; {
		timed = min(plan.TimeUntil, f.instructions())
		var err error
		checkpoint := &wire.Checkpoint{Figures: f.figuresAt(timed), Ended: timed == f.instructions()}
		if plan, err = s.Reached(checkpoint); err != nil {
			t.Fatal(err)
		}
	}
	return timed
}

func (f fakeLaunch) expectNear(t *testing.T, got Launch, tolerance float64) {
	t.Helper()
	want := f.figuresAt(f.instructions()).Timing
	if math.Abs(float64(got.Timing.Cycles)/float64(want.Cycles)-1) > tolerance ||
		math.Abs(float64(got.Timing.Traffic.L2Accesses)/float64(want.Traffic.L2Accesses)-1) > tolerance {
		t.Errorf("%d blocks: got %+v, want %+v", f.blocks, got.Timing, want)
	}
	if got.Interval == nil && got.Timing.Cycles != want.Cycles ||
		got.Interval != nil && (want.Cycles < got.Interval[0] || want.Cycles > got.Interval[1]) {
		t.Errorf("%d blocks: %d cycles are outside %v", f.blocks, want.Cycles, got.Interval)
	}
}

func steady(instructions float64) float64 { return 500 + instructions/20 }

func TestALongLaunchIsTimedUntilItIsSteady(t *testing.T) {
	s, long := New(testGPU), fakeLaunch{blocks: 40000, inWarp: 100, cycles: steady}
	if timed := long.play(t, s); timed > long.instructions()/100 {
		t.Errorf("%d of %d instructions are timed", timed, long.instructions())
	}
	long.expectNear(t, s.Launches()[0], 0.01)
}

func TestWhatCannotBeEstimatedIsTimedWhole(t *testing.T) {
	slowerLater := func(n float64) float64 { return n/20 + max(0, n-0.6*3.2e6)/5 }
	for name, f := range map[string]fakeLaunch{
		"short":          {blocks: 20, inWarp: 100, cycles: steady},
		"polling":        {blocks: 4000, inWarp: 100, cycles: steady, polls: true},
		"with two parts": {blocks: 4000, inWarp: 100, cycles: slowerLater, coldFrom: 0.6},
		"two long waves": {blocks: 41, inWarp: 10000, cycles: steady},
	} {
		s := New(testGPU)
		f.play(t, s)
		if got := s.Launches()[0]; got.Interval != nil ||
			got.Timing.Cycles != f.figuresAt(f.instructions()).Timing.Cycles {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestShrinkingLaunchesAreInterpolated(t *testing.T) {
	s := New(testGPU)
	var launches []fakeLaunch
	var timed, all int64
	for side := int64(200); side > 20; side-- {
		f := fakeLaunch{blocks: side * side, inWarp: 100, cycles: steady}
		launches = append(launches, f)
		timed += f.play(t, s)
		all += f.instructions()
	}
	if timed > all/100 {
		t.Errorf("%d of %d instructions are timed", timed, all)
	}
	var total, truth float64
	for i, got := range s.Launches() {
		launches[i].expectNear(t, got, 0.05)
		total += float64(got.Timing.Cycles)
		truth += float64(launches[i].figuresAt(launches[i].instructions()).Timing.Cycles)
	}
	if math.Abs(total/truth-1) > 0.01 {
		t.Errorf("the total is %g cycles, want %g", total, truth)
	}
}

func TestLaunchesThatOnlySeemAlikeWidenTheInterval(t *testing.T) {
	s := New(testGPU)
	var truth, low, high int64
	for i := range 1000 {
		f := fakeLaunch{
			blocks: 20,
			inWarp: 100,
			cycles: func(n float64) float64 { return steady(n) * (1 + float64(min(i, 1))) },
		}
		f.play(t, s)
		truth += f.figuresAt(f.instructions()).Timing.Cycles
	}
	for _, l := range s.Launches() {
		if l.Interval == nil {
			l.Interval = &[2]int64{l.Timing.Cycles, l.Timing.Cycles}
		}
		low, high = low+l.Interval[0], high+l.Interval[1]
	}
	if truth < low || truth > high {
		t.Errorf("%d cycles are not from %d to %d", truth, low, high)
	}
}

// The first launch finds L2 cold, so it seems to ask for more. Here that costs it nothing.
func TestAColdLaunchDoesNotStandForManyWarmOnes(t *testing.T) {
	s, warm := New(testGPU), fakeLaunch{blocks: 20, inWarp: 100, cycles: steady}
	cold := warm
	cold.coldFrom = 0.5
	cold.play(t, s)
	for range 30 {
		warm.play(t, s)
	}
	warm.expectNear(t, s.Launches()[1], 0.005)
}

func TestOnlyTheFirstLaunchWaitsForCode(t *testing.T) {
	for _, blocks := range []int64{2, 20} {
		s := New(testGPU)
		first := fakeLaunch{blocks: blocks, inWarp: 100, cycles: steady, codeMisses: 300}
		later := fakeLaunch{blocks: blocks, inWarp: 100, cycles: steady, hasWarmCode: true}
		first.play(t, s)
		if timed := later.play(t, s); timed != 0 {
			t.Errorf("%d instructions of the second launch were timed", timed)
		}
		first.expectNear(t, s.Launches()[0], 0)
		later.expectNear(t, s.Launches()[1], 0.001)
	}
}

// Both miss L2 as often, but only the later ones have to write back what they evict.
func TestAFirstLaunchThatUsesDRAMIsSoonChecked(t *testing.T) {
	s := New(testGPU)
	first := fakeLaunch{blocks: 20, inWarp: 100, cycles: steady, coldFrom: 0.01}
	later := first
	later.hasWarmCode = true
	later.cycles = func(instructions float64) float64 { return 1.3 * steady(instructions) }
	first.play(t, s)
	for range 30 {
		later.play(t, s)
	}
	later.expectNear(t, s.Launches()[1], 0.01)
}
