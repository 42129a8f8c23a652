package lower

import (
	"math"
	"math/bits"
	"strconv"

	"cuobjdump_to_ptxplus/emit/internal/flow"
)

// Reg numbers every register that the output can name. Each constant starts a class.
type Reg uint16

const (
	General   Reg = 0
	Uniform   Reg = 256
	Predicate Reg = 320
	// Carry is a predicate held as the simulator's flags, which madp can read.
	Carry   Reg = 336
	Address Reg = 352
	// Flag is one bit of an sm_1x condition register. It is tracked but never printed.
	Flag Reg = 360
	// Shadow is a companion of a general register; see modern/fusion.go.
	Shadow  Reg = 400
	special Reg = 656
	// temporary lives within one SASS instruction.
	temporary Reg = 672
	// Param holds a word of the kernel's parameters. It is beyond liveness.
	Param Reg = flow.SetSize
)

// Registers with a fixed job.
const (
	// ZeroReg holds 0 where an operand has to be a register.
	ZeroReg = special + iota
	// SinkReg takes results that nothing reads.
	SinkReg
	// OutputReg is the sink that sm_1x code names.
	OutputReg
	SharedWindow
	LocalWindow
	// Slot is the address of the thread's place in its warp's exchange area.
	Slot
	// Exited is set in a thread whose EXIT waits for its warp to reconverge.
	Exited
	// Reduced holds the result of a reducing barrier until B2R reads it.
	Reduced
)

var specialNames = [...]string{"$zero", "$sink", "$o127", "$shared", "$local", "$slot", "$exited", "$reduced"}

type class struct {
	first  Reg
	prefix string
}

// classes is in descending order.
var classes = [...]class{
	{Param, "$arg"}, {temporary, "$t"}, {special, ""}, {Shadow, "$x"}, {Flag, ""},
	{Address, "$ofs"}, {Carry, "$cc"}, {Predicate, "$p"}, {Uniform, "$ur"}, {General, "$r"},
}

func (r Reg) isTemporary() bool { return r >= temporary && r < Param }

type kind uint8

const (
	none kind = iota
	register
	immediate
	vector
	flagged
	memory
	word
)

// Value is a PTXPlus operand. Rules pass it around all the time, and Go keeps a
// struct in registers only if it has no array and at most four fields.
type Value struct {
	// text is a word, a memory prefix, or the separator of a flagged result.
	text string
	// regs holds count registers, the first in the lowest 16 bits.
	regs uint64
	imm  uint32
	style
}

type style struct {
	kind  kind
	count uint8
	half  half
	marks marks
}

type marks uint8

const (
	negated marks = 1 << iota
	postIncrement
	untracked
)

func (v Value) reg(i uint8) Reg { return Reg(v.regs >> (16 * i)) }

// with is v with one more register.
func (v Value) with(r Reg) Value {
	v.regs |= uint64(r) << (16 * v.count)
	v.count++
	return v
}

// registers yields each register that v names.
func (v Value) registers(yield func(Reg) bool) {
	for i := uint8(0); i < v.count && yield(v.reg(i)); i++ {
	}
}

type half uint8

const (
	whole half = iota
	lowHalf
	highHalf
)

// Sink is a destination that nothing reads.
var Sink = R(SinkReg)

// R is a register.
func R(r Reg) Value { return Value{style: style{kind: register, count: 1}, regs: uint64(r)} }

// Imm is an integer. The simulator sign-extends it to 64 bits.
func Imm[T int | int64 | uint32](value T) Value {
	return Value{style: style{kind: immediate}, imm: uint32(value)}
}

// F32 is a float, as its bits.
func F32(value float32) Value { return Imm(math.Float32bits(value)) }

// Word is a label, a symbol or a special register.
func Word(text string) Value { return Value{style: style{kind: word}, text: text} }

// Vector groups two or four registers. A zero stands for ZeroReg.
func Vector(parts ...Value) Value {
	v := Value{style: style{kind: vector}}
	for _, part := range parts {
		if part.kind == immediate {
			part = R(ZeroReg)
		}
		v = v.with(part.reg(0))
	}
	return v
}

// Mem is space[base+offset]. The space may be empty, and base the zero Value.
func Mem(space string, base Value, offset int64) Value {
	v := Value{style: style{kind: memory}, text: space, imm: uint32(offset)}
	if base.kind == register {
		v = v.with(base.reg(0))
	} else {
		v.imm += base.imm
	}
	return v
}

// WithFlags is a destination that also sets a register to the result's flags.
// The set instruction needs "/" between them and the others "|".
func (v Value) WithFlags(flags Value, separator string) Value {
	return Value{style: style{kind: flagged, half: v.half}, text: separator}.with(flags.reg(0)).with(v.reg(0))
}

// Neg is the value with the opposite sign. On an immediate it is integer negation.
func (v Value) Neg() Value {
	if v.kind == immediate {
		return Imm(-v.imm)
	}
	v.marks ^= negated
	return v
}

// FloatNeg is Neg for a 32-bit float.
func (v Value) FloatNeg() Value {
	if v.kind == immediate {
		return Imm(v.imm ^ 1<<31)
	}
	return v.Neg()
}

// Lo and Hi are the 16-bit halves of a register or an immediate.
func (v Value) Lo() Value { return v.withHalf(lowHalf, v.imm&0xffff) }
func (v Value) Hi() Value { return v.withHalf(highHalf, v.imm>>16) }

func (v Value) withHalf(h half, imm uint32) Value {
	if v.kind == immediate {
		return Imm(imm)
	}
	v.half = h
	return v
}

// Part is one register of a vector, or one word of memory.
func (v Value) Part(i int) Value {
	if v.kind == memory {
		v.imm += uint32(4 * i)
		v.marks &^= negated
		return v
	}
	return R(v.reg(uint8(i)))
}

// PostIncrement makes a memory operand add its offset to its base after the access.
func (v Value) PostIncrement() Value {
	v.marks |= postIncrement
	return v
}

// Untracked is the same operand, but reading it makes nothing live.
func (v Value) Untracked() Value {
	v.marks |= untracked
	return v
}

// InSpace is a memory operand with another prefix.
func (v Value) InSpace(space string) Value {
	v.text = space
	return v
}

// Plus is a memory operand some bytes further on.
func (v Value) Plus(bytes int) Value {
	v.imm += uint32(bytes)
	return v
}

// Base is the register of a memory operand, or zero.
func (v Value) Base() Value {
	if v.count == 0 {
		return Imm(0)
	}
	return R(v.reg(0))
}

func (v Value) IsNone() bool     { return v.kind == none }
func (v Value) IsWord() bool     { return v.kind == word }
func (v Value) IsImm() bool      { return v.kind == immediate }
func (v Value) IsZero() bool     { return v.kind == immediate && v.imm == 0 }
func (v Value) IsMemory() bool   { return v.kind == memory }
func (v Value) SetsFlags() bool  { return v.kind == flagged }
func (v Value) IsNegated() bool  { return v.marks&negated != 0 }
func (v Value) IsRegister() bool { return v.kind == register && !v.IsNegated() && v.half == whole }
func (v Value) Bits() uint32     { return v.imm }

// Overlaps reports whether the two values share a register.
func (v Value) Overlaps(other Value) bool {
	for a := range v.registers {
		for b := range other.registers {
			if a == b {
				return true
			}
		}
	}
	return false
}

// appendHex writes 0x and at least width digits.
func appendHex(out []byte, value uint32, width int) []byte {
	out = append(out, "0x"...)
	for shift := max(4*width-4, (bits.Len32(value)-1)&^3); shift >= 0; shift -= 4 {
		out = append(out, "0123456789abcdef"[value>>shift&15])
	}
	return out
}

func (b *Builder) appendReg(out []byte, r Reg) []byte {
	if r >= special && r < temporary {
		b.Named.Add(int(r))
		return append(out, specialNames[r-special]...)
	}
	i := len(classes) - 1
	for i > 0 && r >= classes[i-1].first {
		i--
	}
	number := int(r - classes[i].first)
	if r.isTemporary() {
		number += b.tempBase
	} else if r < Param {
		b.Named.Add(int(r))
	}
	b.classSize[i] = max(b.classSize[i], number+1)
	switch out = append(out, classes[i].prefix...); {
	case number < 10:
		return append(out, byte('0'+number))
	case number < 100:
		return append(out, byte('0'+number/10), byte('0'+number%10))
	}
	return strconv.AppendInt(out, int64(number), 10)
}

func (b *Builder) appendValue(out []byte, v Value) []byte {
	if v.IsNegated() {
		out = append(out, '-')
	}
	switch v.kind {
	case register:
		out = b.appendReg(out, v.reg(0))
	case immediate:
		out = appendHex(out, v.imm, 8)
	case word:
		out = append(out, v.text...)
	case flagged:
		out = b.appendReg(append(b.appendReg(out, v.reg(0)), v.text...), v.reg(1))
	case vector:
		for i := range v.count {
			out = b.appendReg(append(out, "{,,,"[i]), v.reg(i))
		}
		out = append(out, '}')
	case memory:
		out = append(append(out, v.text...), '[')
		if v.count > 0 {
			out = b.appendReg(out, v.reg(0))
			if v.imm == 0 && v.reg(0) < Uniform && v.marks&postIncrement == 0 {
				return append(out, ']')
			}
			if out = append(out, '+'); v.marks&postIncrement != 0 {
				out = append(out, '=')
			}
		}
		out = append(appendHex(out, v.imm, 4), ']')
	}
	if v.half == whole {
		return out
	}
	return append(out, [...]string{lowHalf: ".lo", highHalf: ".hi"}[v.half]...)
}
