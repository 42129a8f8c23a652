// Package running calls the `run` command in each of its modes, and reads its figures.
package running

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
)

// Experiment compiles experiment.cu for sm_75, with its lines and its PTX.
func Experiment(t *testing.T) string {
	return nvcc.Compile(t, 75, "-lineinfo", nvcc.WithPTX(75), "experiment.cu")
}

// RunSmall runs in a directory, timed if possible, and has the figures written to "stats" there.
func RunSmall(directory string, args ...string) cli.Outcome {
	return cli.Run(directory, append([]string{"run", TimedIfPossible(), "-stats", "stats"}, args...)...)
}

// SmallGPU is a tested configuration cut down to two multiprocessors, which simulates many times faster.
var SmallGPU = sync.OnceValue(func() string {
	if os.Getenv("GPGPUSIM_ROOT") == "" {
		panic("the simulator suite needs a GPGPU-Sim build at GPGPUSIM_ROOT")
	}
	directory := filepath.Join(cli.Scratch, "small")
	tested := filepath.Join(os.Getenv("GPGPUSIM_ROOT"), "configs/tested-cfgs/SM75_RTX2060")
	must.Do(os.CopyFS(directory, os.DirFS(tested)))
	config := filepath.Join(directory, "gpgpusim.config")
	files.Write(config, files.Read(config)+"\n-gpgpu_n_clusters 2\n-gpgpu_n_mem 2\n-gpgpu_kernel_launch_latency 0\n")
	return directory
})

// InBothModes runs a subtest without timing and, if there is a simulator, one with. The mode is an option of `run`.
func InBothModes(t *testing.T, test func(t *testing.T, mode string)) {
	t.Run("functional", func(t *testing.T) { test(t, "-functional") })
	if HasSimulator {
		t.Run("timed", func(t *testing.T) { test(t, TimedIfPossible()) })
	}
}

// TimedIfPossible is the option for the small GPU or, without a simulator, for no timing.
func TimedIfPossible() string {
	if HasSimulator {
		return "-config=" + SmallGPU()
	}
	return "-functional"
}

// NeedSimulator skips a test in the suite that has none.
func NeedSimulator(t testing.TB) {
	if !HasSimulator {
		t.Skip("skipped: needs the tag simulator")
	}
}

// Passes gives the arguments to `run`, and expects the program to find its own results right.
func Passes(t *testing.T, args ...string) cli.Outcome {
	t.Helper()
	result := cli.Run(t.TempDir(), append([]string{"run"}, args...)...).Succeeded(t)
	expect.Contains(t, result.Stdout, "PASS ")
	return result
}

// Settings turns NAME=VALUE into options of `run`.
func Settings(overrides ...string) (options []string) {
	for _, override := range overrides {
		options = append(options, "-set", override)
	}
	return options
}
