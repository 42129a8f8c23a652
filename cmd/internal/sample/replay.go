package sample

// Follows one launch on the timing model, and says when the rest of it can be estimated.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const (
	// A replay ends once the estimate is this certain, or once it is long and the estimate is fairly certain.
	certain       = 0.03
	fairlyCertain = 0.08
	longReplay    = 0.05
	// A launch with fewer warp instructions than this is timed within a second or two.
	worthEstimating = 50_000
	// unmodelled is the share by which any estimate may be off for causes that no profile shows.
	unmodelled = 0.015
	// unlikeness is the share of a change in the mix of demands, within a launch, that may show as error.
	unlikeness = 0.5
	// The steady part of a replay is cut into so many batches, and Student's t gives 95% for their mean.
	batches   = 4
	studentsT = 3.18
)

// estimate is a launch's figures, with how far its cycles may be off.
type estimate struct {
	wire.LaunchFigures
	margin float64
}

type replay struct {
	launch
	checkpoints []wire.LaunchFigures
}

// nextStop is the count of instructions at which the next checkpoint is wanted.
func (r *replay) nextStop() int64 {
	const inEachWarp, leastInWave, growth = 24, 6, 32
	step := r.residentWarps() * min(inEachWarp, r.meanWarp()/leastInWave)
	var done float64
	if len(r.checkpoints) > 0 {
		done = float64(r.checkpoints[len(r.checkpoints)-1].WarpInstructions)
	}
	return int64(done + max(step, done/growth, 1))
}

// checkpointAt is the first with at least so many instructions.
func (r *replay) checkpointAt(instructions float64) wire.LaunchFigures {
	i := slices.IndexFunc(
		r.checkpoints,
		func(c wire.LaunchFigures) bool { return float64(c.WarpInstructions) >= instructions },
	)
	return r.checkpoints[i]
}

// rate is the cycles between two checkpoints over their demand.
func (r *replay) rate(from, to wire.LaunchFigures) float64 {
	asked := r.between(float64(from.WarpInstructions), float64(to.WarpInstructions))
	return float64(to.Timing.Cycles-from.Timing.Cycles) / asked.total()
}

// isRunaway tells that the replay waits for something that only the host or another kernel could do.
func (r *replay) isRunaway(latest wire.LaunchFigures) bool {
	const times, more = 100, 1e6
	return float64(latest.WarpInstructions) > times*r.instructions()+more
}

// extrapolate returns false while the replay has to go on.
func (r *replay) extrapolate() (estimate, bool) {
	const leastCheckpoints = 3 * batches
	latest := r.checkpoints[len(r.checkpoints)-1]
	done, all := float64(latest.WarpInstructions), r.instructions()
	if r.Polls || len(r.checkpoints) < leastCheckpoints || all < worthEstimating || done > all/2 {
		return estimate{}, false
	}
	// The first third fills the multiprocessors and their caches, with all warps in step.
	var bounds []wire.LaunchFigures
	for i := range batches + 1 {
		bounds = append(bounds, r.checkpointAt(math.Floor(done*(batches+2*float64(i))/(3*batches))))
	}
	var rates []float64
	for i := range batches {
		if bounds[i].WarpInstructions == bounds[i+1].WarpInstructions {
			return estimate{}, false
		}
		rates = append(rates, r.rate(bounds[i], bounds[i+1]))
	}
	first := bounds[0]
	rate, steady, rest := r.rate(first, latest), r.between(float64(first.WarpInstructions), done), r.between(done, all)
	restCycles := rate * rest.total()
	lastWave, longestWarp := r.idleTail()
	// A GPU that drains is between as slow and as fast for each warp as a full one.
	tail := (lastWave + longestWarp) / 2 * restCycles / (all - done)
	scatter := studentsT * stat.StdDev(rates, nil) / math.Sqrt(batches) / rate
	margin := math.Hypot(restCycles*math.Hypot(scatter, unlikeness*mixDistance(steady, rest)), tail)

	e := estimate{extended(r.Figures, first, latest, (all-done)/(done-float64(first.WarpInstructions))), margin}
	e.Timing.Cycles = latest.Timing.Cycles + int64(restCycles+lastWave/2*restCycles/(all-done))
	share := margin / float64(e.Timing.Cycles)
	e.margin += unmodelled * restCycles
	return e, share <= certain || share <= fairlyCertain && done >= longReplay*all
}
