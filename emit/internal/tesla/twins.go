package tesla

import (
	"math/bits"
	"slices"

	"cuobjdump_to_ptxplus/instlist"
)

// findTwins returns for each instruction an earlier, equal one, or else itself.
// Unrolled loops repeat most of theirs. Missing a twin only costs time.
func findTwins(insts []instlist.Inst) []int32 {
	const scatter = 0x9e3779b97f4a7c15
	width := bits.Len(uint(len(insts)))
	twins, latest := make([]int32, len(insts)), make([]int32, 1<<width)
	for i := range insts {
		slot := &latest[insts[i].Encoding*scatter>>(64-width)]
		if !equal(&insts[*slot], &insts[i]) {
			*slot = int32(i)
		}
		twins[i] = *slot
	}
	return twins
}

// equal compares everything but the instructions' places.
func equal(a, b *instlist.Inst) bool {
	return a.Encoding == b.Encoding && a.Encoded == b.Encoded && a.Size == b.Size &&
		a.Op == b.Op && a.Mods == b.Mods && a.Guard == b.Guard && equalOperands(a.Args, b.Args)
}

func equalOperands(a, b []instlist.Operand) bool {
	// The parser gives most repeats the same array.
	return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] || slices.Equal(a, b)
}
