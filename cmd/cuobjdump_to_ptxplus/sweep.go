package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"cuobjdump_to_ptxplus/cmd/internal/sweep"
	"cuobjdump_to_ptxplus/lexer/source"
)

const sweepDescription = `Run COMMAND under each combination of options. Several values of -gpu, -config, -arch,
-simulator or one -set NAME make an axis. Each combination is a point, with its own folder in DIR.
The same sweep again runs only the points that are missing, failed or have changed inputs.
Read the results with compare DIR.`

func sweepCommand(args []string) error {
	c := newCommand("sweep -o DIR [options] COMMAND [ARG...]", sweepDescription)
	var request sweep.Request
	c.StringVar(&request.Directory, "o", "", "keep the points in `DIR`, and resume what is there")
	jobs := c.Int("j", runtime.GOMAXPROCS(0), "run `N` points at a time")
	printOnly := c.Bool("print", false, "run nothing, and print a shell command for each point that is still to run")
	request.Define(c.FlagSet, new(runOptions).flags().FlagSet)
	if err := c.parseWithProgram(args); err != nil {
		return err
	}
	switch {
	case request.Directory == "":
		return usageError{"sweep needs -o DIR", c.usage()}
	case *jobs < 1:
		return usageError{"-j has to be 1 or more", c.usage()}
	}
	request.Command = c.Args()
	request.Check = func(arguments []string) error {
		_, err := parseRun(arguments)
		if wrong, found := errors.AsType[usageError](err); found {
			return usageError{wrong.message, c.usage()}
		}
		return err
	}
	plan, err := planSweep(request)
	if err != nil {
		return err
	}
	if *printOnly {
		return printSweep(plan)
	}
	return runSweep(plan, *jobs)
}

func planSweep(request sweep.Request) (plan *sweep.Plan, err error) {
	if request.Program, err = findProgram(request.Command[0]); err != nil {
		return nil, err
	}
	if request.Tool, err = os.Executable(); err != nil {
		return nil, err
	}
	return sweep.NewPlan(request)
}

func beginSweep(plan *sweep.Plan) (*sweep.Work, error) {
	work, err := plan.Begin()
	if err != nil {
		return nil, err
	}
	for _, notice := range work.Notices {
		fmt.Fprintln(os.Stderr, source.Printable(notice))
	}
	if done := len(work.Points) - len(work.Pending); done > 0 {
		fmt.Fprintf(os.Stderr, "points that are done already: %d of %d\n", done, len(work.Points))
	}
	return work, nil
}

func printSweep(plan *sweep.Plan) error {
	lines, err := plan.Commands()
	if err != nil {
		return err
	}
	work, err := beginSweep(plan)
	if err != nil {
		return err
	}
	defer work.Close()
	for _, index := range work.Pending {
		if _, err := fmt.Println(lines[index]); err != nil {
			return err
		}
	}
	return nil
}

func runSweep(plan *sweep.Plan, jobs int) error {
	work, err := beginSweep(plan)
	if err != nil {
		return err
	}
	defer work.Close()
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		// Under nohup, a sweep has to outlive its terminal.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go func() { cancel(endedBy(<-signals)) }()
	err = work.Run(ctx, jobs, sweep.NewProgress(os.Stderr, work))
	if _, interrupted := errors.AsType[programEnded](err); interrupted {
		fmt.Fprintln(os.Stderr, "the sweep was interrupted; the same command resumes it")
	}
	return err
}
