//go:build cuda || simulator

package runtime

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// runtimeProgram builds a program of testdata/runtime for sm_75.
func runtimeProgram(t *testing.T, name string, options ...string) string {
	return nvcc.Compile(t, 75, append(options, "../runtime/"+name+".cu")...)
}

// toolkitLibrary gives the options that link one of the toolkit's libraries, and let the program find it.
func toolkitLibrary(pattern, name string) []string {
	for _, directory := range []string{"lib64", "targets/*/lib"} {
		found := must.Get(filepath.Glob(filepath.Join(os.Getenv("CUDA_INSTALL_PATH"), directory, pattern)))
		if len(found) > 0 {
			return []string{"-L" + filepath.Dir(found[0]), "-l" + name, "-Xlinker", "-rpath=" + filepath.Dir(found[0])}
		}
	}
	return []string{"-l" + name}
}

func TestRuntimeServesKernels(t *testing.T) {
	for _, stream := range []string{"legacy", "per-thread"} {
		t.Run(stream, func(t *testing.T) {
			running.InBothModes(t, func(t *testing.T, mode string) {
				result := running.Passes(t, mode, runtimeProgram(t, "host", "--default-stream", stream))
				expect.Contains(t, result.Stdout, "heap holds 5\n")
			})
		})
	}
}

func TestRuntimeOverlapsStreamsAlikeInEveryRun(t *testing.T) {
	running.NeedSimulator(t)
	args := []string{running.TimedIfPossible(), runtimeProgram(t, "host", "--default-stream", "legacy"), "times"}
	first := running.Passes(t, args...).Stdout
	expect.Same(t, "the second run", first, running.Passes(t, args...).Stdout)
	var together, apart float64
	must.Get(fmt.Sscanf(first, "times %f %f", &together, &apart))
	if apart > 0.75*together {
		t.Errorf("two kernels take %g ms in one stream, and %g ms in two", together, apart)
	}
}

func TestRuntimeGivesAFaultsError(t *testing.T) {
	faults := []string{"IllegalAddress", "MisalignedAddress", "IllegalAddress", "LaunchFailure", "Assert"}
	running.InBothModes(t, func(t *testing.T, mode string) {
		program := runtimeProgram(t, "faults", "-lineinfo")
		for number, name := range faults {
			result := cli.Run(t.TempDir(), "run", mode, program, fmt.Sprint(number))
			result.Failed(t, 1, "misbehave", "faults.cu", "thread [3,0,0]")
			expect.Contains(t, result.Stdout, "PASS cudaError"+name)
		}
	})
}

// PTXPLUS_TOOLKITS lists the nvcc of other releases, such as 11.8 and 13, separated by colons.
func TestRuntimeFitsEachRelease(t *testing.T) {
	running.Passes(t, "-functional", runtimeProgram(t, "release"))
	for _, compiler := range filepath.SplitList(os.Getenv("PTXPLUS_TOOLKITS")) {
		for stream, linkage := range map[string]string{"legacy": "static", "per-thread": "shared"} {
			program := filepath.Join(t.TempDir(), "release")
			compile := exec.Command(compiler, "-arch=sm_75", "--cudart", linkage, "--default-stream", stream,
				"-o", program, "../testdata/runtime/release.cu")
			cli.Finish(compile).Succeeded(t)
			running.Passes(t, "-functional", program)
		}
	}
}

func TestRuntimeLoadsModulesForTheDriverAPI(t *testing.T) {
	nvcc.Need(t)
	libraries := append(toolkitLibrary("libnvrtc.so", "nvrtc"), toolkitLibrary("stubs/libcuda.so", "cuda")...)
	program := runtimeProgram(t, "driver", libraries...)
	modules := []string{must.Get(filepath.Abs("../testdata/runtime/module.cu"))}
	for _, kind := range []string{"-cubin", "-fatbin"} {
		modules = append(modules, runtimeProgram(t, "module", kind))
	}
	running.InBothModes(t, func(t *testing.T, mode string) {
		for _, module := range modules {
			running.Passes(t, mode, program, module)
		}
	})
}

func TestRuntimeNamesWhatIsOutOfScope(t *testing.T) {
	nvcc.Need(t)
	program := runtimeProgram(t, "out_of_scope", append(toolkitLibrary("libcurand.so", "curand"), "-rdc=true")...)
	expect.Contains(t, running.Passes(t, "-functional", program, "child").Stdout, "PASS 42")
	parent := cli.Run(t.TempDir(), "run", "-functional", program, "parent")
	parent.Failed(t, 1, "launches from the device")
	if strings.Contains(parent.Stdout, "PASS") {
		t.Error("the program went on after a kernel that cannot run")
	}
	// This one ignores its error, and ends with status 0.
	cli.Run(t.TempDir(), "run", "-functional", program, "curand").Failed(t, 1, "cuRAND's host API")
}

func TestRuntimeSaysWhatPTXCannotRun(t *testing.T) {
	running.NeedSimulator(t)
	causes := map[string]string{
		"no texture or surface objects": runtimeProgram(t, "beyond_ptx", nvcc.WithPTX(75)),
		"cannot read the program's PTX": runtimeProgram(t, "beyond_ptx", nvcc.WithPTX(75), "-DRELEASE"),
	}
	for cause, program := range causes {
		cli.Run(t.TempDir(), "run", "-ptx", "-functional", program).Failed(t, 1, cause, "leave out -ptx")
	}
}

func TestRuntimePassesArgumentsInPTX(t *testing.T) {
	running.NeedSimulator(t)
	running.InBothModes(t, func(t *testing.T, mode string) {
		running.Passes(t, "-ptx", mode, runtimeProgram(t, "call", nvcc.WithPTX(75)))
	})
}

func TestEachArchitectureHasItsLimits(t *testing.T) {
	app := nvcc.Compile(t, 50, nvcc.WithPTX(50), "../runtime/limits.cu")
	archs := []int{50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 120}
	nvcc.EachArchitecture(t, archs, func(t *testing.T, arch int) {
		name := fmt.Sprint("sm_", arch)
		expect.Contains(t, running.Passes(t, "-functional", "-arch", name, app).Stdout, name)
	})
}
