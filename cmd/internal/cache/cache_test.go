package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
	"cuobjdump_to_ptxplus/cmd/internal/system"
)

func TestAnEntryIsMadeOnceAndAppearsWhole(t *testing.T) {
	c := Cache(t.TempDir())
	var made atomic.Int32
	var askers sync.WaitGroup
	for range 8 {
		askers.Go(func() {
			entry, err := c.Entry(t.Context(), "kind", []string{"key"}, func(directory string) error {
				made.Add(1)
				time.Sleep(20 * time.Millisecond)
				return os.WriteFile(filepath.Join(directory, "file"), nil, 0o666)
			})
			expect.Result(t, entry, "true", system.Exists(filepath.Join(entry, "file")), err)
		})
	}
	askers.Wait()
	expect.Result(t, "makings", "1", made.Load(), nil)
	expect.Result(t, "entries", "1", len(system.Glob(string(c), "*")), nil)
}

func TestAFailedEntryLeavesNothing(t *testing.T) {
	c := Cache(t.TempDir())
	_, err := c.Entry(t.Context(), "kind", nil, func(directory string) error {
		return errors.Join(os.WriteFile(filepath.Join(directory, "half"), nil, 0o666), errors.New("disk full"))
	})
	expect.Result(t, "failure", "error: disk full", nil, err)
	expect.Result(t, "entries", "[]", system.Glob(string(c), "*"), nil)
}

func TestSweepSparesWhatIsInUse(t *testing.T) {
	parent := expect.DirectoryWith(t, "run-killed/lock", "", "run-killed/deep/file", "", "other/file", "")
	held, err := Claim(t.Context(), filepath.Join(parent, "run-alive"))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("other", filepath.Join(parent, "run-link")); err != nil {
		t.Fatal(err)
	}
	Sweep(parent, "run-*")
	expect.Result(t, "left", "[other/file run-alive/lock run-link/file]", system.Glob(parent, "*/*"), nil)

	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err = Claim(ctx, held.Path)
	expect.Result(t, "waiting", "error: canceled", nil, err)
	held.Remove()
}

func TestTrimRemovesOnlyOldEntries(t *testing.T) {
	directory := expect.DirectoryWith(t, "library-old/file", "", "library-new/file", "")
	long := time.Now().Add(-2 * keptFor)
	err := os.Chtimes(filepath.Join(directory, "library-old"), long, long)
	Cache(directory).Trim()
	expect.Result(t, "left", "[library-new]", system.Glob(directory, "library-*"), err)
}
