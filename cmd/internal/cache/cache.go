// Package cache keeps finished work between runs. It also hands out scratch directories, and removes those that a
// killed run has left.
package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cuobjdump_to_ptxplus/cmd/internal/system"
)

const (
	partialSuffix = ".partial"
	// keptFor is how long an entry stays in the cache without being used.
	keptFor = 30 * 24 * time.Hour
)

// Cache is a directory of finished work. Each entry is a directory named after all that it was made from.
type Cache string

// Open returns the user's cache, or one in the fallback directory if the user has none that can be written.
func Open(fallback string) Cache {
	parent, err := os.UserCacheDir()
	directory := filepath.Join(parent, "cuobjdump_to_ptxplus")
	if err != nil || os.MkdirAll(directory, 0o700) != nil || touch(directory) != nil {
		return Cache(fallback)
	}
	Sweep(directory, "*"+partialSuffix)
	return Cache(directory)
}

func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}

// Entry returns the directory for a key, and has it filled if it is new. Of several processes that ask at once, one
// does the work. An entry appears whole or not at all.
func (c Cache) Entry(ctx context.Context, kind string, key []string, fill func(string) error) (string, error) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", key))
	path := filepath.Join(string(c), fmt.Sprintf("%s-%x", kind, digest[:16]))
	if touch(path) == nil {
		return path, nil
	}
	work, err := Claim(ctx, path+partialSuffix)
	if err != nil {
		return "", err
	}
	if system.Exists(path) {
		work.Remove()
		return path, nil
	}
	err = work.empty()
	if err == nil {
		err = fill(work.Path)
	}
	if err != nil {
		work.Remove()
		return "", err
	}
	return path, work.keepAs(path)
}

// Trim removes the entries that have long been unused. It looks at them at most once a day.
func (c Cache) Trim() {
	mark := filepath.Join(string(c), "trimmed")
	if system.Exists(mark) && !olderThan(mark, 24*time.Hour) {
		return
	}
	if os.WriteFile(mark, []byte(time.Now().String()), 0o600) != nil {
		return
	}
	for _, path := range system.PathsIn(string(c), "*-*") {
		if olderThan(path, keptFor) {
			// An entry must never be found half removed.
			_ = os.Rename(path, path+partialSuffix)
		}
	}
	Sweep(string(c), "*"+partialSuffix)
}

func olderThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > age
}
