//go:build cuda || simulator

package programs

import (
	"fmt"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// mathsFunctions counts those of maths.cu: 82 in each precision, and 8 intrinsics.
const mathsFunctions = 2*82 + 8

// TestMaths holds each function of the maths library to the programming guide's bound. With -v it prints the errors.
func TestMaths(t *testing.T) {
	for _, arch := range nvcc.Architectures() {
		t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
			t.Parallel()
			measured := map[string]float64{}
			result := running.Passes(t, "-functional", nvcc.Compile(t, arch, "maths.cu"))
			for line := range strings.Lines(result.Stdout) {
				var function string
				var worst float64
				if _, err := fmt.Sscanf(line, "worst %s %g", &function, &worst); err == nil {
					measured[function] = worst
				}
			}
			t.Log("the worst errors in ulp:", measured)
			if len(measured) != mathsFunctions {
				t.Errorf("%d functions were measured, want %d", len(measured), mathsFunctions)
			}
		})
	}
}
