package lower

import (
	"fmt"
	"math"
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/flow"
)

// Guard is the condition of a PTXPlus instruction. The zero value is "always".
type Guard struct {
	Reg     Value
	Negated bool
	// Test is a test of the flags, such as ".ne".
	Test string
}

// If and Unless guard on a predicate.
func If(predicate Value) Guard     { return Guard{Reg: predicate} }
func Unless(predicate Value) Guard { return Guard{Reg: predicate, Negated: true} }

// Always reports whether g is no guard.
func (g Guard) Always() bool { return g.Reg.kind == none }

type opFlags uint8

const (
	writesFirst opFlags = 1 << iota
	hasEffect
	isLabel
	verbatim
)

type op struct {
	guard Guard
	// name is a part of Builder.names, and args of Builder.args.
	name, args span
	flags      opFlags
}

type span struct{ start, end int32 }

func (b *Builder) nameOf(o *op) []byte  { return b.names[o.name.start:o.name.end] }
func (b *Builder) argsOf(o *op) []Value { return b.args[o.args.start:o.args.end] }

// Builder collects the PTXPlus of one SASS instruction at a time.
type Builder struct {
	// Named is every register below Param that the output mentions.
	Named flow.Set
	// Written is every register that some instruction writes.
	Written flow.Set
	// mustExist is the registers that abort the simulator if read before a write.
	mustExist flow.Set
	// Routines is the helper routines that the output calls, in order of first use.
	Routines []*Routine
	// Rare tells that the current instruction hardly ever runs.
	Rare bool
	// emulates tells that an instruction which is not Rare calls a routine.
	emulates bool

	prune     bool
	poolName  string
	pool      []uint64
	poolIndex map[uint64]int
	classSize [len(classes)]int

	// situated tells that the translation depends on where the instruction stands.
	situated    bool
	index       int
	live        *flow.Set
	guard       Guard
	guardFrom   int
	after       string
	ops         []op
	args        []Value
	names       []byte
	temps       int
	tempBase    int
	needsBranch bool
	refusal     string
	uses, kills []Reg
	dead        []Reg

	lines int
	text  []byte
	regs  []Reg
}

// NewBuilder starts a kernel. Its 64-bit literals go to a constant array named
// poolName. With prune, operations whose results are dead are left out.
func NewBuilder(poolName string, prune bool) *Builder {
	return &Builder{poolName: poolName, prune: prune, poolIndex: map[uint64]int{}}
}

func (b *Builder) add(guard Guard, flags opFlags, name string, first Value, rest []Value) {
	b.ops = append(b.ops, op{})
	o := &b.ops[len(b.ops)-1]
	o.name.start, o.args.start = int32(len(b.names)), int32(len(b.args))
	// Copying the name lets a rule put it together on the stack.
	b.names = append(b.names, name...)
	if first.kind != none {
		b.args = append(b.args, first)
	}
	b.args = append(b.args, rest...)
	if first.kind == memory || first.kind == word {
		flags = hasEffect
	}
	o.guard, o.flags, o.name.end, o.args.end = guard, flags, int32(len(b.names)), int32(len(b.args))
}

// Op computes dst from the sources. A memory dst makes it a store.
func (b *Builder) Op(name string, dst Value, sources ...Value) {
	b.add(Guard{}, writesFirst, name, dst, sources)
}

// OpIf is Op under a guard of its own.
func (b *Builder) OpIf(guard Guard, name string, dst Value, sources ...Value) {
	b.add(guard, writesFirst, name, dst, sources)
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

// Access is Op for an instruction that has to run even if dst is dead.
func (b *Builder) Access(name string, dst Value, sources ...Value) {
	b.add(Guard{}, writesFirst|hasEffect, name, dst, sources)
}

// AccessIf is Access under a guard of its own.
func (b *Builder) AccessIf(guard Guard, name string, dst Value, sources ...Value) {
	b.add(guard, writesFirst|hasEffect, name, dst, sources)
}

// Do is an instruction without a destination.
func (b *Builder) Do(name string, sources ...Value) { b.DoIf(Guard{}, name, sources...) }

// DoIf is Do under a guard of its own.
func (b *Builder) DoIf(guard Guard, name string, sources ...Value) {
	b.add(guard, hasEffect, name, Value{}, sources)
}

// Verbatim is an instruction whose format has a %s for each operand.
func (b *Builder) Verbatim(format string, operands ...Value) {
	b.add(Guard{}, hasEffect|verbatim, format, Value{}, operands)
}

// Index returns the node that is being translated.
func (b *Builder) Index() int {
	b.situated = true
	return b.index
}

// LocalLabel names a label that only this instruction uses; Label places it.
func (b *Builder) LocalLabel(purpose string) Value {
	return Word(fmt.Sprintf("l_%s%d", purpose, b.Index()))
}

// Label places a label. Only loops and skips within one instruction need it.
func (b *Builder) Label(label Value) {
	b.needsBranch = true
	b.add(Guard{}, hasEffect|isLabel, label.text, Value{}, nil)
}

// Temp returns a register that is free until the end of this SASS instruction.
func (b *Builder) Temp() Value {
	b.temps++
	b.situated = true
	if temporary+Reg(b.temps) > Param {
		b.Refusef("needs too many temporary registers")
		b.temps = 1
	}
	return R(temporary + Reg(b.temps-1))
}

// TempVector returns n new temporaries as a vector.
func (b *Builder) TempVector(n int) Value {
	v := Vector()
	for range n {
		v = v.with(b.Temp().reg(0))
	}
	return v
}

// InRegister returns v itself if it is a plain register, and else a copy.
func (b *Builder) InRegister(v Value) Value {
	if v.IsRegister() {
		return v
	}
	return b.Calc("mov.u32", v)
}

// Double is a 64-bit literal. The simulator has none that works with register
// pairs, so it is a word of constant memory.
func (b *Builder) Double(value float64) Value {
	bits := math.Float64bits(value)
	i, found := b.poolIndex[bits]
	if !found {
		i = len(b.pool)
		b.pool, b.poolIndex[bits] = append(b.pool, bits), i
	}
	return Mem(b.poolName, Value{}, int64(8*i))
}

// SetGuard gives the guard of the whole SASS instruction.
func (b *Builder) SetGuard(guard Guard) { b.guard = guard }

// SetComputedGuard is SetGuard for a guard that the operations so far compute.
func (b *Builder) SetComputedGuard(guard Guard) {
	b.guard, b.guardFrom = guard, len(b.ops)
	for i := range b.ops {
		b.ops[i].flags |= hasEffect
	}
}

// AfterGuard adds an instruction without operands that runs whatever the guard says.
func (b *Builder) AfterGuard(name string) { b.after = name }

// BranchOver makes the guard a branch around the instruction, for operations
// that the simulator gets wrong when only some lanes of a warp pass a guard.
func (b *Builder) BranchOver() { b.needsBranch = true }

// Live reports whether anything reads a register of v after this instruction.
func (b *Builder) Live(v Value) (live bool) {
	b.situated = true
	for r := range v.registers {
		if r.isTemporary() || r >= Param || b.live.Has(int(r)) && r != SinkReg {
			live = true
		} else if !slices.Contains(b.dead, r) {
			b.dead = append(b.dead, r)
		}
	}
	return live
}

// Use and Kill record a read or a write that no operand shows.
func (b *Builder) Use(r Reg)  { b.uses = append(b.uses, r) }
func (b *Builder) Kill(r Reg) { b.kills = append(b.kills, r) }

// RequireWritten notes that the simulator aborts if v has never been written.
func (b *Builder) RequireWritten(v Value) Value {
	for r := range v.registers {
		if r < temporary {
			b.mustExist.Add(int(r))
		}
	}
	return v
}

// WriteFirst zeroes the registers of RequireWritten that are live at the kernel's start.
func (b *Builder) WriteFirst(atEntry *flow.Set) {
	for r := range temporary {
		if b.mustExist.Has(int(r)) && atEntry.Has(int(r)) {
			b.Op("mov.u32", R(r), Imm(0))
		}
	}
}

// Refusef says why the instruction cannot be translated. The first reason stands.
func (b *Builder) Refusef(format string, args ...any) {
	if b.refusal == "" {
		b.refusal = fmt.Sprintf(format, args...)
	}
}

// TakeGuard removes the instruction's guard and returns it, for a rule that applies it itself.
func (b *Builder) TakeGuard() (guard Guard) {
	guard, b.guard = b.guard, Guard{}
	return guard
}

// LinearThread returns the thread's number in its block. The simulator has no %warpid.
func (b *Builder) LinearThread() Value {
	return b.Calc("mad.lo.u32", b.Calc("mad.lo.u32", Word("%tid.z"), Word("%ntid.y"), Word("%tid.y")), Word("%ntid.x"), Word("%tid.x"))
}

// Trap ends the simulation. The simulator insists on a type.
func (b *Builder) Trap() { b.Do("trap.u32") }
