// Package expect has the assertions that tests share.
package expect

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pmezard/go-difflib/difflib"

	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Files expects a directory to hold exactly these names.
func Files(t *testing.T, directory string, want ...string) {
	t.Helper()
	var names []string
	for _, entry := range must.Get(os.ReadDir(directory)) {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, slices.Sorted(slices.Values(want))) {
		t.Errorf("the directory holds %q, want %q", names, want)
	}
}

// Digest is a line as sha256sum prints it, for output that is too long to store.
func Digest(name, text string) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(text)), name)
}

// Update tells that goldens are to be rewritten.
var Update = flag.Bool("update", false, "rewrite the golden files")

// Contains expects each of the parts in the text.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text[:min(len(text), 3000)])
		}
	}
}

// Same expects two texts to be equal, and shows where they first differ.
func Same(t testing.TB, name, want, got string) {
	t.Helper()
	if got == want {
		return
	}
	// Matching is quadratic, so it gets only the lines near the first difference.
	a, b, first := difflib.SplitLines(want), difflib.SplitLines(got), 0
	for first+3 < min(len(a), len(b)) && a[first+3] == b[first+3] && a[first] == b[first] {
		first++
	}
	near := func(lines []string) []string { return lines[first:min(len(lines), first+200)] }
	diff := difflib.UnifiedDiff{A: near(a), B: near(b), FromFile: name, ToFile: "got", Context: 3}
	t.Errorf("lines count from %d:\n%s", first+1, must.Get(difflib.GetUnifiedDiffString(diff)))
}

// Golden compares a text with a stored file, which -update rewrites.
func Golden(t *testing.T, path, got string) {
	t.Helper()
	if _, err := os.Stat(path); *Update && (err != nil || files.Read(path) != got) {
		files.Write(path, got)
	}
	Same(t, path, files.Read(path), got)
}

// Eventually waits for something that a process in the background is sure to bring about.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}
