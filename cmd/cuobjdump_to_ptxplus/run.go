package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/cmd/launch"
)

func run(args []string) error {
	c := newCommand("run [options] APP [ARG...]")
	var options launch.Options
	c.StringVar(&options.Config, "config", "", "simulate the GPU `NAME` of the simulator's tested configurations, or the one in a folder")
	c.BoolVar(&options.Functional, "functional", false, "compute results only, without timing")
	usePTX := c.Bool("ptx", false, "run the program's PTX instead of its machine code")
	logPath := c.String("log", "", "keep the simulator's own output in `FILE`")
	statsPath := c.String("stats", "", "write each kernel's figures to `FILE` as JSON")
	profilePath := c.String("profile", "", "write a pprof profile to `FILE`")
	if err := c.parse(args, true); err != nil {
		return err
	}
	if options.Functional && *statsPath+*profilePath != "" || *usePTX && *profilePath != "" {
		return usageError{"-stats and -profile need a timed run, and -profile one of machine code", c.usage()}
	}
	simulator, err := launch.FindSimulator()
	if err != nil {
		return err
	}
	app, err := findApp(c.Arg(0))
	if err != nil {
		return err
	}
	// A simulation can take hours, so a bad path must not wait until its end.
	for _, path := range []string{*logPath, *statsPath, *profilePath} {
		if err := output.CheckWritable(path, app); path != "" && err != nil {
			return err
		}
	}
	code, err := launch.Load(app, c.arch, *usePTX)
	if err != nil {
		return err
	}
	command := &exec.Cmd{Path: app, Args: c.Args(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	workspace, err := simulator.Prepare(code, options)
	if err != nil {
		return err
	}
	defer workspace.Close()
	runErr := workspace.Run(command)
	var failures []error
	if *logPath != "" {
		failures = append(failures, output.Write(*logPath, workspace.CopyLog))
	}
	exit, exited := errors.AsType[*exec.ExitError](runErr)
	if runErr != nil && !exited {
		return errors.Join(append(failures, runErr)...)
	}
	if !options.Functional {
		failures = append(failures, summarize(workspace, code, *statsPath, *profilePath))
	}
	if err := errors.Join(failures...); err != nil || !exited {
		return err
	}
	return programEnded(exit.Sys().(syscall.WaitStatus))
}

// findApp looks a bare name up as a shell would, and then in the working folder.
func findApp(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		if local, err := exec.LookPath("./" + name); err == nil {
			return local, nil
		}
	}
	return path, err
}

func summarize(workspace *launch.Workspace, code *launch.Code, statsPath, profilePath string) error {
	counters, err := workspace.Counters()
	if err != nil {
		return err
	}
	summary := report.New(code, counters)
	summary.PrintKernels(os.Stderr)
	if statsPath != "" {
		err = output.Write(statsPath, summary.WriteJSON)
	}
	if profilePath != "" {
		summary.PrintHotLines(os.Stderr)
		err = errors.Join(err, output.Write(profilePath, func(w io.Writer) error { return summary.Profile().Write(w) }))
	}
	return err
}

// programEnded is the status of a simulated program that did not exit with 0.
type programEnded syscall.WaitStatus

func (e programEnded) Error() string { return fmt.Sprint("the program ended with status ", int(e)) }

// imitate ends this process in the same way. Go would print a trace for some
// signals, so a shell takes over to receive it.
func (e programEnded) imitate() {
	status := syscall.WaitStatus(e)
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(status.Signal())) + " $$"}, nil)
	os.Exit(128 + int(status.Signal()))
}
