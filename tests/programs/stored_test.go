//go:build cuda || simulator

package programs

import (
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// Users keep PTXPlus that they have edited. Each directory has what the first release with that version of the format
// wrote, and is never written again.
func TestEveryStoredVersionRuns(t *testing.T) {
	versions := must.Get(filepath.Glob(must.Get(filepath.Abs("../testdata/stored/version*"))))
	if len(versions) == 0 {
		t.Fatal("there is no stored version")
	}
	for _, directory := range versions {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			running.InBothModes(t, func(t *testing.T, mode string) {
				expect.Contains(t, running.Passes(t, mode, "-code", directory, nvcc.Compile(t, 80, "stored.cu")).Stdout,
					"thread 7 has run\n")
			})
		})
	}
}
