package wire

// A row is 32 bits for each lane of a warp, and a mask is a bit for each. An operand names a row by its number: those
// below FirstPoolRow are the warp's own, and the others are the function's Pool, which all warps share.
const FirstPoolRow = 1024

// Masks come in pairs, of which the odd one is the complement of the even one. So !p costs nothing, as a source or as
// a result. A warp has MaskCount, and nothing writes the first pair.
const (
	MaskFalse = 0
	MaskTrue  = 1
	MaskCount = 256
)

// MaxOperands is what a scaled matrix product needs.
const MaxOperands = 19

// NoCounter is the value of Control.WriteCounter and Control.ReadCounter that names none.
const NoCounter = 7

// ProductCounter counts a warpgroup's open groups of products. No Control names it.
const ProductCounter = 6

// Function is the code of a kernel, or of a function that it calls, ready to execute.
type Function struct {
	Name    string
	Address uint32
	// End is the address of the next function. Refusal says why this one cannot run, or is empty.
	End     uint64
	Refusal string
	// Rows is how many a warp needs to execute it.
	Rows       uint32
	Pool       []PoolRow
	Modifiers  []Modifiers
	Operations []Operation
	Slots      []Slot
	// These have an element for each slot in a run that needs them, and are empty otherwise.
	Timings    []SlotTiming
	TraceLines []TraceLine
	// GeneralRows has, for a timed run, the row of each general register, or FirstPoolRow if it is not used.
	GeneralRows []uint16
}

// Source says where a PoolRow's value comes from.
type Source uint8

const (
	SourceLiteral Source = iota // Offset itself
	SourceBank                  // the word at Offset of the constant bank Index
	SourceSection               // the address of the section Index, plus Offset as a signed number
)

// PoolRow is the same in every lane, and throughout a launch: (value >> Shift) & Keep ^ Flip.
type PoolRow struct {
	Source Source
	Index  uint32
	Offset uint32
	Shift  uint8
	Keep   uint32
	Flip   uint32
}

// Operation is one step of a slot. It runs for the active lanes that are in its Guard, unless there are none.
type Operation struct {
	Op    Op
	Guard uint8
	// AllLanes lets it write the other lanes too, which is faster, and is what a uniform register needs.
	AllLanes  bool
	Immediate int32
	// Modifiers is an index of Function.Modifiers.
	Modifiers uint32
	// Operands are rows and masks, the results first. An operation reads all of its sources before it writes.
	Operands [MaxOperands]uint16
}

// Slot is one SASS instruction.
type Slot struct {
	// Offset is the address that cuobjdump prints.
	Offset uint32
	// Operations counts the slot's own, which follow those of the slot before in Function.Operations.
	Operations uint32
	// Run counts the slots, from this one on, that the same lanes execute one after another, whatever happens in them.
	Run uint32
	// Lines is how many instructions of PTXPlus it has.
	Lines uint8
	// A lane passes the slot's guard if it is in one of Guards, once the first GuardOperations have run.
	Guards          []uint8
	GuardOperations uint8
}

// Control is how the compiler has scheduled a SASS instruction.
type Control struct {
	Stall        uint8
	Yield        bool
	WriteCounter uint8
	ReadCounter  uint8
	WaitMask     uint8
}

// SourceRegister is a general register that a slot reads, and the first register of its operand.
type SourceRegister struct {
	Number  uint8
	Operand uint8
}

// Kind is what a slot is to a warp scheduler.
type Kind uint8

const (
	KindCompute Kind = iota
	KindAccess       // to memory, as SlotTiming.Access says
	KindBranch
	KindCall
	KindReturning
	KindExit
	KindBarrier // of the block, as SlotTiming.Arrival says
	KindFence
)

// Power is the component that the simulator's power model charges for a slot.
type Power uint8

const (
	PowerOther Power = iota
	PowerInteger
	PowerIntegerMultiply
	PowerSingle
	PowerSingleMultiply
	PowerWide
	PowerWideMultiply
	PowerRoot
	PowerLogarithm
	PowerSine
	PowerExponential
	PowerTensor
	PowerTexture
)

// WarpgroupWork is what a warpgroup's product needs. It is zero for any other instruction.
type WarpgroupWork struct {
	// Passes each take the unit's interval.
	Passes uint32
	// SharedCycles is how long it takes to read the operands.
	SharedCycles uint32
}

// SlotTiming is what the timing model needs to know of a slot.
type SlotTiming struct {
	SASS string
	// Unit is an index of Module.Units.
	Unit uint32
	// Bytes reach to the next slot, so on sm_5x and sm_6x they take in a scheduling word.
	Bytes uint32
	// Scheduled is false if the listing had no encodings, and so no Control.
	Scheduled bool
	Control   Control
	// Mistimed tells that the timing model lacks something that the instruction does.
	Mistimed bool
	// ConstantLine names the cache line of its constant operand, or is 0 if it has none.
	ConstantLine uint32
	Kind         Kind
	Power        Power
	Access       Access
	Arrival      Arrival
	Warpgroup    WarpgroupWork
	// If HasAddress, the slot's operation with the index AddressOperation has the address from its AddressOperand on.
	// Those before it write no register, so the address can be found before the slot issues.
	HasAddress       bool
	AddressOperation uint8
	AddressOperand   uint8
	// Reads and Writes name registers of every kind for the scoreboard. A general one is its number plus 1.
	Reads  []uint32
	Writes []uint32
	// The general registers that it reads and writes, and the operands that it keeps in the reuse cache.
	Sources []SourceRegister
	Results []uint8
	Kept    []uint8
}

// TraceLine is the fixed parts of a slot's line in a trace: Start MASK Middle [ADDRESSES] Immediate.
type TraceLine struct {
	Start     string
	Middle    string
	Immediate int64
	// Accel-Sim stops at a wait for all but more groups of copies than the warp has committed.
	CommitsGroup bool
	AwaitsGroups bool
	// Bytes is the width of its access, or 0 if it has no address.
	Bytes   uint32
	Generic bool
}
