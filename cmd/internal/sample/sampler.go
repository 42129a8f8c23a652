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
	// Launches that seem the same are taken to be this far apart, so that in time they are checked too.
	leastGap = 0.005
	// crowding is the gap between a launch that uses one multiprocessor and one that gives all of them the same work.
	// They ask the same of each multiprocessor, but only the second contends for what those share.
	crowding = 0.25
	// A kernel's first launch finds in L2 what other work left there, which may be clean where its own lines would be
	// dirty. unsettled is the share of its time in DRAM by which later launches may therefore differ.
	unsettled = 0.5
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
	outline
	accesses accesses
	// codeMissCycles is what each multiprocessor waited for code, which a kernel's later launches find there.
	codeMissCycles float64
	// cost is the instructions that were timed. doubt is those of the launches for which it has stood since, each
	// weighted by its gap. Once the doubt exceeds the cost, timing another is worth its while.
	cost, doubt float64
}

// outline is what tells two launches of a kind apart.
type outline struct {
	demand demand
	// spread is the share of the multiprocessors that get a block.
	spread  float64
	isFirst bool
}

func outlineOf(l launch) outline {
	return outline{l.demand(), l.usedMultiprocessors() / float64(l.gpu.Multiprocessors), !l.HasWarmCode}
}

// gap is the share by which an estimate of one launch from the other may be off.
func gap(a, b outline) float64 {
	share := distance(a.demand, b.demand) + crowding*math.Abs(a.spread-b.spread)
	if a.isFirst != b.isFirst {
		share += unsettled * min(a.demand[dramSectors]/a.demand.total(), b.demand[dramSectors]/b.demand.total())
	}
	return share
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
	outline outline
	own     *estimate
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
		return cmp.Compare(gap(a.outline, r.outline), gap(b.outline, r.outline))
	})
}

// Profiled takes a launch that has run without timing.
func (s *Sampler) Profiled(profile *wire.LaunchProfile) wire.Plan {
	l := launch{profile, &s.gpu}
	r := record{launch: l, outline: outlineOf(l)}
	near := s.nearest(r)
	if len(near) > 0 && gap(near[0].outline, r.outline) <= farthest {
		near[0].doubt += l.instructions() * (gap(near[0].outline, r.outline) + leastGap)
		if near[0].doubt <= near[0].cost {
			s.keep(r)
			return wire.Plan{Cycles: interpolate(r, near).Timing.Cycles}
		}
	}
	s.replay = &replay{launch: l}
	return wire.Plan{TimeUntil: s.replay.nextStop()}
}

// keep drops the order of a launch's stretches, which is of no more use.
func (s *Sampler) keep(r record) {
	all := r.accesses()
	r.Stretches = []wire.Stretch{{Requests: int64(all.requests), ColdSectors: int64(all.coldSectors)}}
	s.records = append(s.records, r)
}

// Reached takes the figures so far of the launch that is being replayed.
func (s *Sampler) Reached(checkpoint *wire.Checkpoint) (wire.Plan, error) {
	r := s.replay
	if r == nil {
		return wire.Plan{}, errors.New("a checkpoint came for no launch")
	}
	latest := checkpoint.Figures
	if latest.Timing.CutShort {
		return wire.Plan{}, errors.New("-sample cannot estimate a run that ends at a limit, such as gpgpu_max_insn")
	}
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
	done := record{r.launch, outlineOf(r.launch), &e}
	added := &representative{
		estimate: e,
		outline:  done.outline,
		accesses: r.accesses(),
		cost:     float64(latest.WarpInstructions),

		codeMissCycles: float64(latest.Timing.CodeMissCycles) / r.usedMultiprocessors(),
	}
	if near := s.nearest(done); len(near) > 0 && gap(near[0].outline, done.outline) <= farthest {
		near[0].cost *= patienceAfter(interpolate(done, near), e)
		added.cost = max(added.cost, near[0].cost)
	}
	s.representatives[kindOf(r.Figures)] = append(s.representatives[kindOf(r.Figures)], added)
	s.keep(done)
	s.replay = nil
	return wire.Plan{Cycles: e.Timing.Cycles}, nil
}

// patienceAfter is how many times longer to wait for the next check, once an estimate has been checked.
func patienceAfter(estimated, timed estimate) float64 {
	const ifRight, ifWrong = 10, 2
	if math.Abs(float64(estimated.Timing.Cycles)/float64(timed.Timing.Cycles)-1) <= certain {
		return ifRight
	}
	return ifWrong
}

// interpolate estimates a launch from the representatives of its kind, the nearest first.
func interpolate(r record, near []*representative) estimate {
	const considered, alike = 4, 0.02
	near = near[:min(len(near), considered)]
	e := estimate{LaunchFigures: resized(r.launch, *near[0])}
	var guesses, weights []float64
	var margins float64
	for _, rep := range near {
		factor := r.outline.demand.total() / rep.demand.total()
		weight := math.Pow(gap(rep.outline, r.outline)+alike, -2)
		var spared float64
		if r.HasWarmCode {
			spared = rep.codeMissCycles
		}
		guesses = append(guesses, (float64(rep.Timing.Cycles-rep.Timing.LaunchLatency)-spared)*factor)
		weights = append(weights, weight)
		// Other warps may have worked while one waited for code, so less may be spared.
		margins += weight * (rep.margin + spared) * factor
	}
	mean, deviation := stat.PopMeanStdDev(guesses, weights)
	e.Timing.Cycles = e.Timing.LaunchLatency + int64(math.Round(mean))
	// What only one of the two demands may hide behind other work and cost nothing, so the whole gap may be error.
	unlike := gap(near[0].outline, r.outline) * mean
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
