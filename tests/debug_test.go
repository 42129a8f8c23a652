package tests

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
)

var debugBuilds = []string{"-lineinfo", "-G"}

// TestDebugListings makes the stored listings, with -update and CUDA.
func TestDebugListings(t *testing.T) {
	for _, build := range debugBuilds {
		listing := padding.ReplaceAllString(listingOf(compile(t, 75, build, "inlined.cu")), " ")
		listing = strings.ReplaceAll(listing, must(filepath.Abs("testdata/cuda")), "/source")
		if *update {
			write(listingPath("inlined"+build), regexp.MustCompile(`/\S*/include\b`).ReplaceAllString(listing, "/include"))
		}
		requireInlinedFrames(t, listing)
	}
}

func stack(frames []instlist.Frame) (text string) {
	for _, frame := range frames {
		text += fmt.Sprintf(" %s@%s:%d", frame.Function, filepath.Base(frame.File), frame.Line)
	}
	return text
}

func requireInlinedFrames(t *testing.T, listing string) {
	_, modules := convertedListing(t, listing, emit.Options{})
	k := modules[len(modules)-1].List.Kernel("_Z5outerPi")
	multiply := slices.IndexFunc(k.Insts, func(in instlist.Inst) bool { return in.Op == "IMAD" && in.Mods == "" && in.Args[1] == in.Args[2] })
	contains(t, stack(k.Frames(int(k.Insts[multiply].PC))), " _Z4cubei@inlined.cu:3 _Z5cubesi@inlined.cu:6 _Z5outerPi@inlined.cu:9")
	if len(k.Debug.PTXLines) == 0 {
		t.Error(".nv_debug_line_sass gave no lines")
	}
}

func TestInlinedFrames(t *testing.T) {
	for _, build := range debugBuilds {
		requireInlinedFrames(t, read(listingPath("inlined"+build)))
	}
}

func TestCorpusDebugLayout(t *testing.T) {
	eachCase(t, "bfs-debug-sm10-cuda40", func(t *testing.T, folder string) {
		// The PTX tells independently which lines the kernel comes from.
		x, seen := load(folder), map[int]bool{}
		k := translated(t, x).Kernels[0].Source
		for _, in := range k.Insts {
			if frame := k.Frames(int(in.PC))[0]; frame.File != "" {
				seen[frame.Line] = true
				if !strings.Contains(x.ptx, filepath.Base(frame.File)) || !regexp.MustCompile(fmt.Sprintf(`\.loc\s+\d+\s+%d\s`, frame.Line)).MatchString(x.ptx) {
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
	for _, build := range debugBuilds {
		listing := read(listingPath("inlined" + build))
		want, _ := convertedListing(t, listing, emit.Options{})
		bodies := regexp.MustCompile(`(?s)\n\.section\s+\S*debug_\S*[^\n]*\n(.*?)\n\.`).FindAllStringSubmatchIndex(listing, -1)
		for range 500 {
			at := bodies[r.IntN(len(bodies))][2:]
			body := listing[at[0]:at[1]] + " 0"
			got, _ := convertedListing(t, listing[:at[0]]+mutate(body[:len(body)-r.IntN(2)*r.IntN(len(body))]+" 0", r)+listing[at[1]:], emit.Options{})
			same(t, "undamaged", want, got)
		}
	}
}

var nvdisasmLine = regexp.MustCompile(`\.section\s+\.text\.([^,]+),|//## File "([^"]+)", line (\d+)|/\*([0-9a-f]{4,})\*/\s+[@A-Z]`)

func TestLinesAgreeWithNvdisasm(t *testing.T) {
	for _, c := range []struct {
		arch int
		args string
	}{{75, "-lineinfo control.cu"}, {80, "-lineinfo libraries.cu"}, {90, "-lineinfo maths.cu"}, {86, "-lineinfo -rdc=true linked.cu linked_other.cu"}, {70, "-G control.cu"}} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			app, folder := compile(t, c.arch, strings.Fields(c.args)...), t.TempDir()
			extract := exec.Command(cudaTool("cuobjdump"), "-xelf", "all", app)
			extract.Dir = folder
			finish(extract).succeeded(t)
			compared := 0
			for _, cubin := range must(filepath.Glob(folder + "/*.cubin")) {
				compared += compareLines(t, cubin, strings.Contains(c.args, "-G"))
			}
			if t.Log(compared, "instructions compared"); compared < 400 {
				t.Error("too few")
			}
		})
	}
}

// With -G, nvdisasm knows nothing of inlining, so only the innermost line counts.
func compareLines(t *testing.T, cubin string, innermost bool) (compared int) {
	modules := must(translateListing(listingOf(cubin), emit.Options{}))
	var k *instlist.Kernel
	var want, pending string
	for _, match := range nvdisasmLine.FindAllStringSubmatch(tool(cudaTool("nvdisasm"), "-c", "--print-line-info-inline", cubin), -1) {
		switch {
		case match[1] != "":
			k, want, pending = modules[0].List.Kernel(match[1]), "", ""
		case match[2] != "":
			pending += fmt.Sprintf(" %s:%s", filepath.Clean(match[2]), match[3])
		default:
			// nvdisasm says nothing while the innermost line stays the same, even if its callers change.
			whole := pending != "" && !innermost
			if pending != "" {
				want, pending = pending, ""
			}
			if fields := strings.Fields(want); !whole && len(fields) > 0 {
				want = " " + fields[0]
			}
			var got string
			frames := k.Frames(int(must(strconv.ParseInt(match[4], 16, 32))))
			for _, frame := range frames[:choose(whole, len(frames), 1)] {
				got += fmt.Sprintf(" %s:%d", filepath.Clean(frame.File), frame.Line)
			}
			if want == "" {
				continue
			}
			if compared++; got != want {
				t.Errorf("%s at 0x%s:\n got%s\nwant%s", k.Name, match[4], got, want)
				return compared
			}
		}
	}
	return compared
}

// annotated converts a listing whose source has a hostile name and text.
func annotated(t *testing.T) (folder string) {
	folder = filepath.Join(t.TempDir(), `a "b" *`, "c; %s é")
	check(os.MkdirAll(folder, 0o777))
	write(filepath.Join(folder, "inlined.cu"), strings.Repeat("*/ \" CPTX_END \\\r exit; \x1b[2J \xff"+strings.Repeat("long ", 2000)+"\n", 11))
	write(filepath.Join(folder, "listing"), strings.ReplaceAll(read(listingPath("inlined-lineinfo")), "/source", folder))
	return folder
}

func TestAnnotations(t *testing.T) {
	folder := annotated(t)
	text := cli(folder, "convert", "-annotate", "listing").succeeded(t).stdout
	contains(t, text, "c; %s é/inlined.cu:3 inlined at inlined.cu:6 inlined at inlined.cu:9: */ \" CPTX_END \\? exit; ?[2J", ": BREV R")
	same(t, "unannotated", cli(folder, "convert", "listing").succeeded(t).stdout, replacing(`(?m)^\t//.*\n`, "")(text))
}

func TestAnnotationsLoad(t *testing.T) {
	simulator, folder := needSimulator(t), annotated(t)
	_, modules := convertedListing(t, read(filepath.Join(folder, "listing")), emit.Options{})
	code := codeOf(modules[len(modules)-1])
	code.Files[0].Text = []byte(cli(folder, "convert", "-annotate", "listing").succeeded(t).stdout)
	memories, err := execute(t.Context(), simulator, code, functional, job{kernel: "_Z5outerPi", grid: [3]uint32{1, 1, 1}, block: [3]uint32{1, 1, 1},
		arguments: [][]byte{words.AppendUint64(nil, deviceMemory)}, memory: []byte{2, 0, 0, 0}})
	if err != nil || words.Uint32(memories[0]) != 1<<28+1 {
		t.Errorf("got %x, %v", memories, err)
	}
}
