//go:build cuda || simulator

package instructions

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/pick"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

func TestWrittenCases(t *testing.T) {
	for _, written := range handwritten.Modules() {
		t.Run(written.Arch.String(), func(t *testing.T) {
			t.Parallel()
			running.InBothModes(t, func(t *testing.T, mode string) {
				written.Verify(t, running.Execute(t, mode, written).Succeeded(t).Stdout)
			})
		})
	}
}

func TestSlotAddedBetweenTwo(t *testing.T) {
	const added = ".sass 0x0078 \"\" integer stall=6\n\tadd.u32 $r10, $r10, 0x7;\n"
	written := handwritten.Assemble(90, handwritten.Ints("MOV R10, R6", func(a, b, c uint32) any { return b + 7 }))
	running.InBothModes(t, func(t *testing.T, mode string) {
		written.Verify(t, running.Execute(t, mode, written, ".sass 0x0080", added+".sass 0x0080").Succeeded(t).Stdout)
	})
}

func TestRefusalSparesOtherKernels(t *testing.T) {
	good := handwritten.Ints("MOV R10, R6", func(a, b, c uint32) any { return b })
	result := running.Execute(t, "-functional", handwritten.Assemble(90, good, handwritten.Ints("FROB R10, R4", nil)))
	result.Failed(t, 1, "case1", "FROB")
	good.Verify(t, []byte(result.Stdout))
}

func TestGuardsAreReadWhenTheSlotStarts(t *testing.T) {
	const code = "setp.lt.u32 $p1, $r4, $r6; .sass 0x0078 \"\" integer\n" +
		"@$p1 setp.eq.u32 $p1, $r4, $r6; @$p1 mov.u32 $r10, 1"
	running.Verify(t, 90, []handwritten.Case{
		handwritten.PTXPlus(code, handwritten.IntInputs, func(in [3]uint64) any {
			return pick.Bit(uint32(in[0]) < uint32(in[1]))
		}),
	})
}
