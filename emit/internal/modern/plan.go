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
