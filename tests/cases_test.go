package tests

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/launch"
	"cuobjdump_to_ptxplus/emit"
)

// asmCase is a few instructions and a model of them. Each thread has the
// inputs a, b and c in R4, R6 and R8, and its number in R0.
// Its result is in R10 and R11, which start at 0.
type asmCase struct {
	asmKernel
	inputs [][3]uint64
	// model returns an integer, a float, a bool, an approximately or a withFlags.
	model func(thread int, in [3]uint64) any
}

const caseThreads = 512

// approximately is the result of a transcendental function.
type approximately float64

type withFlags struct {
	value                       uint32
	zero, sign, carry, overflow bool
}

// triples pairs every two edge values, and fills up with random ones.
func triples(edges []uint64, random func(*rand.Rand) uint64) (inputs [][3]uint64) {
	for i, a := range edges {
		for j, b := range edges {
			inputs = append(inputs, [3]uint64{a, b, edges[(3*i+j)%len(edges)]})
		}
	}
	for r := rand.New(rand.NewPCG(1, 2)); len(inputs) < caseThreads; {
		inputs = append(inputs, [3]uint64{random(r), random(r), random(r)})
	}
	return inputs
}

func floatTriples(encode func(float64) uint64, epsilon float64) [][3]uint64 {
	var edges []uint64
	for _, x := range []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -3.5, 2.75, 1 + epsilon, epsilon / 2, 1 + 0x1p-11, 1 + 0x1p-24, 70000,
		0x1p31, -0x1p31, 0x1p32, 0x1p63, math.Inf(1), math.Inf(-1), math.NaN()} {
		edges = append(edges, encode(x))
	}
	return triples(edges, func(r *rand.Rand) uint64 { return encode(math.Ldexp(r.NormFloat64(), r.IntN(12))) })
}

var (
	intInputs = triples([]uint64{0, 1, math.MaxUint64, 2, 15, 16, 31, 32, 0x80, 0x7fff, 0x8000, 0xffff, 0x800000, 0x1000001, 0x1000003,
		0x7fffffff, 0x80000000, 0xffff8000, 0x20000020000001, 1 << 63}, (*rand.Rand).Uint64)
	singleInputs = floatTriples(func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }, 0x1p-23)
	doubleInputs = floatTriples(math.Float64bits, 0x1p-52)
)

func newCase[T any](code string, inputs [][3]uint64, decode func(uint64) T, model func(a, b, c T) any) asmCase {
	return asmCase{asmKernel{code: code}, inputs, func(_ int, in [3]uint64) any { return model(decode(in[0]), decode(in[1]), decode(in[2])) }}
}

func ints(code string, model func(a, b, c uint32) any) asmCase {
	return newCase(code, intInputs, func(x uint64) uint32 { return uint32(x) }, model)
}

func longs(code string, model func(a, b, c uint64) any) asmCase {
	return newCase(code, intInputs, func(x uint64) uint64 { return x }, model)
}

func singles(code string, model func(a, b, c float32) any) asmCase {
	return newCase(code, singleInputs, func(x uint64) float32 { return math.Float32frombits(uint32(x)) }, model)
}

func doubles(code string, model func(a, b, c float64) any) asmCase {
	return newCase(code, doubleInputs, math.Float64frombits, model)
}

// perThread is for a model that looks at the a of other threads.
func perThread(code string, model func(thread int, a func(thread int) uint32) any) asmCase {
	return asmCase{asmKernel{code: code}, intInputs, func(thread int, _ [3]uint64) any {
		return model(thread, func(other int) uint32 { return uint32(intInputs[other][0]) })
	}}
}

func (c asmCase) withBank1(words string) asmCase {
	c.bank1 = words
	return c
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func agrees(got uint64, want any) bool {
	single := math.Float32frombits(uint32(got))
	switch want := want.(type) {
	case uint32:
		return got == uint64(want)
	case int32:
		return got == uint64(uint32(want))
	case uint64:
		return got == want
	case int64:
		return got == uint64(want)
	case bool:
		return got == uint64(-bit(want))
	case float32:
		return got == uint64(math.Float32bits(want)) || single != single && want != want
	case float64:
		return got == math.Float64bits(want) || math.IsNaN(want) && math.IsNaN(math.Float64frombits(got))
	case approximately:
		return single == float32(want) || single != single && want != want || math.Abs(float64(single)/float64(want)-1) < 4e-7
	case withFlags:
		return got == uint64(want.value)|uint64(bit(want.zero)|bit(want.sign)<<1|bit(want.carry)<<2|bit(want.overflow)<<3)<<32
	}
	panic(fmt.Sprintf("a model returned a %T", want))
}

// assembleCases adds a kernel for each case to a module.
func assembleCases(module asmModule, before string, cases []asmCase, after string) texts {
	count := map[string]int{}
	for i := range cases {
		k := &cases[i].asmKernel
		if k.name == "" {
			opcode := strings.ToLower(strings.FieldsFunc(k.code, func(r rune) bool { return r == '.' || r == ' ' || r == ';' })[0])
			count[opcode]++
			k.name = fmt.Sprint(opcode, "_", count[opcode])
		}
		wrapped := *k
		wrapped.code = before + k.code + after
		module.kernels = append(module.kernels, wrapped)
	}
	return module.texts()
}

func translated(t testing.TB, x texts) *emit.Module {
	t.Helper()
	list, err := x.parse()
	if err != nil {
		t.Fatal(err)
	}
	return emit.Translate(list, emit.Options{Origins: true})
}

// executeCases runs the text of a golden file, in both of the simulator's modes.
func executeCases(t *testing.T, cases []asmCase, module texts, goldenPath string) {
	simulator, code := needSimulator(t), codeOf(translated(t, module))
	same(t, goldenPath, read(goldenPath), string(code.Files[0].Text))
	var jobs []job
	for _, c := range cases {
		j := job{kernel: c.name, grid: [3]uint32{1, 1, 1}, block: [3]uint32{caseThreads, 1, 1}, arguments: [][]byte{words.AppendUint64(nil, deviceMemory), structArgument}}
		for _, in := range c.inputs {
			for _, word := range append(in[:], 0) {
				j.memory = words.AppendUint64(j.memory, word)
			}
		}
		jobs = append(jobs, j)
	}
	for name, options := range map[string]launch.Options{"functional": functional, "timing": {Config: smallGPU()}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			memories, err := execute(t.Context(), simulator, code, options, jobs...)
			if err != nil {
				t.Error(err)
			}
			for i, memory := range memories {
				for thread, in := range cases[i].inputs {
					if got, want := words.Uint64(memory[32*thread+24:]), cases[i].model(thread, in); !agrees(got, want) {
						t.Errorf("%s: %s\nthread %d with %#x gives %#x, want %#v", cases[i].name, cases[i].code, thread, in, got, want)
						break
					}
				}
			}
			t.Logf("%d cases ran", len(memories))
		})
	}
}
