//go:build cuda || simulator

package programs

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/pick"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

var moreArguments = map[string][]string{"linked": {"-rdc=true", "linked_other.cu"}}

// The linker notes where the toolkit is, and a static name has a hash of where the source is. The
// digest of the machine code takes in those names.
var (
	libraryPaths = regexp.MustCompile(` -L /\S+`)
	sourceHash   = regexp.MustCompile(`_[0-9a-f]{8}_\d+_\w+?_cu_| source=\w+`)
)

// compareListing expects a program to have the code of its stored listing.
func compareListing(t *testing.T, stem, app string) {
	listing := libraryPaths.ReplaceAllString(listings.Padding.ReplaceAllString(nvcc.Listing(app), " "), "")
	if *expect.Update {
		files.Write(listings.Path(stem), listing)
	}
	want, _ := asm.ConvertedListing(t, files.Read(listings.Path(stem)), emit.Options{})
	got, _ := asm.ConvertedListing(t, listing, emit.Options{})
	expect.Same(t, stem, sourceHash.ReplaceAllString(want, ""), sourceHash.ReplaceAllString(got, ""))
}

// TestPrograms executes the code of the stored listings, which -update rewrites.
func TestPrograms(t *testing.T) {
	for _, program := range listings.SelfChecking {
		t.Run(program, func(t *testing.T) {
			nvcc.EachArchitecture(t, listings.AbleToRun(program, nvcc.Architectures()), func(t *testing.T, arch int) {
				compile := pick.If(listings.IsSpecific(program), nvcc.CompileSpecific, nvcc.Compile)
				app := compile(t, arch, append(moreArguments[program], program+".cu")...)
				if slices.Contains(listings.StoredArchs, arch) {
					t.Run("listing", func(t *testing.T) { compareListing(t, listings.Stem(program, arch), app) })
				}
				running.InBothModes(t, func(t *testing.T, mode string) { t.Log(running.Passes(t, mode, app).Stdout) })
			})
		})
	}
}

func TestGridConstants(t *testing.T) {
	fromVolta := slices.DeleteFunc(nvcc.Architectures(), func(arch int) bool { return arch < 70 })
	nvcc.EachArchitecture(t, fromVolta, func(t *testing.T, arch int) {
		for _, build := range []string{"-O2", "-G"} {
			app := nvcc.Compile(t, arch, build, "grid_constants.cu")
			running.InBothModes(t, func(t *testing.T, mode string) { running.Passes(t, mode, app) })
		}
	})
}

func TestSeveralSourceFiles(t *testing.T) {
	nvcc.EachArchitecture(t, nvcc.Architectures(), func(t *testing.T, arch int) {
		for _, flags := range []string{"-O2", "-G", "-G -rdc=true"} {
			t.Run(flags, func(t *testing.T) {
				app := nvcc.Compile(t, arch, append(strings.Fields(flags), "linked.cu", "linked_other.cu")...)
				mode := pick.If(arch == 75, running.TimedIfPossible(), "-functional")
				expect.Contains(t, running.Passes(t, mode, app).Stdout, "thread 1 has 2.50 and 123456789!\n")
				failing := exec.Command(cli.Binary(), "run", "-functional", app, "report")
				failing.Env = append(os.Environ(), "FAIL_ASSERTION=1")
				cli.Finish(failing).Failed(t, 1, "kernel report", "threadIdx.x < limit")
			})
		}
	})
}

func TestLibraryCode(t *testing.T) {
	nvcc.EachArchitecture(t, nvcc.Architectures(), func(t *testing.T, arch int) {
		app := nvcc.Compile(t, arch, "libraries.cu")
		running.Passes(t, "-functional", app)
		if arch == 80 && running.HasSimulator {
			running.Passes(t, running.TimedIfPossible(), app)
		}
	})
}
