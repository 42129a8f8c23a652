//go:build cuda || simulator

package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestRunAScriptOfSeveralPrograms(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	directory := t.TempDir()
	// The last one outlives the script.
	const script = `"$0" alternate 3 && "$1" once && { "$0" alternate 1 >late & }
		until [ -e log.3 ]; do sleep 0.01; done`
	result := running.RunSmall(directory, "-log", "log", "-trace", "traces", "sh", "-c", script,
		running.Experiment(t), nvcc.Compile(t, 80, "process.cu")).Succeeded(t)
	expect.Contains(t, result.Stderr, "process 1: ", "second::scale<3>", "process 2: ", "increment", "process 3: ")
	figures := running.ReadFigures(directory)
	if len(figures.Launches) != 5 || figures.Launches[3].Process != 2 || figures.Processes[1].Arch != "sm_80" {
		t.Errorf("%+v", figures)
	}
	expect.Files(t, directory, "late", "log", "log.2", "log.3", "stats", "traces")
	expect.Contains(t, files.Read(directory+"/traces/process-2/kernel-1.traceg"), "increment")
}

func TestRunPythonWithALibrary(t *testing.T) {
	t.Parallel()
	const script = `
import ctypes, sys
count = ctypes.c_int()
assert ctypes.CDLL("libcudart.so").cudaGetDeviceCount(ctypes.byref(count)) == 0 and count.value == 1
values = (ctypes.c_int * 4)(1, 2, 3, 4)
print(ctypes.CDLL(sys.argv[1]).squareAll(values, 4), list(values))`
	directory := t.TempDir()
	library := nvcc.Compile(t, 86, "-lineinfo", "-shared", "-Xcompiler=-fPIC", "plugin.cu")
	result := running.RunSmall(directory, "-profile", "profile", "python3", "-c", script, library).Succeeded(t)
	expect.Same(t, "output", "0 [1, 4, 9, 16]\n", result.Stdout)
	expect.Same(t, "architecture", "sm_86", running.ReadFigures(directory).Arch)
	if running.HasSimulator {
		expect.Contains(t, running.TopLine(directory, "latency"), running.LineMarked("plugin.cu", "square"))
	}
}

func TestRunCompilesPTXAsADriverWould(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	app := nvcc.Cached(files.Read("../testdata/cuda/process.cu")+"only PTX", func(path string) {
		nvcc.Run(t, "../testdata/cuda", "--cudart", "shared", nvcc.WithPTX(70), "process.cu", "-o", path)
	})
	expect.Contains(t, running.RunSmall(directory, app, "once").Succeeded(t).Stdout, "value 1,")
	expect.Same(t, "architecture", "sm_70", running.ReadFigures(directory).Arch)
	running.RunSmall(directory, "-arch", "sm_90", "-trace", ".", app, "once").Succeeded(t)
	// Code for sm_70 has no uniform instructions.
	expect.Contains(t, files.Read(directory+"/kernel-1.traceg"), " ULDC.64 ")
}

func TestRunLaunchesFromAGlobalDestructor(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	for _, code := range []string{"-ptx=false", "-ptx"} {
		result := running.Passes(t, code, running.TimedIfPossible(), running.Experiment(t), "farewell")
		expect.Contains(t, result.Stdout, "farewell 0x1234")
	}
}

func TestRunReportsACommandWithoutCUDA(t *testing.T) {
	t.Parallel()
	cli.Run(t.TempDir(), "run", "-functional", "true").Failed(t, 1, "true never reached the simulated GPU")
	cli.Run(t.TempDir(), "run", "-functional", "sh", "-c", "exit 3").Failed(t, 3, "sh never reached the simulated GPU")
}

func TestRunFailsWhenAnOutputIsFull(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	must.Do(os.Symlink("/dev/full", filepath.Join(directory, "kernelslist.g")))
	options := []string{"-stats=/dev/full", "-profile=/dev/full", "-trace=."}
	if running.HasSimulator {
		options = append(options, "-log=/dev/full")
	}
	for _, option := range options {
		result := running.RunSmall(directory, option, running.Experiment(t), "alternate", "2")
		result.Stderr = strings.ToLower(result.Stderr)
		result.Failed(t, 1, "no space left")
	}
}

func TestRunSurvivesAClosedPipe(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	reader, writer, err := os.Pipe()
	must.Do(err)
	must.Do(reader.Close())
	defer writer.Close()
	command := w.run(running.TimedIfPossible(), "-stats", "stats", "./my app", "once")
	command.Stderr = writer
	if err := command.Run(); err != nil || !running.ReadFigures(w.directory).Finished {
		t.Error("the figures are not whole: ", err)
	}
}
