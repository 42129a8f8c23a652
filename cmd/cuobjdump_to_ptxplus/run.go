package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/cmd/internal/run"
)

// runOptions are the command line of `run`.
type runOptions struct {
	run.Options
	stats, profile string
	command        []string
}

// flags defines the options, which `sweep` takes too.
func (o *runOptions) flags() *command {
	c := newCommand("run [options] COMMAND [ARG...]")
	c.StringVar(&o.GPU, "gpu", "", "simulate the GPU `NAME` that the command gpus lists, or that a file describes")
	c.StringVar(&o.Config, "config", "", "use the simulator's tested configuration `NAME`, or a directory's")
	c.Func("set", "override a simulator's option with `NAME=VALUE`; may be repeated", func(text string) error {
		option, err := gpu.ParseOption(text)
		o.Overrides = append(o.Overrides, option)
		return err
	})
	c.BoolVar(&o.Functional, "functional", false, "execute without timing, which needs no simulator")
	c.BoolVar(&o.PTX, "ptx", false, "run the program's PTX instead of its machine code")
	c.BoolVar(&o.Scoreboard, "scoreboard", false, "issue by the simulator's scoreboard, not by the SASS's schedule")
	c.BoolVar(&o.Sample, "sample", false, "time only enough of the launches to estimate them all")
	c.BoolVar(&o.Cold, "cold", false, "time each launch alone and with empty caches, as Nsight Compute does")
	c.Func(
		"launches",
		"time, count and trace only the launches of a `LIST`, such as 3,10-12 or first",
		o.Selection.AddLaunches,
	)
	c.Func("kernels", "time, count and trace only the kernels that match a `REGEXP`", func(text string) (err error) {
		o.Selection.Kernels, err = regexp.Compile(text)
		return err
	})
	c.Func(
		"ranges",
		"time, count and trace only within the NVTX ranges that match a `REGEXP`",
		func(text string) (err error) {
			o.Selection.Ranges, err = regexp.Compile(text)
			return err
		},
	)
	c.StringVar(&o.Code, "code", "", "run the PTXPlus files that convert wrote to `DIR`")
	c.StringVar(&o.Log, "log", "", "write the simulator's own output to `FILE`")
	c.StringVar(&o.stats, "stats", "", "write the figures to `FILE` as JSON")
	c.StringVar(&o.profile, "profile", "", "write a pprof profile to `FILE`")
	c.StringVar(&o.Trace, "trace", "", "write traces for Accel-Sim to `DIR`")
	c.StringVar(&o.Files, "files", "", "keep the files that the configuration asks for under `DIR`")
	return c
}

func parseRun(args []string) (*runOptions, error) {
	o := &runOptions{}
	c := o.flags()
	if err := c.parse(args, true); err != nil {
		return nil, err
	}
	o.Arch, o.command, o.Profile = c.arch, c.Args(), o.profile != ""
	o.Counted = o.stats != "" || o.Profile
	// A trace needs no timing, so one that is all the user asks for is written without a simulator too.
	if o.Trace != "" && !o.Counted && !o.Scoreboard && o.Log == "" && !gpgpusim.IsNamed() {
		o.Functional = true
	}
	if conflict := o.conflict(); conflict != "" {
		return nil, usageError{conflict, c.usage()}
	}
	return o, nil
}

// conflict says which of the options cannot go together, or "".
func (o *runOptions) conflict() string {
	switch {
	case o.Arch.Tesla():
		return "the simulator runs sm_1x code by itself; `run` is for sm_50 and later"
	case o.GPU != "" && o.Config != "":
		return "-gpu and -config each describe a whole GPU, so give only one of them"
	case o.Functional && (o.Cold || o.Sample):
		return "-cold and -sample need a timed run"
	case o.Functional && o.Scoreboard:
		return "-scoreboard needs a timed run"
	case o.Functional && o.PTX && o.Counted:
		return "with -ptx, -stats needs a timed run"
	case o.Functional && o.Selection.Restricts() && o.Trace == "" && !o.Counted:
		return "-launches and -kernels need a timed run, or -stats, -profile or -trace"
	case o.PTX && (o.Sample || o.Profile || o.Scoreboard || o.Trace != "" || o.Code != ""):
		return "-sample, -profile, -scoreboard, -trace and -code need a run of machine code"
	}
	return ""
}

// checkOutputs comes first, because a simulation can take hours.
func (o *runOptions) checkOutputs(program string) error {
	var earlier []string
	for _, path := range []string{o.Log, o.stats, o.profile} {
		if path == "" {
			continue
		}
		if slices.Contains(earlier, filepath.Clean(path)) && !output.IsStream(path) {
			return fmt.Errorf("%s: is named for two outputs", path)
		}
		if err := output.CheckWritable(path, slices.Concat(earlier, []string{program}, o.command[1:])...); err != nil {
			return err
		}
		earlier = append(earlier, filepath.Clean(path))
	}
	return nil
}

func runCommand(args []string) error {
	options, err := parseRun(args)
	if err != nil {
		return err
	}
	if runtime.GOOS != "linux" {
		return errors.New("`run` needs Linux, as CUDA 12 programs do")
	}
	program, err := findProgram(options.command[0])
	if err != nil {
		return err
	}
	usesCUDA, err := checkLinkage(program)
	if err = errors.Join(err, options.checkOutputs(program)); err != nil {
		return err
	}
	// A closed pipe on standard error must not end us before we have written the figures and cleaned up.
	if !signal.Ignored(syscall.SIGPIPE) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	}
	command := &exec.Cmd{Path: program, Args: options.command, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	watcher := newWatcher(options)
	outcome, err := run.Run(command, options.Options, watcher)
	if outcome.Command == nil {
		if outcome.Signal != nil {
			return endedBy(outcome.Signal)
		}
		return err
	}
	status := outcome.Command.Sys().(syscall.WaitStatus)
	written := watcher.finish(outcome.Processes, err == nil && status.Exited())
	err = errors.Join(err, written)
	if outcome.Signal != nil && status.Signaled() {
		// A shell stops a loop at Ctrl-C only if its command dies of that.
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return endedBy(status.Signal())
	}
	if err != nil {
		return err
	}
	if len(outcome.Processes) == 0 && !usesCUDA {
		fmt.Fprintf(os.Stderr, "%s never reached the simulated GPU: none of its processes used CUDA, "+
			"or they lost LD_PRELOAD from their environment\n", options.command[0])
		if outcome.Command.Success() {
			return programEnded{status: 1}
		}
	}
	if status.Signaled() {
		return endedBy(status.Signal())
	}
	return programEnded{status: status.ExitStatus()}
}

// findProgram looks a bare name up as a shell would, and then in the working directory.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		if local, err := exec.LookPath("./" + name); err == nil {
			return local, nil
		}
	}
	return path, err
}

// checkLinkage reports whether a program is linked with CUDA. It is an error if it has NVIDIA's runtime built in, and
// the library cannot replace that.
func checkLinkage(program string) (bool, error) {
	file, err := elf.Open(program)
	if err != nil {
		// It may be a script.
		return false, nil
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	if slices.ContainsFunc(libraries, func(name string) bool { return strings.HasPrefix(name, "libcuda") }) {
		return true, nil
	}
	if file.Section(".nvFatBinSegment") == nil {
		return false, nil
	}
	const advice = "link it with `nvcc --cudart shared`, or in CMake with CMAKE_CUDA_RUNTIME_LIBRARY=Shared"
	if file.Machine != elf.EM_X86_64 {
		return false, fmt.Errorf("%s: has NVIDIA's runtime built in, which can be replaced only on x86-64; %s",
			program, advice)
	}
	if file.SectionByType(elf.SHT_SYMTAB) == nil {
		return false, fmt.Errorf("%s: has NVIDIA's runtime built in, and no symbols to replace it by; "+
			"do not strip it, or %s", program, advice)
	}
	return true, nil
}

// programEnded is how the command ended, for this process to end in the same way.
type programEnded struct {
	status int
	// signal is 0 unless one killed it.
	signal syscall.Signal
}

func endedBy(s os.Signal) programEnded {
	number := s.(syscall.Signal)
	return programEnded{128 + int(number), number}
}

func (e programEnded) Error() string { return fmt.Sprint("the program ended with status ", e.status) }

// imitate does not return. Go would print a trace for some signals, so a shell takes over to receive one.
func (e programEnded) imitate() {
	if e.signal != 0 {
		script := fmt.Sprintf("ulimit -c 0; kill -%d $$", int(e.signal))
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", script}, nil)
	}
	os.Exit(e.status)
}
