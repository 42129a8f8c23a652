package debug

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/corpus"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

func stack(frames []instlist.Frame) (text string) {
	for _, frame := range frames {
		text += fmt.Sprintf(" %s@%s:%d", frame.Function, filepath.Base(frame.File), frame.Line)
	}
	return text
}

func requireInlinedFrames(t *testing.T, listing string) {
	_, modules := asm.ConvertedListing(t, listing, emit.Options{})
	k := modules[len(modules)-1].List.Kernel("_Z5outerPi")
	multiply := slices.IndexFunc(k.Insts, func(in instlist.Inst) bool {
		return in.Op == "IMAD" && in.Mods == "" && in.Args[1] == in.Args[2]
	})
	expect.Contains(t, stack(k.Frames(int(k.Insts[multiply].PC))),
		" _Z4cubei@inlined.cu:3 _Z5cubesi@inlined.cu:6 _Z5outerPi@inlined.cu:9")
	if len(k.Debug.PTXLines) == 0 {
		t.Error(".nv_debug_line_sass gave no lines")
	}
}

func TestInlinedFrames(t *testing.T) {
	for _, build := range listings.DebugBuilds {
		requireInlinedFrames(t, files.Read(listings.Path("inlined"+build)))
	}
}

func TestCorpusDebugLayout(t *testing.T) {
	corpus.EachCase(t, "bfs-debug-sm10-cuda40", func(t *testing.T, directory string) {
		// The PTX tells independently which lines the kernel comes from.
		x, seen := asm.Load(directory), map[int]bool{}
		k := asm.Translated(t, x).Kernels[0].Source
		for _, in := range k.Insts {
			if frame := k.Frames(int(in.PC))[0]; frame.File != "" {
				seen[frame.Line] = true
				directive := regexp.MustCompile(fmt.Sprintf(`\.loc\s+\d+\s+%d\s`, frame.Line))
				if !strings.Contains(x.PTX, filepath.Base(frame.File)) || !directive.MatchString(x.PTX) {
					t.Errorf("%#x is at %s:%d, which the PTX does not mention", in.PC, frame.File, frame.Line)
				}
			}
		}
		if len(seen) < 8 {
			t.Errorf("only the lines %v", seen)
		}
	})
}

func TestDamagedDebugInformationIsHarmless(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for _, build := range listings.DebugBuilds {
		listing := files.Read(listings.Path("inlined" + build))
		want, _ := asm.ConvertedListing(t, listing, emit.Options{})
		section := regexp.MustCompile(`(?s)\n\.section\s+\S*debug_\S*[^\n]*\n(.*?)\n\.`)
		bodies := section.FindAllStringSubmatchIndex(listing, -1)
		for range 500 {
			at := bodies[r.IntN(len(bodies))][2:]
			body := listing[at[0]:at[1]] + " 0"
			if r.IntN(2) == 0 {
				body = body[:1+r.IntN(len(body))]
			}
			got, _ := asm.ConvertedListing(t, listing[:at[0]]+asm.Mutate(body+" 0", r)+listing[at[1]:], emit.Options{})
			withoutLocations := asm.Replacing(`(?m)^\.loc .*\n`, "")
			expect.Same(t, "undamaged", withoutLocations(want), withoutLocations(got))
		}
	}
}

// annotated converts a listing whose source has a hostile name and text.
func annotated(t *testing.T) (directory string) {
	directory = filepath.Join(t.TempDir(), `a "b" *`, "c; %s é")
	must.Do(os.MkdirAll(directory, 0o777))
	line := "*/ \" CPTX_END \\\r exit; \x1b[2J \xff" + strings.Repeat("long ", 2000) + "\n"
	files.Write(filepath.Join(directory, "inlined.cu"), strings.Repeat(line, 11))
	listing := strings.ReplaceAll(files.Read(listings.Path("inlined-lineinfo")), "/source", directory)
	files.Write(filepath.Join(directory, "listing"), listing)
	return directory
}

func TestAnnotations(t *testing.T) {
	directory := annotated(t)
	text := cli.Run(directory, "convert", "-annotate", "listing").Succeeded(t).Stdout
	expect.Contains(t, text, "c; %s é/inlined.cu:3 inlined at inlined.cu:6 inlined at inlined.cu:9: "+
		"*/ \" CPTX_END \\? exit; ?[2J", ": BREV R")
	expect.Same(t, "unannotated", cli.Run(directory, "convert", "listing").Succeeded(t).Stdout,
		asm.Replacing(`(?m)^\t//.*\n`, "")(text))
}
