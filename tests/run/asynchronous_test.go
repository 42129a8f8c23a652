//go:build cuda || simulator

package run

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestWrongUsesOfAsynchronousUnitsAreNamed(t *testing.T) {
	t.Parallel()
	app := nvcc.CompileSpecific(t, 90, "asynchronous_faults.cu")
	const waiters = "warp 0 of block [0,0,0] and 1 more waiting for the mbarrier 0x4"
	running.InBothModes(t, func(t *testing.T, mode string) {
		for which, message := range map[string][]string{
			"bytes":      {"a deadlock", "awaitTooMuch", waiters},
			"map":        {"loadThrough", "the invalid tensor map 0x", "UTMALDG.1D"},
			"misaligned": {"storeAt", "a first coordinate that is not a multiple of 16 bytes"},
			"negative":   {"storeAt", "a store at a negative coordinate"},
			"descriptor": {"multiplyAt", "a matrix descriptor that leads to the illegal shared address 0x30000"},
			"exited":     {"readLate", "the block of rank 1, which has exited"},
		} {
			cli.Run(t.TempDir(), "run", mode, app, which).Failed(t, 1, message...)
		}
	})
	cli.Run(t.TempDir(), "run", "-trace", "traces", app, "map").Failed(t, 1, "traces have no way to say UTMALDG")
}
