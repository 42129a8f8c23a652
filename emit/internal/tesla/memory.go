package tesla

import (
	"fmt"
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func memoryRules() []*Rule {
	const (
		smallTypes = "U8 S8 " + intTypes
		locks      = "Locks are kept in spare shared memory."
	)
	moved, accessed := optional(mainType, "U16 U32"), required(mainType, smallTypes+" U64 S64 U128 S128")
	atomics := []group{
		required(operation, "IADD IMIN IMAX INC DEC AND OR XOR EXCH CAS"), optional(mainType, "U32 S32 U64 S64"),
	}
	return []*Rule{
		{
			Ops: "MOV MOV32 MVI", Example: "MOV R1, g[0x4]",
			groups:  []group{moved, maybe("SFU")},
			forms:   []form{{intResult, intSource}},
			PTXPlus: "mov",
			lower:   move,
		},
		{
			Ops: "MVC", Example: "MVC R1, c[0x1][0x0]",
			groups:  []group{moved},
			forms:   []form{{reg | halfReg, constant | suffixed}},
			PTXPlus: "mov or cvt",
			lower:   loadSmall,
		},
		{
			Ops: "G2R", Example: "G2R.U32 R1, g[A1+0x8].U32",
			groups:  []group{moved},
			forms:   []form{{reg | halfReg, shared | suffixed}},
			PTXPlus: "mov or cvt",
			lower:   loadSmall,
		},
		{
			Ops: "R2G", Example: "R2G.U32.U32 g[A1+0x8], R1",
			groups:  []group{required(mainType, smallTypes), optional(secondType, smallTypes)},
			forms:   []form{{shared, reg | halfReg}},
			PTXPlus: "mov",
			lower:   storeShared,
		},
		{
			Ops: "G2R", From: 12, Example: "G2R.U32.LCK.C0 R1, g[A1+0x8].U32",
			groups:  []group{optional(mainType, "U32"), required(noRole, "LCK"), required(flagsTo, "C0 C1 C2 C3")},
			forms:   []form{{reg, shared | suffixed}},
			PTXPlus: "atom.shared.exch and mov",
			Limits:  locks,
			lower:   loadLocked,
		},
		{
			Ops: "R2G", From: 12, Example: "R2G.U32.U32.UNL g[A1+0x8], R1",
			groups:  []group{required(mainType, "U32"), optional(secondType, "U32"), required(noRole, "UNL")},
			forms:   []form{{shared, reg}},
			PTXPlus: "two mov",
			Limits:  locks,
			lower:   storeAndUnlock,
		},
		{
			Ops: "GLD", Example: "GLD.U32 R1, global14[R2]",
			groups:  []group{accessed},
			forms:   []form{{reg, global}},
			PTXPlus: "ld.global",
			Limits:  "From global15, only the loads of a memory fence.",
			lower:   load,
		},
		{
			Ops: "LLD", Example: "LLD.U32 R1, local[0x4]",
			groups:  []group{accessed},
			forms:   []form{{reg, local}},
			PTXPlus: "ld.local",
			lower:   load,
		},
		{
			Ops: "GST", Example: "GST.U32 global14[R2], R1",
			groups:  []group{accessed},
			forms:   []form{{global, reg}},
			PTXPlus: "st.global",
			lower:   store,
		},
		{
			Ops: "LST", Example: "LST.U32 local[0x4], R1",
			groups:  []group{accessed},
			forms:   []form{{local, reg}},
			PTXPlus: "st.local",
			lower:   store,
		},
		{
			Ops: "GRED", From: 11, Example: "GRED.IADD.U32 global14[R2], R1",
			groups:  atomics,
			forms:   []form{{global, reg}},
			PTXPlus: "atom.global",
			lower:   atomic,
		},
		{
			Ops: "GATOM", From: 11, Example: "GATOM.CAS.U32 R1, global14[R2], R3, R4",
			groups:  atomics,
			forms:   []form{{reg | discard, global, reg}, {reg | discard, global, reg, reg}},
			PTXPlus: "atom.global",
			lower:   atomic,
		},
		{
			Ops: "R2A", Example: "R2A A1, R2, 0x2",
			forms:   []form{{addressReg, reg | shared | suffixed}, {addressReg, reg | shared | suffixed, number}},
			PTXPlus: "shl",
			lower:   toAddress,
		},
		{
			Ops: "A2R", Example: "A2R R1, A2",
			forms:   []form{{reg, addressReg}},
			PTXPlus: "mov",
			lower:   move,
		},
		{
			Ops: "ADA", Example: "ADA A1, A2, 0x10",
			forms:   []form{{addressReg, addressReg, number}},
			PTXPlus: "add",
			lower:   addToAddress,
		},
		{
			Ops: "TEX", Example: "TEX.UN R0, 0x0, 0x0, 0x0, RXXX, 0x0",
			groups:  []group{maybe("UN"), maybe("NODEP")},
			forms:   []form{{reg, number, number, number, keyword, number}},
			PTXPlus: "tex",
			Limits:  "The simulator stops at a fetch in three dimensions.",
			lower:   texture,
		},
		{
			Ops: "TEX32", Example: "TEX32 R0, 0x0, 0x0, 0x1",
			groups:  []group{maybe("UN"), maybe("NODEP")},
			forms:   []form{{reg, number, number, number}},
			PTXPlus: "tex",
			lower:   texture,
		},
	}
}

func toAddress(c *context) {
	count := lower.Word("0x0")
	if len(c.in.Args) == 3 {
		count = c.src(2, 4)
	}
	c.Op("shl.b32", c.dst(), c.src(1, 4), count)
}

func addToAddress(c *context) {
	// Address registers have 16 bits, so a large step goes backwards.
	step := c.arg(2).Imm
	if c.arg(1).Reg.Num != 0 {
		step = int64(int16(step))
	}
	c.Op("add.u32", c.dst(), c.src(1, 4), lower.Imm(step))
}

func move(c *context) {
	kind := c.typeOf(mainType)
	c.Op("mov"+c.short()+kind.String(), c.dst(), c.src(1, kind.Bits/8))
}

func loadSmall(c *context) {
	to := c.typeOf(mainType)
	source, stored := c.memory(c.arg(1), to.Bits/8)
	if stored == to || c.mods[mainType] == "" && !stored.Signed {
		c.Op("mov"+stored.String(), c.dst(), source)
	} else {
		c.Op("cvt"+to.String()+stored.String(), c.dst(), source)
	}
}

func storeShared(c *context) {
	kind := c.typeOf(mainType)
	if c.mods[secondType] != "" {
		kind = c.typeOf(secondType)
	}
	kind.Signed = false
	address, _ := c.memory(c.arg(0), kind.Bits/8)
	o := *c.arg(1)
	// For a 16-bit source, cuobjdump prints the number of a half register.
	if c.typeOf(mainType).Bits == 16 && o.Flags == 0 {
		o.Flags = instlist.LowHalf << (o.Reg.Num % 2)
		o.Reg.Num /= 2
	}
	c.Op("mov"+kind.String(), address, c.plain(&o, kind.Bits/8))
}

// lock returns the word that locks a word of shared memory.
func (c *context) lock(o *instlist.Operand, space string) value {
	const spare = 1 << 20
	if o.Is(instlist.PostIncrement) {
		c.Refusef("a locked access cannot post-increment")
	}
	address := c.Calc("add.u32", lower.R(lower.Address+lower.Reg(o.Reg.Num&7)), lower.Imm(spare+4*o.Imm))
	return lower.Mem(space, c.Calc("cvt.u64.u32", address), 0)
}

func loadLocked(c *context) {
	c.BranchOver()
	held := c.Calc("atom.shared.exch.b32", c.lock(c.arg(1), ""), lower.Imm(1))
	register, _ := c.flagResult()
	c.Op("selp.u32", register, lower.Imm(int(sign)), lower.Imm(0), held)
	c.Op("mov.u32", c.dst(), c.src(1, 4))
}

func storeAndUnlock(c *context) {
	storeShared(c)
	c.Op("mov.u32", c.lock(c.arg(0), "s"), lower.Imm(0))
}

// access returns the instruction and the operands for a global or local access.
func (c *context) access(verb string, address, data int) (name string, at, registers value) {
	kind, o := c.typeOf(mainType), c.arg(address)
	at, _ = c.memory(o, 4)
	if o.Space == instlist.Local {
		// The timing model aborts on a local access whose first lane fails the guard.
		c.BranchOver()
	}
	registers = lower.R(c.reg(c.arg(data).Reg, 0))
	if kind.Bits > 32 {
		registers = c.wide(data, kind.Bits/32)
	}
	if o.Is(instlist.PostIncrement) {
		return postIncrementingMove(verb, kind.Bits), at, registers
	}
	space, shape := ".global", kind.String()
	if o.Space == instlist.Local {
		space = ".local"
	}
	if kind.Bits > 32 {
		shape = fmt.Sprintf(".v%d.u32", kind.Bits/32)
	}
	return verb + space + shape, at.InSpace(""), registers
}

// postIncrementingMove stands in for ld or st. Only mov takes a post-increment, and
// the timing model needs its cache policy.
func postIncrementingMove(verb string, bits int) string {
	policy := ".ca"
	if verb == "st" {
		policy = ".wb"
	}
	if bits > 32 {
		return fmt.Sprintf("mov%s.bb%d", policy, bits)
	}
	return fmt.Sprintf("mov%s.u%d", policy, bits)
}

// programMemory is the window on global memory that compiled code uses.
const programMemory = 14

func (c *context) requireProgramMemory(o *instlist.Operand) {
	if o.Space == instlist.Global && o.Bank != programMemory {
		c.Refusef("the simulator has nothing in global%d", o.Bank)
	}
}

func load(c *context) {
	name, at, registers := c.access("ld", 1, 0)
	if c.arg(0).Reg.Num >= zeroRegister {
		c.Refusef("a load needs a real destination")
	}
	// A fence reads the driver's memory only to wait for it.
	if o := c.arg(1); o.Bank != programMemory+1 || c.Live(registers) {
		c.requireProgramMemory(o)
	}
	c.Op(name, registers, at)
	// The simulator extends a signed byte with zeros, and mov extends nothing.
	kind := c.typeOf(mainType)
	if kind.Signed && (kind.Bits == 8 || kind.Bits == 16 && c.arg(1).Is(instlist.PostIncrement)) {
		c.Op("cvt.s32"+kind.String(), registers, registers)
	}
}

func store(c *context) {
	c.requireProgramMemory(c.arg(0))
	name, at, registers := c.access("st", 0, 1)
	if c.typeOf(mainType).Bits > 32 {
		c.RequireWritten(registers)
	}
	c.Op(name, at, registers)
}

var atomicOperations = map[string]string{
	"IADD": "add", "IMIN": "min", "IMAX": "max", "INC": "inc", "DEC": "dec", "AND": "and", "OR": "or", "XOR": "xor",
	"EXCH": "exch", "CAS": "cas",
}

func atomic(c *context) {
	kind := c.typeOf(mainType)
	// first is the index of the address, which in GATOM follows a destination.
	first := 0
	if c.in.Op == "GATOM" {
		first = 1
	}
	c.requireProgramMemory(c.arg(first))
	operation := atomicOperations[c.mods[operation]]
	wide := kind.Bits == 64
	hasTwoValues := len(c.in.Args) == first+3
	canBeWide := slices.Contains([]string{"add", "exch", "cas"}, operation)
	if (operation == "cas") != hasTwoValues || wide && !canBeWide {
		c.Refusef("no atomic operation has this type and these operands")
		return
	}
	if operation != "add" && operation != "min" && operation != "max" || wide {
		kind.Signed = false
	}
	// atom reads all 64 bits of its address, where an add may have left a carry.
	at, _ := c.memory(c.arg(first), 4)
	operands := []value{lower.Mem("", c.Calc("cvt.u64.u32", at.Base()), c.arg(first).Imm)}
	for i := first + 1; i < len(c.in.Args); i++ {
		if wide {
			operands = append(operands, c.Calc("mov.b64", c.RequireWritten(c.wide(i, 2))))
		} else if i == first+2 {
			// The simulator reads the new value of cas after it has written the destination.
			operands = append(operands, c.Calc("mov.u32", c.src(i, 4)))
		} else {
			operands = append(operands, c.src(i, 4))
		}
	}
	// The timing model waits for ever for the lanes that fail an atom's guard.
	c.BranchOver()
	name := "atom.global." + operation + kind.String()
	switch {
	case first == 0:
		c.Op(name, lower.Word("_"), operands...)
	case wide:
		c.Op("mov.b64", c.wide(0, 2), c.Calc(name, operands...))
	default:
		c.Op(name, c.dst(), operands...)
	}
}
