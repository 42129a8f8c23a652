//go:build simulator

package timing

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestFiguresAgreeWithTheSimulatorsLog(t *testing.T) {
	t.Parallel()
	for mode, option := range map[string]string{"sass": "-ptx=false", "ptx": "-ptx"} {
		directory := t.TempDir()
		app := nvcc.Compile(t, 75, "-lineinfo", nvcc.WithPTX(75), "planted.cu")
		result := running.RunSmall(directory, option, "-log", "log", "-set", "gpgpu_kernel_launch_latency=700", app)
		table := result.Succeeded(t).Stderr
		figures, log := running.ReadFigures(directory), files.Read(directory+"/log")
		k := figures.Kernels[0]
		for name, got := range map[string]int64{
			"gpu_tot_sim_cycle": k.Cycles, "gpu_tot_sim_insn": k.Simulated, "L1D_total_cache_accesses": k.L1Accesses,
			"L2_total_cache_accesses": k.L2Accesses, "L2_total_cache_misses": k.L2Misses,
		} {
			if want := running.LoggedTotal(log, name); got != want {
				t.Errorf("%s: the log's %s is %d, but ours is %d", mode, name, want, got)
			}
		}
		// Two launches of 64 threads go through 300 rounds.
		instructions := max(k.SASS, k.Simulated)
		if k.Launches != 2 || instructions < 2*64*300 || figures.LineInstructions < instructions ||
			figures.Mode != mode || !figures.Finished || figures.Arch != "sm_75" ||
			figures.Launches[1].Block != [3]int{64, 1, 1} {
			t.Errorf("%+v", figures)
		}
		row := fmt.Sprintf("2 %d 1400 %d %.2f ", k.Cycles, instructions, float64(instructions)/float64(k.Cycles))
		expect.Contains(t, strings.Join(strings.Fields(table), " "), row)
	}
}

// MALLOC_PERTURB_ has the C library fill all that it allocates, as a program's earlier work might.
func TestFiguresDoNotDependOnTheHeap(t *testing.T) {
	t.Parallel()
	var cycles []int64
	for _, filling := range []string{"0", "90"} {
		directory := t.TempDir()
		running.RunSmall(directory, "env", "MALLOC_PERTURB_="+filling, running.Experiment(t), "gather", "300").
			Succeeded(t)
		expect.Files(t, directory, "stats")
		cycles = append(cycles, running.ReadFigures(directory).Launches[0].Cycles)
	}
	if cycles[0] != cycles[1] {
		t.Errorf("the cycles are %v", cycles)
	}
}

func TestOverlappingLaunchesHaveTheirOwnFigures(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	running.RunSmall(directory, running.Experiment(t), "overlap").Succeeded(t)
	launches := running.ReadFigures(directory).Launches
	short, long := launches[0], launches[1]
	// One loops four times as often as the other.
	instructions, cycles := float64(long.SASS)/float64(short.SASS), float64(long.Cycles)/float64(short.Cycles)
	if short.Launch != 2 || short.Stream == long.Stream || short.StartCycle >= long.StartCycle+long.Cycles ||
		instructions < 3.9 || instructions > 4 || cycles < 3 || cycles > 4 {
		t.Errorf("%+v", launches)
	}
}

func TestProfileFindsThePlantedLines(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	app := nvcc.Compile(t, 75, "-lineinfo", nvcc.WithPTX(75), "planted.cu")
	table := running.RunSmall(directory, "-profile", "profile", "-set", "gpgpu_flush_l2_cache=1", app).
		Succeeded(t).
		Stderr
	_, hottest, _ := strings.Cut(table, "hottest lines\n")
	expect.Contains(t, strings.Split(hottest, "\n")[0], running.LineMarked("planted.cu", "hot"))
	k, totals := running.ReadFigures(directory).Kernels[0], running.ProfileTotals(directory)
	// Two launches of two warps each send 32 lanes to one bank.
	if totals["instructions"] != k.SASS || totals["ptxplus_instructions"] != k.PTXPlus ||
		totals["bank_conflicts"] != 2*2*31 || totals["l2_misses"] == 0 || totals["l2_misses"] > k.L2Misses {
		t.Errorf("the profile's totals are %v, for %+v", totals, k)
	}
	planted := map[string]string{"latency": "hot", "bank_conflicts": "conflict", "divergence": "divergent"}
	for measure, comment := range planted {
		expect.Contains(t, running.TopLine(directory, measure), running.LineMarked("planted.cu", comment))
	}
	expect.Contains(t, cli.Tool("go", "tool", "pprof", "-list", "planted", directory+"/profile"), "x = __sinf(x);")
}

func TestProfileGivesAddressesWithoutDebugInformation(t *testing.T) {
	t.Parallel()
	directory, app := t.TempDir(), nvcc.Compile(t, 75, "planted.cu")
	running.RunSmall(directory, "-profile", "profile", app).Succeeded(t)
	top := running.TopLine(directory, "bank_conflicts")
	address := regexp.MustCompile(`planted sass@0x(\w+)`).FindStringSubmatch(top)
	if address == nil || !regexp.MustCompile(`/\*0*`+address[1]+`\*/\s+LDS`).MatchString(nvcc.Listing(app)) {
		t.Errorf("the conflict is not at an LDS: %s", top)
	}
}

func TestProfilePutsABarrierOnTop(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	running.RunSmall(directory, "-profile", "profile", running.Experiment(t), "barrier").Succeeded(t)
	for _, measure := range []string{"latency", "stalls", "stall_barrier"} {
		expect.Contains(t, running.TopLine(directory, measure), running.LineMarked("experiment.cu", "barrier"))
	}
}

func TestProfileCountsWriteBacks(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	running.RunSmall(directory, "-profile", "profile",
		"-set", "gpgpu_cache:dl2=S:8:128:16,L:B:m:L:L,A:192:4,32:0,32", running.Experiment(t), "fill").Succeeded(t)
	const sector = 32
	traffic := running.ProfileTotals(directory)["dram_traffic"]
	writes := running.ReadFigures(directory).Launches[0].DRAMWrites
	// The kernel only writes, eight times as much as L2 holds. What is left there or in a queue is not counted.
	if traffic < 384<<10 || traffic > 448<<10 || traffic != sector*writes {
		t.Errorf("%d bytes in %d writes", traffic, writes)
	}
}
