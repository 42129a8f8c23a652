// Package expect has what the tests of these packages share.
package expect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// DirectoryWith makes a directory of files, given as names and texts in turn.
func DirectoryWith(t *testing.T, files ...string) string {
	t.Helper()
	directory := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(directory, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

// Result checks a result, or an error's text if the wanted text starts with "error: ".
func Result(t *testing.T, input, want string, got any, err error) {
	t.Helper()
	part, wantsError := strings.CutPrefix(want, "error: ")
	if wantsError && (err == nil || !strings.Contains(err.Error(), part)) ||
		!wantsError && (err != nil || fmt.Sprint(got) != want) {
		t.Errorf("%q gives %v, %v; want %s", input, got, err, want)
	}
}
