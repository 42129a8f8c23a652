// Package sweep runs a command under each combination of some options, and keeps the results in a directory.
//
// A point's folder is named after all that its figures depend on. So a point that is found there is never stale, and
// one that has become stale is never overwritten.
package sweep

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/gpu"
)

// role is what a sweep does with one of run's flags.
type role int

const (
	passed   role = iota // each point gets it as it is
	varied               // each value makes points of its own
	written              // it names an output, of which each point has its own
	reserved             // the sweep gives it itself
)

const simulatorFlag = "simulator"

func roleOf(flagName string) role {
	switch flagName {
	case "set", "gpu", "config", "arch", simulatorFlag:
		return varied
	case "log", "profile", "trace":
		return written
	case "stats", "files":
		return reserved
	}
	return passed
}

// option is a flag with its values, of which a point gets one.
type option struct {
	flag string
	// name is the simulator's option for -set, and otherwise the flag.
	name     string
	values   []string
	isSwitch bool
}

// arguments spell one of the values for run.
func (o option) arguments(value string) []string {
	switch {
	case o.flag == "set":
		return []string{"-set", o.name + "=" + value}
	case o.isSwitch && value == "true":
		return []string{"-" + o.flag}
	case o.isSwitch:
		return []string{"-" + o.flag + "=" + value}
	}
	return []string{"-" + o.flag, value}
}

// Options say what to vary, and what the results depend on.
type Options struct {
	options []option
	// inputs are read by the command although it does not name them, and ignored are named but are not inputs.
	inputs, ignored []string
}

// Define adds run's flags, and those that describe a sweep, to a set.
func (o *Options) Define(flags, run *flag.FlagSet) {
	run.VisitAll(func(f *flag.Flag) { o.forward(flags, f) })
	flags.Func(simulatorFlag, "use the GPGPU-Sim in `DIR`, not GPGPUSIM_ROOT's"+axisUsage, func(value string) error {
		return o.add(option{flag: simulatorFlag, name: simulatorFlag}, value)
	})
	flags.Func("input", "run points again when the file or directory at `PATH` changes", func(path string) error {
		o.inputs = append(o.inputs, path)
		return nil
	})
	flags.Func("ignore", "ignore changes to `FILE`, although the command names it", func(path string) error {
		o.ignored = append(o.ignored, path)
		return nil
	})
}

const axisUsage = "; repeat it to make an axis"

func (o *Options) forward(flags *flag.FlagSet, f *flag.Flag) {
	usage := f.Usage
	switch roleOf(f.Name) {
	case varied:
		usage = strings.TrimSuffix(usage, "; may be repeated") + axisUsage
	case written:
		usage += ", in each point's folder"
	case reserved:
		usage = "not allowed: each point gets its own, in its folder"
	}
	boolean, known := f.Value.(interface{ IsBoolFlag() bool })
	given := option{flag: f.Name, name: f.Name, isSwitch: known && boolean.IsBoolFlag()}
	define := flags.Func
	if given.isSwitch {
		define = flags.BoolFunc
	}
	define(f.Name, usage, func(value string) error {
		if err := f.Value.Set(value); err != nil {
			return err
		}
		return o.add(given, value)
	})
}

func (o *Options) add(given option, value string) error {
	if given.flag == "set" {
		override, err := gpu.ParseOption(value)
		if err != nil {
			return err
		}
		given.name = override.Name
		_, value, _ = strings.Cut(value, "=")
	}
	switch roleOf(given.flag) {
	case reserved:
		return errors.New("a sweep gives each point its own, in the point's folder")
	case written:
		if err := o.checkOutput(value); err != nil {
			return err
		}
	case varied:
		at := slices.IndexFunc(o.options, func(x option) bool { return x.flag == given.flag && x.name == given.name })
		if at >= 0 && slices.Contains(o.options[at].values, value) {
			return errors.New("that value is given twice")
		}
		if at >= 0 {
			o.options[at].values = append(o.options[at].values, value)
			return nil
		}
	}
	given.values = []string{value}
	o.options = append(o.options, given)
	return nil
}

// checkOutput keeps an output inside its point's folder, and off the other files there.
func (o *Options) checkOutput(name string) error {
	if name != filepath.Base(name) || !filepath.IsLocal(name) || name == "." {
		return errors.New("expected a name without a directory, since it goes into each point's folder")
	}
	taken := []string{statsName, outputName, statusName, inputsName}
	for _, other := range o.options {
		if roleOf(other.flag) == written {
			taken = append(taken, other.values...)
		}
	}
	if slices.Contains(taken, name) {
		return errors.New("a point's folder has another file of that name")
	}
	return nil
}

// combinations gives a value for each option. The last axis varies fastest.
func (o *Options) combinations() ([][]string, error) {
	const most = 10_000
	all := [][]string{nil}
	for _, option := range o.options {
		if len(all)*len(option.values) > most {
			return nil, fmt.Errorf("the sweep has more than %d points", most)
		}
		var longer [][]string
		for _, start := range all {
			for _, value := range option.values {
				longer = append(longer, append(slices.Clone(start), value))
			}
		}
		all = longer
	}
	return all, nil
}
