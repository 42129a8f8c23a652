//go:build simulator

package speed

import (
	"path/filepath"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// BenchmarkSample times each of HeCBench's programs in docs/sampled.txt in full, and then with -sample.
func BenchmarkSample(b *testing.B) {
	programs := cli.Setting(b, "PTXPLUS_HECBENCH", "HeCBench's src directory, with the programs built")
	for line := range strings.Lines(files.Read("../../docs/sampled.txt")) {
		words := strings.Fields(line)
		b.Run(words[0], func(b *testing.B) {
			directory := filepath.Join(programs, words[0]+"-cuda")
			// cycles gives the total, and the ends of its interval.
			cycles := func(used *usage, options ...string) (total, low, high float64) {
				results := b.TempDir()
				options = append(options, "-gpu", "RTX3080", "-stats", filepath.Join(results, "stats"), "./main")
				used.add(b, directory, cli.Binary(), append(append([]string{"run"}, options...), words[1:]...)...)
				for _, kernel := range running.ReadFigures(results).Kernels {
					interval := [2]int64{kernel.Cycles, kernel.Cycles}
					if kernel.Estimated {
						interval = kernel.Interval
					}
					total += float64(kernel.Cycles)
					low += float64(interval[0])
					high += float64(interval[1])
				}
				return total, low, high
			}
			var full, sampled usage
			for b.Loop() {
				truth, _, _ := cycles(&full)
				estimate, low, high := cycles(&sampled, "-sample")
				b.ReportMetric(100*(estimate/truth-1), "%error")
				b.ReportMetric(100*max(0, low-truth, truth-high)/truth, "%outside")
			}
			reportSpeedUp(b, "", full, sampled)
		})
	}
}
