package nvcc

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Architectures are those that programs are compiled for. PTXPLUS_ARCHS can list others, as in 52,86.
func Architectures() (archs []int) {
	list := os.Getenv("PTXPLUS_ARCHS")
	if list == "" {
		return slices.Clone(listings.StoredArchs)
	}
	for name := range strings.SplitSeq(list, ",") {
		archs = append(archs, int(must.Get(instlist.ParseArch(name))))
	}
	return archs
}

// EachArchitecture runs a subtest for each, side by side.
func EachArchitecture(t *testing.T, archs []int, test func(t *testing.T, arch int)) {
	for _, arch := range archs {
		t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
			t.Parallel()
			test(t, arch)
		})
	}
}
