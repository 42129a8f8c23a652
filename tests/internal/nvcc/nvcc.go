// Package nvcc compiles the tests' CUDA programs, and keeps them in the user's cache.
package nvcc

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Tool returns the path of one of CUDA's programs.
func Tool(name string) string { return filepath.Join(os.Getenv("CUDA_INSTALL_PATH"), "bin", name) }

// Need fails the test unless the environment names CUDA.
func Need(t testing.TB) {
	t.Helper()
	if os.Getenv("CUDA_INSTALL_PATH") == "" {
		t.Fatal("this suite needs CUDA 12.8 at CUDA_INSTALL_PATH")
	}
}

var nvccVersion = sync.OnceValue(func() string { return cli.Tool(Tool("nvcc"), "--version") })

// Cached returns a file in the user's cache, which build writes unless it has been built from the same inputs.
func Cached(inputs string, build func(path string)) string {
	directory := filepath.Join(must.Get(os.UserCacheDir()), "cuobjdump_to_ptxplus-tests")
	path := filepath.Join(directory, fmt.Sprintf("%.12x", sha256.Sum256([]byte(nvccVersion()+inputs))))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	must.Do(os.MkdirAll(directory, 0o777))
	private := must.Get(os.MkdirTemp(directory, "unfinished-"))
	defer os.RemoveAll(private)
	unfinished := filepath.Join(private, "program")
	build(unfinished)
	must.Do(os.Rename(unfinished, path))
	return path
}

// Run runs the compiler in a directory.
func Run(t testing.TB, directory string, args ...string) {
	t.Helper()
	command := exec.Command(Tool("nvcc"), "-L"+Tool("../lib64"), "-L"+Tool("../lib"))
	command.Args = append(command.Args, args...)
	command.Dir = directory
	cli.Finish(command).Succeeded(t)
}

// Compile builds a program from testdata/cuda, without PTX unless asked.
func Compile(t testing.TB, arch int, args ...string) string {
	t.Helper()
	return compile(t, arch, "", args)
}

// CompileSpecific builds for sm_90a in place of sm_90, and so on.
func CompileSpecific(t testing.TB, arch int, args ...string) string {
	t.Helper()
	return compile(t, arch, "a", args)
}

func compile(t testing.TB, arch int, suffix string, args []string) string {
	t.Helper()
	Need(t)
	const directory = "../testdata/cuda"
	common := []string{
		"-std=c++17", "-w", "-Xcompiler", "-frounding-math,-ffp-contract=off", fmt.Sprint("-DARCH=", arch),
		fmt.Sprintf("-gencode=arch=compute_%d%s,code=sm_%[1]d%[2]s", arch, suffix),
	}
	args = append(common, args...)
	inputs := fmt.Sprint(args)
	for _, arg := range args {
		if filepath.Ext(arg) == ".cu" {
			inputs += WithIncludes(filepath.Join(directory, arg))
		}
	}
	return Cached(inputs, func(path string) { Run(t, directory, append(args, "-o", path)...) })
}

var localInclude = regexp.MustCompile(`(?m)^#include "(.+)"`)

// WithIncludes returns a source file's text, followed by that of the headers that it names in quotes.
func WithIncludes(path string) string {
	text := files.Read(path)
	for _, include := range localInclude.FindAllStringSubmatch(text, -1) {
		text += WithIncludes(filepath.Join(filepath.Dir(path), include[1]))
	}
	return text
}

// WithPTX is the option that embeds PTX too.
func WithPTX(arch int) string {
	return fmt.Sprintf("-gencode=arch=compute_%d,code=compute_%[1]d", arch)
}

// Listing returns what `cuobjdump -elf -sass` prints for a binary.
func Listing(path string) string {
	command := exec.Command(Tool("cuobjdump"), "-elf", "-sass", path)
	command.Env = append(os.Environ(), "PATH="+Tool("")+":"+os.Getenv("PATH"))
	return string(must.Get(command.Output()))
}
