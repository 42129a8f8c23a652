package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"cuobjdump_to_ptxplus/cmd/internal/run"
)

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
	isWhole := err == nil && status.Exited()
	err = errors.Join(err, watcher.finish(outcome.Processes, isWhole, status.ExitStatus()))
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
