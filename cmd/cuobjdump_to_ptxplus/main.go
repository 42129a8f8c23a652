// Cuobjdump_to_ptxplus turns NVIDIA machine code into PTXPlus for GPGPU-Sim.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"cuobjdump_to_ptxplus/cmd/libptxplus"
	"cuobjdump_to_ptxplus/instlist"
)

const name = "cuobjdump_to_ptxplus"

const usage = `Usage:
  cuobjdump_to_ptxplus run [options] COMMAND...            simulate a CUDA program's machine code
  cuobjdump_to_ptxplus sweep -o DIR [options] COMMAND...   run it under each combination of options
  cuobjdump_to_ptxplus compare [options] INPUT...          show the speed-ups of -stats files or a sweep
  cuobjdump_to_ptxplus convert [options] INPUT...          write the PTXPlus of binaries or listings
  cuobjdump_to_ptxplus check [options] INPUT...            list the kernels that convert and that do not
  cuobjdump_to_ptxplus gpus [-config] [GPU]                list the GPUs that run simulates, or print one
  cuobjdump_to_ptxplus header                              print ptxplus.h, for your code in the simulator
  cuobjdump_to_ptxplus PTX SASS ELF OUT                    convert one module, as GPGPU-Sim calls it
  cuobjdump_to_ptxplus -version                            print the version

Add -h after a command for its options. Architectures: ` + instlist.SupportedArchs + ".\n"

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
			return convertCommand(args[1:])
		case "check":
			return checkCommand(args[1:])
		case "gpus":
			return gpusCommand(args[1:])
		case "header":
			return headerCommand(args[1:])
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

func headerCommand(args []string) error {
	c := newCommand("header", "Print ptxplus.h, through which your own code in the simulator sees the machine code.")
	if err := c.parseOptions(args); err != nil {
		return err
	}
	if c.NArg() > 0 {
		return usageError{"header takes no arguments", c.usage()}
	}
	_, err := fmt.Print(libptxplus.Header)
	return err
}

// version is the one that Go has recorded, with the commit if this was built in a clone.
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
