package tesla

import (
	"encoding/binary"
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/flow"
	"cuobjdump_to_ptxplus/instlist"
)

// plan is a kernel's control flow, by instruction index.
type plan struct {
	// graph has one extra node, through which every subroutine returns.
	graph    *flow.Graph
	targets  map[int]int
	labelled []bool
	// faults says why an instruction has no target.
	faults map[int]string
	// viaSharedReturn marks the returns that branch to sharedReturn.
	viaSharedReturn map[int]bool
	// mayBeUnordered tells that some condition register can hold zero and sign together.
	mayBeUnordered bool
}

// openBreak is a stack of the PBK targets in force.
type openBreak struct {
	target int
	outer  *openBreak
}

func planControl(c *context) *plan {
	k := c.kernel
	n := len(k.Insts)
	p := &plan{
		graph: flow.New(n + 1), labelled: make([]bool, n),
		targets: map[int]int{}, faults: map[int]string{}, viaSharedReturn: map[int]bool{},
	}
	var calls, breaks []int
	for i := range k.Insts {
		in := &k.Insts[i]
		switch in.Op {
		case "BRA", "CAL", "PBK":
			if !p.resolve(k, i) {
				continue
			}
			switch in.Op {
			case "BRA":
				p.graph.Jump(i, p.targets[i])
			case "CAL":
				calls = append(calls, i)
			}
		case "BRK":
			breaks = append(breaks, i)
		case "BRX":
			p.resolveTable(c, i)
		case "R2C":
			p.mayBeUnordered = true
		}
		if strings.Contains(in.Mods, ".C") && mayGiveFloat(in.Op) {
			p.mayBeUnordered = true
		}
		leaves := in.Op == "BRA" || in.Op == "BRX" || in.Op == "BRK" || in.Op == "RET" || in.Op == "EXIT"
		if exits(in) || i == n-1 || leaves && unconditional(c.guardOf(in)) {
			p.graph.Stop(i)
		}
	}
	if n == 0 {
		return p
	}
	seen := make([]bool, n+1)
	// Most kernels have neither, and need no walk.
	if breaks != nil || calls != nil {
		p.follow(c, seen, 0)
	}
	var returns []int
	for _, call := range calls {
		own := p.follow(c, seen, p.targets[call])
		for _, i := range own {
			if len(own) > 1 || !unconditional(c.guardOf(&k.Insts[i])) {
				p.viaSharedReturn[i] = true
			}
		}
		returns = append(returns, own...)
	}
	for _, i := range breaks {
		if !seen[i] {
			// It never runs, so it may lead anywhere that ends.
			p.setTarget(i, n-1)
		}
		p.graph.Jump(i, p.targets[i])
	}
	for _, call := range calls {
		p.graph.Jump(call, p.targets[call])
		p.graph.Jump(n, call+1)
	}
	for _, i := range returns {
		p.graph.Jump(i, n)
	}
	return p
}

// mayGiveFloat reports whether an opcode's result may be a NaN, which sets zero and sign together.
func mayGiveFloat(op string) bool {
	switch op {
	case "FSET", "DSET", "LOP", "LOP32I", "SHL", "SHR":
		return false
	}
	return !strings.HasPrefix(op, "I")
}

func (p *plan) setTarget(i, target int) {
	p.targets[i] = target
	p.labelled[target] = true
}

// resolve finds the instruction that the last operand of instruction i names, and reports whether there is one.
func (p *plan) resolve(k *instlist.Kernel, i int) bool {
	args := k.Insts[i].Args
	if len(args) == 0 {
		return false
	}
	target, found := k.IndexOf(args[len(args)-1].Imm)
	if !found {
		p.faults[i] = fmt.Sprintf("there is no instruction at %#x", args[len(args)-1].Imm)
		return false
	}
	p.setTarget(i, target)
	return true
}

// resolveTable takes each word from the table's start on that is an instruction's address.
func (p *plan) resolveTable(c *context, i int) {
	in := &c.kernel.Insts[i]
	if len(in.Args) == 0 {
		return
	}
	bank := c.list.Bank(c.kernel, int(in.Args[len(in.Args)-1].Bank))
	if bank == nil || tableOffset(in) < 0 {
		p.faults[i] = "the jump table cannot be found"
		return
	}
	listed := map[int]bool{}
	for offset := tableOffset(in); offset+4 <= len(bank.Data); offset += 4 {
		target, found := c.kernel.IndexOf(int64(binary.LittleEndian.Uint32(bank.Data[offset:])))
		if found && !listed[target] {
			listed[target] = true
			p.labelled[target] = true
			p.graph.Jump(i, target)
		}
	}
}

// tableOffset returns the byte offset of BRX's table, or -1. The encoding counts bytes, and no real listing shows
// whether cuobjdump prints bytes or words.
func tableOffset(in *instlist.Inst) int {
	printed, encoded := int(in.Args[len(in.Args)-1].Imm), int(in.Encoding>>9&0xffff)
	switch {
	case printed == 0:
		return 0
	case in.Encoded && (encoded == printed || encoded == 4*printed) && encoded%4 == 0:
		return encoded
	}
	return -1
}

// follow walks the kernel or one subroutine, gives each BRK its target, and returns the RETs.
func (p *plan) follow(c *context, seen []bool, start int) (returns []int) {
	type resume struct {
		index int
		open  *openBreak
	}
	for work := []resume{{index: start}}; len(work) > 0; {
		top := work[len(work)-1]
		work = work[:len(work)-1]
		flow.Walk(p.graph, seen, top.index, top.open, func(i int, open *openBreak) *openBreak {
			switch in := &c.kernel.Insts[i]; {
			case in.Op == "PBK" && p.faults[i] == "":
				// BRK resumes there with the stack as it is now.
				work = append(work, resume{p.targets[i], open})
				return &openBreak{p.targets[i], open}
			case in.Op == "BRK" && open == nil:
				p.faults[i] = "no PBK is open here"
			case in.Op == "BRK":
				p.targets[i] = open.target
			case in.Op == "RET":
				returns = append(returns, i)
			}
			return open
		})
	}
	return returns
}
