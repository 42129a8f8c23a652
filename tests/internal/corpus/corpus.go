// Package corpus finds the real sm_1x dumps, which are not part of this repository.
package corpus

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Directory returns where the corpus is, and skips the test without it.
func Directory(t testing.TB) string {
	directory := cmp.Or(os.Getenv("PTXPLUS_CORPUS"), "../../../shared/corpus")
	if _, err := os.Stat(filepath.Join(directory, "UNAFFECTED.txt")); err != nil {
		t.Skip("skipped: needs the corpus of real dumps in the directory that PTXPLUS_CORPUS names")
	}
	return must.Get(filepath.Abs(directory))
}

// EachCase runs a subtest for each case whose name matches.
func EachCase(t *testing.T, pattern string, test func(t *testing.T, directory string)) {
	directories := must.Get(filepath.Glob(filepath.Join(Directory(t), pattern)))
	if len(directories) == 0 {
		t.Fatalf("the corpus has no case %s", pattern)
	}
	for _, directory := range directories {
		t.Run(filepath.Base(directory), func(t *testing.T) { test(t, directory) })
	}
}

// Tesla matches the names of the sm_1x cases.
const Tesla = "*-sm1?-*"
