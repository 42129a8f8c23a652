package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// move is a counter in the baseline and in another run.
type move struct {
	name          string
	before, after float64
}

func (m move) distance() float64 { return math.Abs(m.after - m.before) }

// share is the same for a halving as for a doubling, and finite for a counter that starts at 0.
func (m move) share() float64 { return m.distance() / max(math.Abs(m.before), math.Abs(m.after)) }

func (m move) change() string {
	if m.before == 0 {
		return "new"
	}
	return fmt.Sprintf("%+.1f%%", 100*(m.after-m.before)/math.Abs(m.before))
}

// moves gives the counters with the largest relative change, and the stalls with the largest change in cycles.
func (r *result) moves(base *stats, most int) []move {
	names := map[string]float64{}
	maps.Copy(names, r.before.counters)
	maps.Copy(names, r.after.counters)
	var counters, stalls []move
	for _, name := range slices.Sorted(maps.Keys(names)) {
		m := move{name, r.before.counters[name], r.after.counters[name]}
		isStall := strings.HasPrefix(name, stallPrefix)
		switch {
		case m.before == m.after:
		case base.Mode != r.stats.Mode && (isStall || name == instructionsCounter):
			// A run of PTX does not count these.
		case isStall:
			stalls = append(stalls, m)
		default:
			counters = append(counters, m)
		}
	}
	slices.SortStableFunc(counters, func(a, b move) int {
		return cmp.Or(cmp.Compare(b.share(), a.share()), cmp.Compare(b.distance(), a.distance()))
	})
	slices.SortStableFunc(stalls, func(a, b move) int { return cmp.Compare(b.distance(), a.distance()) })
	return slices.Concat(counters[:min(most, len(counters))], stalls[:min(most, len(stalls))])
}
