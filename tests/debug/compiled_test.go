//go:build cuda || simulator

package debug

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

var nvdisasmLine = regexp.MustCompile(
	`\.section\s+\.text\.([^,]+),|//## File "([^"]+)", line (\d+)|/\*([0-9a-f]{4,})\*/\s+[@A-Z]`)

// TestDebugListings makes the stored listings, with -update and CUDA.
func TestDebugListings(t *testing.T) {
	for _, build := range listings.DebugBuilds {
		listing := listings.Padding.ReplaceAllString(nvcc.Listing(nvcc.Compile(t, 75, build, "inlined.cu")), " ")
		listing = strings.ReplaceAll(listing, must.Get(filepath.Abs("../testdata/cuda")), "/source")
		if *expect.Update {
			toolkit := regexp.MustCompile(`/\S*/include\b`)
			files.Write(listings.Path("inlined"+build), toolkit.ReplaceAllString(listing, "/include"))
		}
		requireInlinedFrames(t, listing)
	}
}

func TestLinesAgreeWithNvdisasm(t *testing.T) {
	for _, c := range []struct {
		arch int
		args string
	}{
		{75, "-lineinfo control.cu"}, {80, "-lineinfo libraries.cu"}, {90, "-lineinfo maths.cu"},
		{86, "-lineinfo -rdc=true linked.cu linked_other.cu"}, {70, "-G control.cu"},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			app, directory := nvcc.Compile(t, c.arch, strings.Fields(c.args)...), t.TempDir()
			extract := exec.Command(nvcc.Tool("cuobjdump"), "-xelf", "all", app)
			extract.Dir = directory
			cli.Finish(extract).Succeeded(t)
			compared := 0
			for _, cubin := range must.Get(filepath.Glob(directory + "/*.cubin")) {
				compared += compareLines(t, cubin, strings.Contains(c.args, "-G"))
			}
			if compared < 400 {
				t.Errorf("only %d instructions were compared", compared)
			}
		})
	}
}

// compareLines returns how many instructions it has compared.
// With -G, nvdisasm knows nothing of inlining, so only the innermost line counts.
func compareLines(t *testing.T, cubin string, innermost bool) (compared int) {
	modules := must.Get(asm.TranslateListing(nvcc.Listing(cubin), emit.Options{}))
	var k *instlist.Kernel
	var want, pending string
	listing := cli.Tool(nvcc.Tool("nvdisasm"), "-c", "--print-line-info-inline", cubin)
	for _, match := range nvdisasmLine.FindAllStringSubmatch(listing, -1) {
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
			frames := k.Frames(int(must.Get(strconv.ParseInt(match[4], 16, 32))))
			for _, frame := range frames[:pick.If(whole, len(frames), 1)] {
				got += fmt.Sprintf(" %s:%d", filepath.Clean(frame.File), frame.Line)
			}
			if want == "" {
				continue
			}
			compared++
			if got != want {
				t.Errorf("%s at 0x%s:\n got%s\nwant%s", k.Name, match[4], got, want)
				return compared
			}
		}
	}
	return compared
}
