package instlist

import "testing"

func TestControlFields(t *testing.T) {
	const c Control = 0b1001_100010_011_101_0_1100
	got := [...]any{c.Stall(), c.Yield(), c.WriteCounter(), c.ReadCounter(), c.WaitMask()}
	if want := [...]any{12, true, 5, 3, 0b100010}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFindArch(t *testing.T) {
	for line, want := range map[string]Arch{
		"code for sm_120a": 120, "64bit elf: type=2, abi=7, sm=75, toolkit=128": 75, "asm_75": 0,
		`.headerflags @"EF_CUDA_SM86 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM80)"`: 86, "sm_99999999": 0,
	} {
		if got := FindArch(line); got != want {
			t.Errorf("%q gives %d, want %d", line, got, want)
		}
	}
}

func TestIndexOf(t *testing.T) {
	maxwell := &Kernel{Insts: []Inst{{PC: 0x8}, {PC: 0x10}, {PC: 0x18}, {PC: 0x28}}}
	volta := &Kernel{Insts: []Inst{{PC: 0}, {PC: 0x10}, {PC: 0x20}, {PC: 0x30}}}
	const none = -1
	for _, c := range []struct {
		k    *Kernel
		pc   int64
		want int
	}{
		{maxwell, 0, 0}, {maxwell, 0x18, 2}, {maxwell, 0x20, 3}, {maxwell, 0xc, none}, {maxwell, 0x30, none},
		{volta, 0x20, 2}, {volta, 0x8, none}, {volta, -0x20, none},
	} {
		got, found := c.k.IndexOf(c.pc)
		if found != (c.want != none) || found && got != c.want {
			t.Errorf("%#x gives %d, %t; want %d", c.pc, got, found, c.want)
		}
	}
}

func TestHas(t *testing.T) {
	in := Inst{Mods: ".WIDE.U32.X"}
	for modifier, want := range map[string]bool{"WIDE": true, "U32": true, "X": true, "32": false, "U": false} {
		if in.Has(modifier) != want {
			t.Errorf("Has(%q) is not %t", modifier, want)
		}
	}
}

// In data nothing tells which of two symbols is meant, and in code only a call that singles one out.
func TestAmbiguousRelocations(t *testing.T) {
	k, other := &Kernel{}, &Kernel{}
	first, second := &Symbol{Name: "f", Section: 1}, &Symbol{Name: "f", Section: 2}
	texts := map[int]*Section{1: {}, 2: {}}
	m := &merger{InstList: &InstList{
		symbolsByName:  map[string][]*Symbol{"f": {first, second}},
		sectionByIndex: texts,
		kernelByText:   map[*Section]*Kernel{texts[1]: other},
	}}
	for name, c := range map[string]struct {
		in      *Kernel
		callees []*Symbol
		want    *Symbol
	}{
		"data":       {nil, nil, nil},
		"no call":    {k, nil, nil},
		"one call":   {k, []*Symbol{second}, second},
		"both calls": {k, []*Symbol{first, second}, nil},
		"itself":     {other, nil, first},
	} {
		if got := m.resolve("f", c.in, c.callees); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
