package decode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// decodeSlot puts a slot in place of the sample's NOP. Its unit does a kind of work.
func decodeSlot(t *testing.T, work, sass, settings, code string) (wire.SlotTiming, wire.TraceLine) {
	t.Helper()
	slot := fmt.Sprintf("%q integer %s\n\t%s", sass, settings, code)
	text := strings.NewReplacer("\"NOP\" integer\n\tnop;", slot, "work=int", "work="+work).Replace(sample)
	function, err := decodeText(text)
	if err != nil {
		t.Fatal(err)
	}
	return function.Timings[2], function.TraceLines[2]
}

func TestKeptRegisters(t *testing.T) {
	for settings, want := range map[string][]uint8{
		"stall=1": nil, "stall=1 keep=4 keep=8": {4, 8}, "stall=1 reuse=0x5": {4, 8}, "stall=1 reuse=0x2": {6},
	} {
		timing, _ := decodeSlot(t, "int", "IADD3 R0, P1, R4, -R6, R8", settings, "add.u32 $r0, $r4, $r8;")
		if !slices.Equal(timing.Kept, want) {
			t.Errorf("%s keeps %v, want %v", settings, timing.Kept, want)
		}
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		sass, code string
		want       wire.Kind
		access     wire.Access
	}{
		{"IADD3", "add.u32 $r0, $r4, $r8;", wire.KindCompute, wire.Access{}},
		{"STS.64", "st.shared.b64 [$r4+$ur4], {$r0,$r1};", wire.KindAccess,
			wire.Access{Kind: wire.AccessKindStore, Space: wire.SpaceShared, Bytes: 8}},
		{"LD.E", "ld.b32 $r4, [{$r4,$r5}];", wire.KindAccess, wire.Access{Space: wire.SpaceGeneric, Bytes: 4, Wide: true}},
		{"BRA", "bra l0x0030;", wire.KindBranch, wire.Access{}},
		{"CALL.REL", "bra l0x0030;", wire.KindCall, wire.Access{}},
		{"BAR.SYNC", "bar.sync 0, 0;", wire.KindBarrier, wire.Access{}},
		{"MEMBAR.SC.GPU", "membar.gl;", wire.KindFence, wire.Access{}},
		{"EXIT", "exit;", wire.KindExit, wire.Access{}},
	} {
		got, _ := decodeSlot(t, "int", c.sass, "", c.code)
		if got.Kind != c.want || got.Access != c.access || got.HasAddress != (c.want == wire.KindAccess) {
			t.Errorf("%s: got %+v", c.sass, got)
		}
	}
}

// The classes are those of accelwattch_component_mapping.h in Accel-Sim.
func TestPowerClasses(t *testing.T) {
	for _, c := range []struct {
		sass, work string
		want       wire.Power
	}{
		{"FADD", "ffma", wire.PowerSingle}, {"FSETP.GT.AND", "int", wire.PowerSingle}, {"I2F", "sfu", wire.PowerSingle},
		{"FFMA", "ffma", wire.PowerSingleMultiply}, {"HMUL2", "ffma", wire.PowerSingleMultiply},
		{"DADD", "dfma", wire.PowerWide}, {"DMUL", "dfma", wire.PowerWideMultiply},
		{"IMAD", "imad", wire.PowerIntegerMultiply}, {"IMAD.MOV", "imad", wire.PowerInteger},
		{"FLO.U32", "int", wire.PowerInteger}, {"LOP3.LUT", "int", wire.PowerInteger},
		{"MUFU.COS", "sfu", wire.PowerSine}, {"MUFU.RCP", "sfu", wire.PowerExponential},
		{"MUFU.RSQ", "sfu", wire.PowerRoot}, {"MUFU.LG2", "sfu", wire.PowerLogarithm},
		{"HMMA.884", "tensor", wire.PowerTensor}, {"DEPBAR.LE", "other", wire.PowerOther},
	} {
		if got, _ := decodeSlot(t, c.work, c.sass, "", "nop;"); got.Power != c.want {
			t.Errorf("%s: got %d, want %d", c.sass, got.Power, c.want)
		}
	}
}

func TestTracesHaveOnlyOpcodesThatAccelSimKnows(t *testing.T) {
	for _, c := range []struct {
		opcode  string
		version uint32
		pipe    wire.Pipe
		want    string
	}{
		{"VSHL", 61, wire.PipeInteger, "IADD3"},
		{"SUST", 70, wire.PipeMemory, "NOP"}, {"SUST", 75, wire.PipeMemory, "SUST"},
		{"FFMA2", 86, wire.PipeSingle, "FFMA"},
		{"SYNCS", 86, wire.PipeMemory, "NOP"}, {"STSM", 86, wire.PipeMemory, "STS"},
		{"XMAD", 61, wire.PipeSingle, "XMAD"}, {"XMAD", 70, wire.PipeSingle, "FFMA"},
	} {
		if got := tracedOpcode(c.opcode, c.version, c.pipe); got != c.want {
			t.Errorf("%s for %d: got %s, want %s", c.opcode, c.version, got, c.want)
		}
	}
}
