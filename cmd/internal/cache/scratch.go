package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"cuobjdump_to_ptxplus/cmd/internal/system"
)

const lockName = "lock"

// Scratch is a directory that one process is using. It holds a lock there, which the system drops however the
// process ends, so whoever finds the lock free may remove what was left.
type Scratch struct {
	Path string
	lock *os.File
}

var errBusy = errors.New("the directory is in use")

// tryClaim locks a directory. One that has just been removed counts as busy, so that Claim makes it again.
func tryClaim(path string) (*Scratch, error) {
	lock, err := os.OpenFile(filepath.Join(path, lockName), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errBusy
	}
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || err == nil && !isStillNamed(lock) {
		err = errBusy
	}
	if err != nil {
		lock.Close()
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return &Scratch{path, lock}, nil
}

// isStillNamed is false if the previous holder moved or removed the file before it let go.
func isStillNamed(file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(file.Name())
	return err == nil && os.SameFile(opened, named)
}

// Claim makes a directory, or waits until it is free.
func Claim(ctx context.Context, path string) (*Scratch, error) {
	for {
		if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		claimed, err := tryClaim(path)
		if !errors.Is(err, errBusy) {
			return claimed, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// empty removes all but the lock.
func (s *Scratch) empty() error {
	entries, err := os.ReadDir(s.Path)
	for _, entry := range entries {
		if entry.Name() != lockName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.Path, entry.Name())))
		}
	}
	return err
}

// Remove gives the directory up. Whatever it cannot remove is left for a later sweep.
func (s *Scratch) Remove() {
	_ = s.empty()
	// Another process may claim the directory once the lock is gone. It is then not empty, and so it stays.
	os.Remove(s.lock.Name())
	s.lock.Close()
	os.Remove(s.Path)
}

// keepAs gives the directory a lasting name.
func (s *Scratch) keepAs(path string) error {
	if err := os.Rename(s.Path, path); err != nil {
		s.Remove()
		return err
	}
	return s.lock.Close()
}

// Sweep removes the user's directories that match a pattern and that no process is using.
func Sweep(parent, pattern string) {
	for _, path := range system.PathsIn(parent, pattern) {
		info, err := os.Lstat(path)
		if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			continue
		}
		if abandoned, err := tryClaim(path); err == nil {
			abandoned.Remove()
		}
	}
}
