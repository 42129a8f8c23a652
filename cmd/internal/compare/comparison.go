package compare

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/report"
)

// Comparison is runs beside the first of them.
type Comparison struct {
	// kernels are the names in all of the runs, the baseline's first.
	kernels []string
	// titles are the shortest names that tell those apart.
	titles  map[string]string
	results []result
}

// result is one run's part.
type result struct {
	Run
	total   cell
	kernels map[string]cell
	// doubts bear on all of its speed-ups.
	doubts []string
	// before and after are the baseline's sums and its own, over the kernels that have a speed-up.
	before, after figures
}

// cell is a kernel, or all of them, in one run.
type cell struct {
	// figures is nil if the run has none.
	*figures
	// speedUp is nil if it would mislead.
	speedUp *speedUp
	// notes say why there is none, or why it is doubtful.
	notes []string
}

type speedUp struct {
	interval
	// inTime tells that it is from microseconds, and not from cycles.
	inTime              bool
	estimated, doubtful bool
	// bounded tells that it is estimated, and that its bounds are known.
	bounded bool
}

// New compares each run with the first.
func New(runs []Run) (*Comparison, error) {
	if len(runs) < 2 {
		return nil, errors.New("there is only one run; compare needs two, or a sweep that varies something")
	}
	if runs[0].unusable != nil {
		return nil, fmt.Errorf("%s cannot be the baseline: %w", runs[0].Label, runs[0].unusable)
	}
	c := &Comparison{}
	seen := map[string]bool{}
	for _, run := range runs {
		for _, kernel := range run.stats.Kernels {
			if run.unusable == nil && !seen[kernel.Name] {
				seen[kernel.Name] = true
				c.kernels = append(c.kernels, kernel.Name)
			}
		}
	}
	c.titles = titlesOf(c.kernels)
	for _, run := range runs {
		c.results = append(c.results, c.compare(&runs[0].stats, run))
	}
	// The baseline is exactly as fast as itself, however well its time is known.
	for _, own := range append(slices.Collect(maps.Values(c.results[0].kernels)), c.results[0].total) {
		if own.speedUp != nil {
			own.speedUp.estimated, own.speedUp.bounded = false, false
		}
	}
	return c, nil
}

// HasSpeedUp reports whether any kernel of any run could be compared with the baseline's.
func (c *Comparison) HasSpeedUp() bool {
	return slices.ContainsFunc(c.results[1:], func(r result) bool { return r.after.launches > 0 })
}

func titlesOf(names []string) map[string]string {
	uses := map[string]int{}
	for _, name := range names {
		uses[report.ShortName(name)]++
	}
	titles := map[string]string{}
	for _, name := range names {
		titles[name] = report.ShortName(name)
		if uses[titles[name]] == 1 || titles[name] == name {
			continue
		}
		titles[name] = report.Demangled(name)
		if _, module, found := strings.Cut(name, "$"); found {
			titles[name] += "$" + module
		}
	}
	return titles
}

func (c *Comparison) compare(base *stats, run Run) result {
	r := result{Run: run, kernels: map[string]cell{}}
	if run.unusable != nil {
		r.total.notes = []string{run.unusable.Error()}
		return r
	}
	r.doubts = doubts(base, &run.stats)
	before, after := base.kernels(), run.stats.kernels()
	launchedBefore, launchedAfter := base.launches(), run.stats.launches()
	r.total.figures = &figures{}
	whole, doubtful := true, len(r.doubts) > 0
	for _, name := range c.kernels {
		if before[name] == nil && after[name] == nil {
			continue
		}
		if after[name] != nil {
			r.total.add(after[name])
		}
		kernel := cell{figures: after[name]}
		if reason := obstacle(before[name], after[name]); reason != "" {
			kernel.notes = []string{reason}
			whole = false
		} else {
			kernel.notes = kernelDoubts(before[name], after[name], launchedBefore[name], launchedAfter[name])
			kernel.speedUp = speedUpOf(before[name], after[name], len(r.doubts)+len(kernel.notes) > 0)
			doubtful = doubtful || kernel.speedUp.doubtful
			r.before.add(before[name])
			r.after.add(after[name])
		}
		r.kernels[name] = kernel
	}
	switch {
	case run.stats.CutShort:
		r.total.notes = []string{"it was cut short at a limit, so its total has no speed-up"}
	case base.CutShort:
		r.total.notes = []string{"the baseline was cut short at a limit, so the total has no speed-up"}
	case !whole:
		r.total.notes = []string{"not every kernel can be compared, so its total has no speed-up"}
	default:
		r.total.speedUp = speedUpOf(&r.before, &r.after, doubtful)
	}
	if run.stats.untimedStandIns {
		r.total.notes = append(r.total.notes, "its total leaves out the stand-ins for cuBLAS that were not timed")
	}
	return r
}

func speedUpOf(before, after *figures, doubtful bool) *speedUp {
	s := &speedUp{interval: before.cycles.over(after.cycles), doubtful: doubtful}
	if !before.cyclesOnly && !after.cyclesOnly {
		s.interval, s.inTime = before.microseconds.over(after.microseconds), true
	}
	s.estimated = before.estimated || after.estimated
	s.bounded = s.estimated && !before.unbounded && !after.unbounded && !math.IsInf(s.high, 0)
	return s
}

// String has the marks that footnotes explain.
func (s *speedUp) String() string {
	if s == nil {
		return "-"
	}
	text := fmt.Sprintf("%.3f", s.value)
	if s.estimated {
		text = "~" + text
	}
	if s.doubtful {
		text += "!"
	}
	return text
}
