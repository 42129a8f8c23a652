//go:build simulator

package timing

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// linesRead is how many lines timing/caches.cu reads, one sector of each, in each of four passes. They are 48 KiB.
const linesRead = 384

// cacheExperiment returns the figures of each launch, by its number.
func cacheExperiment(t *testing.T, name string, options ...string) map[int]running.Work {
	directory := t.TempDir()
	running.RunSmall(directory, append(options, nvcc.Compile(t, 75, "timing/caches.cu"), name)...).Succeeded(t)
	launches := map[int]running.Work{}
	for _, launch := range running.ReadFigures(directory).Launches {
		launches[launch.Launch] = launch.Work
	}
	return launches
}

func TestWhatIsInL2(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		experiment string
		options    []string
		launch     int
		misses     int64
	}{
		"nothing at first":       {"alone", nil, 1, linesRead},
		"what was filled":        {"fill", nil, 1, 0},
		"what was copied":        {"copy", nil, 1, 0},
		"what was read":          {"twice", nil, 2, 0},
		"no fill if that is off": {"fill", []string{"-launches=1", "-set=gpgpu_perf_sim_memcpy=0"}, 1, linesRead},
		"nothing once flushed":   {"twice", running.Settings("gpgpu_flush_l2_cache=1"), 2, linesRead},
	} {
		if got := cacheExperiment(t, c.experiment, c.options...)[c.launch].L2Misses; got != c.misses {
			t.Errorf("%s: %d misses, want %d", name, got, c.misses)
		}
	}
}

// Turing's L1 has 64 KiB beside the smaller carve-out, and 32 KiB beside the larger.
func TestWhatSizeL1Has(t *testing.T) {
	t.Parallel()
	for experiment, want := range map[string]int64{"alone": linesRead, "overlap": linesRead, "carve": 4 * linesRead} {
		if got := cacheExperiment(t, experiment)[1].L2Accesses; got != want {
			t.Errorf("%s: %d reads get past L1, want %d", experiment, got, want)
		}
	}
	if got := cacheExperiment(t, "alone", "-set", "gpgpu_cache:dl1=none")[1].L2Accesses; got != 4*linesRead {
		t.Errorf("without L1, %d reads reach L2", got)
	}
}

func TestTheHostsPauseChangesNothing(t *testing.T) {
	t.Parallel()
	prompt, paused := cacheExperiment(t, "overlap"), cacheExperiment(t, "pause")
	if prompt[1] != paused[1] || prompt[2] != paused[2] {
		t.Errorf("%+v, but after a pause %+v", prompt, paused)
	}
}

func TestAnUrgentKernelGoesFirst(t *testing.T) {
	t.Parallel()
	urgent, ordinary := cacheExperiment(t, "priority")[2].Cycles, cacheExperiment(t, "crowd")[2].Cycles
	if 2*urgent > ordinary {
		t.Errorf("it ends after %d cycles, and without its priority after %d", urgent, ordinary)
	}
}

func TestAKernelTakesTheRoomThatAnUrgentOneLeaves(t *testing.T) {
	t.Parallel()
	got := cacheExperiment(t, "interrupt")
	want := cacheExperiment(t, "interrupt", running.Settings("ptxplus_every_cycle=1")...)
	if got[1] != want[1] || got[2] != want[2] {
		t.Errorf("%+v, but without shortcuts %+v", got, want)
	}
}
