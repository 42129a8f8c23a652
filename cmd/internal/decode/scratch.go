package decode

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// scratchSpace hands out rows and masks to a slot's scratch values, each from its first step to its last.
type scratchSpace struct {
	l *lowering
	// places has the row or the pair of masks of each value, and lastSteps the last step that names it.
	places    []int
	lastSteps []int
	// holders has the value in each place, or vacant, for rows and for masks.
	holders map[valueKind][]int
}

const vacant = -1

func newScratchSpace(l *lowering) *scratchSpace {
	s := &scratchSpace{l: l}
	if l.scratches == 0 {
		return s
	}
	s.places = slices.Repeat([]int{vacant}, l.scratches)
	s.lastSteps = make([]int, l.scratches)
	s.holders = map[valueKind][]int{}
	note := func(step int, values ...value) {
		for _, v := range values {
			if v.isScratch {
				s.lastSteps[v.index] = step
			}
		}
	}
	for i, step := range l.steps {
		note(i, step.guard)
		note(i, step.results...)
		note(i, step.sources...)
	}
	note(len(l.steps), l.guards...)
	return s
}

func (s *scratchSpace) number(v value) uint16 {
	if s.places[v.index] == vacant {
		place := slices.Index(s.holders[v.kind], vacant)
		if place < 0 {
			place = len(s.holders[v.kind])
			s.holders[v.kind] = append(s.holders[v.kind], vacant)
		}
		s.holders[v.kind][place] = int(v.index)
		s.places[v.index] = place
	}
	place := s.places[v.index]
	if v.kind == row {
		return s.l.kernel.rowOf(register{scratchKind, uint32(place)})
	}
	if 2*(firstScratchMask+place) >= wire.MaskCount {
		failf(s.l.instruction.Pos, "the slot has too many conditions at once")
	}
	v.index = uint16(firstScratchMask + place)
	return v.operand()
}

func (s *scratchSpace) releaseAfter(step int) {
	for _, holders := range s.holders {
		for place, holder := range holders {
			if holder != vacant && s.lastSteps[holder] == step {
				holders[place] = vacant
			}
		}
	}
}
