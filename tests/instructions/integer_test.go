//go:build cuda || simulator

package instructions

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/pick"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// The model is the PTX manual's definition of each integer instruction, on numbers of any size.

type integerType struct {
	bits   uint
	signed bool
}

func parseIntegerType(name string) (t integerType, isInteger bool) {
	width, err := strconv.Atoi(name[1:])
	return integerType{uint(width), name[0] == 's'}, err == nil && strings.Contains("bus", name[:1])
}

func (t integerType) value(word uint64) *big.Int {
	unused := 64 - t.bits
	if t.signed {
		return big.NewInt(int64(word<<unused) >> unused)
	}
	return new(big.Int).SetUint64(word << unused >> unused)
}

// cut leaves the low bits of the two's complement.
func cut(x *big.Int, width uint) uint64 {
	return new(big.Int).Mod(x, new(big.Int).Lsh(big.NewInt(1), width)).Uint64()
}

func holds(relation string, order int) bool {
	return map[string]bool{
		"lt": order < 0, "le": order <= 0, "gt": order > 0, "ge": order >= 0, "eq": order == 0, "ne": order != 0,
	}[relation]
}

// computeInteger returns nil for an opcode that it does not know.
func computeInteger(parts []string, t integerType, x, y, z uint64) *big.Int {
	a, b, c, d := t.value(x), t.value(y), t.value(z), new(big.Int)
	count := min(uint(uint32(y)), t.bits)
	switch parts[0] {
	case "mov", "cvt":
		return a
	case "add":
		return d.Add(a, b)
	case "sub":
		return d.Sub(a, b)
	case "neg":
		return d.Neg(a)
	case "abs":
		return d.Abs(a)
	case "mul":
		return d.Rsh(d.Mul(a, b), pick.If(parts[1] == "hi", t.bits, 0))
	case "mad":
		return d.Add(d.Mul(a, b), c)
	case "sad":
		return d.Add(d.Abs(d.Sub(a, b)), c)
	case "min":
		return pick.If(a.Cmp(b) < 0, a, b)
	case "max":
		return pick.If(a.Cmp(b) > 0, a, b)
	case "and":
		return d.And(a, b)
	case "or":
		return d.Or(a, b)
	case "xor":
		return d.Xor(a, b)
	case "andn":
		return d.AndNot(a, b)
	case "orn":
		return d.Or(a, d.Not(b))
	case "not":
		return d.Not(a)
	case "cnot":
		return d.SetUint64(uint64(pick.Bit(a.Sign() == 0)))
	case "shl":
		return d.Lsh(a, count)
	case "shr":
		return d.Rsh(a, count)
	case "popc":
		return d.SetInt64(int64(bits.OnesCount64(a.Uint64())))
	case "clz":
		return d.SetInt64(int64(int(t.bits) - a.BitLen()))
	case "brev":
		return d.SetUint64(bits.Reverse64(a.Uint64()) >> (64 - t.bits))
	case "set", "setp":
		return d.SetInt64(-int64(pick.Bit(holds(parts[1], a.Cmp(b)))))
	case "selp":
		return pick.If(z%2 != 0, a, b)
	}
	return nil
}

// operandForm puts literals in place of some sources, or the result in place of the first.
type operandForm struct {
	literals  map[int]uint64
	overwrite bool
}

// The decoder chooses other operations for these, or works the result out itself.
var operandForms = []operandForm{
	{},
	{overwrite: true},
	{literals: map[int]uint64{1: 0}},
	{literals: map[int]uint64{1: 1}},
	{literals: map[int]uint64{1: 13}},
	{literals: map[int]uint64{1: 32}},
	{literals: map[int]uint64{1: 45}},
	{literals: map[int]uint64{1: 0xffffffff}},
	{literals: map[int]uint64{0: 0}},
	{literals: map[int]uint64{0: 0x8000000080000000}},
	{literals: map[int]uint64{0: 0xfffffff3fffffff5, 1: 7}},
}

func register(first int, width uint) string {
	return pick.If(width == 64, fmt.Sprintf("{$r%d,$r%d}", first, first+1), fmt.Sprint("$r", first))
}

func integerCase(m emit.Mnemonic, t integerType, form operandForm) handwritten.Case {
	parts := strings.Split(m.Name, ".")
	width := t.bits
	switch {
	case slices.Contains([]string{"set", "setp", "cvt", "popc", "clz"}, parts[0]):
		width = 32
	case parts[1] == "wide":
		width = 64
	}
	operands := []string{register(10, width)}
	for i := range m.Operands - 1 {
		sourceWidth := pick.If(i == 1 && strings.HasPrefix(m.Name, "sh"), 32, t.bits)
		source := register(4+2*i, sourceWidth)
		if literal, found := form.literals[i]; found {
			source = fmt.Sprintf("%#x", uint32(literal))
			source = pick.If(sourceWidth == 64, fmt.Sprintf("{%s,%#x}", source, literal>>32), source)
		}
		operands = append(operands, source)
	}
	before, after := "", ""
	switch {
	case parts[0] == "setp":
		operands[0], after = "$p1", "; selp.u32 $r10, 0xffffffff, 0, $p1"
	case parts[0] == "selp":
		operands[3], before = "$p1", "and.b32 $t0, $r8, 1; setp.ne.u32 $p1, $t0, 0; "
	case form.overwrite:
		operands[0] = register(4, width)
		after = fmt.Sprintf("; mov.u%d %s, %s", max(width, 32), register(10, width), operands[0])
	}
	code := before + m.Name + " " + strings.Join(operands, ", ") + after
	return handwritten.PTXPlus(code, handwritten.IntInputs, func(in [3]uint64) any {
		for i, literal := range form.literals {
			in[i] = literal
		}
		return cut(computeInteger(parts, t, in[0], in[1], in[2]), width)
	})
}

// editorsMnemonics are offered to those who edit PTXPlus, though the translator does not write them.
var editorsMnemonics = []emit.Mnemonic{
	{Name: "neg.s32", Operands: 2}, {Name: "neg.s64", Operands: 2}, {Name: "abs.s64", Operands: 2},
	{Name: "not.b32", Operands: 2}, {Name: "not.b64", Operands: 2}, {Name: "cnot.b32", Operands: 2},
	{Name: "andn.b32", Operands: 3}, {Name: "orn.b32", Operands: 3}, {Name: "xor.b64", Operands: 3},
	{Name: "add.s32", Operands: 3}, {Name: "sub.s64", Operands: 3}, {Name: "mad.lo.u64", Operands: 4},
	{Name: "popc.b64", Operands: 2}, {Name: "cvt.u32.u8", Operands: 2},
}

func TestIntegerInstructions(t *testing.T) {
	var cases []handwritten.Case
	opcodes := map[string]bool{}
	for _, m := range slices.Concat(emit.Mnemonics(), editorsMnemonics) {
		parts := strings.Split(m.Name, ".")
		source, isInteger := parseIntegerType(parts[len(parts)-1])
		roundsOrClamps := parts[0] == "cvt" && len(parts) > 3
		if !isInteger || roundsOrClamps || computeInteger(parts, source, 0, 0, 0) == nil {
			continue
		}
		opcodes[parts[0]] = true
		for _, form := range operandForms {
			cases = append(cases, integerCase(m, source, form))
		}
	}
	if len(opcodes) != 26 {
		t.Errorf("only these have a case: %v", opcodes)
	}
	running.Verify(t, 90, cases)
}
