// Package cxx compiles parts of the library together with tests that are written in C++.
package cxx

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/libptxplus"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

const (
	library   = "../../cmd/libptxplus"
	testFiles = "../testdata/library"
)

// Library joins the library's files that match some patterns. One source file compiles fastest.
func Library(patterns ...string) string { return join(libptxplus.Sources, library, patterns) }

// Tests does the same for the files of testdata/library.
func Tests(patterns ...string) string {
	// go test runs a test again only if a file that it has read changes.
	for _, header := range must.Get(fs.Glob(os.DirFS(testFiles), "*/*.h")) {
		files.Read(filepath.Join(testFiles, header))
	}
	return join(os.DirFS(testFiles), testFiles, patterns)
}

func join(tree fs.FS, directory string, patterns []string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		for _, name := range must.Get(fs.Glob(tree, pattern)) {
			fmt.Fprintf(&all, "#line 1 %q\n%s", filepath.Join(directory, name), must.Get(fs.ReadFile(tree, name)))
		}
	}
	return all.String()
}

// Compile gives a source text and more arguments to the compiler. It skips the test if there is none.
func Compile(t *testing.T, source string, args ...string) {
	t.Helper()
	compiler := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	if _, err := exec.LookPath(compiler[0]); err != nil {
		t.Skip("there is no C++ compiler: ", err)
	}
	command := exec.Command(compiler[0], compiler[1:]...)
	command.Args = append(command.Args, "-std=c++17", "-pthread", "-D_GLIBCXX_ASSERTIONS", "-Wno-psabi",
		"-iquote", library, "-iquote", testFiles, "-xc++", "-", "-xnone")
	command.Args = append(command.Args, args...)
	command.Stdin = strings.NewReader(source)
	cli.Finish(command).Succeeded(t)
}

// RunEach makes a subtest of each test of a program that was built with unit/unit.cc.
func RunEach(t *testing.T, program string, environment ...string) {
	names := strings.Fields(cli.Tool(program))
	if len(names) == 0 {
		t.Fatal("the program has no test")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.Command(program, name)
			command.Dir = t.TempDir()
			command.Env = append(os.Environ(), environment...)
			output, err := command.CombinedOutput()
			if err != nil || !strings.HasSuffix(string(output), "passed\n") {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
