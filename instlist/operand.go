package instlist

import "math"

// RegisterFile is a class of registers.
type RegisterFile uint8

// The register files, with the letters that name them in SASS.
const (
	NoFile           RegisterFile = iota
	General                       // R
	Uniform                       // UR
	Predicate                     // P
	UniformPredicate              // UP
	Address                       // A, sm_1x
	Condition                     // C, sm_1x
	Barrier                       // B
)

// Register is one register.
type Register struct {
	File RegisterFile
	Num  uint8
}

// The registers that always read as zero or true, from sm_50 on.
var (
	RZ  = Register{General, 255}
	URZ = Register{Uniform, 255}
	PT  = Register{Predicate, 7}
	UPT = Register{UniformPredicate, 7}
)

// Hardwired reports whether r is RZ, URZ, PT or UPT.
func (r Register) Hardwired() bool { return r == RZ || r == URZ || r == PT || r == UPT }

// Kind says which fields of an Operand hold its value.
type Kind uint8

const (
	// Reg is the register Reg.
	Reg Kind = iota + 1
	// Int is the integer Imm.
	Int
	// Float is a decimal number; see Operand.Float.
	Float
	// Name is a special register or a keyword, in Text.
	Name
	// Memory is Space at Reg + Offset + Imm.
	Memory
	// Set is a list of small numbers in braces, as a bit mask in Imm.
	Set
)

// Space is what stands before the brackets of a memory operand.
type Space uint8

const (
	// Implied leaves the space to the opcode.
	Implied  Space = iota
	Constant       // c[bank][...]
	Shared         // g[...], sm_1x
	Global         // globalN[...], sm_1x
	Local          // local[...], sm_1x
	Output         // o[...], sm_1x
	// Foreign is any other prefix, such as gdesc or cx; it is in Text, before any suffix.
	Foreign
)

// Flags qualify an operand.
type Flags uint16

const (
	Negated       Flags = 1 << iota // -x
	Absolute                        // |x|
	Inverted                        // ~x or !x
	LowHalf                         // R0L
	HighHalf                        // R0H
	PostIncrement                   // [A1+++0x4]
	WideBase                        // [R2.64]
	NarrowBase                      // [R2.U32+UR4]
)

// Operand is a decoded operand.
type Operand struct {
	Kind  Kind
	Space Space
	Flags Flags
	// Reg is the register, or the base of an address.
	Reg Register
	// Offset is the uniform register of an address.
	Offset Register
	Bank   uint8
	// Scale multiplies the base of an address, as in [R2.X4]; 0 stands for 1.
	Scale uint8
	// Reused tells that the register stays in the reuse cache for the next instruction, which changes no result.
	Reused bool
	Imm    int64
	// Text is a Name's text, or another operand's suffix, such as ".H0_H0".
	Text string
}

// Is reports whether any of the flags is set.
func (o *Operand) Is(flags Flags) bool { return o.Flags&flags != 0 }

// Float returns the value of a Float operand.
func (o *Operand) Float() float64 { return math.Float64frombits(uint64(o.Imm)) }
