//go:build simulator

package tesla

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
)

// The simulator alone must stop at our code for sm_50 and later, and not compute something else.
func TestBareSimulatorRefusesCodeForTheLibrary(t *testing.T) {
	cases := []handwritten.Case{handwritten.Ints("MOV R10, R6", nil)}
	memories, err := functionalSimulator(
		t,
	).execute(t, codeOf(t, asm.Translated(t, handwritten.Assemble(90, cases...).Texts)),
		job{
			kernel: "case0", grid: [3]uint32{1, 1, 1}, block: [3]uint32{1, 1, 1},
			arguments: [][]byte{
				handwritten.Words.AppendUint64(nil, handwritten.DeviceMemory),
			}, memory: cases[0].Memory(),
		})
	if err == nil || len(memories) > 0 {
		t.Errorf("the kernel ran, and the error is %v", err)
	}
}
