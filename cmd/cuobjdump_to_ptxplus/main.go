// Cuobjdump_to_ptxplus turns NVIDIA machine code into PTXPlus for GPGPU-Sim.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"cuobjdump_to_ptxplus/cmd/libptxplus"
	"cuobjdump_to_ptxplus/instlist"
)

const name = "cuobjdump_to_ptxplus"

const usage = `Usage:
  cuobjdump_to_ptxplus run [options] APP [ARG...]   simulate a CUDA program's machine code
  cuobjdump_to_ptxplus sweep -o DIR [options] APP   run each combination of options, on all cores
  cuobjdump_to_ptxplus compare [options] INPUT...   tell the speed-ups of -stats files or of a sweep
  cuobjdump_to_ptxplus convert [options] INPUT...   write the PTXPlus of binaries or listings
  cuobjdump_to_ptxplus check [options] INPUT...     tell which kernels convert, and their expansion
  cuobjdump_to_ptxplus gpus [-config] [NAME]        list the GPUs that run simulates, or print one
  cuobjdump_to_ptxplus header                       print ptxplus.h, for your own code in the simulator
  cuobjdump_to_ptxplus PTX SASS ELF OUT             convert one module, as GPGPU-Sim calls it
  cuobjdump_to_ptxplus -version

Add -h after a command for its options. Architectures: ` + instlist.SupportedArchs + ".\n"

// usageError is a wrong command line.
type usageError struct{ message, usage string }

func (e usageError) Error() string {
	return name + ": " + e.message + "\n\n" + strings.TrimSpace(e.usage)
}

func main() {
	err := dispatch(os.Args[1:])
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	if ended, found := errors.AsType[programEnded](err); found {
		ended.imitate()
	}
	fmt.Fprintln(os.Stderr, err)
	if _, found := errors.AsType[usageError](err); found {
		os.Exit(2)
	}
	os.Exit(1)
}

func dispatch(args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "run":
			return runCommand(args[1:])
		case "sweep":
			return sweepCommand(args[1:])
		case "compare":
			return compareCommand(args[1:])
		case "convert":
			return convert(args[1:])
		case "check":
			return check(args[1:])
		case "gpus":
			return gpus(args[1:])
		case "header":
			if len(args) > 1 {
				return usageError{"header takes no arguments", usage}
			}
			_, err := fmt.Print(libptxplus.Header)
			return err
		}
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	showVersion := flags.Bool("version", false, "")
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return nil
	case err != nil:
		return usageError{err.Error(), usage}
	case *showVersion:
		fmt.Println(name, version())
		return nil
	case flags.NArg() != 4:
		return usageError{"expected a command, or the four paths PTX SASS ELF OUT", usage}
	}
	return convertPaths(flags.Arg(0), flags.Arg(1), flags.Arg(2), flags.Arg(3))
}

// version names the commit, which is also part of the version that `go install` records.
func version() string {
	info, found := debug.ReadBuildInfo()
	if !found {
		return "(unknown version)"
	}
	text := info.Main.Version
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			text += " commit " + setting.Value
		}
	}
	return text
}

// command is the options of a subcommand.
type command struct {
	*flag.FlagSet
	synopsis string
	arch     instlist.Arch
}

func newCommand(synopsis string) *command {
	c := &command{FlagSet: flag.NewFlagSet(name, flag.ContinueOnError), synopsis: synopsis}
	c.Func("arch", "take only the machine code for `sm_NN`", func(text string) error {
		arch, err := instlist.ParseArch(text)
		if err != nil || !arch.Supported() {
			return errors.New("the supported architectures are " + instlist.SupportedArchs)
		}
		c.arch = arch
		return nil
	})
	return c
}

func (c *command) usage() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s %s\n", name, c.synopsis)
	c.SetOutput(&text)
	c.PrintDefaults()
	return text.String()
}

func (c *command) parseOptions(args []string) error {
	c.SetOutput(io.Discard)
	switch err := c.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(c.usage())
		return err
	case err != nil:
		return usageError{err.Error(), c.usage()}
	}
	return nil
}

// parse reads the options, which must leave one argument, or more if allowed.
func (c *command) parse(args []string, more bool) error {
	if err := c.parseOptions(args); err != nil {
		return err
	}
	if c.NArg() == 0 || c.NArg() > 1 && !more {
		return usageError{"expected one input, after the options", c.usage()}
	}
	return nil
}

// parseInputs is parse for a command whose arguments are all inputs.
func (c *command) parseInputs(args []string) error {
	if err := c.parse(args, true); err != nil {
		return err
	}
	for _, path := range c.Args()[1:] {
		if c.Lookup(strings.TrimLeft(path, "-")) != nil && strings.HasPrefix(path, "-") {
			return usageError{"the option " + path + " has to precede the inputs", c.usage()}
		}
	}
	return nil
}
