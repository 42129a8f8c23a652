// Stock prints cmd/internal/gpgpusim/stock.tsv, from the unchanged simulator at GPGPUSIM_ROOT. Its arguments
// are logs of that simulator, which have the names that it puts together as it runs.
package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
)

func main() {
	if err := describe(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func describe(logs []string) error {
	simulator, err := gpgpusim.Find()
	if err != nil {
		return err
	}
	survey, err := simulator.Survey(context.Background(), cache.Open(os.TempDir()))
	if err != nil {
		return err
	}
	fmt.Println("# Facts of GPGPU-Sim's commit a4ce3fea. cmd/internal/generate/stock prints this.")
	for _, name := range slices.Sorted(maps.Keys(survey.Code)) {
		fmt.Printf("code\t%s\t%s\n", name, survey.Code[name])
	}
	values, err := gpu.Catalog{Simulator: simulator}.IgnoredValues()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Printf("option\t%s\t%s\n", name, strings.Join(values[name], "\t"))
	}
	return printCounters(logs)
}

func printCounters(logs []string) error {
	const namesInLine = 5
	counter := regexp.MustCompile(`(?m)^\s*(` + gpgpusim.CounterName + `)(?:\[[^\]]*\])*\s*[=:]\s*\S+\s*%?$`)
	var names []string
	for _, path := range logs {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for _, match := range counter.FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	slices.Sort(names)
	for some := range slices.Chunk(slices.Compact(names), namesInLine) {
		fmt.Printf("counters\t%s\n", strings.Join(some, "\t"))
	}
	return nil
}
