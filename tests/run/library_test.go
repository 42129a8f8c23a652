//go:build cuda || simulator

package run

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/cpu"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// The copy of the compiled bridge loads a copy of the simulator, in which one function has another name.
func TestRunNamesWhatAForkLacks(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	w := newWorkplace(t)
	maps := cli.Finish(w.run(running.TimedIfPossible(), "./my app", "maps")).Succeeded(t).Stdout
	cache := filepath.Join(t.TempDir(), "a cache: $HOME")
	var bridge, copied string
	for _, name := range []string{"runtime", "bridge"} {
		bridge = regexp.MustCompile(`(/.*)/` + name + `\.so`).FindStringSubmatch(maps)[1]
		copied = filepath.Join(cache, "cuobjdump_to_ptxplus", filepath.Base(bridge))
		must.Do(os.CopyFS(copied, os.DirFS(bridge)))
	}
	simulator := files.Read(bridge + "/simulator.so")
	must.Do(os.Remove(copied + "/simulator.so"))
	runFork := func(renamed string) cli.Outcome {
		files.Write(copied+"/simulator.so", strings.ReplaceAll(simulator, renamed, strings.ToUpper(renamed)))
		command := w.run(running.TimedIfPossible(), "./my app", "once")
		command.Env = append(command.Env, "XDG_CACHE_HOME="+cache)
		return cli.Finish(command)
	}
	runFork("no such function").Succeeded(t)
	runFork("option_parser_cmdline").Failed(t, 1, "this simulator lacks option_parser_cmdline(OptionParser*")
	runFork("ptx_sim_init_perf").Failed(t, 1, "this simulator lacks gpgpu_context::gpgpu_ptx_sim_init_perf()")
}

// A processor without AVX2 gets a library of its own, which must compute the same.
func TestLibraryForOtherProcessors(t *testing.T) {
	t.Setenv("GODEBUG", "cpu.avx2=off")
	for _, program := range []string{"integer", "packed", "float", "half", "memory", "groups", "matrix", "texture"} {
		running.Passes(t, "-functional", nvcc.Compile(t, 80, program+".cu"))
	}
	preloads := func() string { return cli.Run(".", "run", "-functional", "printenv", "LD_PRELOAD").Stdout }
	plain := preloads()
	t.Setenv("GODEBUG", "")
	if cpu.X86.HasAVX2 && preloads() == plain {
		t.Error("both kinds of processor load ", plain)
	}
}

func TestInterruptedCompilationLeavesNothing(t *testing.T) {
	t.Parallel()
	w, cache := newWorkplace(t), t.TempDir()
	compiler := filepath.Join(t.TempDir(), "compiler")
	must.Do(os.WriteFile(compiler, []byte("#!/bin/sh\n: >\"$0.started\"\nsleep 600\n"), 0o777))
	command := w.run("-functional", "./my app", "once")
	command.Env = append(command.Env, "XDG_CACHE_HOME="+cache, "CXX="+compiler)
	must.Do(command.Start())
	expect.Eventually(t, "the compiler", func() bool {
		_, err := os.Stat(compiler + ".started")
		return err == nil
	})
	must.Do(command.Process.Signal(syscall.SIGINT))
	if err := command.Wait(); command.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGINT {
		t.Error("the run ends with ", err)
	}
	expect.Files(t, cache+"/cuobjdump_to_ptxplus")
}
