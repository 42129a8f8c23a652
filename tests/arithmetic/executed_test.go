//go:build cuda || simulator

package arithmetic

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/pick"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// A warp's arithmetic is done on vectors wherever that gives the same bits. These tests hold it to the same model.

// number is a type of PTXPlus: a float, a pair of them, or an integer.
type number struct {
	format
	paired      bool
	integerBits int
	signed      bool
}

func parseNumber(name string) (n number, found bool) {
	name, n.paired = strings.CutSuffix(name, "x2")
	if i := slices.IndexFunc(computed, func(f format) bool { return f.name == name }); i >= 0 {
		n.format = computed[i]
		return n, true
	}
	bits, err := strconv.Atoi(name[1:])
	return number{integerBits: bits, signed: name[0] == 's'}, err == nil && (name[0] == 's' || name[0] == 'u')
}

func (n number) register(first int) string {
	wide := n.format == f64 || n.integerBits == 64
	return pick.If(wide, fmt.Sprintf("{$r%d,$r%d}", first, first+1), fmt.Sprint("$r", first))
}

// instruction is a mnemonic, taken apart.
type instruction struct {
	emit.Mnemonic
	opcode   string
	mode     mode
	whole    bool
	scale    float64
	to, from number
}

var scales = map[string]float64{"m2": 2, "m4": 4, "m8": 8, "d2": 0.5, "d4": 0.25, "d8": 0.125}

// parseInstruction fails for any that the model does not cover.
func parseInstruction(m emit.Mnemonic) (in instruction, covered bool) {
	parts := strings.Split(m.Name, ".")
	in = instruction{Mnemonic: m, opcode: parts[0], scale: 1}
	var types []number
	for _, part := range parts[1:] {
		n, isType := parseNumber(part)
		rounding := slices.Index([]string{"rn", "rz", "rm", "rp"}, strings.TrimSuffix(part, "i"))
		switch {
		case isType:
			types = append(types, n)
		case rounding >= 0:
			in.mode.rounding, in.whole = rounding, strings.HasSuffix(part, "i")
		case part == "ftz":
			in.mode.flush = true
		case part == "sat" || part == "relu":
			in.mode.clamp = pick.If(part == "sat", sat, relu)
		case part == "satfinite":
			in.mode.finite = true
		case scales[part] != 0:
			in.scale = scales[part]
		default:
			return in, false
		}
	}
	if !slices.Contains([]string{"add", "mul", "fma", "cvt"}, in.opcode) {
		return in, false
	}
	in.to, in.from = types[0], types[len(types)-1]
	return in, (in.to.integerBits == 0 || in.from.integerBits == 0) && in.to.paired == in.from.paired
}

func (in instruction) compute(a, b, c uint64) uint64 {
	m, f := in.mode, in.from.format
	switch {
	case in.opcode == "add":
		return f.encode(m.sum(f.operand(a, m), f.operand(b, m)), m)
	case in.opcode == "mul":
		return f.encode(m.product(m.product(f.operand(a, m), f.operand(b, m)), big.NewFloat(in.scale)), m)
	case in.opcode == "fma":
		return f.encode(m.sum(m.product(f.operand(a, m), f.operand(b, m)), f.operand(c, m)), m)
	case in.from.integerBits > 0:
		return in.to.encode(integerValue(a, in.from.integerBits, in.from.signed), m)
	}
	x := f.operand(a, singleOnly(f, m))
	if in.whole && x != nil && !x.IsInf() {
		x = m.roundAt(x, 0)
	}
	if in.to.integerBits > 0 {
		extended := saturated(x, f, in.to.integerBits, in.to.signed)
		return pick.If(in.to.integerBits == 64, extended, uint64(uint32(extended)))
	}
	return in.to.encode(x, singleOnly(in.to.format, m))
}

func (in instruction) draw(g generator) [3]uint64 {
	f := in.from.format
	if in.from.integerBits > 0 {
		return [3]uint64{g.pattern(in.from.integerBits)}
	}
	a, b := g.number(f), g.number(f)
	if in.opcode == "add" {
		b = g.opposing(f, f.decode(a))
	}
	return [3]uint64{a, b, g.opposing(f, in.mode.product(f.decode(a), f.decode(b)))}
}

func (in instruction) asCase(g generator) handwritten.Case {
	operands := []string{in.to.register(10)}
	for i := range in.Operands - 1 {
		operands = append(operands, in.from.register(4+2*i))
	}
	inputs := make([][3]uint64, handwritten.Threads)
	for i := range inputs {
		inputs[i] = in.draw(g)
		if in.from.paired {
			for operand, upper := range in.draw(g) {
				inputs[i][operand] |= upper << 16
			}
		}
	}
	return handwritten.PTXPlus(in.Name+" "+strings.Join(operands, ", "), inputs, func(x [3]uint64) any {
		if in.from.paired {
			return in.compute(x[0]&0xffff, x[1]&0xffff, x[2]&0xffff) | in.compute(x[0]>>16, x[1]>>16, x[2]>>16)<<16
		}
		result := in.compute(x[0], x[1], x[2])
		// Which NaN comes of a double depends on the payloads.
		switch isNaN := in.to.integerBits == 0 && in.to.decode(result) == nil; {
		case isNaN && in.to.format == f64:
			return toFloat64(nil)
		case isNaN && in.to.format == f32 && in.from.format == f64:
			return float32(toFloat64(nil))
		}
		return result
	})
}

func TestWarpsComputeAsTheModel(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	var cases []handwritten.Case
	for _, m := range emit.Mnemonics() {
		if in, covered := parseInstruction(m); covered {
			cases = append(cases, in.asCase(g))
		}
	}
	t.Log(len(cases), "mnemonics")
	running.Verify(t, 90, cases)
}

// A lane has four halves of A, two of B and two floats of C, as the PTX manual draws m16n8k8.
func TestTensorCoresSumAsTheModel(t *testing.T) {
	const code = "mma.m16n8k8.row.col.f32.f16.f16.f32.align24.batch8 " +
		"{$r10,$r11,$r12,$r13}, {$r4,$r5}, $r6, {$r8,$r9,$r8,$r9}"
	g := generator{rand.New(rand.NewPCG(5, 6))}
	var cases []handwritten.Case
	for _, bound := range []float64{4, 64, 65504, math.Inf(1)} {
		draw := func(f format, count int) (packed uint64) {
			for count > 0 {
				bits := g.number(f)
				if math.Abs(toFloat64(f.decode(bits))) <= bound || math.IsInf(bound, 0) {
					packed = packed<<(1+f.exponent+f.fraction) | bits
					count--
				}
			}
			return packed
		}
		inputs := make([][3]uint64, handwritten.Threads)
		for thread := range inputs {
			// The model finds the thread's number beside B.
			inputs[thread] = [3]uint64{draw(f16, 4), draw(f16, 2) | uint64(thread)<<32, draw(f32, 2)}
		}
		cases = append(cases, handwritten.PTXPlus(code, inputs, func(in [3]uint64) any {
			thread := int(in[1] >> 32)
			warp, lane := inputs[thread/32*32:], thread%32
			sum := func(odd int) uint64 {
				var row, column []uint64
				for k := range 8 {
					row = append(row, warp[lane/4*4+k/2][0]>>(k%2*16)&0xffff)
					column = append(column, warp[(lane%4*2+odd)*4+k/2][1]>>(k%2*16)&0xffff)
				}
				return fusedBatch(f16, f32, 24, row, column, in[2]>>(32*odd)&math.MaxUint32)
			}
			return sum(0) | sum(1)<<32
		}))
	}
	running.Verify(t, 90, cases)
}
