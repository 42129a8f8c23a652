package tests

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/launch"
)

func imageSlot(symbol, slot string) string {
	return "\tAttribute:\tEIATTR_IMAGE_SLOT\n\tFormat:\tEIFMT_SVAL\n\tValue:\t" + symbol + " " + slot + "\n"
}

// textureModule has its textures in other slots than the PTX's order suggests.
var textureModule = asmModule{
	declarations: ".tex .u64 plane;\n.tex .u64 row;\n.func uses { tex.2d.v4.u32.f32 {a,b,c,d}, [plane,{a,b,c,d}]; tex.1d.v4.u32.s32 {a,b,c,d}, [row,{a,b,c,d}]; }",
	symbols:      []string{"0 0 1a 0 0 plane", "0 0 1a 0 0 row"},
	kernels: []asmKernel{
		{name: "one_channel", code: teslaBefore + "TEX.UN.NODEP R4, 0x0, 0x0, 0x0, RXXX, 0x0; MOV R10, R4" + teslaAfter, info: imageSlot("0x2", "0x0")},
		{name: "gaps", code: teslaBefore + "TEX.UN R4, 0x0, 0x0, 0x0, XGXA, 0x0; MOV R10, R4; MOV R11, R5" + teslaAfter, info: imageSlot("0x2", "0x0")},
		{name: "two_dimensions", code: teslaBefore + "TEX32 R4, 0x1, 0x1, 0x1; MOV32 R10, R6; MOV R11, R7" + teslaAfter, info: imageSlot("0x2", "0x0") + imageSlot("0x1", "0x1")},
	},
}

var fetch = regexp.MustCompile(`tex\.(\dd)\.v4\.\w+\.(\w+)\s*\{[^}]*\}\s*,\s*\[?(\w+)`)

// fetches lists the textures that some code reads, each with its dimensions and type of coordinate.
func fetches(code string) string {
	found := map[string]bool{}
	for _, match := range fetch.FindAllStringSubmatch(code, -1) {
		found[strings.Join(match[1:], " ")+"\n"] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(found)), "")
}

func TestCorpusTexturesAreThoseOfThePTX(t *testing.T) {
	kernels := 0
	eachCase(t, teslaCorpus, func(t *testing.T, folder string) {
		x := load(folder)
		for _, k := range translated(t, x).Kernels {
			if want := fetches(regexp.MustCompile(`(?s)\.entry\s+` + k.Name + `\b.*?\n\s*\}`).FindString(x.ptx)); want+fetches(string(k.Text)) != "" {
				kernels++
				same(t, k.Name, want, fetches(string(k.Text)))
			}
		}
	})
	t.Log(kernels, "kernels read textures")
}

// textureSimulator is an older build, because 4.2.0 has textures compiled out.
func textureSimulator(t *testing.T) *launch.Simulator {
	return &launch.Simulator{Root: needSimulator(t).Root, Library: setting(t, "PTXPLUS_TEXTURE_LIBRARY", "the libcudart.so of a simulator that has textures")}
}

func TestCorpusTexturesComputeAsTheirPTX(t *testing.T) {
	compareLaunches(t, textureSimulator(t), "testdata/texture_launches.txt")
}

func TestTexturesExecute(t *testing.T) {
	// Word n of the memory holds n, after the one thread's inputs.
	const x, y, row, plane = 3, 5, 16, 1000
	memory := make([]byte, 1<<16)
	for n := 8; n < len(memory)/4; n++ {
		words.PutUint32(memory[4*n:], uint32(n))
	}
	for kernel, c := range map[string]struct{ in, want uint64 }{
		"one_channel":    {x, row + 4*x},
		"gaps":           {x, (row+4*x+3)<<32 | (row + 4*x + 1)},
		"two_dimensions": {0x40a00000_40400000, (plane+4*(64*y+x)+3)<<32 | (plane + 4*(64*y+x) + 2)},
	} {
		words.PutUint64(memory, c.in)
		got, err := execute(t.Context(), textureSimulator(t), codeOf(translated(t, textureModule.texts())), functional, job{
			kernel: kernel, grid: [3]uint32{1, 1, 1}, block: [3]uint32{1, 1, 1}, arguments: [][]byte{words.AppendUint64(nil, deviceMemory)},
			textures: []texture{{"row", deviceMemory + 4*row}, {"plane", deviceMemory + 4*plane}}, memory: memory})
		if err != nil {
			t.Fatal(err)
		}
		if result := words.Uint64(got[0][24:]); result != c.want {
			t.Errorf("%s gives %#x, want %#x", kernel, result, c.want)
		}
	}
}
