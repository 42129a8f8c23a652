package ptxplus

import (
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/lexer/source"
)

func parse(declarations string) (*Module, error) {
	const opening = ".ptxplus 1\n.target sm_90 instruction_bytes=16\n"
	return Parse(&source.File{Name: "code", Text: opening + declarations})
}

// Someone who edits a file may add a setting at the end of a line that already has it.
func TestLastSettingCounts(t *testing.T) {
	m, err := parse(`.unit integer latency=4 latency=50
		.entry "k" 0x100 registers=8 registers=16
		.sass 0x0 "EXIT" integer stall=1 stall=9
		exit;
	`)
	if err != nil {
		t.Fatal(err)
	}
	slots, err := m.Slots(m.Kernel("k"))
	if err != nil {
		t.Fatal(err)
	}
	got := [...]any{m.Units[0].Properties["latency"], m.Kernel("k").Entry.Registers, slots[0].Control.Stall}
	if want := [...]any{"50", uint32(16), uint8(9)}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNamesAreDeclaredOnce(t *testing.T) {
	for declarations, want := range map[string]string{
		".unit integer latency=4\n.unit integer latency=50\n": "code:4:7: another .unit has this name",
		".data table 8\n.data table 16\n":                     "code:4:7: another .data has this name",
	} {
		if _, err := parse(declarations); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", declarations, err, want)
		}
	}
}
