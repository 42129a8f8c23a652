package main

import (
	"fmt"
	"path/filepath"
	"slices"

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

const runDescription = `Run COMMAND with its CUDA code on a simulated GPU, and print each kernel's figures.
A timed run needs a build of GPGPU-Sim 4.2 at GPGPUSIM_ROOT. Every run needs a C++ compiler (CXX)
and the CUDA toolkit (CUDA_INSTALL_PATH, or cuobjdump on PATH).
Without -gpu or -config, the GPU is ./gpgpusim.config, or else a default for the architecture.`

// flags defines the options, which `sweep` takes too.
func (o *runOptions) flags() *command {
	c := newCommand("run [options] COMMAND [ARG...]", runDescription)

	c.archVar(&o.Arch, "run the code for `sm_NN`, and not what the program or the GPU suggests")
	c.StringVar(&o.GPU, "gpu", "", "simulate `GPU`: a name that gpus lists, or a file in the format that it prints")
	c.StringVar(&o.Config, "config", "", "use the gpgpusim.config in `DIR`, or the tested configuration of that name")
	c.Func("set", "override an option of the simulator with `NAME=VALUE`; may be repeated", o.addOverride)

	c.BoolVar(&o.Functional, "functional", false, "execute without timing, which needs no simulator")
	c.BoolVar(&o.PTX, "ptx", false, "run the program's PTX instead of its machine code")
	c.StringVar(&o.Code, "code", "", "run the PTXPlus files that convert wrote to `DIR`")
	c.BoolVar(&o.Scoreboard, "scoreboard", false, "issue by the simulator's scoreboard, not by the SASS's schedule")
	c.BoolVar(&o.Sample, "sample", false, "time a sample of the launches, and estimate the rest")
	c.BoolVar(&o.Cold, "cold", false, "time each launch alone and with empty caches, as Nsight Compute does")

	const only = "time, count and trace only "
	c.Func("launches", only+"the launches in `LIST`: 3,10-12,20- or first (of each kernel)", o.Selection.AddLaunches)
	c.regexpVar(&o.Selection.Kernels, "kernels", only+"the kernels that match `REGEXP`")
	c.regexpVar(&o.Selection.Ranges, "ranges", only+"within the NVTX ranges that match `REGEXP`")

	c.StringVar(&o.Log, "log", "", "write the simulator's own output to `FILE`")
	c.StringVar(&o.stats, "stats", "", "write the figures to `FILE` as JSON")
	c.StringVar(&o.profile, "profile", "", "write a pprof profile to `FILE`")
	c.StringVar(&o.Trace, "trace", "", "write traces for Accel-Sim to `DIR`")
	c.StringVar(&o.Files, "files", "", "keep the simulator's other files, such as power reports, under `DIR`")
	return c
}

func (o *runOptions) addOverride(text string) error {
	option, err := gpu.ParseOption(text)
	o.Overrides = append(o.Overrides, option)
	return err
}

func parseRun(args []string) (*runOptions, error) {
	o := &runOptions{}
	c := o.flags()
	if err := c.parseWithProgram(args); err != nil {
		return nil, err
	}
	o.command = c.Args()
	o.Profile = o.profile != ""
	o.Counted = o.stats != "" || o.Profile
	// A trace needs no timing. If the user asks for nothing else and has no simulator, the run is functional.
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
		return "-launches, -kernels and -ranges need a timed run, or -stats, -profile or -trace"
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
