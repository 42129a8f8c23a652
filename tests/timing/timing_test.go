//go:build simulator

package timing

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// oneCore is an architecture's default GPU, cut down to one multiprocessor.
func oneCore(overrides ...string) []string {
	const plainAddresses = "gpgpu_memory_partition_indexing=0"
	small := running.Settings("gpgpu_n_clusters=1", "gpgpu_n_mem=2", plainAddresses, "gpgpu_kernel_launch_latency=0")
	return append(small, running.Settings(overrides...)...)
}

// measureUnits returns what timing/units.cu finds with the GPU's clock.
func measureUnits(t *testing.T, arch int, options ...string) map[string]float64 {
	return measure(t, "timing/units.cu", arch, options...)
}

// measure runs a program that prints a name and a number on each line.
func measure(t *testing.T, program string, arch int, options ...string) map[string]float64 {
	return printedFigures(t, nvcc.Compile(t, arch, program), options...)
}

func printedFigures(t *testing.T, app string, options ...string) map[string]float64 {
	printed := cli.Run(t.TempDir(), slices.Concat([]string{"run"}, options, []string{app})...).Succeeded(t).Stdout
	cycles := map[string]float64{}
	for line := range strings.Lines(printed) {
		fields := strings.Fields(line)
		cycles[fields[0]] = must.Get(strconv.ParseFloat(fields[1], 64))
	}
	return cycles
}

func expectNear(t *testing.T, got, want map[string]float64, tolerance float64) {
	t.Helper()
	for name, cycles := range want {
		if math.Abs(got[name]/cycles-1) > tolerance {
			t.Errorf("%s is %.2f cycles, want %.2f", name, got[name], cycles)
		}
	}
}

// The figures are those of the sources in docs/timing.md. An interval is 32 over the results in a cycle.
func TestUnitsTakeTheirPublishedTimes(t *testing.T) {
	t.Parallel()
	// A barrier takes 53 cycles for 16 warps.
	const barrier = 53.0 / 16
	for arch, want := range map[int]map[string]float64{
		61: {"dfma_interval": 32.0 / 4, "mufu_latency": 14, "mufu_interval": 32.0 / 32, "shuffle_interval": 32.0 / 32},
		70: {
			"ffma_latency": 4, "ffma_interval": 32.0 / 64, "dfma_latency": 8, "dfma_interval": 32.0 / 32,
			"hfma2_latency": 6, "hfma2_interval": 64.0 / 128, "mufu_latency": 14, "mufu_interval": 32.0 / 16,
			"shared_latency": 19, "shared_interval": 1,
		},
		80: {
			"shuffle_latency": 25, "barrier_latency": 23, "barrier_interval": barrier, "dfma_interval": 32.0 / 32,
			"hmma_latency": 24, "hmma_interval": 2048.0 / 1024,
		},
		86: {"ffma_interval": 32.0 / 128, "dfma_interval": 32.0 / 2, "hmma_interval": 2048.0 / 512},
	} {
		t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
			t.Parallel()
			expectNear(t, measureUnits(t, arch, oneCore()...), want, 0.08)
		})
	}
}

func TestScoreboardUsesTheConfigurationsLatencies(t *testing.T) {
	t.Parallel()
	options := oneCore("ptx_opcode_latency_fp=40,40,40,40,40", "ptx_opcode_latency_sfu=80",
		"ptx_opcode_latency_dp=60,60,60,60,60", "ptx_opcode_initiation_sfu=16")
	// The simulator's pipeline has five stages besides the unit's.
	configured := map[string]float64{
		"ffma_latency": 45, "dfma_latency": 65, "mufu_latency": 85, "mufu_interval": 16 / 4,
	}
	expectNear(t, measureUnits(t, 70, append(options, "-scoreboard")...), configured, 0.12)
	expectNear(t, measureUnits(t, 70, options...), map[string]float64{"ffma_latency": 4, "mufu_interval": 2}, 0.05)
}

func TestMemoryInstructionsMakeTheGPUsRequests(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"-scoreboard=false", "-scoreboard"} {
		directory := t.TempDir()
		running.RunSmall(directory, option, "-profile", "profile", "-log", "log",
			nvcc.Compile(t, 86, "timing/requests.cu")).Succeeded(t)
		launches := map[string]running.Work{}
		for _, launch := range running.ReadFigures(directory).Launches {
			launches[launch.Kernel] = launch.Work
		}
		const sectors = 16 * 4
		for kernel, want := range map[string][2]int64{
			"cached": {2 * sectors, sectors}, "uncached": {0, 2 * sectors}, "registersOnly": {0, 0},
			"local": {sectors + 4, sectors}, "reduce": {0, sectors}, "copyAtOnce": {0, 4 * sectors},
		} {
			got := [2]int64{launches[kernel].L1Accesses, launches[kernel].L2Accesses}
			if got != want {
				t.Errorf("%s %s: the accesses to L1 and L2 are %v, want %v", option, kernel, got, want)
			}
		}
		for overlapped, serial := range map[string]string{"reduce": "fetchAndAdd", "copyAtOnce": "copyInTurn"} {
			if 4*launches[overlapped].Cycles > launches[serial].Cycles {
				t.Errorf("%s: %s takes %d cycles, and %s only %d", option,
					overlapped, launches[overlapped].Cycles, serial, launches[serial].Cycles)
			}
		}
		// All eight rows of each of the four matrices lie in the same banks.
		measures := running.ProfileByKernel(directory)
		if measures["adjacentRows"]["bank_conflicts"] != 0 || measures["distantRows"]["bank_conflicts"] != 4*7 {
			t.Errorf("%s: %v", option, measures)
		}
	}
}

// The simulator's own counters must count SASS, here on tensor cores among others.
func TestEachInstructionIssuesOnce(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	running.RunSmall(directory, "-log", "log", nvcc.Compile(t, 86, "timing/units.cu")).Succeeded(t)
	var threads int64
	for _, kernel := range running.ReadFigures(directory).Kernels {
		threads += kernel.SASS
	}
	// The report has a histogram of the issued instructions by their active threads.
	log := files.Read(directory + "/log")
	histogram := log[strings.LastIndex(log, "Warp Occupancy Distribution"):]
	var issued int64
	for _, bin := range regexp.MustCompile(`\bW(\d+):(\d+)`).FindAllStringSubmatch(histogram, -1) {
		issued += must.Get(strconv.ParseInt(bin[1], 10, 64)) * must.Get(strconv.ParseInt(bin[2], 10, 64))
	}
	if issued != threads || threads < 8*16*32*256 {
		t.Errorf("the simulator issued for %d threads, and %d executed SASS", issued, threads)
	}
	if shared := running.LoggedTotal(log, "gpgpu_n_shmem_insn"); shared > 2*17*32*256 {
		t.Errorf("%d accesses to shared memory take in the shuffles", shared)
	}
}

// lastCycle runs kernels of timing/machine.cu side by side, and returns when the last one ended.
func lastCycle(t *testing.T, arch int, kernels string, overrides ...string) (end int64) {
	directory := t.TempDir()
	args := append([]string{"run", "-stats", "stats"}, oneCore(overrides...)...)
	args = append(append(args, nvcc.Compile(t, arch, "timing/machine.cu")), strings.Fields(kernels)...)
	cli.Run(directory, args...).Succeeded(t)
	for _, launch := range running.ReadFigures(directory).Launches {
		end = max(end, launch.StartCycle+launch.Cycles)
	}
	return end
}

func TestConfigurationRulesTheTiming(t *testing.T) {
	t.Parallel()
	const (
		pooledPipes = "gpgpu_sub_core_model=0"
		smallL2     = "gpgpu_cache:dl2=S:16:128:4,L:B:m:L:P,A:192:4,32:0,32"
	)
	for name, c := range map[string]struct {
		arch int
		// The second list of overrides is added to the first, and must make the kernels slower.
		kernels, fast, slow string
	}{
		"pipes":       {75, "arithmetic", pooledPipes, "gpgpu_num_sp_units=2"},
		"schedulers":  {75, "arithmetic", pooledPipes, "gpgpu_num_sched_per_core=1"},
		"policy":      {75, "rereading", "gpgpu_scheduler=two_level_active:1:0:1", "gpgpu_scheduler=warp_limiting:2:1"},
		"dual issue":  {61, "mixed", "", "gpgpu_max_insn_issue_per_warp=1"},
		"fetch":       {75, "arithmetic", "", "gpgpu_perfect_inst_const_cache=0"},
		"L1 size":     {75, "rereading", "", "gpgpu_unified_l1d_size=64 gpgpu_shmem_option=48,64"},
		"L1 latency":  {75, "rereading", "", "gpgpu_l1_latency=100"},
		"L2 size":     {75, "rereading", "gpgpu_gmem_skip_L1D=1", smallL2},
		"DRAM":        {75, "rereading", "", "dram_latency=500"},
		"shared core": {75, "rereading rereading", "gpgpu_concurrent_kernel_sm=1", "gpgpu_concurrent_kernel_sm=0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fast := lastCycle(t, c.arch, c.kernels, strings.Fields(c.fast)...)
			slow := lastCycle(t, c.arch, c.kernels, strings.Fields(c.fast+" "+c.slow)...)
			t.Logf("%d cycles, and %d with %s", fast, slow, c.slow)
			if slow < fast+fast/20 {
				t.Error("that is not slower")
			}
		})
	}
}

// Lines that are evicted as soon as they arrive make the simulator's own L1 hang.
func TestThrashedCacheGoesOn(t *testing.T) {
	t.Parallel()
	lastCycle(t, 75, "thrashing", "gpgpu_perfect_mem=1", "gpgpu_adaptive_cache_config=0",
		"gpgpu_l1_cache_write_ratio=0", "gpgpu_cache:dl1=S:4:128:2,L:T:m:L:L,A:256:32,16:0,32")
}

func TestEditedUnitsTakeEffect(t *testing.T) {
	t.Parallel()
	directory, app := t.TempDir(), nvcc.Compile(t, 70, "timing/units.cu")
	cli.Run(directory, "convert", "-o", "code/", app).Succeeded(t)
	path := must.Get(filepath.Glob(directory + "/code/*.ptxplus"))[0]
	text := files.Read(path)
	line := regexp.MustCompile(`(?m)^\.unit special_function .*$`)

	files.Write(path, line.ReplaceAllString(text, ".unit special_function pipe=sfu work=sfu latency=50 interval=16"))
	measured := measureUnits(t, 70, append(oneCore(), "-code", directory+"/code")...)
	expectNear(t, measured, map[string]float64{"mufu_latency": 50, "mufu_interval": 4}, 0.05)

	files.Write(path, line.ReplaceAllString(text, ".unit special_function pipe=sfu work=sfu latency=soon interval=16"))
	running.RunSmall(directory, "-code", "code", app).Failed(t, 1, ".unit special_function has latency=soon")
}

func TestLaterArchitecturesHaveTheirGPUsSizes(t *testing.T) {
	t.Parallel()
	// What deviceQuery prints for an A100, an RTX 4090 and an H100.
	for arch, want := range map[int]string{
		80: "108 multiprocessors, 167936 bytes of shared memory, 41943040 of L2",
		89: "128 multiprocessors, 102400 bytes of shared memory, 75497472 of L2",
		90: "132 multiprocessors, 233472 bytes of shared memory, 52428800 of L2",
	} {
		app := nvcc.Compile(t, arch, "timing/machine.cu")
		result := cli.Run(t.TempDir(), "run", "-set", "gpgpu_kernel_launch_latency=0", app, "arithmetic").Succeeded(t)
		expect.Contains(t, result.Stdout, want)
	}
}

func TestPTXRunsOnMoreThanEightyMultiprocessors(t *testing.T) {
	t.Parallel()
	app := nvcc.Compile(t, 80, nvcc.WithPTX(80), "timing/generic.cu")
	running.Passes(t, "-ptx", "-set", "gpgpu_kernel_launch_latency=0", app)
}
