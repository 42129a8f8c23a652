package ptxplus

import "cuobjdump_to_ptxplus/lexer/source"

// NoCounter is the value of Control.WriteCounter and Control.ReadCounter that names none.
const NoCounter = 7

// Slot is one SASS instruction, which issues once, and the PTXPlus that computes it.
type Slot struct {
	Pos source.Pos
	// Offset is the address that cuobjdump prints. It counts from the start of the function.
	Offset uint32
	SASS   string
	// Unit is an index of Module.Units.
	Unit int
	// Scheduled is false if the listing had no encodings, and so no Control.
	Scheduled bool
	Control   Control
	// Mistimed tells that the timing model lacks something that the instruction does.
	Mistimed bool
	// Frames are its place in the source and the calls that were inlined to reach it, innermost first.
	Frames       []Frame
	Instructions []Instruction
}

// Control is how the compiler has scheduled a SASS instruction.
type Control struct {
	Stall                     uint8
	Yield                     bool
	WriteCounter, ReadCounter uint8
	WaitMask                  uint8
	// Kept has the first register of each operand that stays in the reuse cache. KeptByPlace names such operands too,
	// with a bit for each source of the SASS.
	Kept        []uint8
	KeptByPlace uint8
}

// Frame is a line of a function.
type Frame struct {
	Function, File string
	Line           uint32
}

// Instruction is one statement of PTXPlus.
type Instruction struct {
	Pos source.Pos
	// Guard has no words if there is none.
	Guard    Operand
	Mnemonic string
	Operands []Operand
}

// Operand is a value of up to four words, or an address.
type Operand struct {
	Pos source.Pos
	// Words has the least significant first.
	Words []Word
	Part  Part
	Marks Marks
	// An address is [Words + Index + Offset].
	IsAddress bool
	Index     []Word
	Offset    int64
}

// Marks are the signs around an operand.
type Marks uint8

const (
	Negated    Marks = 1 << iota // -x
	Absolute                     // |x|
	Inverted                     // ~x
	LogicalNot                   // !p
)

// Part selects from a word. LoLo, HiHi and HiLo fill both halves, the low one first.
type Part uint8

const (
	Whole Part = iota
	Lo
	Hi
	LoLo
	HiHi
	HiLo
	Byte0
	Byte1
	Byte2
	Byte3
)

// Word says where 32 bits of an operand are.
type Word struct {
	Kind WordKind
	// Number is an immediate, a register's number, or an offset into a bank, into data or into the function.
	Number uint32
	// Index is the number of a bank, or an index of Module.Data.
	Index int
	// Name is that of a special register.
	Name string
}

// WordKind tells the kinds of Word apart.
type WordKind uint8

const (
	Immediate        WordKind = iota
	Discard                   // _
	General                   // $r0
	Uniform                   // $ur0
	Predicate                 // $p0
	UniformPredicate          // $up0
	Flag                      // $cc0
	Barrier                   // $b0
	Temporary                 // $t0
	Constant                  // constant0[0x160]
	Special                   // %tid.x
	Label                     // l0x0120
	DataLow                   // lo(name+0x8)
	DataHigh                  // hi(name+0x8)
)

// IsRegister reports whether an instruction can write the word and read it back.
func (k WordKind) IsRegister() bool { return k >= General && k <= Temporary }
