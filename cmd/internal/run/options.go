package run

import (
	"cmp"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/devicecode"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/instlist"
)

// Options say how to simulate. The zero value times every launch of the newest machine code.
type Options struct {
	// Arch is 0 if each process's first device code decides it.
	Arch instlist.Arch
	// GPU is the name of one of ours, or a file. It excludes Config.
	GPU string
	// Config is a directory, or the name of one of the simulator's tested configurations. Empty means the working
	// directory's, or else the default for the architecture.
	Config    string
	Overrides []gpu.Option
	// These are the flags of the same names.
	Functional, PTX, Scoreboard, Cold, Sample bool
	// Counted asks for the figures of a run without timing, and Profile for those of each instruction.
	Counted, Profile bool
	// Selection picks the launches to time and to trace.
	Selection Selection
	// Code is a directory of PTXPlus to run in place of our own translation.
	Code string
	// Log is a file for the simulator's own output, and Trace a directory for traces. Files is where to make a
	// directory for the files that a configuration asks for.
	Log, Trace, Files string
}

func (o *Options) needsSimulator() bool { return !o.Functional || o.PTX }

// resolveOptions reads and checks the files that the options name.
func (r *run) resolveOptions() (err error) {
	if r.GPU != "" {
		r.chosen, err = r.catalog.Named(r.GPU)
	} else {
		r.chosen, err = r.catalog.Chosen(r.Config)
	}
	if err != nil {
		return err
	}
	if r.GPU != "" {
		r.Arch = cmp.Or(r.Arch, r.chosen.Arch())
	}
	if r.Overrides, err = gpu.UserOptions(r.Overrides); err != nil {
		return err
	}
	if !r.needsSimulator() {
		if err := r.catalog.CheckNames(r.Overrides); err != nil {
			return err
		}
	}
	if r.Files, err = filepath.Abs(r.Files); err != nil {
		return err
	}
	if r.Code != "" {
		r.edited, err = devicecode.ReadEdited(r.Code)
	}
	return err
}
