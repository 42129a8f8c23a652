//go:build cuda || simulator

package run

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestWhatFrameworksCall(t *testing.T) {
	t.Parallel()
	app := nvcc.Compile(t, 75, "frameworks.cu")
	running.Passes(t, "-functional", app)

	missing := exec.Command(cli.Binary(), "run", "-functional", app, "missing", "vectors")
	missing.Env = append(os.Environ(), "CALL_MISSING=1")
	outcome := cli.Finish(missing)
	outcome.Failed(t, 1, "cublasStrsm_v2 is not supplied")
	expect.Contains(t, outcome.Stdout, "PASS 2 cases")
}

func TestRangesChooseLaunches(t *testing.T) {
	t.Parallel()
	app, directory := nvcc.Compile(t, 75, "frameworks.cu"), t.TempDir()
	for _, c := range []struct{ ranges, launches, want string }{
		{"^step$", "1-", "[2 3]"},
		{"step", "first", "[2]"},
		{"inner", "1-", "[3]"},
	} {
		running.RunSmall(directory, "-ranges", c.ranges, "-launches", c.launches, app, "ranges").Succeeded(t)
		var chosen []int
		for _, launch := range running.ReadFigures(directory).Launches {
			chosen = append(chosen, launch.Launch)
		}
		expect.Same(t, c.ranges+" "+c.launches, c.want, fmt.Sprint(chosen))
	}
}

func TestStandInsAreTimedOnlyByChoice(t *testing.T) {
	t.Parallel()
	running.NeedSimulator(t)
	app, directory := nvcc.Compile(t, 75, "frameworks.cu"), t.TempDir()
	for _, options := range [][]string{nil, {"-sample"}, {"-launches", "first"}, {"-kernels", "stand_in"}} {
		outcome := running.RunSmall(directory, append(options, app, "vectors")...).Succeeded(t)
		expect.Contains(t, outcome.Stderr, "cublas_stand_in_f64_f64  (a stand-in")
		kernel := running.ReadFigures(directory).Kernels[0]
		isChosen := slices.Contains(options, "-kernels")
		if !kernel.StandIn || isChosen != (kernel.Cycles > 0) {
			t.Errorf("with %v, the figures are %+v", options, kernel)
		}
	}
}

func TestCodeForEveryGPUGetsAValidatedOne(t *testing.T) {
	t.Parallel()
	var others []string
	for _, arch := range []int{61, 80, 120} {
		others = append(others, fmt.Sprintf("-gencode=arch=compute_%d,code=sm_%[1]d", arch))
	}
	app := nvcc.Compile(t, 75, append(others, "experiment.cu")...)
	outcome := cli.Run(t.TempDir(), "run", "-functional", "-stats", "stats", app, "once").Succeeded(t)
	expect.Contains(t, outcome.Stderr, "kernel on A100")
}
