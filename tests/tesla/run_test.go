//go:build simulator

package tesla

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
)

func TestTeslaExecutes(t *testing.T) {
	cases, module := handwritten.TeslaCases()
	code := codeOf(t, asm.Translated(t, module))
	var jobs []job
	for _, c := range cases {
		j := oneBlock(c.Name, handwritten.Threads, c.Memory())
		j.arguments = append(j.arguments, handwritten.StructArgument)
		jobs = append(jobs, j)
	}
	for _, mode := range []string{"functional", "timed"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			simulator := functionalSimulator(t)
			simulator.timed = mode == "timed"
			memories, err := simulator.execute(t, code, jobs...)
			if err != nil {
				t.Error(err)
			}
			for i, memory := range memories {
				cases[i].Verify(t, memory)
			}
		})
	}
}

// textureSimulator is an older build, because 4.2.0 has textures compiled out.
func textureSimulator(t *testing.T) bareSimulator {
	nvcc.Need(t)
	return bareSimulator{library: cli.Setting(t, "PTXPLUS_TEXTURE_LIBRARY",
		"the libcudart.so of a simulator that has textures")}
}

func TestCorpusTexturesComputeAsTheirPTX(t *testing.T) {
	compareLaunches(t, textureSimulator(t), "../testdata/texture_launches.txt")
}

func TestTexturesExecute(t *testing.T) {
	// Word n of the memory holds n, after the one thread's inputs.
	const x, y, row, plane = 3, 5, 16, 1000
	memory := make([]byte, 1<<16)
	for n := 8; n < len(memory)/4; n++ {
		handwritten.Words.PutUint32(memory[4*n:], uint32(n))
	}
	for kernel, c := range map[string]struct{ in, want uint64 }{
		"one_channel":    {x, row + 4*x},
		"gaps":           {x, (row+4*x+3)<<32 | (row + 4*x + 1)},
		"two_dimensions": {0x40a00000_40400000, (plane+4*(64*y+x)+3)<<32 | (plane + 4*(64*y+x) + 2)},
	} {
		handwritten.Words.PutUint64(memory, c.in)
		j := oneBlock(kernel, 1, memory)
		j.textures = []texture{{"row", handwritten.DeviceMemory + 4*row}, {"plane", handwritten.DeviceMemory + 4*plane}}
		got, err := textureSimulator(t).execute(t, codeOf(t, asm.Translated(t, handwritten.TextureModule.Texts())), j)
		if err != nil {
			t.Fatal(err)
		}
		result := handwritten.Words.Uint64(got[0][24:])
		if result != c.want {
			t.Errorf("%s gives %#x, want %#x", kernel, result, c.want)
		}
	}
}
