// Package system has helpers for looking at files and running tools.
package system

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Glob returns the relative paths that match a pattern below a directory, whose own name may hold any character.
func Glob(directory, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(directory), pattern)
	return found
}

// PathsIn is Glob with the directory before each path.
func PathsIn(directory, pattern string) []string {
	paths := Glob(directory, pattern)
	for i, name := range paths {
		paths[i] = filepath.Join(directory, name)
	}
	return paths
}

// Exists reports whether a path leads anywhere.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Stamp changes whenever a file is replaced or rebuilt.
func Stamp(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano()), nil
}

// RunTool runs a program in a directory, which also gets its temporary files, and returns what it printed.
func RunTool(ctx context.Context, directory string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	command.Dir = directory
	command.Env = append(command.Environ(), "TMPDIR="+directory)
	// A compiler has children of its own, which have to end with it.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	printed, err := command.CombinedOutput()
	return strings.TrimSpace(string(printed)), err
}
