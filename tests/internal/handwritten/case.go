// Package handwritten has SASS written by hand, each piece with a model in Go of what it computes.
package handwritten

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"cuobjdump_to_ptxplus/tests/internal/asm"
)

// Case is a few instructions and a model of them. Each thread has the
// inputs a, b and c in R4, R6 and R8, and its number in R0.
// Its result is in R10 and R11, which start at 0.
type Case struct {
	asm.Kernel
	inputs [][3]uint64
	// model returns an integer, a float, a bool, an approximately or a withFlags.
	model func(thread int, in [3]uint64) any
	// ptxplus, if there is any, takes the place of the translation.
	ptxplus string
}

// Threads is how many run each case.
const Threads = 512

// approximately is the result of a transcendental function.
type approximately float64

// withFlags is an sm_1x result in R10, with the flags of a condition register in R11.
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
	for r := rand.New(rand.NewPCG(1, 2)); len(inputs) < Threads; {
		inputs = append(inputs, [3]uint64{random(r), random(r), random(r)})
	}
	return inputs
}

func floatTriples(encode func(float64) uint64, epsilon float64) [][3]uint64 {
	var edges []uint64
	for _, x := range []float64{
		0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -3.5, 2.75, 1 + epsilon, epsilon / 2, 1 + 0x1p-11, 1 + 0x1p-24,
		70000, 0x1p31, -0x1p31, 0x1p32, 0x1p63, math.Inf(1), math.Inf(-1), math.NaN(),
	} {
		edges = append(edges, encode(x))
	}
	return triples(edges, func(r *rand.Rand) uint64 { return encode(math.Ldexp(r.NormFloat64(), r.IntN(12))) })
}

var integerEdges = []uint64{
	0, 1, math.MaxUint64, 2, 15, 16, 31, 32, 0x80, 0x7fff, 0x8000, 0xffff, 0x800000, 0x1000001, 0x1000003,
	0x7fffffff, 0x80000000, 0xffff8000, 0x20000020000001, 1 << 63,
}

// The inputs a, b and c of each thread.
var (
	IntInputs    = triples(integerEdges, (*rand.Rand).Uint64)
	singleInputs = floatTriples(func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }, 0x1p-23)
	doubleInputs = floatTriples(math.Float64bits, 0x1p-52)
)

func newCase[T any](code string, inputs [][3]uint64, decode func(uint64) T, model func(a, b, c T) any) Case {
	return Case{Kernel: asm.Kernel{Code: code}, inputs: inputs,
		model: func(_ int, in [3]uint64) any { return model(decode(in[0]), decode(in[1]), decode(in[2])) }}
}

// Ints makes a case whose inputs are 32-bit integers.
func Ints(code string, model func(a, b, c uint32) any) Case {
	return newCase(code, IntInputs, func(x uint64) uint32 { return uint32(x) }, model)
}

func longs(code string, model func(a, b, c uint64) any) Case {
	return newCase(code, IntInputs, func(x uint64) uint64 { return x }, model)
}

func singles(code string, model func(a, b, c float32) any) Case {
	return newCase(code, singleInputs, func(x uint64) float32 { return math.Float32frombits(uint32(x)) }, model)
}

func doubles(code string, model func(a, b, c float64) any) Case {
	return newCase(code, doubleInputs, math.Float64frombits, model)
}

// The SASS of a case that is written in PTXPlus, and its translation.
const placeholder, translatedPlaceholder = "MOV R10, 0x7e57", "mov.u32 $r10, 0x7e57"

// PTXPlus makes a case of instructions that are separated by semicolons.
func PTXPlus(code string, inputs [][3]uint64, model func(in [3]uint64) any) Case {
	c := newCase(placeholder, inputs, func(x uint64) uint64 { return x },
		func(a, b, c uint64) any { return model([3]uint64{a, b, c}) })
	c.ptxplus = strings.ReplaceAll(code, "; ", ";\n\t")
	return c
}

// perThread is for a model that looks at the a of other threads.
func perThread(code string, model func(thread int, a func(thread int) uint32) any) Case {
	return Case{Kernel: asm.Kernel{Code: code}, inputs: IntInputs, model: func(thread int, _ [3]uint64) any {
		return model(thread, func(other int) uint32 { return uint32(IntInputs[other][0]) })
	}}
}

func (c Case) withBank1(words string) Case {
	c.Bank1 = words
	return c
}

// AssembleCases adds a kernel for each case to a module. It names a case that has no name after its first opcode.
func AssembleCases(module asm.Module, before string, cases []Case, after string) asm.Texts {
	count := map[string]int{}
	for i := range cases {
		k := &cases[i].Kernel
		if k.Name == "" {
			words := strings.FieldsFunc(k.Code, func(r rune) bool { return r == '.' || r == ' ' || r == ';' })
			opcode := strings.ToLower(words[0])
			count[opcode]++
			k.Name = fmt.Sprint(opcode, "_", count[opcode])
		}
		wrapped := *k
		wrapped.Code = before + k.Code + after
		module.Kernels = append(module.Kernels, wrapped)
	}
	return module.Texts()
}

// DeviceMemory is where the bare simulator puts the first allocation.
const DeviceMemory = 0xc000_0000
