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
	mostInstructions     = 30e6
	mostCycles           = 300e3
	instructionTolerance = 0.05
	// patience is for a program that gets to no further kernel.
	patience = 60 * time.Second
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
		if r["gpu"] == gpu && r["thread_instructions"] != "" && r.number("thread_instructions") <= mostInstructions &&
			r.number("cycles") <= mostCycles {
			wanted[r["program"]] = append(wanted[r["program"]], r)
		}
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, program := range slices.Sorted(maps.Keys(wanted)) {
		group.Go(func() error {
			launches := firstLaunches(b, gpu, filepath.Join(programs, program+"-cuda"), wanted[program])
			mutex.Lock()
			defer mutex.Unlock()
			for _, r := range wanted[program] {
				work, ran := launches[r["kernel"]]
				if ratio := float64(work.SASS) / r.number("thread_instructions"); math.Abs(
					ratio-1,
				) <= instructionTolerance {
					results = append(results, kernelResult{r, work})
				} else {
					fmt.Printf("left out\t%s\t%s\t%.60s\tran=%v\tinstructions=%.2f\n", gpu, program, r["kernel"], ran, ratio)
				}
			}
			return nil
		})
	}
	must.Do(group.Wait())
	return results
}

var programInMakefile = regexp.MustCompile(`(?m)^(?:program|EXE|TARGET)\s*:?=\s*(\S+)`)

// firstLaunches runs a program until it has launched each of some kernels.
func firstLaunches(b *testing.B, gpu, directory string, kernels []row) map[string]running.Work {
	makefile, _ := os.ReadFile(filepath.Join(directory, "Makefile"))
	program := "main"
	if match := programInMakefile.FindSubmatch(makefile); match != nil {
		program = string(match[1])
	}
	var names []string
	for _, r := range kernels {
		names = append(names, regexp.QuoteMeta(r["kernel"]))
	}
	figures := b.TempDir()
	command := exec.Command(cli.Binary(), "run", "-gpu", gpu, "-cold", "-launches", "first",
		"-kernels", "^("+strings.Join(names, "|")+")$", "-stats", figures+"/stats", "./"+program)
	command.Args = append(command.Args, strings.Fields(kernels[0]["arguments"])...)
	command.Dir = directory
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
