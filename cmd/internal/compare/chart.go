package compare

// What the plot shows. svg.go draws it.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/sweep"
	"cuobjdump_to_ptxplus/lexer/source"
)

// mostPlotted keeps a plot of many kernels on one page.
const mostPlotted = 6

// chart has a bar for each run in each group. Bars lie down, so that labels are level and no legend is needed.
type chart struct {
	// heading stands over the labels, and has the names of a sweep's axes.
	heading string
	labels  []string
	groups  []group
	// caption is the lines under the scale.
	caption []string
}

type group struct {
	title string
	// bars has nil for a run without a speed-up.
	bars []*speedUp
}

func (c *Comparison) chart() chart {
	var ch chart
	ch.heading, ch.labels = c.plotLabels()
	add := func(title string, of func(result) cell) {
		g := group{title: fit(title)}
		for _, r := range c.results {
			g.bars = append(g.bars, of(r).speedUp)
		}
		ch.groups = append(ch.groups, g)
	}
	if len(c.kernels) > 1 {
		add("All kernels", func(r result) cell { return r.total })
	}
	for _, name := range c.longestKernels() {
		add(c.titles[name], func(r result) cell { return r.kernels[name] })
	}
	ch.caption = captionOf(ch.groups)
	if len(c.kernels) > mostPlotted {
		ch.caption = append(ch.caption, fmt.Sprintf("The longest %d of %d kernels", mostPlotted, len(c.kernels)))
	}
	return ch
}

// longestKernels are those with the most cycles in the baseline.
func (c *Comparison) longestKernels() []string {
	if len(c.kernels) <= mostPlotted {
		return c.kernels
	}
	cycles := func(name string) float64 {
		if f := c.results[0].kernels[name].figures; f != nil {
			return f.cycles.value
		}
		return 0
	}
	longer := func(a, b string) int { return cmp.Compare(cycles(b), cycles(a)) }
	return slices.SortedStableFunc(slices.Values(c.kernels), longer)[:mostPlotted]
}

// plotLabels names the axes once if all runs are one sweep's.
func (c *Comparison) plotLabels() (heading string, labels []string) {
	var names, full []string
	oneSweep := true
	for _, r := range c.results {
		var values []string
		names = nil
		for _, setting := range r.settings {
			names = append(names, setting.Name)
			values = append(values, setting.Value)
		}
		oneSweep = oneSweep && len(names) > 0 && r.Label == sweep.Point{Settings: r.settings}.Label()
		labels = append(labels, fit(strings.Join(values, ", ")))
		full = append(full, fit(r.title()))
	}
	if !oneSweep {
		return "", full
	}
	return fit(strings.Join(names, ", ")), labels
}

func captionOf(groups []group) []string {
	var inTime, inCycles, estimated, doubtful bool
	for _, g := range groups {
		for _, bar := range g.bars[1:] {
			if bar != nil {
				inTime, inCycles = inTime || bar.inTime, inCycles || !bar.inTime
				estimated, doubtful = estimated || bar.estimated, doubtful || bar.doubtful
			}
		}
	}
	caption := []string{"Speed-up, in cycles"}
	if inTime && inCycles {
		caption[0] = "Speed-up, in time where known and else in cycles"
	} else if inTime {
		caption[0] = "Speed-up, in time"
	}
	if estimated {
		caption = append(caption, "~ estimated from a sample")
	}
	if doubtful {
		caption = append(caption, "! not like for like, or not representative")
	}
	return caption
}

// fit drops the characters that XML cannot hold, and the middle of a long text, whose ends usually tell it apart.
func fit(text string) string {
	const half = 40
	runes := []rune(source.Printable(text))
	if len(runes) <= 2*half {
		return string(runes)
	}
	return string(runes[:half]) + "…" + string(runes[len(runes)-half+1:])
}
