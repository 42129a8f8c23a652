package modern

import (
	"math"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/flow"
	"cuobjdump_to_ptxplus/instlist"
)

// fact is what is known about a floating-point value, whatever its sign. A
// double is known by its high word.
type fact struct {
	// node made the value, under guard.
	node  int
	guard instlist.Guard
	// constant is NaN unless the value is a known number.
	constant float64
	// normal tells that the value is not denormal, and saturated that it is in [0, 1].
	normal, saturated bool
	// The value is about factors[0]*factors[1], plus addend if that is set.
	factors [2]*fact
	addend  *fact
	// The value estimates 1/reciprocalOf, 1/sqrt(rootOf), or quotientOf[0]/quotientOf[1].
	reciprocalOf, rootOf *fact
	quotientOf           [2]*fact
}

// tracer numbers the values in a kernel's registers, in one pass over its text.
type tracer struct {
	*plan
	notes     []note
	index     int
	facts     [256 + 64]*fact
	writtenAt [256 + 64]int
	constants map[instlist.Operand]*fact
	// checked holds the operands of each FCHK, which marks a division.
	checked map[[2]*fact]bool
	// shadowOwner is the residual that last took each register's shadow.
	shadowOwner [256]int
}

func slotOf(r instlist.Register) int {
	if r.File == instlist.Uniform {
		return 256 + int(r.Num)
	}
	return int(r.Num)
}

// written returns the registers that an instruction may write, as a range of slots.
func written(in *instlist.Inst) (first, count int) {
	i := 0
	switch in.Op {
	case "SHFL", "LOP3", "ULOP3", "ATOM", "ATOMG", "MATCH", "QSPC":
		if len(in.Args) > 1 && isPredicate(&in.Args[0]) {
			i = 1
		}
	}
	if len(in.Args) == 0 {
		return 0, 0
	}
	r := in.Args[i].Reg
	if in.Args[i].Kind != instlist.Reg || r.Hardwired() || r.File != instlist.General && r.File != instlist.Uniform {
		return 0, 0
	}
	switch {
	case strings.HasSuffix(in.Op, "MMA") || in.Op == "LDSM" || strings.Contains(in.Mods, ".128"):
		count = 4
	case in.Op == "SHF" || in.Op == "USHF" || in.Op == "MUFU" || strings.HasPrefix(in.Mods, ".F32.F64"):
		count = 1
	case in.Op[0] == 'D' || in.Op == "CS2R" || in.Op == "LEPC" || strings.Contains(in.Mods, "64") || strings.Contains(in.Mods, ".WIDE"):
		count = 2
	default:
		count = 1
	}
	return slotOf(r), min(count, 256+64-slotOf(r))
}

// traceValues returns a note for each node.
func traceValues(p *plan) []note {
	t := &tracer{plan: p, notes: make([]note, len(p.nodes)), constants: map[instlist.Operand]*fact{}, checked: map[[2]*fact]bool{}}
	earliest, loops, inCalls := t.joins()
	for t.index = range p.nodes {
		n := &p.nodes[t.index]
		if n.labelled || t.index > 0 && !p.graph.FallsThrough(t.index-1) {
			from, jumpedTo := earliest[t.index]
			for slot := range t.facts {
				if loop := loops[t.index]; !jumpedTo || t.writtenAt[slot] >= from || loop != nil && loop.Has(slot) {
					t.facts[slot] = nil
				}
			}
		}
		result := t.trace(n.Inst)
		first, count := written(n.Inst)
		for slot := first; slot < first+count; slot++ {
			t.facts[slot], t.writtenAt[slot] = nil, t.index
		}
		if count > 0 {
			t.facts[first+count-1] = result
		}
		if n.Op == "CALL" && p.callees[t.index] != nil {
			for slot := range t.facts {
				if inCalls.Has(slot) {
					t.facts[slot], t.writtenAt[slot] = nil, t.index
				}
			}
		}
	}
	return t.notes
}

// joins returns, for each jump's target, the earliest place that jumps there
// and what the loops around it write; and what functions write.
func (t *tracer) joins() (earliest map[int]int, loops map[int]*flow.Set, inCalls *flow.Set) {
	earliest, loops, inCalls = map[int]int{}, map[int]*flow.Set{}, new(flow.Set)
	loopEnd, entries := map[int]int{}, map[int]bool{}
	for i := range t.nodes {
		for _, c := range t.callees[i] {
			entries[c.node] = true
		}
		for _, target := range t.graph.Jumps(i) {
			if _, seen := earliest[target]; !seen {
				earliest[target] = min(i, target)
			}
			if target <= i {
				loopEnd[target] = i
			}
		}
	}
	for entry := range entries {
		delete(earliest, entry)
	}
	// Loops that overlap count as one.
	var loop *flow.Set
	for i, end := 0, -1; i < len(t.nodes); i++ {
		if t.nodes[i].labelled {
			if last, isHead := loopEnd[i]; isHead {
				if i > end {
					loop = new(flow.Set)
				}
				loops[i], end = loop, max(end, last)
			}
		}
		first, count := written(t.nodes[i].Inst)
		for slot := first; slot < first+count; slot++ {
			if i <= end {
				loop.Add(slot)
			}
			if t.nodes[i].called {
				inCalls.Add(slot)
			}
		}
	}
	if len(t.callees) > 0 {
		for _, loop := range loops {
			loop.Union(inCalls)
		}
	}
	return earliest, loops, inCalls
}

func (t *tracer) fresh(in *instlist.Inst) *fact {
	return &fact{node: t.index, guard: in.Guard, constant: math.NaN()}
}

// read returns the value of operand i: a float, or a double if high is 1.
func (t *tracer) read(in *instlist.Inst, i, high int) *fact {
	o := in.Args[i]
	if o.Kind == instlist.Reg && !o.Reg.Hardwired() {
		slot := min(slotOf(o.Reg)+high, len(t.facts)-1)
		// A value that was made under a guard is there only under the same guard.
		if f := t.facts[slot]; f == nil || f.guard != in.Guard && f.guard != (instlist.Guard{}) {
			t.facts[slot] = &fact{node: -1, constant: math.NaN()}
		}
		return t.facts[slot]
	}
	number := math.NaN()
	switch o.Flags = 0; o.Kind {
	case instlist.Memory:
		o.Imm += int64(4 * high)
	case instlist.Float:
		number = o.Float()
	case instlist.Int:
		number = float64(math.Float32frombits(uint32(o.Imm)))
	default:
		number = 0
	}
	if t.constants[o] == nil {
		t.constants[o] = &fact{node: -1, constant: number, normal: number == 0 || math.Abs(number) >= 0x1p-126}
	}
	return t.constants[o]
}

// trace makes the note for one instruction and returns its result, if that is of interest.
func (t *tracer) trace(in *instlist.Inst) *fact {
	args, high := len(in.Args), 0
	if in.Op[0] == 'D' {
		high = 1
	}
	if in.Op == "MUFU" || in.Op[0] == 'F' && strings.Contains(in.Mods, ".FTZ") {
		for i := range min(args, 8) {
			if o := &in.Args[i]; !isPredicate(o) && i > 0 && t.read(in, i, 0).normal {
				t.notes[t.index].normal |= 1 << i
			}
		}
	}
	var result *fact
	switch {
	case in.Op == "MOV" && args == 2 || in.Op == "IMAD" && args == 4 && in.Args[1].Reg.Hardwired() && in.Args[3].Flags == 0 && !in.Has("WIDE") && !in.Has("HI"):
		if _, relocated := t.relocated[t.index]; in.Guard.Reg.File == instlist.NoFile && !relocated {
			return t.read(in, args-1, 0)
		}
		return nil
	case in.Op == "FCHK" && args == 3:
		t.checked[[2]*fact{t.read(in, 1, 0), t.read(in, 2, 0)}] = true
		return nil
	case in.Op == "MUFU" && args == 2:
		if result = t.fresh(in); strings.HasPrefix(in.Mods, ".RCP") {
			result.reciprocalOf = t.read(in, 1, 0)
		} else if strings.HasPrefix(in.Mods, ".RSQ") {
			result.rootOf = t.read(in, 1, 0)
		}
	case (in.Op == "FADD" || in.Op == "DADD") && args == 3:
		// Adding zero is how a residual is negated.
		if x := t.read(in, 1, high); in.Args[2].Reg.Hardwired() && x.addend != nil && !in.Has("SAT") {
			negated := *x
			negated.saturated, negated.guard = false, in.Guard
			return &negated
		}
		result = t.fresh(in)
	case (in.Op == "FMUL" || in.Op == "DMUL") && args == 3:
		result = t.fresh(in)
		result.factors = [2]*fact{t.read(in, 1, high), t.read(in, 2, high)}
	case (in.Op == "FFMA" || in.Op == "DFMA") && args == 4:
		result = t.fresh(in)
		result.factors, result.addend = [2]*fact{t.read(in, 1, high), t.read(in, 2, high)}, t.read(in, 3, high)
		t.classify(in, result)
	case in.Op == "I2F" || in.Op == "I2FP":
		result = t.fresh(in)
		result.normal = !in.Has("F64") && !in.Has("F16")
		return result
	default:
		return nil
	}
	result.saturated, result.normal = in.Has("SAT"), in.Has("FTZ") || in.Op == "MUFU" && in.Mods != ".TANH" && !strings.HasSuffix(in.Mods, "64H")
	return result
}
