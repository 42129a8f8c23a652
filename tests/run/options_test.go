//go:build simulator

package run

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestRunTimesTheChosenLaunches(t *testing.T) {
	t.Parallel()
	for options, want := range map[string][]int{
		"-launches 3,5-6":               {3, 5, 6},
		"-launches 7- -launches 1":      {1, 7, 8},
		"-kernels ^second::scale<3>$":   {2, 4, 6, 8},
		"-kernels ^bump$ -launches 2-5": {3, 5},
		"-ptx -launches 2,3":            {2, 3},
		"-kernels absent":               nil,
	} {
		directory := t.TempDir()
		args := append(strings.Fields(options), running.Experiment(t), "alternate", "8")
		result := running.RunSmall(directory, args...).Succeeded(t)
		var got []int
		for _, launch := range running.ReadFigures(directory).Launches {
			got = append(got, launch.Launch)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s times the launches %v, want %v", options, got, want)
		}
		if want == nil {
			expect.Contains(t, result.Stderr, "chose none")
		}
	}
}

func TestRunOverridesOptions(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	files.Write(directory+"/more.config", "-gpgpu_kernel_launch_latency\r\n\"123\" # a comment\r\n")
	app := nvcc.Compile(t, 75, "process.cu")
	result := running.RunSmall(directory, "-set", "gpgpu_n_clusters=5", "-set", "-gpgpu_n_clusters=3",
		"-set", "config=more.config", app, "once").Succeeded(t)
	expect.Contains(t, result.Stdout, " 3 multiprocessors")
	figures := running.ReadFigures(directory)
	process := figures.Processes[0]
	if figures.Launches[0].LaunchLatency != 123 || process.Overrides["gpgpu_n_clusters"] != "3" ||
		process.Configuration != running.SmallGPU() || !strings.Contains(process.Simulator, "4.2") {
		t.Errorf("%+v", figures)
	}
	running.RunSmall(directory, "-set", "gpgpu_n_cluster=3", app, "once").Failed(t, 1, "has no option -gpgpu_n_cluster")
	running.RunSmall(directory, "-set", "gpgpu_max_insn=1e6", app, "once").
		Failed(t, 1, "takes a whole number", "not 1e6")
}

func TestRunLoadsEveryTestedConfiguration(t *testing.T) {
	t.Parallel()
	app := running.Experiment(t)
	for _, entry := range must.Get(os.ReadDir(os.Getenv("GPGPUSIM_ROOT") + "/configs/tested-cfgs")) {
		t.Run(entry.Name(), func(t *testing.T) {
			running.Passes(t, "-config", entry.Name(), "-set", "gpgpu_kernel_launch_latency=0", app, "alternate", "1")
		})
	}
}

func TestRunStopsAtALimit(t *testing.T) {
	t.Parallel()
	for _, options := range []string{
		"-set gpgpu_max_insn=2000", "-set gpgpu_max_cycle=9000 -trace .", "-ptx -set gpgpu_max_insn=2000",
	} {
		directory := t.TempDir()
		args := append(strings.Fields(options), "-log", "log", running.Experiment(t), "endless", "2")
		result := running.RunSmall(directory, args...)
		expect.Contains(t, result.Succeeded(t).Stderr, "spin  (cut short)")
		expect.Contains(t, files.Read(directory+"/log"), "break due to reaching the maximum", "exit detected")
		if strings.Contains(options, "-trace") {
			expect.Files(t, directory, "kernel-1.traceg", "kernel-2.traceg", "kernelslist.g", "log", "stats")
		}
		figures := running.ReadFigures(directory)
		if len(figures.Launches) != 3 || figures.Launches[1].CutShort || !figures.Launches[2].CutShort ||
			!figures.CutShort || figures.Finished || figures.Launches[2].Simulated == 0 || result.Stdout != "" {
			t.Errorf("%s gives %q and %+v", options, result.Stdout, figures)
		}
	}
}

func TestKilledRunKeepsWhatItFinished(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	command := w.run(running.TimedIfPossible(), "-stats", "stats", "-log", "log", running.Experiment(t), "endless", "2")
	must.Do(command.Start())
	defer command.Process.Kill()
	expect.Eventually(t, "two launches", func() bool {
		_, err := os.Stat(w.directory + "/stats")
		return err == nil && len(running.ReadFigures(w.directory).Launches) == 2
	})
	must.Do(command.Process.Kill())
	_ = command.Wait()
	figures := running.ReadFigures(w.directory)
	if figures.Finished || strings.Count(files.Read(w.directory+"/log"), "gpu_sim_cycle") != 2 {
		t.Errorf("the log lacks two reports, or the figures claim to be whole: %+v", figures)
	}
	// The workplace checks at the end that the next run has removed this.
	if len(must.Get(os.ReadDir(w.temporary))) != 1 {
		t.Error("the killed run left nothing, so its removal is not tested")
	}
	cli.Finish(w.run("-functional", "./my app", "once")).Succeeded(t)
}

func TestRunShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	const onTerminal = `
import os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
seen = b""
while b"spin" not in seen:
    seen += os.read(terminal, 4096)
os.write(terminal, b"\x03")
try:
    while text := os.read(terminal, 4096):
        seen += text
except OSError:
    pass
print(seen.decode(), "status", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))`
	w := newWorkplace(t)
	command := w.run(running.TimedIfPossible(), running.Experiment(t), "endless", "2")
	command.Path = must.Get(exec.LookPath("python3"))
	command.Args = append([]string{"python3", "-c", onTerminal}, command.Args...)
	command.Env = append(command.Env, "TERM=xterm")
	shown := cli.Finish(command).Succeeded(t).Stdout
	expect.Contains(t, shown, "launch 3: 0 of 1 blocks, ", " cycles: spin", "  bump", "status -2")
}

func TestRunKeepsTheSimulatorsFiles(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	first, second := directory+"/gpgpusim-files-1", directory+"/gpgpusim-files-2"
	result := running.RunSmall(directory, "-set", "visualizer_enabled=1", running.Experiment(t), "barrier").Succeeded(t)
	expect.Contains(t, result.Stderr, first)
	expect.Contains(t, files.Read(must.Get(filepath.Glob(first + "/gpgpusim_visualizer*"))[0]), "globalcyclecount")

	cli.Run(directory, "run", "-config", "SM7_QV100", "-stats", "stats", "-set", "gpgpu_n_clusters=2",
		"-set", "power_simulation_enabled=1", running.Experiment(t), "barrier").Succeeded(t)
	expect.Contains(t, files.Read(second+"/accelwattch_power_report.log"), "straggler", "kernel_avg_power")
	if running.ReadFigures(directory).Launches[0].Watts <= 0 {
		t.Error("no power is reported")
	}
	expect.Files(t, directory, "gpgpusim-files-1", "gpgpusim-files-2", "stats")
}

func TestRunResumesFromACheckpoint(t *testing.T) {
	t.Parallel()
	directory, app := t.TempDir(), running.Experiment(t)
	files.Write(directory+"/save", "-checkpoint_option 1 -checkpoint_kernel 3 -checkpoint_CTA 0 -checkpoint_CTA_t 0")
	files.Write(directory+"/resume", "-resume_option 1 -resume_kernel 3 -resume_CTA 0 -checkpoint_CTA_t 0")
	saved := cli.Run(directory, "run", "-ptx", "-functional", "-set", "config=save", app, "alternate", "4").Succeeded(t)
	expect.Contains(t, saved.Stderr, "cut short")
	running.RunSmall(directory, "-ptx", "-files", "gpgpusim-files-1", "-set", "config=resume", app, "alternate", "4").
		Succeeded(t)
	if launches := running.ReadFigures(directory).Launches; len(launches) != 2 || launches[0].Launch != 3 {
		t.Errorf("%+v", launches)
	}
	running.RunSmall(directory, "-set", "config=resume", app, "alternate", "4").Failed(t, 1, "use -launches")
}

func TestRunEditedCode(t *testing.T) {
	t.Parallel()
	directory, app := t.TempDir(), running.Experiment(t)
	cli.Run(directory, "convert", "-annotate", "-o", "code/", app).Succeeded(t)
	path := must.Get(filepath.Glob(directory + "/code/*"))[0]
	text := files.Read(path)
	runEdited := func(edited string) cli.Outcome {
		files.Write(path, edited)
		return cli.Run(directory, "run", "-functional", "-code", "code", app, "alternate", "2")
	}
	expect.Contains(t, runEdited(text).Succeeded(t).Stdout, "PASS 0x369c")
	expect.Contains(t, runEdited(strings.ReplaceAll(text, "\n", "\r\n")).Succeeded(t).Stdout, "PASS 0x369c")
	expect.Contains(t, runEdited(strings.ReplaceAll(text, "0x1234", "0x100")).Stdout, "FAIL 0x300")
	runEdited(strings.Replace(text, ".ptxplus ", ".ptxplus 99", 1)).Failed(t, 1, filepath.Base(path), "version")
	runEdited(strings.ReplaceAll(text, "\tadd.", "\tsum.")).Failed(t, 1, filepath.Base(path), "sum.")
	runEdited(strings.ReplaceAll(text, `"spin"`, `"other"`)).Failed(t, 1, "no file has just the sm_75 kernels")
}

func TestRunPTX(t *testing.T) {
	t.Parallel()
	running.InBothModes(t, func(t *testing.T, mode string) {
		app := running.Experiment(t)
		expect.Contains(t, running.Passes(t, "-ptx", mode, app, "services").Stdout, "product 35 0.5\n")
		cli.Run(t.TempDir(), "run", "-ptx", mode, app, "services", "1").Failed(t, 1, "services failed an assertion")
		relocatable := nvcc.Compile(t, 75, "-rdc=true", nvcc.WithPTX(75), "experiment.cu")
		running.Passes(t, "-ptx", mode, relocatable, "alternate", "3")
	})
}

func TestRunNamesTheSimulatorsCrash(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	// The simulator divides by the number of sets.
	running.RunSmall(directory, "-set", "gpgpu_cache:dl1=S:0:128:4,L:T:m:L:L,A:256:32,16:0,32",
		running.Experiment(t), "services").
		Failed(t, 1, "the simulator crashed")
	running.RunSmall(directory, "-set", "gpgpu_cache:dl1=nonsense", running.Experiment(t), "services").
		Failed(t, 1, "the simulator stopped", "cache configuration parsing error")
}
