package handwritten

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// Words is the byte order of a GPU.
var Words = binary.LittleEndian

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
		return got == uint64(-pick.Bit(want))
	case float32:
		return got == uint64(math.Float32bits(want)) || single != single && want != want
	case float64:
		return got == math.Float64bits(want) || math.IsNaN(want) && math.IsNaN(math.Float64frombits(got))
	case approximately:
		return single == float32(want) || single != single && want != want ||
			math.Abs(float64(single)/float64(want)-1) < 4e-7
	case withFlags:
		flags := pick.Bit(want.zero) | pick.Bit(want.sign)<<1 | pick.Bit(want.carry)<<2 | pick.Bit(want.overflow)<<3
		return got == Pair(want.value, flags)
	}
	panic(fmt.Sprintf("a model returned a %T", want))
}

// Memory lays out a case's inputs, 32 bytes for each thread. The last 8 take the result.
func (c Case) Memory() (memory []byte) {
	for _, in := range c.inputs {
		for _, word := range append(in[:], 0) {
			memory = Words.AppendUint64(memory, word)
		}
	}
	return memory
}

// Verify compares the results in a case's memory with its model.
func (c Case) Verify(t *testing.T, memory []byte) {
	t.Helper()
	if len(memory) < len(c.Memory()) {
		t.Fatalf("%s has not run", c.Name)
	}
	for thread, in := range c.inputs {
		got, want := Words.Uint64(memory[32*thread+24:]), c.model(thread, in)
		if !agrees(got, want) {
			code := cmp.Or(c.ptxplus, c.Code)
			t.Errorf("%s: %s\nthread %d with %#x gives %#x, want %#v", c.Name, code, thread, in, got, want)
			return
		}
	}
}

// usesUniformValues tells that each input needs a warp of its own.
func (c Case) usesUniformValues() bool { return strings.Contains(c.Code, "R2UR") }

// Input is what a program that launches the cases reads: for each, a number of blocks and its memory.
func (w Module) Input() io.Reader {
	var in []byte
	for _, c := range w.Cases {
		in = Words.AppendUint32(in, pick.If[uint32](c.usesUniformValues(), Threads, 1))
		in = append(in, c.Memory()...)
	}
	return bytes.NewReader(in)
}

// Verify compares what that program has written with the models.
func (w Module) Verify(t *testing.T, output string) {
	t.Helper()
	memories := bytes.NewBufferString(output)
	for _, c := range w.Cases {
		c.Verify(t, memories.Next(len(c.Memory())))
	}
}

// Runnable is the PTXPlus, with any kernel that is refused.
func (w Module) Runnable(t *testing.T) string {
	var text strings.Builder
	must.Do(asm.Translated(t, w.Texts).WriteRunnable(&text))
	pieces := strings.Split(text.String(), translatedPlaceholder)
	written := slices.DeleteFunc(slices.Clone(w.Cases), func(c Case) bool { return c.ptxplus == "" })
	for i, c := range written {
		pieces[i] += c.ptxplus
	}
	return strings.Join(pieces, "")
}
