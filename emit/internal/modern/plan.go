package modern

import (
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/flow"
	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// sharedReturn is the one retp of a kernel's functions. The simulator can
// return only once a warp has reconverged.
const sharedReturn = "l_return"

const slowPathPrefix = "__cuda_sm"

// node is an instruction of the kernel or of a function that is linked into it.
type node struct {
	*instlist.Inst
	function *instlist.Kernel
	labelled bool
	// called marks the code of device functions, as opposed to the kernel's own.
	called bool
	// slowPath marks the compiler's own routines for division and roots of extreme numbers.
	slowPath bool
	// endless marks code from which no path leads to an exit.
	endless bool
	// joinsExits marks a BSYNC at which deferred exits arrive.
	joinsExits bool
	// join is the BSYNC of the innermost BSSY that is open here, or 0.
	join   int32
	target int32
}

// callee is where a call may go: a node, or else a function of the driver.
type callee struct {
	address uint32
	node    int
	extern  string
}

// plan is a kernel's control flow.
type plan struct {
	*Target
	nodes []node
	// graph has one extra node, through which every function returns.
	graph     *flow.Graph
	first     map[*instlist.Kernel]int
	functions []*instlist.Kernel
	callees   map[int][]callee
	relocated map[int]instlist.Relocation
	faults    map[int]string

	returns, defersExit, exitsInCall bool
}

func planControl(t *Target, k *instlist.Kernel) *plan {
	p := &plan{Target: t, first: map[*instlist.Kernel]int{}, callees: map[int][]callee{}, relocated: map[int]instlist.Relocation{}, faults: map[int]string{}}
	p.link(k)
	for i := 0; i < len(p.nodes); i++ {
		if p.nodes[i].Op == "CALL" {
			p.resolveCall(i)
		}
	}
	p.graph = flow.New(len(p.nodes) + 1)
	for i := range p.nodes {
		p.connect(i)
	}
	if len(p.nodes) > 0 {
		p.followRegions()
		p.findEndless()
		p.connectCalls()
	}
	return p
}

// unpadded drops the endless branch and the NOPs that follow a function's code.
func unpadded(k *instlist.Kernel) []instlist.Inst {
	insts := k.Insts
	for len(insts) > 1 && insts[len(insts)-1].Op == "NOP" {
		insts = insts[:len(insts)-1]
	}
	n := len(insts) - 1
	goesToLast := func(in instlist.Inst) bool {
		return in.Op == "BRA" && len(in.Args) > 0 && in.Args[len(in.Args)-1].Imm == int64(insts[n].PC)
	}
	if n > 0 && goesToLast(insts[n]) && (stops(&insts[n-1]) || insts[n-1].Op == "BPT") && !slices.ContainsFunc(insts[:n], goesToLast) {
		return insts[:n]
	}
	return insts
}

// stops reports whether an instruction never goes on to the next.
func stops(in *instlist.Inst) bool {
	switch in.Op {
	case "BRA", "BRX", "BRXU", "EXIT", "RET":
		return unconditional(in) && !in.Has("DIV")
	}
	return false
}

func unconditional(in *instlist.Inst) bool {
	return in.Guard.Reg.File == instlist.NoFile && (len(in.Args) == 0 || !isPredicate(&in.Args[0]))
}

func (p *plan) endsFirmly() bool { return len(p.nodes) > 0 && stops(p.nodes[len(p.nodes)-1].Inst) }

// link appends a function's code, once, and returns its first node.
func (p *plan) link(f *instlist.Kernel) int {
	if first, done := p.first[f]; done {
		return first
	}
	first := len(p.nodes)
	p.first[f], p.functions = first, append(p.functions, f)
	insts := unpadded(f)
	p.nodes = slices.Grow(p.nodes, len(insts))
	for i := range insts {
		p.nodes = append(p.nodes, node{Inst: &insts[i], function: f, slowPath: strings.HasPrefix(f.Name, slowPathPrefix)})
	}
	for _, symbol := range f.Functions {
		if strings.Contains(symbol.Name, "$"+slowPathPrefix) {
			for i, _ := f.IndexOf(int64(symbol.Value)); i < len(insts) && int(insts[i].PC) < symbol.Value+symbol.Size; i++ {
				p.nodes[first+i].slowPath = true
			}
		}
	}
	for _, r := range f.Text.Relocations {
		// The driver may turn a YIELD into a NOP, which it is here anyway.
		if i, found := f.IndexOf(int64(r.Offset)); found && i < len(insts) && insts[i].Op != "YIELD" {
			p.relocated[first+i] = r
		}
	}
	return first
}

// at returns the node at an address of node i's function, and gives it a label.
func (p *plan) at(i int, pc int64) (target int, found bool) {
	f := p.nodes[i].function
	index, found := f.IndexOf(pc)
	if target = p.first[f] + index; !found || target >= len(p.nodes) || p.nodes[target].function != f {
		p.faults[i] = fmt.Sprintf("there is no instruction at %#x", pc)
		return 0, false
	}
	p.nodes[target].labelled = true
	return target, true
}

func (p *plan) label(i int) string {
	n := &p.nodes[i]
	if n.function == p.functions[0] {
		return lower.CodeLabel(n.PC)
	}
	return lower.CodeLabel(p.codeBase[n.function] + n.PC)
}

func lastImm(in *instlist.Inst) int64 {
	if len(in.Args) == 0 {
		return -1
	}
	return in.Args[len(in.Args)-1].Imm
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

func (p *plan) connect(i int) {
	n := &p.nodes[i]
	isJump := n.Op == "CALL" && p.callees[i] == nil && p.faults[i] == ""
	if stops(n.Inst) || isJump && unconditional(n.Inst) || i == len(p.nodes)-1 {
		p.graph.Stop(i)
	}
	switch {
	case n.Op == "BRA" || isJump:
		if target, found := p.at(i, lastImm(n.Inst)); found {
			if n.target = int32(target); !n.Has("DIV") {
				p.graph.Jump(i, target)
			}
		}
	case n.Op == "BRX" || n.Op == "BRXU":
		if len(n.function.JumpTargets[n.PC]) == 0 {
			p.faults[i] = "the ELF text lists no targets for this branch"
		}
		for _, pc := range slices.Compact(slices.Sorted(slices.Values(n.function.JumpTargets[n.PC]))) {
			if target, found := p.at(i, int64(pc)); found {
				p.graph.Jump(i, target)
			}
		}
	}
}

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

// findEndless finds the loops without an exit, on which the simulator's search for post-dominators fails.
func (p *plan) findEndless() {
	var ends []int
	for i := range p.nodes {
		if op := p.nodes[i].Op; op == "EXIT" || op == "RET" || i == len(p.nodes)-1 && !p.endsFirmly() {
			ends = append(ends, i)
		}
	}
	for i, reaches := range p.graph.Reaching(ends)[:len(p.nodes)] {
		p.nodes[i].endless = !reaches
	}
}

// followsPrevious reports whether a node can run right after the one before it, or after that one's call.
func (p *plan) followsPrevious(i int) bool {
	return i > 0 && (p.graph.FallsThrough(i-1) || p.callees[i-1] != nil)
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
