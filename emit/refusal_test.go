package emit_test

import (
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
)

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		arch         instlist.Arch
		sass, reason string
	}{
		{75, "FROB R0, R1", "unknown opcode"},
		{75, "REDUX UR4, R0", "not an instruction of sm_75"},
		{75, "POPC.X R0, R1", "unknown modifiers; the accepted ones are POPC"},
		{75, "POPC R0, P0", "unknown operand form; the accepted ones are (register, value)"},
		{75, "IADD3 R0, |R1|, R2, RZ", "unknown operand form"},
		{75, "IADD3.X R0, R1, R2, RZ", "a carry in goes with .X"},
		{75, "LDG.E.128 R252, [R2]", "runs past the last register"},
		{90, "UTMALDG.2D [UR60], [UR4]", "runs past the last register"},
		{120, "UTMALDG.2D [UR254], [UR4]", "runs past the last register"},
		{90, "DMMA.16x8x16 R0, R250, R8, R0", "runs past the last register"},
		{75, "BRA 0x400", "there is no instruction at 0x400"},
		{75, "S2R R0, SR_PM0", "SR_PM0 is not simulated"},
		{75, "MOV R0, c[0x0][0x104]", "what the driver puts at c[0x0][0x104] is not known"},
		{120, "LDC R0, c[0x0][R2+0x2bc]", "what the driver puts at c[0x0][0x2bc] is not known"},
		{75, "BMOV.32.CLEAR B0, R2", "only a barrier can be cleared"},
		{75, "MOV R0, c[0x0][0x162]", "not aligned"},
		{75, "MOV R0, c[0x3][0x0]", "no constant bank 3"},
		{75, "CALL.ABS.NOINC 0x0", "nothing tells where this call goes"},
		{100, "WARPGROUP.ARRIVE", "not an instruction of sm_100"},
		{100, "UTCBAR [UR4], URZ", "tcgen05"},
	} {
		list, err := parseKernel(c.arch, c.sass, "EXIT")
		if err != nil {
			t.Errorf("%s: %v", c.sass, err)
			continue
		}
		module := emit.Translate(list, emit.Options{})
		var refusals []string
		for _, r := range module.Kernels[0].Refusals {
			refusals = append(refusals, r.Reason)
		}
		if !strings.Contains(strings.Join(refusals, "\n"), c.reason) {
			t.Errorf("%s is refused for %q, want %q", c.sass, refusals, c.reason)
		}
		var out strings.Builder
		if _, err := module.WriteTo(&out); err == nil || out.Len() > 0 {
			t.Errorf("%s: wrote %d bytes, with the error %v", c.sass, out.Len(), err)
		}
		if err := module.WriteRunnable(&out); err != nil || strings.Contains(out.String(), ".sass 0x") {
			t.Errorf("%s: the runnable text has code for a refused kernel, or the error %v", c.sass, err)
		}
	}
}
