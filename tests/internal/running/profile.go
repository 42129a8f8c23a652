package running

import (
	"os"
	"strings"

	"github.com/google/pprof/profile"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

func readProfile(directory string) *profile.Profile {
	return must.Get(profile.ParseData(must.Get(os.ReadFile(directory + "/profile"))))
}

// ProfileTotals adds up each measure of the file "profile" of a directory.
func ProfileTotals(directory string) map[string]int64 {
	p := readProfile(directory)
	totals := map[string]int64{}
	for _, sample := range p.Sample {
		for i, value := range sample.Value {
			totals[p.SampleType[i].Type] += value
		}
	}
	return totals
}

// TopLine is what pprof puts first for a measure.
func TopLine(directory, measure string) string {
	table := cli.Tool("go", "tool", "pprof", "-top", "-lines", "-sample_index="+measure, directory+"/profile")
	_, rows, _ := strings.Cut(table, "cum%\n")
	first, _, _ := strings.Cut(rows, "\n")
	return first
}

// ProfileByKernel adds up each measure of the file "profile" for each kernel.
func ProfileByKernel(directory string) map[string]map[string]int64 {
	p := readProfile(directory)
	kernels := map[string]map[string]int64{}
	for _, sample := range p.Sample {
		kernel := sample.Label["kernel"][0]
		if kernels[kernel] == nil {
			kernels[kernel] = map[string]int64{}
		}
		for i, value := range sample.Value {
			kernels[kernel][p.SampleType[i].Type] += value
		}
	}
	return kernels
}
