package decode

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// simplify makes the steps of a slot as few and as cheap as it can.
func (l *lowering) simplify() {
	l.removeUnused()
	l.coalesce(func(move, _ *step) bool { return !move.results[0].isUniform })
	uniform := l.widen()
	l.coalesce(func(move, producer *step) bool {
		return move.results[0].isUniform &&
			!slices.ContainsFunc(producer.results, func(v value) bool { return !uniform(v) })
	})
	l.protectGuards()
}

// isPure reports whether a step only computes its results, each lane from its own sources.
func (s *step) isPure() bool {
	switch s.op {
	case wire.OpSetRounding, wire.OpBroadcast, wire.OpMaskBroadcast:
		return false
	}
	return s.op <= wire.OpConvertExactly
}

func (s *step) reads(v value) bool {
	return s.guard.shares(v) || slices.ContainsFunc(s.sources, v.shares)
}

func (s *step) writes(v value) bool { return slices.ContainsFunc(s.results, v.shares) }

// isMove reports whether a step copies a scratch value to a register.
func (s *step) isMove() bool {
	copies := s.op == wire.OpMove || s.op == wire.OpBroadcast || s.op == wire.OpMaskBroadcast ||
		s.op == wire.OpMaskAnd && s.sources[1] == always
	return copies && s.sources[0].isScratch && !s.results[0].isScratch
}

// readers counts the steps that read a scratch value.
func (l *lowering) readers(v value) (count int) {
	for i := range l.steps {
		if l.steps[i].reads(v) {
			count++
		}
	}
	return count
}

func (l *lowering) removeUnused() {
	needed := func(v value) bool { return !v.isScratch || l.readers(v) > 0 }
	for i := len(l.steps) - 1; i >= l.guardSteps; i-- {
		if l.steps[i].isPure() && !slices.ContainsFunc(l.steps[i].results, needed) {
			l.steps = slices.Delete(l.steps, i, i+1)
		}
	}
}

// coalesce has a step write a register itself, where a move would copy its result there.
func (l *lowering) coalesce(allows func(move, producer *step) bool) {
	for i := 0; i < len(l.steps); i++ {
		move := &l.steps[i]
		if !move.isMove() {
			continue
		}
		to, from := move.results[0], move.sources[0]
		at := slices.IndexFunc(l.steps, func(s step) bool { return s.writes(from) })
		producer := &l.steps[at]
		touched := slices.ContainsFunc(l.steps[at+1:i], func(s step) bool {
			return slices.ContainsFunc(s.sources, to.shares) || s.writes(to)
		})
		if touched || producer.writes(to) || producer.guard != move.guard || l.readers(from) > 1 ||
			!allows(move, producer) {
			continue
		}
		producer.results[slices.IndexFunc(producer.results, from.shares)] = to.notIf(from.isInverted)
		l.steps = slices.Delete(l.steps, i, i+1)
		i--
	}
}

// widen lets the steps that write only scratch values write every lane. It returns a test for the values that are then
// the same in every lane.
func (l *lowering) widen() (isUniform func(value) bool) {
	uniform := make([]bool, l.scratches)
	isUniform = func(v value) bool { return v.kind == pooled || v.isUniform || v.isScratch && uniform[v.index] }
	varies := func(v value) bool { return !isUniform(v) }
	for i := range l.steps {
		s := &l.steps[i]
		s.allLanes = s.isPure() && !slices.ContainsFunc(s.results, func(v value) bool { return !v.isScratch })
		if s.allLanes && !slices.ContainsFunc(s.sources, varies) && !readsLane(s) {
			for _, result := range s.results {
				uniform[result.index] = true
			}
		}
	}
	return isUniform
}

// protectGuards copies a guard before the slot starts, if a step writes it while a later one still needs it.
func (l *lowering) protectGuards() {
	for _, guard := range l.guards {
		first := slices.IndexFunc(l.steps, func(s step) bool { return s.writes(guard) })
		if guard.isScratch || first < 0 || first == len(l.steps)-1 {
			continue
		}
		saving := copyOf(guard)
		saved := l.scratch(mask)
		saving.results, saving.guard, saving.allLanes = []value{saved}, always, true
		for i := range l.steps {
			s := &l.steps[i]
			if s.guard == guard {
				s.guard = saved
			} else if s.narrows && s.sources[0] == guard {
				s.sources[0] = saved
			}
		}
		l.steps = slices.Insert(l.steps, 0, saving)
		l.guardSteps++
	}
}
