//go:build simulator

package speed

import (
	"os/exec"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// BenchmarkRun times whole runs of tiny kernels, once the library and the translation are in the cache.
func BenchmarkRun(b *testing.B) {
	app := nvcc.Compile(b, 75, "experiment.cu")
	for _, c := range []struct{ name, mode, launches string }{
		{"functional/1", "-functional", "1"},
		{"default-gpu/1", "-stats=stats", "1"},
		{"small-gpu/1000", running.TimedIfPossible(), "1000"},
		{"small-gpu/10000", running.TimedIfPossible(), "10000"},
	} {
		b.Run(c.name, func(b *testing.B) {
			directory := b.TempDir()
			cli.Run(directory, "run", "-functional", app, "alternate", "1").Succeeded(b)
			for b.Loop() {
				cli.Run(directory, "run", c.mode, app, "alternate", c.launches).Succeeded(b)
			}
		})
	}
}

// BenchmarkFunctional runs a kernel of each kind with this commit and with an earlier one, which must print the same.
func BenchmarkFunctional(b *testing.B) {
	baseline := cli.Setting(b, "PTXPLUS_BASELINE", "this program as an earlier commit builds it")
	app := nvcc.Compile(b, 80, "-O2", "--cudart=shared", "kinds.cu")
	for _, kind := range strings.Fields("integer float double half global shared atomics divergent tensor") {
		b.Run(kind, func(b *testing.B) {
			directory := b.TempDir()
			// These also fill the caches.
			want := cli.Run(directory, "run", "-functional", "-stats", "stats", app, kind).Succeeded(b).Stdout
			cli.Finish(exec.Command(baseline, "run", "-functional", app, "none"))
			var instructions int64
			for _, kernel := range running.ReadFigures(directory).Kernels {
				instructions += kernel.Warp
			}
			var theirs, ours usage
			for b.Loop() {
				expect.Same(b, "baseline", want, theirs.add(b, directory, baseline, "run", "-functional", app, kind))
				ours.add(b, directory, cli.Binary(), "run", "-functional", app, kind)
			}
			reportSpeedUp(b, "", theirs, ours)
			b.ReportMetric(float64(instructions)*float64(b.N)/ours.Seconds()/1e6, "M-warp-instructions/s")
		})
	}
}
