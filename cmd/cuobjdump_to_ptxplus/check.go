package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/lexer/source"
)

type kernelReport struct {
	Name        string   `json:"name"`
	Input       string   `json:"input"`
	Arch        string   `json:"arch"`
	SASS        int      `json:"sass_instructions"`
	PTXPlus     int      `json:"ptxplus_instructions"`
	Unsupported []string `json:"unsupported"`
	// Distorted tells that the kernel expanded too much for its timing to mean much.
	Distorted bool `json:"timing_distorted"`
	// ResourcesUnknown tells that the input has no ELF text for the kernel, so it cannot be launched.
	ResourcesUnknown bool `json:"resources_unknown"`
	// reasons has a line for each of Unsupported.
	reasons []string
}

const checkDescription = `List each kernel with its instructions of SASS and of PTXPlus, or with the reasons why it
cannot be converted.
` + inputsDescription

func checkCommand(args []string) error {
	c := newCommand("check [-arch sm_NN] [-json] INPUT...", checkDescription)
	var request program.Request
	c.archVar(&request.Arch, archOfInputsUsage)
	asJSON := c.Bool("json", false, "print JSON instead of a table")
	if err := c.parseWithInputs(args); err != nil {
		return err
	}
	request.Paths = c.Args()
	kernels := []kernelReport{}
	err := translateInputs(request, func(m program.Module) error {
		for i := range m.Kernels {
			kernels = append(kernels, describe(m, &m.Kernels[i]))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(map[string][]kernelReport{"kernels": kernels})
	}
	out := bufio.NewWriter(os.Stdout)
	printReports(out, kernels, c.NArg() > 1)
	return out.Flush()
}

// describe copies its strings, so that the module's text can be freed.
func describe(m program.Module, k *emit.Kernel) kernelReport {
	report := kernelReport{
		Name:             strings.Clone(k.Source.Name),
		Input:            m.Path,
		Arch:             m.List.Arch.String(),
		SASS:             k.SASS,
		PTXPlus:          k.PTXPlus,
		Unsupported:      []string{},
		Distorted:        k.Distorted,
		ResourcesUnknown: k.Source.Derived,
	}
	seen := map[string]bool{}
	for _, refusal := range k.Refusals {
		form := refusal.Form()
		if seen[form] {
			continue
		}
		seen[form] = true
		report.Unsupported = append(report.Unsupported, strings.Clone(form))
		report.reasons = append(report.reasons, refusal.String())
	}
	return report
}

func printReports(out io.Writer, kernels []kernelReport, nameInputs bool) {
	const row = "%-6s %8v %8v %9s  %s\n"
	fmt.Fprintf(out, row, "arch", "SASS", "PTXPlus", "expansion", "kernel")
	var expansions []float64
	for i, k := range kernels {
		if nameInputs && (i == 0 || k.Input != kernels[i-1].Input) {
			fmt.Fprintf(out, "%s:\n", source.Printable(k.Input))
		}
		name := source.Printable(k.Name)
		if len(k.reasons) > 0 {
			fmt.Fprintf(out, row, k.Arch, k.SASS, "-", "refused", name)
			for _, reason := range k.reasons {
				fmt.Fprintf(out, "       %s\n", source.Printable(reason))
			}
			continue
		}
		if k.Distorted {
			name += "  (timing is not representative)"
		}
		if k.ResourcesUnknown {
			name += "  (no ELF text, so it cannot be launched)"
		}
		expansion := float64(k.PTXPlus) / float64(max(k.SASS, 1))
		expansions = append(expansions, expansion)
		fmt.Fprintf(out, row, k.Arch, k.SASS, k.PTXPlus, fmt.Sprintf("%.2f", expansion), name)
	}
	fmt.Fprintf(out, "%d of %d kernels convert", len(expansions), len(kernels))
	if len(expansions) > 0 {
		slices.Sort(expansions)
		fmt.Fprintf(out, "; the median expansion is %.2f", expansions[len(expansions)/2])
	}
	fmt.Fprintln(out)
}
