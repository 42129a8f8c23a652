package lower

import (
	"runtime"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/flow"
)

// Code is the translation of one SASS instruction.
type Code struct {
	// Text is whole lines, each starting with a tab.
	Text []byte
	// Rule is the row that made the translation, or nil.
	Rule *Row
	// Refusal is why there is no translation.
	Refusal string
	// regs is the uses, then the kills, then the results that were taken to be dead.
	regs        []Reg
	uses, kills uint16
	// count is the number of instructions in Text.
	count uint16
}

// Uses returns the registers whose values the code depends on.
func (c *Code) Uses() []Reg { return c.regs[:c.uses] }

func (c *Code) stale(live *flow.Set) bool {
	for _, r := range c.regs[c.uses+c.kills:] {
		if live.Has(int(r)) {
			return true
		}
	}
	return false
}

// Translate calls rule for each of the first n nodes of graph, more than once
// where liveness asks for it. It also returns what is live at the start.
//
// twins is nil, or gives for each node an earlier one with the same instruction,
// or else the node itself. Twins share a translation unless the rule asked for
// its Index, for liveness or for a temporary.
func (b *Builder) Translate(graph *flow.Graph, n int, twins []int32, rule func(index int) *Row) ([]*Code, flow.Set) {
	const turn = 512
	codes, shared := make([]*Code, n), make([]*Code, len(twins))
	var spare []Code
	entry := graph.Liveness(func(index int, live *flow.Set) {
		if index >= n {
			return
		}
		// Long kernels take turns on the processors, so that none is left to finish alone.
		if index%turn == turn-1 {
			runtime.Gosched()
		}
		code := codes[index]
		switch {
		case code != nil && !code.stale(live):
		case twins != nil && shared[twins[index]] != nil:
			code = shared[twins[index]]
		default:
			if code == nil {
				if len(spare) == 0 {
					spare = make([]Code, min(n, 256))
				}
				code, spare = &spare[0], spare[1:]
			}
			b.begin(index, live)
			row := rule(index)
			if len(b.ops) == 0 {
				b.Do("nop")
			}
			b.finish(code)
			if code.Rule = row; twins != nil && !b.situated {
				shared[twins[index]] = code
			}
		}
		codes[index] = code
		for _, r := range code.regs[code.uses:][:code.kills] {
			live.Remove(int(r))
		}
		for _, r := range code.Uses() {
			if r < Param {
				live.Add(int(r))
			}
		}
	})
	return codes, entry
}

// Extra builds code that belongs to no SASS instruction. None of it is pruned.
func (b *Builder) Extra(build func()) (code Code) {
	var all flow.Set
	for i := range all {
		all[i] = ^uint64(0)
	}
	b.begin(0, &all)
	build()
	b.finish(&code)
	return code
}

// Neighbouring instructions get different temporaries, or the simulator's
// scoreboard would see dependencies between them.
const tempRotation, tempStride = 8, 4

func (b *Builder) begin(index int, live *flow.Set) {
	b.index, b.live, b.guard, b.temps, b.needsBranch, b.refusal = index, live, Guard{}, 0, false, ""
	b.ops, b.args, b.uses, b.kills, b.dead = b.ops[:0], b.args[:0], b.uses[:0], b.kills[:0], b.dead[:0]
	b.names, b.guardFrom, b.after, b.situated = b.names[:0], 0, "", false
	b.tempBase = index % tempRotation * tempStride
}

func (b *Builder) finish(code *Code) {
	if b.refusal != "" {
		*code = Code{Refusal: b.refusal}
		return
	}
	b.trace()
	if !b.guard.Always() {
		b.kills = b.kills[:0]
	}
	const slab = 1 << 15
	if cap(b.text)-len(b.text) < 64*len(b.ops) {
		b.text = make([]byte, 0, min(slab, 2*cap(b.text))+256*len(b.ops))
	}
	if need := len(b.uses) + len(b.kills) + len(b.dead); cap(b.regs)-len(b.regs) < need {
		b.regs = make([]Reg, 0, min(slab, 2*cap(b.regs))+16*need)
	}
	textStart, regStart := len(b.text), len(b.regs)
	b.lines = 0
	b.render()
	b.regs = append(append(append(b.regs, b.uses...), b.kills...), b.dead...)
	code.Text, code.Refusal, code.regs = b.text[textStart:], "", b.regs[regStart:]
	code.uses, code.kills, code.count = uint16(len(b.uses)), uint16(len(b.kills)), uint16(b.lines)
}

// trace walks the operations backwards to find what they read and write, and
// drops those that only compute dead results.
func (b *Builder) trace() {
	var needed, overwritten flow.Set
	var reads [32]Reg
	read := reads[:0]
	use := func(v Value) {
		for r := range v.registers {
			if v.marks&untracked != 0 {
				continue
			}
			if read = append(read, r); r < Param {
				needed.Add(int(r))
			}
		}
	}
	kept := len(b.ops)
	for i := len(b.ops) - 1; i >= 0; i-- {
		o := &b.ops[i]
		args := b.argsOf(o)
		wanted := o.flags&hasEffect != 0 || !b.prune
		if o.flags&writesFirst != 0 {
			dst := args[0]
			args = args[1:]
			for r := range dst.registers {
				if !wanted {
					wanted = r >= Param || needed.Has(int(r)) || !r.isTemporary() && !overwritten.Has(int(r)) && b.Live(R(r))
				}
			}
			for r := range dst.registers {
				if r < Param {
					b.Written.Add(int(r))
				}
				if r < Param && o.guard.Always() && dst.half == whole {
					needed.Remove(int(r))
					overwritten.Add(int(r))
					if !r.isTemporary() {
						b.Kill(r)
					}
				}
			}
		}
		if !wanted {
			continue
		}
		for j := range args {
			use(args[j])
		}
		use(o.guard.Reg)
		// Nothing has been overwritten yet if nothing is kept, which standIn relies on.
		if kept--; kept != i {
			b.ops[kept] = *o
		}
	}
	if kept == len(b.ops) {
		b.standIn()
		return
	}
	if kept > 0 {
		b.ops = b.ops[:copy(b.ops, b.ops[kept:])]
	}
	use(b.guard.Reg)
	for _, r := range read {
		if r >= Param || !r.isTemporary() && needed.Has(int(r)) {
			b.Use(r)
		}
	}
}

// standIn leaves one instruction where every result is dead, because the GPU
// executes one. It keeps a destination and sources for the scoreboard to see.
func (b *Builder) standIn() {
	if len(b.ops) <= 1 {
		return
	}
	dst, sources := Sink, make([]Value, 0, 2)
	for _, o := range b.ops {
		for i, v := range b.argsOf(&o) {
			for r := range v.registers {
				switch {
				case r >= Predicate:
				case i == 0:
					dst = R(r)
				case len(sources) < 2 && !slices.Contains(sources, R(r)):
					sources = append(sources, R(r))
				}
			}
		}
	}
	b.ops = b.ops[:0]
	b.Op("add.u32", dst, append(sources, Imm(0), Imm(0))[:2]...)
}

// private reports whether an operation changes temporaries and nothing else.
func (b *Builder) private(o *op) bool {
	if o.flags != writesFirst {
		return false
	}
	for r := range b.argsOf(o)[0].registers {
		if !r.isTemporary() {
			return false
		}
	}
	return true
}

// guardFitsEach reports whether the instruction's guard can go on each operation.
func (b *Builder) guardFitsEach() bool {
	for i := b.guardFrom; i < len(b.ops); i++ {
		o := &b.ops[i]
		clobbers := i < len(b.ops)-1 && o.flags&writesFirst != 0 && b.argsOf(o)[0].Overlaps(b.guard.Reg)
		if clobbers || !o.guard.Always() && !b.private(o) {
			return false
		}
	}
	return !b.needsBranch
}

func (b *Builder) render() {
	guard := b.guard
	for _, o := range b.ops[:b.guardFrom] {
		b.line(o.guard, b.nameOf(&o), b.argsOf(&o))
	}
	var skip Value
	if !guard.Always() && !b.guardFitsEach() {
		skip = b.LocalLabel("skip")
		if guard.Test == "" {
			guard.Negated = !guard.Negated
			b.line(guard, []byte("bra"), []Value{skip})
		} else {
			run := b.LocalLabel("run")
			b.line(guard, []byte("bra"), []Value{run})
			b.line(Guard{}, []byte("bra"), []Value{skip})
			b.label(run.text)
		}
		guard = Guard{}
	}
	for i := b.guardFrom; i < len(b.ops); i++ {
		o := &b.ops[i]
		own, args := guard, b.argsOf(o)
		if !o.guard.Always() {
			own = o.guard
		}
		switch {
		case o.flags&isLabel != 0:
			b.label(string(b.nameOf(o)))
		case o.flags&verbatim != 0:
			b.formatted(own, string(b.nameOf(o)), args)
		default:
			b.line(own, b.nameOf(o), args)
		}
	}
	if !skip.IsNone() {
		b.label(skip.text)
	}
	if b.after != "" {
		b.line(Guard{}, []byte(b.after), nil)
	}
}

func (b *Builder) label(name string) {
	b.text = append(append(append(b.text, '\t'), name...), ":\n"...)
}

func (b *Builder) startLine(guard Guard) []byte {
	b.lines++
	out := append(b.text, '\t')
	if !guard.Always() {
		if out = append(out, '@'); guard.Negated {
			out = append(out, '!')
		}
		out = append(append(b.appendReg(out, guard.Reg.reg(0)), guard.Test...), ' ')
	}
	return out
}

func (b *Builder) line(guard Guard, name []byte, args []Value) {
	out := append(b.startLine(guard), name...)
	for i := range args {
		if i > 0 {
			out = append(out, ',')
		}
		out = b.appendValue(append(out, ' '), args[i])
	}
	b.text = append(out, ";\n"...)
}

func (b *Builder) formatted(guard Guard, format string, args []Value) {
	out := b.startLine(guard)
	for i := range args {
		var before string
		before, format, _ = strings.Cut(format, "%s")
		out = b.appendValue(append(out, before...), args[i])
	}
	b.text = append(append(out, format...), ";\n"...)
}
