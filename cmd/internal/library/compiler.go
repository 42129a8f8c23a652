package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/libptxplus"
)

const (
	// sourceDirectory is where a build has the sources meanwhile.
	sourceDirectory = "source"
	// maxCompilers bounds the memory of a build on a large machine.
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
// machines that share a home directory each get one that they can run. Every processor with AVX2 and FMA has F16C.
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

// part is source files that are compiled as one, which is several times faster where they share most of their headers.
type part struct {
	name     string
	patterns []string
	flags    []string
}

func (p part) object() string { return path.Join(sourceDirectory, p.name+".o") }

func objectsOf(parts []part) (objects []string) {
	for _, p := range parts {
		objects = append(objects, p.object())
	}
	return objects
}

// workshop is the directory of one build.
type workshop struct {
	*compiler
	ctx       context.Context
	directory string
}

// build calls work with the sources in place.
func (c *compiler) build(ctx context.Context, directory string, work func(workshop) error) error {
	if _, err := exec.LookPath(c.command[0]); err != nil {
		return fmt.Errorf(
			"`run` needs a C++ compiler, and there is no %s; install one, or name it in CXX",
			c.command[0],
		)
	}
	defer os.RemoveAll(filepath.Join(directory, sourceDirectory))
	if err := os.CopyFS(filepath.Join(directory, sourceDirectory), libptxplus.Sources); err != nil {
		return err
	}
	return work(workshop{c, ctx, directory})
}

func (w workshop) writeSource(name, text string) (string, error) {
	relative := path.Join(sourceDirectory, name)
	return relative, os.WriteFile(filepath.Join(w.directory, relative), []byte(text), 0o666)
}

func (w workshop) compile(parts []part) error {
	var commands [][]string
	for _, p := range parts {
		var all strings.Builder
		for _, pattern := range p.patterns {
			files, _ := fs.Glob(libptxplus.Sources, pattern)
			for _, file := range files {
				fmt.Fprintf(&all, "#include %q\n", file)
			}
		}
		source, err := w.writeSource(p.name+".cc", all.String())
		if err != nil {
			return err
		}
		commands = append(commands, slices.Concat(w.flags, p.flags, []string{"-c", source, "-o", p.object()}))
	}
	return w.runAll(commands)
}

// sharedObject is what to link.
type sharedObject struct {
	name, soname string
	// exports is its version script.
	exports string
	inputs  []string
}

var noInputs = []string{"-nostdlib", "-x", "c++", os.DevNull, "-x", "none"}

func (w workshop) link(libraries ...sharedObject) error {
	var commands [][]string
	for _, library := range libraries {
		script, err := w.writeSource(library.name+".map", library.exports)
		if err != nil {
			return err
		}
		options := "-Wl,-soname," + library.soname + ",--version-script=" + script
		commands = append(
			commands,
			append([]string{"-shared", "-pthread", "-o", library.name, options}, library.inputs...),
		)
	}
	return w.runAll(commands)
}

// runAll runs the compiler on each list of arguments, side by side.
func (w workshop) runAll(commands [][]string) error {
	group, ctx := errgroup.WithContext(w.ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxCompilers))
	for _, arguments := range commands {
		group.Go(func() error {
			complaint, err := system.RunTool(ctx, w.directory, slices.Concat(w.command, arguments)...)
			if err != nil {
				// The first errors are the cause of the others.
				const shown = 30
				lines := strings.Split(complaint, "\n")
				return fmt.Errorf("%w\n%s", err, strings.Join(lines[:min(len(lines), shown)], "\n"))
			}
			return nil
		})
	}
	return group.Wait()
}
