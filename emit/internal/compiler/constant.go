package compiler

import (
	"math"

	"cuobjdump_to_ptxplus/instlist"
)

// constantOperand is words of a constant bank, at an offset that the instruction states.
func (c *context) constantOperand(o *instlist.Operand, words int) (v value) {
	if indexed(o) {
		c.refusef("only a load can index constant memory")
	}
	if o.Imm%4 != 0 {
		c.refusef("the constant is not aligned")
	}
	v.count = uint8(words)
	for n := range words {
		offset := constantOffset(o) + 4*n
		c.checkConstant(int(o.Bank), offset)
		v.words[n] = word{constantWord, uint16(o.Bank), uint32(offset)}
	}
	return v
}

// constantOffset reads the offset of an operand without an index. Listings print those from 32 KiB on as negative.
func constantOffset(o *instlist.Operand) int {
	if o.Imm < 0 && o.Imm >= math.MinInt16 {
		return int(uint16(o.Imm))
	}
	return int(o.Imm)
}

func indexed(o *instlist.Operand) bool {
	varies := func(r instlist.Register) bool { return r.File != instlist.NoFile && !r.Hardwired() }
	return varies(o.Reg) || varies(o.Offset)
}

// checkConstant refuses a word of constant memory whose value we would not have.
func (c *context) checkConstant(index, offset int) {
	if index == 0 {
		if offset < c.paramBase(c.function.Source) && c.descriptor.DriverWords[offset&^3] == "" {
			c.refusef("what the driver puts at c[0x0][%#x] is not known", offset)
		}
		return
	}
	bank := c.bank(index)
	if bank == nil {
		return
	}
	if offset < 0 || offset >= bank.size {
		c.refusef("constant bank %d has no byte %#x", index, offset)
	}
	if reason := bank.unresolved[offset&^7]; reason != "" {
		c.refusef("%s", reason)
	}
}

// bank returns a constant bank other than 0. It gives nil for one that a linked function takes from its kernel.
func (c *context) bank(index int) *dataSection {
	k := c.function.Source
	if bank := c.list.Bank(k, index); bank != nil {
		return c.sectionOf[bank.Section]
	}
	if k.Entry {
		c.refusef("the input has no constant bank %d; `cuobjdump -elf -sass` prints it with the code", index)
	}
	return nil
}

func loadConstant(c *context) {
	// The compiler folds part of an index into the offset, so one into the parameters may lie anywhere before them.
	// Only Blackwell's code indexes the driver's words too: those from here on have a copy for each size of cluster.
	const clusterWords, clusterWordBytes = 0x250, 0xa0
	o := c.arg("address")
	switch {
	case !indexed(o):
		for n := range accessWidth(c) {
			c.checkConstant(int(o.Bank), constantOffset(o)+4*n)
		}
	case o.Bank != 0:
		c.bank(int(o.Bank))
	case c.arch >= blackwell && o.Imm >= clusterWords && o.Imm < clusterWords+clusterWordBytes:
		c.checkConstant(0, int(o.Imm))
	}
	c.emit("ld.const"+c.accessType(), c.out("d"), imm(int(o.Bank)), c.address("address", ".const"))
}
