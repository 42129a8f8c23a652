package modern

import (
	"cuobjdump_to_ptxplus/emit/internal/flow"
	"cuobjdump_to_ptxplus/instlist"
)

// region is a stack of the BSSYs in force.
type region struct {
	barrier instlist.Register
	join    int32
	outer   *region
}

func (r *region) without(barrier instlist.Register) *region {
	switch {
	case r == nil:
		return nil
	case r.barrier == barrier:
		return r.outer
	}
	return &region{r.barrier, r.join, r.outer.without(barrier)}
}

// followRegions finds which code is in a function, and where each EXIT has to
// wait. The simulator reconverges a warp at the post-dominator of a branch; an
// EXIT inside a BSSY region would move that to the end of the kernel.
func (p *plan) followRegions() {
	seen := make([]bool, len(p.nodes)+1)
	walk := func(start int, called bool) {
		flow.Walk(p.graph, seen, start, nil, func(i int, open *region) *region {
			n := &p.nodes[i]
			if n.called = called; n.Op == "RET" && !called {
				p.faults[i] = "no call leads to this return"
			}
			if (n.Op == "BSSY" || n.Op == "BSYNC") && len(n.Args) > 0 {
				open = open.without(n.Args[0].Reg)
			}
			if open != nil {
				n.join = open.join
			}
			if join := p.joinOf(i); join > 0 {
				return &region{n.Args[0].Reg, join, open}
			}
			return open
		})
	}
	walk(0, false)
	for i := range p.nodes {
		for _, c := range p.callees[i] {
			if c.extern == "" {
				walk(c.node, true)
			}
		}
	}
	for i := range p.nodes {
		n := &p.nodes[i]
		p.returns = p.returns || n.Op == "RET" || n.called
		p.exitsInCall = p.exitsInCall || n.Op == "EXIT" && n.called
	}
	p.defersExit = p.exitsInCall
	for i := range p.nodes {
		if n := &p.nodes[i]; n.Op == "EXIT" || p.exitsInCall && p.callees[i] != nil {
			for join := n.join; join > 0 && !p.nodes[join].joinsExits; join = p.nodes[join].join {
				p.nodes[join].joinsExits, p.nodes[join].labelled, p.defersExit = true, true, true
			}
		}
	}
}

// joinOf returns the BSYNC of a BSSY, whose operand is the address after it.
func (p *plan) joinOf(i int) int32 {
	n := &p.nodes[i]
	if n.Op != "BSSY" || len(n.Args) != 2 {
		return 0
	}
	index, found := n.function.IndexOf(n.Args[1].Imm - 16)
	if join := p.first[n.function] + index; found && join < len(p.nodes) && p.nodes[join].Op == "BSYNC" {
		return int32(join)
	}
	return 0
}
