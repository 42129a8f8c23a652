package tesla

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func memoryRules() []rule {
	const (
		accessTypes = "!U8|S8|U16|S16|U32|S32|U64|S64|U128|S128"
		smallTypes  = "U8|S8|U16|S16|U32|S32"
		atomics     = "!IADD|IMIN|IMAX|INC|DEC|AND|OR|XOR|EXCH|CAS U32|S32|U64|S64"
		locks       = "Locks are kept in spare shared memory."
	)
	return lower.Join(
		variants("MOV MOV32 MVI", lower.Row{Mods: "U16|U32 SFU", Forms: "rho rhsci.", PTXPlus: "mov"}, move),
		variants("MVC", lower.Row{Mods: "U16|U32", Forms: "rh c.", PTXPlus: "mov or cvt"}, loadSmall),
		variants("G2R", lower.Row{Mods: "U16|U32", Forms: "rh s.", PTXPlus: "mov or cvt"}, loadSmall),
		variants("R2G", lower.Row{Mods: "!" + smallTypes + " " + smallTypes, Forms: "s rh", PTXPlus: "mov"}, storeShared),
		variants("G2R", lower.Row{From: 12, Mods: "U32 !LCK !" + setsFlags[1:], Forms: "r s.", PTXPlus: "atom.shared.exch and mov", Limits: locks}, loadLocked),
		variants("R2G", lower.Row{From: 12, Mods: "!U32 U32 !UNL", Forms: "s r", PTXPlus: "two mov", Limits: locks}, func(c *context) {
			storeShared(c)
			c.Op("mov.u32", c.lock(c.arg(0), "s"), lower.Imm(0))
		}),
		variants("GLD", lower.Row{Mods: accessTypes, Forms: "r g", PTXPlus: "ld.global", Limits: "From global15, only the loads of a memory fence."}, load),
		variants("LLD", lower.Row{Mods: accessTypes, Forms: "r l", PTXPlus: "ld.local"}, load),
		variants("GST", lower.Row{Mods: accessTypes, Forms: "g r", PTXPlus: "st.global"}, store),
		variants("LST", lower.Row{Mods: accessTypes, Forms: "l r", PTXPlus: "st.local"}, store),
		variants("GRED", lower.Row{From: 11, Mods: atomics, Forms: "g r", PTXPlus: "atom.global"}, atomic),
		variants("GATOM", lower.Row{From: 11, Mods: atomics, Forms: "ro g r; ro g r r", PTXPlus: "atom.global"}, atomic),
		variants("R2A", lower.Row{Forms: "a rs.; a rs. i", PTXPlus: "shl"}, func(c *context) {
			count := lower.Word("0x0")
			if len(c.in.Args) == 3 {
				count = c.src(2, 4)
			}
			c.Op("shl.b32", c.dst(), c.src(1, 4), count)
		}),
		variants("A2R", lower.Row{Forms: "r a", PTXPlus: "mov"}, move),
		variants("ADA", lower.Row{Forms: "a a i", PTXPlus: "add"}, func(c *context) {
			// Address registers have 16 bits, so a large step goes backwards.
			step := c.arg(2).Imm
			if c.arg(1).Reg.Num != 0 {
				step = int64(int16(step))
			}
			c.Op("add.u32", c.dst(), c.src(1, 4), lower.Imm(step))
		}),
		variants("TEX", lower.Row{Mods: "UN NODEP", Forms: "r i i i n i", PTXPlus: "tex", Limits: "The simulator stops at a fetch in three dimensions."}, texture),
		variants("TEX32", lower.Row{Mods: "UN NODEP", Forms: "r i i i", PTXPlus: "tex"}, texture),
	)
}

func move(c *context) {
	kind := c.intType(0)
	c.Op("mov"+c.short()+kind.String(), c.dst(), c.src(1, kind.Bits/8))
}

func loadSmall(c *context) {
	to := c.intType(0)
	source, stored := c.memory(c.arg(1), to.Bits/8)
	switch {
	case stored == to || c.mods[0] == "" && !stored.Signed:
		c.Op("mov"+stored.String(), c.dst(), source)
	default:
		c.Op("cvt"+to.String()+stored.String(), c.dst(), source)
	}
}

func storeShared(c *context) {
	kind := c.intType(0)
	if c.mods[1] != "" {
		kind = c.intType(1)
	}
	kind.Signed = false
	address, _ := c.memory(c.arg(0), kind.Bits/8)
	o := *c.arg(1)
	// For a 16-bit source, cuobjdump prints the number of a half register.
	if c.intType(0).Bits == 16 && o.Flags == 0 {
		o.Flags, o.Reg.Num = instlist.LowHalf<<(o.Reg.Num%2), o.Reg.Num/2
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

// access returns the instruction and the operands for a global or local access.
func (c *context) access(verb string, address, data int) (name string, at, registers value) {
	kind, o := c.intType(0), c.arg(address)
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
		// Only mov takes a post-increment, and the timing model needs its cache policy.
		if name = map[int]string{64: ".bb64", 128: ".bb128"}[kind.Bits]; name == "" {
			name = lower.IntType{Bits: kind.Bits}.String()
		}
		return map[string]string{"ld": "mov.ca", "st": "mov.wb"}[verb] + name, at, registers
	}
	if name = verb + ".global"; o.Space == instlist.Local {
		name = verb + ".local"
	}
	if kind.Bits > 32 {
		return name + map[int]string{64: ".v2.u32", 128: ".v4.u32"}[kind.Bits], at.InSpace(""), registers
	}
	return name + kind.String(), at.InSpace(""), registers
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
	if kind := c.intType(0); kind.Signed && (kind.Bits == 8 || kind.Bits == 16 && c.arg(1).Is(instlist.PostIncrement)) {
		c.Op("cvt.s32"+kind.String(), registers, registers)
	}
}

func store(c *context) {
	c.requireProgramMemory(c.arg(0))
	name, at, registers := c.access("st", 0, 1)
	if c.intType(0).Bits > 32 {
		c.RequireWritten(registers)
	}
	c.Op(name, at, registers)
}

func atomic(c *context) {
	first, kind := 0, c.intType(1)
	if c.in.Op == "GATOM" {
		first = 1
	}
	c.requireProgramMemory(c.arg(first))
	operation := strings.ToLower(c.mods[0])
	if len(operation) == 4 && operation[0] == 'i' {
		operation = operation[1:]
	}
	wide := kind.Bits == 64
	if (operation == "cas") != (len(c.in.Args) == first+3) || wide && !slices.Contains([]string{"add", "exch", "cas"}, operation) {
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

// texture reads "first register, texture, sampler, coordinates - 1[, channels, offset]".
func texture(c *context) {
	name := c.kernel.Textures[int(c.arg(1).Imm)]
	coordinates, channels := int(c.arg(3).Imm)+1, "RGBA"
	if len(c.in.Args) > 4 {
		if channels = c.arg(4).Text; c.arg(5).Imm != 0 {
			c.Refusef("the simulator has no texel offsets")
		}
	}
	if !slices.Contains(c.list.Textures, name) {
		c.Refusef("%s gives this kernel no texture in slot %d (is that file cut short?)", c.list.ELF.Name, c.arg(1).Imm)
	}
	if coordinates < 1 || coordinates > 3 || len(channels) != 4 || channels == "XXXX" {
		c.Refusef("unknown coordinates or channels")
		return
	}
	next := func(i int) value { return lower.R(c.reg(c.arg(0).Reg, i)) }
	if channels == "RXXX" && coordinates == 1 && c.in.Has("UN") {
		c.Verbatim("tex.1d.v4.f32.s32 { %s,_,_,_} , %s,{ %s,_,_,_}", next(0), lower.Word(name), c.RequireWritten(next(0)))
		return
	}
	// The chosen channels fill consecutive registers. A "_" would end the list.
	var results, position []value
	chosen := 0
	for i := range channels {
		switch channels[i] {
		case "RGBA"[i]:
			results = append(results, next(chosen))
			chosen++
		case 'X':
			results = append(results, c.Temp())
		default:
			c.Refusef("unknown channels %s", channels)
		}
		position = append(position, c.RequireWritten(next(min(i, coordinates-1))))
	}
	resultType, coordinateType := c.list.TextureTypes[name], ".f32"
	if resultType == "" {
		c.Refusef("only the PTX can tell the type of texture %s", name)
	}
	if c.in.Has("UN") {
		coordinateType = ".s32"
	}
	c.Verbatim("tex."+"123"[coordinates-1:coordinates]+"d.v4"+resultType+coordinateType+" %s, [%s,%s]", lower.Vector(results...), lower.Word(name), lower.Vector(position...))
}
