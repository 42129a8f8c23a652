//go:build simulator

package accuracy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// The rule by which kernels are chosen. It looks at nothing that the timing model computes.
const (
	mostInstructions     = 15e6
	mostCycles           = 300e3
	instructionTolerance = 0.05
	// patience is how long a functional run may take from one of the kernels to the next.
	patience = 10 * time.Second
)

const longKernelCycles = 20e3

// kernelResult is one kernel on hardware and in the simulator.
type kernelResult struct {
	hardware  row
	simulated running.Work
}

func (k kernelResult) cycleError() float64 {
	return float64(k.simulated.Cycles)/k.hardware.number("cycles") - 1
}

// BenchmarkKernels compares each validated GPU with Nsight Compute's figures. docs/accuracy.md says how to set it up.
func BenchmarkKernels(b *testing.B) {
	table := readTable(cli.Setting(b, "PTXPLUS_MEASURED", "a CSV file of Nsight Compute's figures"))
	programs := cli.Setting(b, "PTXPLUS_HECBENCH", "HeCBench's src directory, with the programs built")
	for _, gpu := range []string{"A100", "H100", "RTX3080"} {
		b.Run(gpu, func(b *testing.B) {
			var results []kernelResult
			for b.Loop() {
				results = simulateKernels(b, gpu, programs, table)
			}
			summarize(b, results)
			if *expect.Update {
				files.Write("../../docs/accuracy-"+gpu+".svg", cyclesPlot(gpu, results))
			}
		})
	}
}

func simulateKernels(b *testing.B, gpu, programs string, table table) (results []kernelResult) {
	wanted := map[string][]row{}
	for _, r := range table.rows {
		// These names have the version of the library in them, which is not that of CUDA 12.8.
		isVersioned := strings.Contains(r["kernel"], "_300001_")
		if r["gpu"] == gpu && !isVersioned && r["thread_instructions"] != "" &&
			r.number("thread_instructions") <= mostInstructions &&
			r.number("cycles") <= mostCycles {
			wanted[r["program"]] = append(wanted[r["program"]], r)
		}
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, program := range slices.Sorted(maps.Keys(wanted)) {
		group.Go(func() error {
			p := measuredProgram{gpu, filepath.Join(programs, program+"-cuda"), b.TempDir()}
			chosen := p.reached(wanted[program])
			timed := p.firstLaunches(chosen, "-cold", time.Hour)
			mutex.Lock()
			defer mutex.Unlock()
			for _, r := range chosen {
				work, ran := timed[r["kernel"]]
				if !ran {
					b.Errorf("%s: %s has no figures", program, r["kernel"])
					continue
				}
				// Nsight Compute leaves out the threads that fail a guard, as the simulator does.
				if ratio := float64(work.Simulated) / r.number("thread_instructions"); math.Abs(
					ratio-1,
				) > instructionTolerance {
					fmt.Printf("other code\t%s\t%s\t%.60s\t%.2f\n", gpu, program, r["kernel"], ratio)
					continue
				}
				results = append(results, kernelResult{r, work})
			}
			return nil
		})
	}
	must.Do(group.Wait())
	return results
}

var programInMakefile = regexp.MustCompile(`(?m)^(?:program|EXE|TARGET)\s*:?=\s*(\S+)`)

// measuredProgram is one of HeCBench's on one GPU.
type measuredProgram struct{ gpu, directory, scratch string }

// reached keeps the kernels that the program gets to soon.
func (p measuredProgram) reached(kernels []row) []row {
	counted := p.firstLaunches(kernels, "-functional", patience)
	return slices.DeleteFunc(kernels, func(r row) bool {
		_, ran := counted[r["kernel"]]
		if !ran {
			fmt.Printf("not reached\t%s\t%s\t%.60s\n", p.gpu, r["program"], r["kernel"])
		}
		return !ran
	})
}

// firstLaunches runs the program until it has launched each of some kernels.
func (p measuredProgram) firstLaunches(kernels []row, mode string, patience time.Duration) map[string]running.Work {
	if len(kernels) == 0 {
		return nil
	}
	makefile, _ := os.ReadFile(filepath.Join(p.directory, "Makefile"))
	program := "main"
	if match := programInMakefile.FindSubmatch(makefile); match != nil {
		program = string(match[1])
	}
	var names []string
	for _, r := range kernels {
		names = append(names, regexp.QuoteMeta(r["kernel"]))
	}
	figures := must.Get(os.MkdirTemp(p.scratch, ""))
	command := exec.Command(cli.Binary(), "run", "-gpu", p.gpu, mode, "-launches", "first",
		"-kernels", "^("+strings.Join(names, "|")+")$", "-stats", figures+"/stats", "./"+program)
	command.Args = append(command.Args, strings.Fields(kernels[0]["arguments"])...)
	command.Dir = p.directory
	if command.Start() != nil {
		return nil
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()

	launches := map[string]running.Work{}
	read := func() {
		if _, err := os.Stat(figures + "/stats"); err != nil {
			return
		}
		for _, launch := range running.ReadFigures(figures).Launches {
			launches[launch.Kernel] = launch.Work
		}
	}
	for deadline := time.Now().Add(patience); ; {
		select {
		case <-ended:
			read()
			return launches
		case <-time.After(100 * time.Millisecond):
		}
		before := len(launches)
		if read(); len(launches) > before {
			deadline = time.Now().Add(patience)
		}
		if len(launches) == len(kernels) || time.Now().After(deadline) {
			// It may have ended by itself just now.
			_ = command.Process.Signal(syscall.SIGTERM)
		}
	}
}

func summarize(b *testing.B, results []kernelResult) {
	if len(results) == 0 {
		b.Fatal("no kernel met the rule")
	}
	slices.SortFunc(results, func(x, y kernelResult) int { return cmp.Compare(x.cycleError(), y.cycleError()) })
	var all, long, near, dram []float64
	programs := map[string]bool{}
	for _, k := range results {
		fmt.Printf("kernel\t%s\t%s\t%s\tcycles=%d\terror=%+.1f%%\tdram_bytes=%d\twarp_instructions=%d\tstalls=%v\n",
			k.hardware["gpu"], k.hardware["program"], k.hardware["kernel"], k.simulated.Cycles, 100*k.cycleError(),
			k.simulated.DRAMBytes, k.simulated.Warp, k.simulated.Stalls)
		programs[k.hardware["program"]] = true
		percent := 100 * math.Abs(k.cycleError())
		all = append(all, percent)
		if k.hardware.number("cycles") > longKernelCycles {
			long = append(long, percent)
		}
		if percent <= 25 {
			near = append(near, percent)
		}
		dram = append(dram, 100*math.Abs(float64(k.simulated.DRAMBytes)/k.hardware.number("dram_bytes")-1))
	}
	slices.Sort(dram)
	b.ReportMetric(float64(len(all)), "kernels")
	b.ReportMetric(float64(len(programs)), "programs")
	b.ReportMetric(stat.Mean(all, nil), "%error")
	b.ReportMetric(100*float64(len(near))/float64(len(all)), "%within-25")
	b.ReportMetric(float64(len(long)), "long-kernels")
	b.ReportMetric(stat.Mean(long, nil), "%long-error")
	b.ReportMetric(dram[len(dram)/2], "%dram-error")
}
