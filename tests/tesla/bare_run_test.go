//go:build simulator

package tesla

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
)

// The simulator alone must stop at our code for sm_50 and later, and not compute something else.
func TestBareSimulatorRefusesCodeForTheLibrary(t *testing.T) {
	c := handwritten.Ints("MOV R10, R6", nil)
	code := codeOf(t, asm.Translated(t, handwritten.Assemble(90, c).Texts))
	memories, err := functionalSimulator(t).execute(t, code, oneBlock("case0", 1, c.Memory()))
	if err == nil || len(memories) > 0 {
		t.Errorf("the kernel ran, and the error is %v", err)
	}
}
