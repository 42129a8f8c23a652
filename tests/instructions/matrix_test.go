//go:build cuda || simulator

package instructions

import (
	"math"
	"slices"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// inEveryThread is a case whose threads all have the same inputs and the same result.
func inEveryThread(code string, inputs [3]uint64, want uint64) handwritten.Case {
	all := slices.Repeat([][3]uint64{inputs}, handwritten.Threads)
	return handwritten.PTXPlus(code, all, func([3]uint64) any { return want })
}

func TestProductWithZerosKeepsTheAddend(t *testing.T) {
	const code = "mma.m16n8k8.row.col.f32.bf16.bf16.f32.align24.batch8 " +
		"{$r10,$r11,$r12,$r13}, {$r4,$r5}, $r6, {$r8,$r9,$r8,$r9}"
	// Pairs of bfloats. The vector code takes 2^48, and leaves 2^127 to the exact routine.
	const large, largest = 0x5780_5780, 0x7f00_7f00
	addends := handwritten.Pair(math.Float32bits(0.1), math.Float32bits(1e-27))
	running.Verify(t, 90, []handwritten.Case{
		inEveryThread(code, [3]uint64{0, large, addends}, addends),
		inEveryThread(code, [3]uint64{0, largest, addends}, addends),
	})
}

// Each of the four tiny terms rounds the first sum up by one place. The lane's other sum is a NaN.
func TestProductOfDoublesKeepsItsRoundingBesideNaN(t *testing.T) {
	const code = "mma.m8n8k4.row.col.rp.f64.f64.f64.f64 " +
		"{$r10,$r11,$r12,$r13}, {$r4,$r5}, {$r6,$r7}, {$r8,$r9,0x0,0x7ff80000}"
	tiny, one := math.Float64bits(0x1p-60), math.Float64bits(1)
	running.Verify(t, 90, []handwritten.Case{inEveryThread(code, [3]uint64{tiny, one, one}, one+4)})
}
