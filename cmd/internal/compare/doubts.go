package compare

// What keeps a speed-up from being given, and what makes one doubtful.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// obstacle says why two kernels' times cannot be divided, or "". One of them may be nil.
func obstacle(before, after *figures) string {
	switch {
	case before == nil:
		return "the baseline did not time it"
	case after == nil:
		return "this run did not time it"
	case after.cutShort:
		return "it was cut short"
	case before.cutShort:
		return "it was cut short in the baseline"
	case before.launches != after.launches:
		return fmt.Sprintf("its timed launches are %d, and the baseline's %d", after.launches, before.launches)
	case before.cycles.value <= 0 || after.cycles.value <= 0:
		return "it has no cycles"
	}
	return ""
}

func doubts(base, run *stats) (found []string) {
	if base.Mode != run.Mode {
		found = append(found,
			fmt.Sprintf("it ran %s, and the baseline %s", strings.ToUpper(run.Mode), strings.ToUpper(base.Mode)))
	}
	if base.Scoreboard != run.Scoreboard {
		found = append(found, "only one of it and the baseline had -scoreboard")
	}
	if base.Cold != run.Cold {
		found = append(found, "only one of it and the baseline had -cold")
	}
	lacksTime := func(k kernelStats) bool { return k.Microseconds <= 0 }
	inCycles := slices.ContainsFunc(base.Kernels, lacksTime) || slices.ContainsFunc(run.Kernels, lacksTime)
	before, _ := strconv.ParseFloat(base.coreClock(), 64)
	after, _ := strconv.ParseFloat(run.coreClock(), 64)
	if inCycles && before > 0 && after > 0 && before != after {
		found = append(found,
			fmt.Sprintf("its speed-ups are in cycles, of %v MHz where the baseline's are of %v MHz", after, before))
	}
	if run.hasRejections() {
		found = append(found, "some of its launches were rejected, and did not run")
	} else if base.hasRejections() {
		found = append(found, "some of the baseline's launches were rejected, and did not run")
	}
	return found
}

func kernelDoubts(before, after *figures, launchedBefore, launchedAfter []launchStats) (found []string) {
	if after.distorted {
		found = append(found, "its timing is not representative")
	} else if before.distorted {
		found = append(found, "its timing in the baseline is not representative")
	}
	if before.standIn || after.standIn {
		found = append(found, "it is a stand-in, and a GPU would run other code")
	}
	// A sample may list only some of the launches that it stands for.
	if len(launchedBefore) != len(launchedAfter) {
		return found
	}
	sameNumber := func(a, b launchStats) bool { return a.Number == b.Number }
	sameShape := func(a, b launchStats) bool { return a.Grid == b.Grid && a.Block == b.Block }
	if !slices.EqualFunc(launchedBefore, launchedAfter, sameNumber) {
		found = append(found, "its timed launches have other numbers than the baseline's")
	}
	if !slices.EqualFunc(launchedBefore, launchedAfter, sameShape) {
		found = append(found, "its grids or blocks are not the baseline's")
	}
	return found
}
