// Package library compiles libptxplus on the user's host, and keeps the result in the cache.
//
// The runtime is preloaded into every process of a command, and needs no simulator. The bridge is the small part that
// is compiled against the user's GPGPU-Sim, and only a process that needs the simulator loads it.
package library

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/standin"
)

const (
	runtimeName = "runtime.so"
	// It exports CUDA's functions, its hooks, and what the bridge uses. The program keeps its own of all else.
	runtimeExports = `{
		global: cu*; __cuda*; __cxa_atexit; __gmon_start__; _exit; _Exit; ptxplus_calls;
			InitializeInjectionNvtx2; _ZNK2at7Context*;
			_ZN7ptxplus*; _ZNK7ptxplus*; _ZT[VI]N7ptxplus*;
		local: *;
	};`
)

// nvidiaLibraries are the names by which programs ask for CUDA. Each becomes an empty library that has the name as
// its soname and as a symbol version, and that depends on our runtime. Once these are preloaded the dynamic linker
// looks no further, whatever a program's RPATH, and our unversioned symbols satisfy references of any version.
var nvidiaLibraries = []string{
	"libcudart.so", "libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13", "libcuda.so", "libcuda.so.1",
}

// apiFlags are for code that only handles API calls, and so gains little from more optimization.
var apiFlags = []string{"-O1", "-fvisibility=hidden"}

// The parts that take longest come first.
var runtimeParts = []part{
	{"operations", []string{"machine/operations/*.cc"}, nil},
	{"cuda", []string{"cuda/*.cc", "cuda/api/*.cc", "cuda/driver/*.cc"}, apiFlags},
	{"engine", []string{"engine/*.cc", "engine/*/*.cc", "linkage/*.cc", "wire/*.cc"}, nil},
	{"machine", []string{"machine/*.cc", "arithmetic/*.cc"}, nil},
	{"frameworks", []string{"frameworks/*.cc"}, apiFlags},
}

// releases has the few functions whose arguments are not CUDA 12's. They go into the library of their release, and get
// its symbol version, so only a program of that release finds them.
var releases = map[string]part{
	"libcudart.so.11.0": {"cuda11", []string{"cuda/releases/cuda11.cc"}, apiFlags},
	"libcudart.so.13":   {"cuda13", []string{"cuda/releases/cuda13.cc"}, apiFlags},
}

// Runtime returns the directory of the compiled runtime. It calls announce if it has to compile it.
func Runtime(ctx context.Context, store cache.Cache, announce func()) (string, error) {
	c, err := findCompiler()
	if err != nil {
		return "", err
	}
	key := c.key(runtimeParts, releases, nvidiaLibraries, runtimeExports, standin.MissingFunctions())
	return store.Entry(ctx, "runtime", key, func(directory string) error {
		announce()
		return c.build(ctx, directory, func(w workshop) error {
			if err := buildRuntime(w); err != nil {
				const needs = "a compiler of C++17 and CUDA 12's headers"
				return fmt.Errorf("cannot compile our library, which needs %s: %w", needs, err)
			}
			return nil
		})
	})
}

// Preloads lists what a process has to preload from the runtime's directory.
func Preloads(directory string) (paths []string) {
	for _, name := range slices.Concat(nvidiaLibraries, []string{runtimeName}) {
		paths = append(paths, filepath.Join(directory, name))
	}
	return paths
}

func buildRuntime(w workshop) error {
	parts := slices.Clone(runtimeParts)
	var aliases []sharedObject
	for _, name := range nvidiaLibraries {
		contents := noInputs
		if release, found := releases[name]; found {
			parts = append(parts, release)
			contents = []string{release.object()}
		}
		inputs := slices.Concat(contents, []string{"-Wl,--no-as-needed", runtimeName})
		aliases = append(aliases, sharedObject{name, name, name + " { global: cuda*; local: *; };", inputs})
	}
	if err := w.compile(parts); err != nil {
		return err
	}
	missing, err := w.writeSource("missing.cc", standin.MissingFunctions())
	if err != nil {
		return err
	}
	inputs := append(objectsOf(runtimeParts), "-fPIC", missing, "-Wl,-Bsymbolic-functions,-z,defs", "-ldl")
	if err := w.link(sharedObject{runtimeName, "$ORIGIN/" + runtimeName, runtimeExports, inputs}); err != nil {
		return err
	}
	return w.link(aliases...)
}
