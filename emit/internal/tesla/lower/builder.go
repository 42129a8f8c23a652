// Package lower builds and prints the PTXPlus of sm_1x instructions, one at a time.
//
// Translating an instruction and finding what is live are one computation.
// A rule asks the Builder which of its results are live, and the registers that
// its output reads make earlier results live. Translate repeats this backwards
// until nothing changes, redoing only the instructions that were told "dead"
// about a register that has since become live. So a carry or a flag costs
// instructions only if something depends on it.
package lower

import (
	"encoding/binary"
	"fmt"
	"math"

	"cuobjdump_to_ptxplus/emit/internal/tesla/flow"
)

// Guard is the condition of a PTXPlus instruction. The zero value is "always".
type Guard struct {
	Reg     Value
	Negated bool
	// Test is a test of the flags, such as ".ne".
	Test string
}

// If guards on a predicate.
func If(predicate Value) Guard { return Guard{Reg: predicate} }

// Unless guards on the opposite of a predicate.
func Unless(predicate Value) Guard { return Guard{Reg: predicate, Negated: true} }

func (g *Guard) always() bool { return g.Reg.kind == none }

// op is one PTXPlus instruction.
type op struct {
	guard Guard
	name  string
	args  []Value
	// writes tells that the first operand is a destination in registers.
	writes bool
	// verbatim tells that name has a %s for each operand.
	verbatim bool
}

// Builder collects the PTXPlus of one kernel.
type Builder struct {
	// Named is every register that the output mentions, but for temporaries.
	Named flow.Set
	// Temporaries is how many of those the output mentions.
	Temporaries int
	// Pool holds the 64-bit literals.
	Pool []byte

	// written is the registers that some instruction writes.
	written flow.Set
	// mustExist is the registers that abort the simulator if read before a write.
	mustExist  flow.Set
	poolName   string
	poolOffset map[uint64]int
	// text holds the lines of every Code.
	text []byte

	current
}

// current is the SASS instruction being translated.
type current struct {
	index int
	live  *flow.Set
	code  Code
	ops   []op
	// args holds the operands of ops.
	args  []Value
	temps int

	guard Guard
	// guardFrom counts the operations that compute the guard.
	guardFrom   int
	needsBranch bool
	// after runs whatever the guard says.
	after string
}

// NewBuilder starts a kernel. Its 64-bit literals go to a constant array named poolName.
func NewBuilder(poolName string) *Builder {
	return &Builder{poolName: poolName, poolOffset: map[uint64]int{}}
}

func (b *Builder) add(guard Guard, name string, dst Value, sources []Value) {
	start := len(b.args)
	if dst.kind != none {
		b.args = append(b.args, dst)
	}
	b.args = append(b.args, sources...)
	writes := dst.kind != none && dst.kind != memory && dst.kind != word
	b.ops = append(b.ops, op{guard: guard, name: name, args: b.args[start:], writes: writes})
}

// Op computes dst from the sources. A memory dst makes it a store.
func (b *Builder) Op(name string, dst Value, sources ...Value) { b.add(Guard{}, name, dst, sources) }

// OpIf is Op under a guard of its own.
func (b *Builder) OpIf(guard Guard, name string, dst Value, sources ...Value) {
	b.add(guard, name, dst, sources)
}

// Calc is Op into a new temporary.
func (b *Builder) Calc(name string, sources ...Value) Value {
	t := b.Temp()
	b.Op(name, t, sources...)
	return t
}

// CalcPair is Op into two new temporaries.
func (b *Builder) CalcPair(name string, sources ...Value) Value {
	t := b.TempVector(2)
	b.Op(name, t, sources...)
	return t
}

// Do is an instruction without a destination.
func (b *Builder) Do(name string, sources ...Value) { b.add(Guard{}, name, Value{}, sources) }

// DoIf is Do under a guard of its own.
func (b *Builder) DoIf(guard Guard, name string, sources ...Value) {
	b.add(guard, name, Value{}, sources)
}

// Verbatim is an instruction whose format has a %s for each operand.
func (b *Builder) Verbatim(format string, operands ...Value) {
	b.Do(format, operands...)
	b.ops[len(b.ops)-1].verbatim = true
}

// Temp returns a register that is free until the end of this SASS instruction.
func (b *Builder) Temp() Value {
	b.temps++
	return R(temporary + Reg(b.temps-1))
}

// TempVector returns n new temporaries as a vector.
func (b *Builder) TempVector(n int) Value {
	v := Vector()
	for range n {
		v = v.with(b.Temp().regs[0])
	}
	return v
}

// Double is a 64-bit literal. The simulator has none that works with register
// pairs, so it is a word of constant memory.
func (b *Builder) Double(value float64) Value {
	bits := math.Float64bits(value)
	offset, found := b.poolOffset[bits]
	if !found {
		offset = len(b.Pool)
		b.poolOffset[bits] = offset
		b.Pool = binary.LittleEndian.AppendUint64(b.Pool, bits)
	}
	return Mem(b.poolName, Value{}, int64(offset))
}

// SetGuard gives the guard of the whole SASS instruction. The operations so far compute it.
func (b *Builder) SetGuard(guard Guard) {
	b.guard = guard
	b.guardFrom = len(b.ops)
}

// AfterGuard adds an instruction without operands that runs whatever the guard says.
func (b *Builder) AfterGuard(name string) { b.after = name }

// BranchOver makes the guard a branch around the instruction, for operations
// that the simulator gets wrong when only some lanes of a warp pass a guard.
func (b *Builder) BranchOver() { b.needsBranch = true }

// Live reports whether anything reads a register of v after this instruction.
func (b *Builder) Live(v Value) (live bool) {
	for _, r := range v.registers() {
		if r >= temporary || r != SinkReg && b.live.Has(int(r)) {
			live = true
		} else {
			b.code.dead.Add(int(r))
		}
	}
	return live
}

// Use records a read that no operand shows.
func (b *Builder) Use(r Reg) { b.code.uses.Add(int(r)) }

// Kill records a write that no operand shows.
func (b *Builder) Kill(r Reg) { b.code.kills.Add(int(r)) }

// RequireWritten notes that the simulator aborts if v has never been written.
func (b *Builder) RequireWritten(v Value) Value {
	addAll(&b.mustExist, &v)
	return v
}

// WriteFirst zeroes the registers of RequireWritten that are live at the kernel's start and that nothing
// writes. One that is written under a guard is read under the same one.
func (b *Builder) WriteFirst(atEntry *flow.Set) {
	for r := range int(temporary) {
		if b.mustExist.Has(r) && atEntry.Has(r) && !b.written.Has(r) {
			b.Op("mov.u32", R(Reg(r)), Imm(0))
		}
	}
}

// Refusef says why the instruction cannot be translated. The first reason stands.
func (b *Builder) Refusef(format string, args ...any) {
	if b.code.Refusal == "" {
		b.code.Refusal = fmt.Sprintf(format, args...)
	}
}
