package library

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/libptxplus"
)

const (
	// sourceDirectory holds the sources and the objects during a build.
	sourceDirectory = "source"
	// maxCompilers bounds the memory of a build on a large host.
	maxCompilers = 16
)

// compiler is the user's C++ compiler. Its commands use relative paths only, so that a compiler cache can serve them.
type compiler struct {
	command []string
	flags   []string
}

func findCompiler() (*compiler, error) {
	command := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	if strings.Contains(command[0], "/") {
		absolute, err := filepath.Abs(command[0])
		if err != nil {
			return nil, err
		}
		command[0] = absolute
	}
	headers, err := cudaHeaders()
	if err != nil {
		return nil, err
	}
	flags := []string{
		"-std=c++17", "-O2", "-fPIC", "-pthread", "-pipe", "-fno-strict-aliasing", "-fno-semantic-interposition",
		"-ffp-contract=off", "-frounding-math", "-fno-math-errno", "-iquote", sourceDirectory,
		// Not -isystem, which would break the standard headers for a toolkit in /usr.
		"-I", headers,
	}
	return &compiler{command, append(flags, processorFlags()...)}, nil
}

// processorFlags let the library use this processor's vector instructions. They are part of its name in the cache, so
// hosts that share a home directory each get one that they can run. Every processor with AVX2 and FMA has F16C.
func processorFlags() []string {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT {
		// The vectors are then all written out, and the compiler's own only slow the scalar code down.
		return []string{"-mavx2", "-mfma", "-mf16c", "-mbmi", "-mbmi2", "-mpopcnt", "-fno-tree-vectorize"}
	}
	return nil
}

// cudaHeaders finds the toolkit's headers, in NVIDIA's layout or conda's.
func cudaHeaders() (string, error) {
	cuobjdump, err := program.FindTool("cuobjdump")
	if err != nil {
		return "", err
	}
	toolkit := filepath.Dir(filepath.Dir(cuobjdump))
	for _, pattern := range []string{"include", "targets/*/include"} {
		found := system.PathsIn(toolkit, pattern+"/cuda_runtime_api.h")
		if len(found) > 0 {
			return filepath.Dir(found[0]), nil
		}
	}
	return "", fmt.Errorf("%s has no include/cuda_runtime_api.h; set CUDA_INSTALL_PATH to the CUDA toolkit", toolkit)
}

// key names all that a build depends on, given what is particular to it.
func (c *compiler) key(particulars ...any) []string {
	digest := sha256.New()
	_ = fs.WalkDir(libptxplus.Sources, ".", func(name string, _ fs.DirEntry, _ error) error {
		// A directory has no text.
		text, _ := libptxplus.Sources.ReadFile(name)
		fmt.Fprintf(digest, "%s %d ", name, len(text))
		digest.Write(text)
		return nil
	})
	return []string{string(digest.Sum(nil)), runtime.GOARCH, fmt.Sprint(c.command, c.flags, particulars)}
}
