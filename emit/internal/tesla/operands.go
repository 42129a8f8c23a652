package tesla

// How a rule reads the operands of its instruction.

import (
	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func (c *context) reg(r instlist.Register, offset int) lower.Reg {
	number := lower.Reg(r.Num) + lower.Reg(offset)
	switch r.File {
	case instlist.Address:
		return lower.Address + number
	case instlist.Condition:
		return lower.Predicate + number
	}
	if r.File != instlist.General || number >= registers {
		c.Refusef("sm_1x has no such register")
		return lower.General
	}
	return lower.General + number
}

func (c *context) arg(i int) *instlist.Operand { return &c.in.Args[i] }

// wide returns operand i as count consecutive registers.
func (c *context) wide(i, count int) value {
	o := c.arg(i)
	if o.Space == instlist.Output {
		return c.TempVector(count)
	}
	parts := make([]value, count)
	for j := range parts {
		parts[j] = lower.R(c.reg(o.Reg, j))
	}
	return lower.Vector(parts...)
}

// dst returns operand 0 as a destination.
func (c *context) dst() value {
	o := c.arg(0)
	if o.Space == instlist.Output {
		if o.Imm != 0x7f || o.Reg.File != instlist.NoFile {
			c.Refusef("only o[0x7f] exists in a compute kernel")
		}
		return lower.R(lower.OutputReg)
	}
	zeroAddress := instlist.Register{File: instlist.Address}
	if o.Reg.File == instlist.General && o.Reg.Num >= zeroRegister || o.Reg == zeroAddress {
		return lower.Sink
	}
	return c.plain(o, 4)
}

// src returns operand i, of size bytes, with its minus sign but without |x| or ~x.
func (c *context) src(i, size int) value {
	o := c.arg(i)
	v := c.plain(o, size)
	if o.Is(instlist.Negated) {
		return v.Neg()
	}
	return v
}

// plain returns an operand of size bytes without any of its marks.
func (c *context) plain(o *instlist.Operand, size int) value {
	switch o.Kind {
	case instlist.Int:
		return lower.Imm(o.Imm)
	case instlist.Memory:
		v, stored := c.memory(o, size)
		if stored.Bits/8 < size && v.IsMemory() {
			// The simulator would read as many bytes as the instruction's type has.
			return c.Calc("cvt"+intType{Bits: 32, Signed: stored.Signed}.String()+stored.String(), v)
		}
		return v
	case instlist.Reg:
		v := lower.R(c.reg(o.Reg, 0))
		switch {
		case o.Is(instlist.LowHalf):
			return v.Lo()
		case o.Is(instlist.HighHalf):
			return v.Hi()
		}
		return v
	}
	c.Refusef("sm_1x prints numbers in hexadecimal")
	return lower.Imm(0)
}

// launchShape is what a GPU keeps in the first halfwords of shared memory. The simulator leaves those empty.
var launchShape = [...]string{"", "%ntid.x", "%ntid.y", "%ntid.z", "%nctaid.x", "%nctaid.y", "%ctaid.x", "%ctaid.y"}

// memory returns a memory operand and the type of what is stored there.
// Offsets into shared and constant memory count elements of that type.
func (c *context) memory(o *instlist.Operand, size int) (value, intType) {
	stored := intType{Bits: 8 * size}
	switch o.Text {
	case "":
		if o.Space == instlist.Shared && c.in.Op != "R2G" {
			stored.Bits = 32
		}
	case ".U8", ".S8", ".U16", ".S16", ".U32", ".S32":
		stored = parseIntType(o.Text[1:])
	default:
		c.Refusef("unknown operand modifier %s", o.Text)
	}
	offset := o.Imm
	if o.Space == instlist.Shared || o.Space == instlist.Constant {
		offset *= int64(stored.Bits / 8)
	}
	var base value
	if o.Reg.File != instlist.NoFile {
		want := instlist.Address
		if o.Space == instlist.Global {
			want = instlist.General
		}
		if o.Reg.File != want {
			c.Refusef("this kind of register cannot address that memory")
		}
		base = lower.R(c.reg(o.Reg, 0))
	}
	ofLaterGPU := o.Offset.File != instlist.NoFile || o.Scale != 0 || o.Is(instlist.WideBase|instlist.NarrowBase)
	if ofLaterGPU || offset > 0xffff || offset < -0x8000 {
		c.Refusef("sm_1x has no such address")
	}
	space := "g"
	switch o.Space {
	case instlist.Shared:
		space = "s"
		if base.IsNone() && offset < paramStart && c.in.Op != "R2G" {
			return c.launchWord(offset, stored), stored
		}
	case instlist.Local:
		space = "l"
	case instlist.Constant:
		if o.Bank == addressBank {
			return c.variableAddress(o, offset, stored), stored
		}
		bank := c.list.Bank(c.kernel, int(o.Bank))
		if bank == nil || base.IsNone() && int(offset)+stored.Bits/8 > bank.Size {
			c.Refusef("%s has no such word in constant bank %d (is that file cut short?)", c.list.ELF.Name, o.Bank)
			return lower.Imm(0), stored
		}
		space = c.bankNames[bank]
	}
	if !o.Is(instlist.PostIncrement) {
		return lower.Mem(space, base, offset), stored
	}
	// The step is signed. In the narrow fields of arithmetic instructions, no
	// real listing shows how a negative one is printed.
	transfer := c.in.Op == "R2G" || c.in.Op == "G2R" || c.in.Op == "MVC" || o.Space == instlist.Local
	if base.IsNone() || o.Reg.Num == 0 || !transfer && o.Imm >= 2*int64(c.in.Size) {
		c.Refusef("the sign of this post-increment is unknown")
	}
	return lower.Mem(space, base, int64(int16(offset))).PostIncrement(), stored
}

func (c *context) launchWord(offset int64, stored intType) value {
	i := max(offset, 0) / 2
	switch {
	case i == 0 || stored.Bits == 8 || stored.Signed:
		c.Refusef("the simulator does not have this part of the launch parameters")
	case stored.Bits == 32:
		return c.Calc("mad.lo.u32", lower.Word(launchShape[i+1]), lower.Imm(1<<16), lower.Word(launchShape[i]))
	}
	return lower.Word(launchShape[i])
}

func (c *context) variableAddress(o *instlist.Operand, offset int64, stored intType) value {
	name := c.addresses[int(offset)]
	if name == "" || o.Reg.File != instlist.NoFile || stored.Bits != 32 {
		c.Refusef("%s puts no variable's address at this place in bank 14 (is that file cut short?)", c.list.ELF.Name)
	}
	return lower.Word(name)
}

// once makes a value safe to read twice: a memory operand may post-increment.
func (c *context) once(v value, kind string) value {
	if v.IsMemory() {
		return c.Calc("mov"+kind, v)
	}
	return v
}

// single returns operand i as a float, with both |x| and the minus sign applied.
func (c *context) single(i int) value { return c.marked(i, c.plain(c.arg(i), 4)) }

func (c *context) marked(i int, v value) value {
	if c.arg(i).Is(instlist.Absolute) {
		v = c.Calc("and.b32", v, magnitude)
	}
	if c.arg(i).Is(instlist.Negated) {
		return v.Neg()
	}
	return v
}

// double is single for a register pair.
func (c *context) double(i int) value {
	v, o := c.wide(i, 2), c.arg(i)
	if o.Kind != instlist.Reg || o.Is(instlist.LowHalf|instlist.HighHalf) {
		c.Refusef("a 64-bit operand has to be a register pair")
	}
	if o.Is(instlist.Absolute) {
		v = c.absDouble(v)
	}
	if o.Is(instlist.Negated) {
		return v.Neg()
	}
	return v
}
