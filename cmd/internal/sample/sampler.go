package sample

// Chooses the launches that stand for the others.

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const (
	// A launch is timed if no representative is nearer than this.
	farthest = 0.35
	// A launch is also timed once its nearest representative stands for this many times its own cost, which shows
	// whether launches that seem alike are.
	retimeAfter = 200
)

// Launch is the figures of a launch, which are measured unless it has an Interval.
type Launch struct {
	wire.LaunchFigures
	// Interval should hold the cycles that timing every launch would give.
	Interval *[2]int64
}

// representative is a launch that has been replayed.
type representative struct {
	estimate
	demand   demand
	requests float64
	// cost is the instructions that were timed, and standsFor those of the launches since for which it was the nearest.
	cost, standsFor float64
}

// kind is what launches must share to be compared.
type kind struct {
	kernel      uint32
	block       [3]int64
	sharedBytes uint32
}

func kindOf(f wire.LaunchFigures) kind { return kind{f.Kernel, f.Block, f.SharedBytes} }

// record is a launch, with its figures if it was replayed.
type record struct {
	launch
	demand demand
	own    *estimate
}

// Sampler is for the launches of one process.
type Sampler struct {
	gpu             wire.Properties
	representatives map[kind][]*representative
	records         []record
	// replay is nil between launches.
	replay *replay
}

// New starts with no launch.
func New(gpu wire.Properties) *Sampler {
	return &Sampler{gpu: gpu, representatives: map[kind][]*representative{}}
}

// nearest sorts the representatives of a launch's kind.
func (s *Sampler) nearest(r record) []*representative {
	return slices.SortedStableFunc(slices.Values(s.representatives[kindOf(r.Figures)]), func(a, b *representative) int {
		return cmp.Compare(distance(a.demand, r.demand), distance(b.demand, r.demand))
	})
}

// Profiled takes a launch that has run without timing.
func (s *Sampler) Profiled(profile *wire.LaunchProfile) wire.Plan {
	l := launch{profile, &s.gpu}
	r := record{launch: l, demand: l.demand()}
	near := s.nearest(r)
	if len(near) > 0 && distance(near[0].demand, r.demand) <= farthest {
		near[0].standsFor += l.instructions()
		if near[0].standsFor <= retimeAfter*near[0].cost {
			s.keep(r)
			return wire.Plan{Cycles: interpolate(r, near).Timing.Cycles}
		}
		// The next check comes after ten times as long.
		near[0].cost *= 10
	}
	s.replay = &replay{launch: l}
	return wire.Plan{TimeUntil: s.replay.nextStop()}
}

// keep drops the order of a launch's stretches, which is of no more use.
func (s *Sampler) keep(r record) {
	r.Stretches = []wire.Stretch{{Requests: int64(r.requests())}}
	s.records = append(s.records, r)
}

// Reached takes the figures so far of the launch that is being replayed.
func (s *Sampler) Reached(checkpoint *wire.Checkpoint) (wire.Plan, error) {
	r := s.replay
	if r == nil {
		return wire.Plan{}, errors.New("a checkpoint came for no launch")
	}
	latest := checkpoint.Figures
	r.checkpoints = append(r.checkpoints, latest)
	e, isEnough := estimate{LaunchFigures: timedLike(r.Figures, latest)}, checkpoint.Ended
	if !isEnough && r.isRunaway(latest) {
		return wire.Plan{}, errors.New(
			"a kernel waits for the host or for another kernel, so -sample cannot time it alone",
		)
	}
	if !isEnough {
		e, isEnough = r.extrapolate()
	}
	if !isEnough {
		return wire.Plan{TimeUntil: r.nextStop()}, nil
	}
	done := record{r.launch, r.demand(), &e}
	added := &representative{
		estimate: e,
		demand:   done.demand,
		requests: r.requests(),
		cost:     float64(latest.WarpInstructions),
	}
	if near := s.nearest(done); len(near) > 0 && distance(near[0].demand, done.demand) <= farthest {
		added.cost = max(added.cost, near[0].cost)
	}
	s.representatives[kindOf(r.Figures)] = append(s.representatives[kindOf(r.Figures)], added)
	s.keep(done)
	s.replay = nil
	return wire.Plan{Cycles: e.Timing.Cycles}, nil
}

// interpolate estimates a launch from the representatives of its kind, the nearest first.
func interpolate(r record, near []*representative) estimate {
	const considered, alike = 4, 0.02
	near = near[:min(len(near), considered)]
	e := estimate{LaunchFigures: resized(r.launch, *near[0])}
	var guesses, weights []float64
	var margins float64
	for _, rep := range near {
		factor := r.demand.total() / rep.demand.total()
		weight := math.Pow(distance(rep.demand, r.demand)+alike, -2)
		guesses = append(guesses, float64(rep.Timing.Cycles-rep.Timing.LaunchLatency)*factor)
		weights = append(weights, weight)
		margins += weight * rep.margin * factor
	}
	mean, deviation := stat.PopMeanStdDev(guesses, weights)
	e.Timing.Cycles = e.Timing.LaunchLatency + int64(math.Round(mean))
	unlike := unlikeness * distance(near[0].demand, r.demand) * mean
	e.margin = margins/floats.Sum(weights) + math.Hypot(2*deviation, unlike) + unmodelled*mean
	return e
}

// Launches returns them all, in order. Each is estimated from all that was timed, before it or after.
func (s *Sampler) Launches() (launches []Launch) {
	var start int64
	for _, r := range s.records {
		var e estimate
		if r.own != nil {
			e = *r.own
		} else {
			e = interpolate(r, s.nearest(r))
		}
		l := Launch{LaunchFigures: e.LaunchFigures}
		l.Timing.StartCycle = start
		start += l.Timing.Cycles
		if margin := int64(math.Ceil(e.margin)); margin > 0 {
			l.Interval = &[2]int64{max(l.Timing.Cycles-margin, l.Timing.LaunchLatency), l.Timing.Cycles + margin}
		}
		launches = append(launches, l)
	}
	return launches
}
