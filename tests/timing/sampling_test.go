//go:build simulator

package timing

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// iterate runs timing/iterations.cu on a tenth of an A100, and returns its directory and its output.
func iterate(t *testing.T, blocks, launches string, options ...string) (directory string, result cli.Outcome) {
	directory = t.TempDir()
	tenth := running.Settings("gpgpu_n_clusters=10", "gpgpu_n_mem=4")
	command := []string{nvcc.Compile(t, 80, "timing/iterations.cu"), blocks, launches}
	args := slices.Concat([]string{"run", "-stats", "stats"}, tenth, options, command)
	return directory, cli.Run(directory, args...).Succeeded(t)
}

func expectWithin(t *testing.T, what string, got, want int64, tolerance float64) {
	t.Helper()
	if math.Abs(float64(got)/float64(want)-1) > tolerance {
		t.Errorf("%s is %d, want %d", what, got, want)
	}
}

func TestSamplingEstimatesTheFullRun(t *testing.T) {
	t.Parallel()
	for _, size := range [][2]string{{"60", "20"}, {"200", "4"}, {"2000", "1"}} {
		fullDirectory, full := iterate(t, size[0], size[1])
		directory, sampled := iterate(t, size[0], size[1], "-sample", "-profile", "profile")
		expect.Same(t, "the program's output", full.Stdout, sampled.Stdout)
		expect.Contains(t, sampled.Stderr, "smooth  (estimated, ")
		want, got := running.ReadFigures(fullDirectory).Kernels[0], running.ReadFigures(directory).Kernels[0]
		expectWithin(t, "cycles", got.Cycles, want.Cycles, 0.05)
		expectWithin(t, "l2_accesses", got.L2Accesses, want.L2Accesses, 0.05)
		expectWithin(t, "l2_misses", got.L2Misses, want.L2Misses, 0.1)
		if !got.Estimated || want.Estimated || got.SASS != want.SASS || got.Launches != want.Launches ||
			want.Cycles < got.Interval[0] || want.Cycles > got.Interval[1] {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if counted := running.ProfileByKernel(directory)["smooth"]["instructions"]; counted != want.SASS {
			t.Errorf("the profile has %d of %d instructions", counted, want.SASS)
		}
	}
}

func TestSamplingRefusesALimit(t *testing.T) {
	t.Parallel()
	app := nvcc.Compile(t, 80, "timing/iterations.cu")
	cli.Run(t.TempDir(), "run", "-sample", "-set", "gpgpu_max_insn=5000", app, "60", "1").
		Failed(t, 1, "ends at a limit")
}

func TestSkippedLaunchesWarmTheCaches(t *testing.T) {
	t.Parallel()
	// The second size is half again as much as L2 holds.
	for _, blocks := range []string{"60", "3000"} {
		full, _ := iterate(t, blocks, "2")
		chosen, _ := iterate(t, blocks, "2", "-launches", "2")
		expectWithin(t, "cycles with "+blocks, running.ReadFigures(chosen).Launches[0].Cycles,
			running.ReadFigures(full).Launches[1].Cycles, 0.03)
	}
}

// All blocks run at once, so a launch reads before it writes, and L2 keeps the output for the next launch.
func TestWarmingKeepsWhatALaunchUsedLast(t *testing.T) {
	t.Parallel()
	app := nvcc.Compile(t, 80, "timing/ping_pong.cu")
	// L2 holds 80 KiB, and each of the two arrays has 64.
	small := running.Settings("gpgpu_n_clusters=10", "gpgpu_n_mem=4",
		"gpgpu_cache:dl2=S:4:128:20,L:B:m:L:X,A:512:128,32:0,32")
	const sectorsInArray = 64 << 10 / 32
	for _, launches := range []string{"1-4", "4"} {
		directory := t.TempDir()
		args := slices.Concat([]string{"run", "-stats", "stats", "-launches", launches}, small, []string{app})
		cli.Run(directory, args...).Succeeded(t)
		timed := running.ReadFigures(directory).Launches
		if reads := timed[len(timed)-1].DRAMReads; reads > sectorsInArray/4 {
			t.Errorf("-launches %s: the last reads %d sectors from DRAM", launches, reads)
		}
	}
}

func TestColdLaunchesAreAllAsTheFirst(t *testing.T) {
	t.Parallel()
	directory, _ := iterate(t, "60", "3", "-cold")
	launches := running.ReadFigures(directory).Launches
	expectWithin(t, "the third's DRAM bytes", launches[2].DRAMBytes, 2*60*256*4, 0.01)
	nanoseconds := int64(1000 * launches[2].Microseconds)
	expectWithin(t, "its nanoseconds at 1,095 MHz", nanoseconds, launches[2].Cycles*1000/1095, 0.001)

	directory, _ = iterate(t, "60", "3", "-launches", "first")
	if launches = running.ReadFigures(directory).Launches; len(launches) != 2 || launches[1].Launch != 4 {
		t.Errorf("%+v", launches)
	}
}

func TestShortcutsChangeNoFigure(t *testing.T) {
	t.Parallel()
	// These lines depend on the host. CTA/core is printed whenever a kernel's record gets a new address.
	hostsLines := regexp.MustCompile(`(?m)^.*(sim_rate|simulation_time|simulation_rate|silicon_slowdown|CTA/core).*\n`)
	programs := map[string]string{"experiment.cu": "overlap", "groups.cu": "", "timing/requests.cu": ""}
	for _, scheduler := range []string{"lrr", "gto"} {
		for program, argument := range programs {
			var logs []string
			for _, every := range []string{"0", "1"} {
				directory := t.TempDir()
				options := running.Settings(
					"ptxplus_every_cycle="+every,
					"gpgpu_scheduler="+scheduler,
					"gpgpu_n_clusters=3",
					"gpgpu_n_mem=2",
					"gpgpu_kernel_launch_latency=500",
				)
				command := append([]string{nvcc.Compile(t, 80, program)}, strings.Fields(argument)...)
				cli.Run(directory, slices.Concat([]string{"run", "-log", "log"}, options, command)...).Succeeded(t)
				logs = append(logs, hostsLines.ReplaceAllString(files.Read(directory+"/log"), ""))
			}
			expect.Same(t, program+" with "+scheduler, logs[1], logs[0])
		}
	}
}
