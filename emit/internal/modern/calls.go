package modern

import (
	"slices"

	"cuobjdump_to_ptxplus/instlist"
)

// callee is where a call may go: a node, or else a function of the driver.
type callee struct {
	address uint32
	node    int
	extern  string
}

// resolveCall lists where a CALL may go. It lists nothing for one that is only a jump.
func (p *plan) resolveCall(i int) {
	in, f := p.nodes[i].Inst, p.nodes[i].function
	indirect := slices.ContainsFunc(in.Args, func(o instlist.Operand) bool { return o.Kind == instlist.Reg && !isPredicate(&o) })
	add := func(c callee) { p.callees[i] = append(p.callees[i], c) }
	addLocal := func(pc int64) {
		if target, found := p.at(i, pc); found {
			add(callee{address: uint32(pc), node: target})
		}
	}
	addNamed := func(name string) {
		if target := p.list.Kernel(name); target != nil && len(target.Insts) > 0 {
			first := p.link(target)
			p.nodes[first].labelled = true
			add(callee{address: p.codeBase[target], node: first})
		} else if address, known := externs[name]; known {
			add(callee{address: address, extern: name})
		} else {
			p.faults[i] = "the simulator has no device function " + name
		}
	}
	switch {
	case in.Has("ABS") && indirect:
		for _, name := range f.Externs {
			addNamed(name)
		}
		for _, target := range p.pointedTo {
			addNamed(target.Name)
		}
	case in.Has("ABS") && p.relocated[i].Symbol != "" && p.relocated[i].Addend == 0:
		addNamed(p.relocated[i].Symbol)
	case in.Has("ABS"):
	case indirect:
		for _, symbol := range f.Functions {
			addLocal(int64(symbol.Value))
		}
	case p.returnsHere(i):
		addLocal(lastImm(in))
	default:
		return
	}
	if p.callees[i] == nil && p.faults[i] == "" {
		p.faults[i] = "nothing tells where this call goes"
	}
}

// returnsHere tells a call from a CALL that the compiler uses as a long jump.
func (p *plan) returnsHere(i int) bool {
	const lookBack = 64
	n := &p.nodes[i]
	if lastImm(n.Inst) == 0 || slices.ContainsFunc(n.function.Functions, func(s *instlist.Symbol) bool { return int64(s.Value) == lastImm(n.Inst) }) {
		return true
	}
	for j := max(0, i-lookBack); j < i; j++ {
		before := p.nodes[j].Inst
		if (before.Op == "MOV" || before.Op == "IMAD") && lastImm(before)+p.relocated[j].Addend == int64(n.PC)+16 && before.Args[len(before.Args)-1].Kind == instlist.Int {
			return true
		}
	}
	return false
}

// connectCalls adds the edges that liveness needs across functions.
func (p *plan) connectCalls() {
	hub := len(p.nodes)
	for i := range p.nodes {
		if p.nodes[i].Op == "RET" {
			p.graph.Jump(i, hub)
		}
		inward := 0
		for _, c := range p.callees[i] {
			if c.extern == "" {
				inward++
				p.graph.Jump(i, c.node)
			}
		}
		if inward > 0 && i+1 < hub {
			p.graph.Jump(hub, i+1)
		}
		// What is live after the call reaches it through the function, unless the function writes it.
		if inward > 0 && inward == len(p.callees[i]) && unconditional(p.nodes[i].Inst) {
			p.graph.Stop(i)
		}
	}
}
