package modern

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/flow"
	"cuobjdump_to_ptxplus/instlist"
)

// fact is what is known about a floating-point value, whatever its sign. A
// double is known by its high word.
type fact struct {
	// node made the value.
	node int
	// constant is NaN unless the value's magnitude is known.
	constant float64
	// zero marks a word whose bits are all 0, and magnitude an integer that has no sign.
	zero, magnitude bool
	// leadingBits is a constant's first word without the sign.
	leadingBits uint32
	// whole marks an integer as a float, truncated a float that was cut to a
	// whole number, and dividend a value of which a remainder was taken.
	whole, truncated, dividend bool
	// normal tells that the value is not denormal, and saturated that it is in [0, 1].
	normal, saturated bool
	// The value is about factors[0]*factors[1], plus addend if that is set.
	factors [2]*fact
	addend  *fact
	// negative is the sign with which each factor was read.
	negative [2]bool
	cancels  bool
	// corrected marks the result of a Newton step.
	corrected bool
	// scaled is the float that an integer division has turned into this one.
	scaled *fact
	// The value estimates 1/reciprocalOf, 1/sqrt(rootOf), or quotientOf[0]/quotientOf[1].
	reciprocalOf, rootOf *fact
	quotientOf           [2]*fact
}

// held is a value in a register: there only under guard, and perhaps with its sign flipped.
type held struct {
	*fact
	negative bool
	guard    instlist.Guard
	// flushed tells that this copy cannot be denormal, even if the value can.
	flushed bool
}

// tracer numbers the values in a kernel's registers, in one pass over its text.
type tracer struct {
	*plan
	notes     []note
	index     int
	facts     [256 + 64]held
	writtenAt [256 + 64]int
	constants map[instlist.Operand]*fact
	jumpsTo   map[int]int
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
	case "SHFL", "LOP3", "ULOP3", "ATOM", "ATOMG", "MATCH", "QSPC", "R2UR":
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
	case in.Mods == "" && in.Op[0] != 'D' && in.Op != "CS2R" && in.Op != "LEPC":
		count = 1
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
	t := &tracer{plan: p, notes: make([]note, len(p.nodes)), constants: map[instlist.Operand]*fact{}, checked: map[[2]*fact]bool{}, jumpsTo: map[int]int{}}
	earliest, loops, inCalls := t.joins()
	resumeAt, saved := -1, t.facts
	for t.index = range p.nodes {
		n := &p.nodes[t.index]
		if t.index == resumeAt {
			for slot := range t.facts {
				if t.facts[slot] != saved[slot] {
					t.facts[slot], t.writtenAt[slot] = saved[slot], t.index
				}
			}
		} else if n.labelled || t.index > 0 && !p.followsPrevious(t.index) {
			from, jumpedTo := earliest[t.index]
			loop := loops[t.index]
			for slot := range t.facts {
				if t.facts[slot].fact != nil && (!jumpedTo || t.writtenAt[slot] >= from || loop != nil && loop.Has(slot)) {
					t.facts[slot] = held{}
				}
			}
		}
		if t.index >= resumeAt && t.skipsSlowPath() {
			resumeAt, saved = int(n.target), t.facts
		}
		result := t.trace(n.Inst)
		first, count := written(n.Inst)
		for slot := first; slot < first+count; slot++ {
			t.facts[slot], t.writtenAt[slot] = held{}, t.index
		}
		if count > 0 {
			result.guard = n.Guard
			t.facts[first+count-1] = result
		}
		if n.Op == "CALL" && p.callees[t.index] != nil {
			for slot := range t.facts {
				if inCalls.Has(slot) {
					t.facts[slot], t.writtenAt[slot] = held{}, t.index
				}
			}
		}
	}
	return t.notes
}

// skipsSlowPath reports whether this is a branch over a call, and the only way to its target.
func (t *tracer) skipsSlowPath() bool {
	const longest = 12
	target := int(t.nodes[t.index].target)
	return t.nodes[t.index].Op == "BRA" && len(t.graph.Jumps(t.index)) == 1 && target > t.index && target < t.index+longest &&
		t.jumpsTo[target] == 1 && !t.followsPrevious(target) && slices.ContainsFunc(t.nodes[t.index:target], func(n node) bool { return n.Op == "CALL" })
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
			t.jumpsTo[target]++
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
		if i > end && !t.nodes[i].called {
			continue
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

func (t *tracer) fresh() *fact { return &fact{node: t.index, constant: math.NaN()} }

// read returns the value of operand i: a float, or a double if high is 1.
func (t *tracer) read(in *instlist.Inst, i, high int) (h held) {
	o := in.Args[i]
	switch {
	case o.Is(instlist.Absolute | instlist.Inverted):
		return held{fact: t.fresh(), negative: o.Is(instlist.Negated), flushed: o.Flags == instlist.Absolute && o.Kind == instlist.Reg && !o.Reg.Hardwired() && t.inRegister(in, o.Reg, high).isNormal()}
	case o.Kind == instlist.Reg && !o.Reg.Hardwired():
		h = t.inRegister(in, o.Reg, high)
	default:
		h = t.constant(o, high)
	}
	h.negative = h.negative != o.Is(instlist.Negated)
	return h
}

func (h held) isNormal() bool { return h.flushed || h.normal }

func (t *tracer) inRegister(in *instlist.Inst, r instlist.Register, high int) held {
	h := &t.facts[min(slotOf(r)+high, len(t.facts)-1)]
	if h.fact == nil || h.guard != in.Guard && h.guard != (instlist.Guard{}) {
		*h = held{fact: t.fresh()}
	}
	return *h
}

func (t *tracer) constant(o instlist.Operand, high int) held {
	key, number := instlist.Operand{Kind: instlist.Memory, Bank: o.Bank, Imm: o.Imm + int64(4*high)}, math.NaN()
	if o.Kind != instlist.Memory {
		if number = float64(math.Float32frombits(uint32(o.Imm))); o.Kind == instlist.Float {
			number = o.Float()
		}
		key = instlist.Operand{Imm: int64(math.Float64bits(math.Abs(number)))}
	}
	if t.constants[key] == nil {
		t.constants[key] = &fact{constant: math.Abs(number), normal: number == 0 || math.Abs(number) >= 0x1p-126, leadingBits: t.leadingBits(o, high) &^ (1 << 31)}
	}
	return held{fact: t.constants[key], negative: number < 0}
}

func (t *tracer) leadingBits(o instlist.Operand, high int) uint32 {
	switch o.Kind {
	case instlist.Float:
		return math.Float32bits(float32(o.Float()))
	case instlist.Memory:
		at := int(o.Imm) + 4*high
		if bank := t.list.Bank(t.functions[0], int(o.Bank)); bank != nil && at >= 0 && at+4 <= len(bank.Data) {
			return binary.LittleEndian.Uint32(bank.Data[at:])
		}
		return 0
	}
	return uint32(o.Imm)
}

// trace makes the note for one instruction and returns its result, if that is of interest.
func (t *tracer) trace(in *instlist.Inst) held {
	args, high := len(in.Args), 0
	if in.Op[0] == 'D' {
		high = 1
	}
	if in.Op == "MUFU" || in.Op == "FRND" || in.Op[0] == 'F' && strings.Contains(in.Mods, ".FTZ") {
		for i := 1; i < min(args, 8); i++ {
			if !isPredicate(&in.Args[i]) && t.read(in, i, 0).isNormal() {
				t.notes[t.index].normal |= 1 << i
			}
		}
	}
	if quotient := t.traceDivision(in); quotient != nil {
		return held{fact: quotient}
	}
	var result *fact
	switch {
	case (in.Op == "MOV" || in.Op == "UMOV") && args == 2 || in.Op == "IMAD" && args == 4 && in.Args[1].Reg.Hardwired() && in.Args[3].Flags == 0 && !in.Has("WIDE") && !in.Has("HI"):
		if _, relocated := t.relocated[t.index]; relocated {
			return held{}
		}
		if source := in.Args[args-1]; source.Reg == instlist.RZ && source.Kind == instlist.Reg && source.Flags == 0 {
			return held{fact: &fact{node: t.index, normal: true, zero: true}}
		}
		return t.read(in, args-1, 0)
	case in.Op == "HFMA2" && args == 5 && loadsConstant(in) && !math.IsNaN(in.Args[3].Float()+in.Args[4].Float()):
		bits := halfBits(in.Args[3].Float(), ieeeHalf)<<16 | halfBits(in.Args[4].Float(), ieeeHalf)
		if in.Has("BF16_V2") {
			return held{}
		} else if bits == 0 {
			return held{fact: &fact{node: t.index, normal: true, zero: true}}
		}
		return t.constant(instlist.Operand{Kind: instlist.Int, Imm: int64(bits)}, 0)
	case in.Op == "FCHK" && args == 3:
		t.checked[[2]*fact{t.read(in, 1, 0).fact, t.read(in, 2, 0).fact}] = true
		return held{}
	case in.Op == "MUFU" && args == 2:
		if result = t.fresh(); strings.HasPrefix(in.Mods, ".RCP") {
			result.reciprocalOf = t.read(in, 1, 0).fact
		} else if strings.HasPrefix(in.Mods, ".RSQ") {
			result.rootOf = t.read(in, 1, 0).fact
		}
	case (in.Op == "FADD" || in.Op == "DADD") && args == 3:
		// Adding zero is how the compiler negates.
		for i := 1; i <= 2 && !in.Has("SAT"); i++ {
			if other := t.read(in, 3-i, high); in.Args[i].Reg.Hardwired() && !other.zero && !other.magnitude && other.scaled == nil {
				other.flushed = other.flushed || in.Has("FTZ")
				return other
			}
		}
		// Adding and then subtracting a number this large is how it rounds to a whole one.
		result = t.fresh()
		result.whole = in.Op == "DADD" && t.read(in, 2, high).constant == 0x1.8p52
	case (in.Op == "FMUL" || in.Op == "DMUL") && args == 3 || (in.Op == "FFMA" || in.Op == "DFMA") && args == 4:
		x, y := t.read(in, 1, high), t.read(in, 2, high)
		result = t.fresh()
		if result.factors, result.negative = [2]*fact{x.fact, y.fact}, [2]bool{x.negative, y.negative}; args == 4 {
			z := t.read(in, 3, high)
			result.addend = z.fact
			t.classify(in, result, z.negative)
		}
	case (in.Op == "I2F" || in.Op == "I2FP") && args == 2:
		result = t.fresh()
		if result.whole = true; in.Args[0].Reg.File == instlist.General {
			t.shadowOwner[in.Args[0].Reg.Num] = t.index
		}
		t.notes[t.index].magnitude = t.read(in, 1, 0).magnitude || in.Args[1].Kind == instlist.Int && in.Args[1].Imm >= 0 && in.Args[1].Imm < 1<<31
		return held{fact: result, flushed: !in.Has("F64") && !in.Has("F16")}
	case in.Op == "IABS":
		result = t.fresh()
		result.magnitude = true
	case in.Op == "FRND":
		result = t.fresh()
		result.truncated = in.Has("TRUNC")
	default:
		return held{}
	}
	result.saturated, result.normal = in.Has("SAT"), in.Has("FTZ") || in.Op == "MUFU" && in.Mods != ".TANH" && !strings.Contains(in.Mods, "6")
	return held{fact: result}
}
