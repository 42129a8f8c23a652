package lower

import "cuobjdump_to_ptxplus/emit/internal/tesla/flow"

// Code is the translation of one SASS instruction.
type Code struct {
	// Refusal is why there is no translation.
	Refusal string
	// start and end bound its lines in the builder's text.
	start, end int32
	// uses is the registers that it reads, and kills those that it overwrites in every lane.
	uses, kills flow.Set
	// dead is the results that the translation took to be unread.
	dead flow.Set
	done bool
}

// Text returns the lines of a translation, each starting with a tab.
func (b *Builder) Text(code *Code) []byte { return b.text[code.start:code.end] }

// Translate calls rule for each of the first n nodes of graph, more than once
// where liveness asks for it. It also returns what is live at the start.
func (b *Builder) Translate(graph *flow.Graph, n int, rule func(index int)) ([]Code, flow.Set) {
	const usualLength = 48
	b.text = make([]byte, 0, n*usualLength)
	codes := make([]Code, n)
	entry := graph.Liveness(func(index int, live *flow.Set) {
		if index >= n {
			return
		}
		code := &codes[index]
		if !code.done || code.dead.Intersects(live) {
			b.begin(index, live)
			rule(index)
			if len(b.ops) == 0 {
				b.Do("nop")
			}
			*code = b.finish()
		}
		live.Subtract(&code.kills)
		live.Union(&code.uses)
	})
	return codes, entry
}

// Extra returns code that belongs to no SASS instruction.
func (b *Builder) Extra(build func()) []byte {
	b.begin(0, &flow.Set{})
	build()
	code := b.finish()
	return b.Text(&code)
}

func (b *Builder) begin(index int, live *flow.Set) {
	b.current = current{index: index, live: live, ops: b.ops[:0], args: b.args[:0]}
}

func (b *Builder) finish() Code {
	if b.code.Refusal != "" {
		return Code{Refusal: b.code.Refusal, done: true}
	}
	b.trace()
	b.code.start = int32(len(b.text))
	b.render()
	b.code.end = int32(len(b.text))
	b.code.done = true
	return b.code
}

// trace walks the operations backwards to find what they read and write.
func (b *Builder) trace() {
	var needed flow.Set
	for i := len(b.ops) - 1; i >= 0; i-- {
		o := &b.ops[i]
		sources := o.args
		if o.writes {
			b.traceWrite(o, &needed)
			sources = o.args[1:]
		}
		for j := range sources {
			if !sources[j].untracked {
				addAll(&needed, &sources[j])
			}
		}
		addAll(&needed, &o.guard.Reg)
	}
	if !b.guard.always() {
		addAll(&needed, &b.guard.Reg)
		b.code.kills = flow.Set{}
	}
	b.code.uses.Union(&needed)
}

func (b *Builder) traceWrite(o *op, needed *flow.Set) {
	for _, r := range o.args[0].registers() {
		if r >= temporary {
			continue
		}
		b.written.Add(int(r))
		if o.guard.always() && o.args[0].half == whole {
			needed.Remove(int(r))
			b.Kill(r)
		}
	}
}

// addAll adds the registers of v, but for temporaries.
func addAll(set *flow.Set, v *Value) {
	for _, r := range v.registers() {
		if r < temporary {
			set.Add(int(r))
		}
	}
}
