// Package ptxplus parses the PTXPlus that emit writes for sm_50 and later, and that users edit. docs/ptxplus.md
// describes the text. Like the other grammars, this one knows the shapes of operands and no mnemonics.
package ptxplus

import "cuobjdump_to_ptxplus/lexer/source"

//go:generate go run ../../cmd/internal/generate/grammar grammar.y

// NewestVersion is the last version of the format that can be read.
const NewestVersion = 1

// The limits of the format.
const (
	ConstantBanks     = 32
	ConstantBankBytes = 1 << 16
	// WindowBytes is the size of the generic windows onto shared and local memory.
	WindowBytes = 1 << 24

	maxDataBytes          = 1 << 32
	maxParameterBytes     = 1 << 15
	maxRegisters          = 255
	maxInstructionsInSlot = 64
	maxWordsInOperand     = 4
)

// Module is a file's declarations. The code of a function is parsed only when Slots asks for it.
type Module struct {
	File *source.File
	// Arch is 75 for sm_75.
	Arch uint32
	// InstructionBytes is the size of a SASS instruction.
	InstructionBytes          uint32
	SharedWindow, LocalWindow uint64
	ReservedShared            uint32
	// Source is a digest of the machine code that the file was made from, or 0 if it does not say.
	Source uint64

	Units       []Unit
	DriverWords []DriverWord
	Data        []Data
	Variables   []Variable
	// Functions are in the order of their addresses.
	Functions []*Function

	unitIndexes, dataIndexes map[string]int
	kernels                  map[string]*Function
}

// Unit is a class of instructions with a pipe and a latency.
type Unit struct {
	Pos        source.Pos
	Name       string
	Properties map[string]string
}

// DriverWord names what the driver puts in a word of constant bank 0.
type DriverWord struct {
	Pos    source.Pos
	Offset uint32
	Name   string
}

// Data is a constant bank or global variables. It is zero but for its Pieces, which apply in order.
type Data struct {
	Size   uint64
	Pieces []Piece
}

// Piece is bytes of Data, or if it has none, a pointer to TargetOffset in the Data with the index Target.
type Piece struct {
	Offset       uint64
	Bytes        []byte
	Target       int
	TargetOffset uint64
}

// Variable is a part of Data that the host can ask for.
type Variable struct {
	Name         string
	Data         int
	Offset, Size uint64
}

// Function is a kernel, a device function that was compiled apart, or one of the driver's.
type Function struct {
	Name    string
	Address uint32
	// Refusal says why it cannot run, or is empty.
	Refusal string
	// Entry is nil unless it is a kernel.
	Entry *Entry
	// Start and End bound the text of its code.
	Start, End source.Pos
}

// Entry is what a kernel declares.
type Entry struct {
	Registers, Shared, Local, MaxThreads uint32
	// SharedBase is the driver's bytes at the start of a block's shared memory.
	SharedBase uint32
	// ParameterBase is where the parameters start in bank 0.
	ParameterBase uint32
	// Block is the only shape of block that the kernel allows, or zeros.
	Block [3]uint32
	// Cluster is the shape that the kernel asks for, and MaxCluster the most blocks that it allows in one, or 0.
	Cluster      [3]uint32
	MaxCluster   uint32
	NeedsCluster bool
	Parameters   []Parameter
	// Banks maps the number of a constant bank to an index of Module.Data.
	Banks map[uint32]int
}

// Parameter is the place of one of a kernel's arguments.
type Parameter struct{ Offset, Size uint32 }

// Kernel returns nil if the module has none of that name.
func (m *Module) Kernel(name string) *Function { return m.kernels[name] }
