// Package flow holds control flow graphs and solves liveness on them.
// A node is an instruction's index.
package flow

// SetSize is the number of registers that a Set can hold.
const SetSize = 192

// Set is a set of registers.
type Set [SetSize / 64]uint64

func (s *Set) Has(r int) bool { return s[r>>6]&(1<<(r&63)) != 0 }
func (s *Set) Add(r int)      { s[r>>6] |= 1 << (r & 63) }
func (s *Set) Remove(r int)   { s[r>>6] &^= 1 << (r & 63) }

// Union adds other to s.
func (s *Set) Union(other *Set) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Subtract removes other from s.
func (s *Set) Subtract(other *Set) {
	for i, word := range other {
		s[i] &^= word
	}
}

// Intersects reports whether the sets share a register.
func (s *Set) Intersects(other *Set) bool {
	for i, word := range other {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}

// Graph is control flow in which each node falls through to the next unless stopped.
type Graph struct {
	stopped []bool
	jumps   map[int][]int
}

// New returns a straight line of n nodes.
func New(n int) *Graph { return &Graph{stopped: make([]bool, n), jumps: map[int][]int{}} }

// Jump adds an edge.
func (g *Graph) Jump(from, to int) { g.jumps[from] = append(g.jumps[from], to) }

// Jumps returns the edges added from a node.
func (g *Graph) Jumps(from int) []int { return g.jumps[from] }

// Stop removes the edge from a node to the next.
func (g *Graph) Stop(node int) { g.stopped[node] = true }

// fallsThrough reports whether a node has an edge to the next.
func (g *Graph) fallsThrough(node int) bool { return !g.stopped[node] && node+1 < len(g.stopped) }

// Walk visits each node that start reaches, once, and hands each the state
// that visit returned for the first predecessor found. It skips the nodes that
// seen marks, and marks those that it visits.
func Walk[State any](g *Graph, seen []bool, start int, state State, visit func(node int, state State) State) {
	type item struct {
		node  int
		state State
	}
	for work := []item{{start, state}}; len(work) > 0; {
		top := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[top.node] {
			continue
		}
		seen[top.node] = true
		after := visit(top.node, top.state)
		for _, to := range g.jumps[top.node] {
			work = append(work, item{to, after})
		}
		if g.fallsThrough(top.node) {
			work = append(work, item{top.node + 1, after})
		}
	}
}

type block struct {
	first, last  int
	predecessors []int
	liveOut      Set
	queued       bool
}

// blocks returns the basic blocks, each marked as queued.
func (g *Graph) blocks() []block {
	n := len(g.stopped)
	leads := make([]bool, n+1)
	for from, targets := range g.jumps {
		leads[from+1] = true
		for _, to := range targets {
			leads[to] = true
		}
	}
	blockOf, count := make([]int32, n), int32(0)
	for node := range n {
		if node == 0 || leads[node] || g.stopped[node-1] {
			count++
		}
		blockOf[node] = count - 1
	}
	blocks := make([]block, count)
	for node, i := range blockOf {
		if !blocks[i].queued {
			blocks[i].first = node
			blocks[i].queued = true
		}
		blocks[i].last = node
	}
	for i := range blocks {
		for _, to := range g.jumps[blocks[i].last] {
			blocks[blockOf[to]].predecessors = append(blocks[blockOf[to]].predecessors, i)
		}
		if g.fallsThrough(blocks[i].last) {
			blocks[i+1].predecessors = append(blocks[i+1].predecessors, i)
		}
	}
	return blocks
}

// Liveness calls transfer, which turns the registers live after a node into
// those live before it, on every node until nothing changes. It returns what
// is live before node 0.
func (g *Graph) Liveness(transfer func(node int, live *Set)) (entry Set) {
	blocks := g.blocks()
	work := make([]int, len(blocks))
	for i := range work {
		work[i] = i
	}
	live := new(Set)
	for len(work) > 0 {
		b := &blocks[work[len(work)-1]]
		work = work[:len(work)-1]
		b.queued = false
		*live = b.liveOut
		for node := b.last; node >= b.first; node-- {
			transfer(node, live)
		}
		if b.first == 0 {
			entry.Union(live)
		}
		for _, i := range b.predecessors {
			p := &blocks[i]
			before := p.liveOut
			p.liveOut.Union(live)
			if p.liveOut != before && !p.queued {
				work = append(work, i)
				p.queued = true
			}
		}
	}
	return entry
}
