package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/compare"
	"cuobjdump_to_ptxplus/cmd/internal/output"
)

const compareDescription = `Show each run's speed-up over the first, and the counters that moved most.
An INPUT is a file from run -stats, or a sweep's directory.`

func compareCommand(args []string) error {
	c := newCommand("compare [options] INPUT...", compareDescription)
	csv := c.String("csv", "", "write all figures to `FILE` as CSV")
	svg := c.String("svg", "", "plot the speed-ups in `FILE` as SVG")
	top := c.Int("top", 3, "show the `N` counters and the N stalls that moved most in each run")
	if err := c.parseWithInputs(args); err != nil {
		return err
	}
	switch {
	case *top < 0:
		return usageError{"-top cannot be negative", c.usage()}
	case *csv != "" && filepath.Clean(*csv) == filepath.Clean(*svg):
		return usageError{*csv + " is named for two outputs", c.usage()}
	}
	runs, err := compare.Read(c.Args())
	if err != nil {
		return err
	}
	var inputs []string
	for _, run := range runs {
		inputs = append(inputs, run.Files...)
	}
	if err := errors.Join(output.CheckWritable(*csv, inputs...), output.CheckWritable(*svg, inputs...)); err != nil {
		return err
	}
	comparison, err := compare.New(runs)
	if err != nil {
		return err
	}
	if err := comparison.WriteText(os.Stdout, *top); err != nil {
		return err
	}
	if !comparison.HasSpeedUp() {
		return errors.New("no run can be compared with the baseline")
	}
	return errors.Join(writeIfNamed(*csv, comparison.WriteCSV), writeIfNamed(*svg, comparison.WriteSVG))
}

func writeIfNamed(path string, produce func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return output.Write(path, produce)
}
