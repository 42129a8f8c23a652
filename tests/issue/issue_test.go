// Package issue tests when the timing model lets a warp issue. That part needs neither the simulator nor CUDA.
package issue

import (
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cxx"
)

func TestIssueModel(t *testing.T) {
	program := filepath.Join(t.TempDir(), "tests")
	cxx.Compile(t, cxx.Library("engine/issue/*.cc")+cxx.Tests("unit/unit.cc", "issue_test.cc"), "-o", program)
	cxx.RunEach(t, program)
}
