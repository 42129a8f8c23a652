//go:build simulator

package tesla

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/corpus"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// corpusLaunch is a row of a table such as testdata/corpus_launches.txt.
type corpusLaunch struct {
	directory      string
	kernel         int
	blockX, blockY uint32
	data           string
	integers       string
	tolerance      float64
}

// region is the memory behind each pointer argument.
const region = 1 << 16

func seeded(kind string, size int, r *rand.Rand) (data []byte) {
	for len(data) < size {
		switch kind {
		case "float":
			data = handwritten.Words.AppendUint32(data, math.Float32bits(0.25+2*r.Float32()))
		case "double":
			data = handwritten.Words.AppendUint64(data, math.Float64bits(0.25+2*r.Float64()))
		case "flags":
			data = handwritten.Words.AppendUint32(data, r.Uint32N(2))
		case "small":
			data = handwritten.Words.AppendUint32(data, r.Uint32N(16))
		default:
			data = handwritten.Words.AppendUint32(data, r.Uint32())
		}
	}
	return data[:size]
}

func (l corpusLaunch) job(list *instlist.InstList) job {
	k, r := list.Kernels[l.kernel], rand.New(rand.NewPCG(3, 4))
	j := job{kernel: k.Name, grid: [3]uint32{2, 1, 1}, block: [3]uint32{l.blockX, l.blockY, 1}}
	// The first region and the last are spare, for accesses just out of bounds.
	regions := 1
	integers, kinds := strings.Split(l.integers, ","), strings.Split(l.data, ",")
	for _, p := range k.Params {
		var argument []byte
		switch {
		case p.Length > 0 && p.Size <= 8 && strings.Contains(l.data, "float") || p.Type == ".f32":
			argument = seeded("float", p.Size, r)
		case p.Type == ".f64":
			argument = seeded("double", p.Size, r)
		case p.Type == ".u64":
			argument = handwritten.Words.AppendUint64(nil, handwritten.DeviceMemory+region*uint64(regions))
			regions++
		}
		for len(argument) < p.Size {
			argument = handwritten.Words.AppendUint32(argument, uint32(must.Get(strconv.Atoi(integers[0]))))
			if len(integers) > 1 {
				integers = integers[1:]
			}
		}
		j.arguments = append(j.arguments, argument[:p.Size])
	}
	for _, v := range list.Variables {
		if v.Bank != nil && !slices.ContainsFunc(v.Init(), func(b byte) bool { return b != 0 }) {
			// A lone word is likely to be a count.
			j.constants = append(j.constants,
				constant{v.Name, pick.If(v.Size == 4, []byte{6, 0, 0, 0}, seeded(kinds[0], v.Size, r))})
		}
	}
	for _, name := range list.Textures {
		if slices.Contains(slices.Collect(maps.Values(k.Textures)), name) {
			j.textures = append(j.textures, texture{name, handwritten.DeviceMemory + region*regions})
			regions++
		}
	}
	for i := range regions + 1 {
		j.memory = append(j.memory, seeded(kinds[min(max(i-1, 0), len(kinds)-1)], region, r)...)
	}
	return j
}

var doubleLiteral = regexp.MustCompile(`\b0d[0-9a-f]{16}\b`)

// runnable mends what PTX mode gets wrong. It ignores map_f64_to_f32, and one
// program has a barrier that its author added to their own simulator.
func runnable(ptx string) string {
	if strings.Contains(ptx, "map_f64_to_f32") {
		ptx = doubleLiteral.ReplaceAllStringFunc(strings.ReplaceAll(ptx, ".f64", ".f32"), func(literal string) string {
			value := math.Float64frombits(must.Get(strconv.ParseUint(literal[2:], 16, 64)))
			return fmt.Sprintf("0f%08x", math.Float32bits(float32(value)))
		})
	}
	return strings.ReplaceAll(ptx, "ib.sync", "bar.sync")
}

// compare runs a kernel from its PTX and converted.
func (l corpusLaunch) compare(t *testing.T, simulator bareSimulator, m *emit.Module) error {
	j, ours := l.job(m.List), codeOf(t, m)
	theirs := bareCode{list: m.List, text: runnable(m.List.PTX.Text), isPTX: true}
	want, err := simulator.execute(t, theirs, j)
	if err != nil {
		return fmt.Errorf("from PTX: %w", err)
	}
	if bytes.Equal(want[0], j.memory) {
		return errors.New("the kernel writes nothing")
	}
	got, err := simulator.execute(t, ours, j)
	if err != nil {
		return err
	}
	near := func(x, y float64) bool {
		return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(y) > 1e-30 &&
			math.Abs(x-y) <= l.tolerance*max(1, math.Abs(y))
	}
	for at := 0; at < len(j.memory); at += 4 {
		x, y := handwritten.Words.Uint32(got[0][at:]), handwritten.Words.Uint32(want[0][at:])
		double := func(memory []byte) float64 { return math.Float64frombits(handwritten.Words.Uint64(memory[at&^7:])) }
		switch {
		case x == y:
		case l.tolerance > 0 && l.data == "double" && near(double(got[0]), double(want[0])):
		case l.tolerance > 0 && l.data != "double" &&
			near(float64(math.Float32frombits(x)), float64(math.Float32frombits(y))):
		default:
			return fmt.Errorf("the word at %#x is %#x; from PTX it is %#x", at, x, y)
		}
	}
	return nil
}

func TestCorpusComputesAsItsPTX(t *testing.T) {
	compareLaunches(t, functionalSimulator(t), "../testdata/corpus_launches.txt")
}

func compareLaunches(t *testing.T, simulator bareSimulator, table string) {
	root := corpus.Directory(t)
	for row := range strings.Lines(files.Read(table)) {
		if strings.HasPrefix(row, "#") {
			continue
		}
		var l corpusLaunch
		must.Get(fmt.Sscan(row, &l.directory, &l.kernel, &l.blockX, &l.blockY, &l.data, &l.integers, &l.tolerance))
		t.Run(fmt.Sprint(l.directory, "/", l.kernel), func(t *testing.T) {
			t.Parallel()
			m := asm.Translated(t, asm.Load(filepath.Join(root, l.directory)))
			if err := l.compare(t, simulator, m); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestCorpusLoads(t *testing.T) {
	nvcc.Need(t)
	corpus.EachCase(t, corpus.Tesla, func(t *testing.T, directory string) {
		t.Parallel()
		requireLoads(t, asm.Translated(t, asm.Load(directory)))
	})
}
