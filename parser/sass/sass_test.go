package sass

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

func parse(text string) (*instlist.InstList, error) {
	list := &instlist.InstList{}
	return list, Parse(list, &source.File{Name: "text", Text: text})
}

func function(arch int, body string) string {
	return fmt.Sprintf("code for sm_%d\nFunction : k\n%s\n......\n", arch, body)
}

func TestOperands(t *testing.T) {
	type operand = instlist.Operand
	const reg, memory = instlist.Reg, instlist.Memory
	r := func(n uint8) instlist.Register { return instlist.Register{File: instlist.General, Num: n} }
	ur := func(n uint8) instlist.Register { return instlist.Register{File: instlist.Uniform, Num: n} }
	for text, want := range map[string][]operand{
		"R2.CC": {{Kind: reg, Reg: r(2), Text: ".CC"}},
		"-|R4|.reuse.H1": {
			{Kind: reg, Reg: r(4), Flags: instlist.Negated | instlist.Absolute, Text: ".H1", Reused: true},
		},
		"URZ, UR63":        {{Kind: reg, Reg: instlist.URZ}, {Kind: reg, Reg: ur(63)}},
		"!UPT":             {{Kind: reg, Reg: instlist.UPT, Flags: instlist.Inverted}},
		"R2 -0xf8":         {{Kind: reg, Reg: r(2)}, {Kind: instlist.Int, Imm: -0xf8}},
		"0x100000000":      {{Kind: instlist.Int, Imm: 1 << 32}},
		"-0":               {{Kind: instlist.Float, Imm: math.MinInt64}},
		"CC.EQ, ARRAY_2D":  {{Kind: instlist.Name, Text: "CC.EQ"}, {Kind: instlist.Name, Text: "ARRAY_2D"}},
		"{2,0}":            {{Kind: instlist.Set, Imm: 0b101}},
		"[R2.X4+UR5+-0x8]": {{Kind: memory, Reg: r(2), Scale: 4, Offset: ur(5), Imm: -8}},
		"desc[UR4][R2.64]": {{Kind: memory, Reg: r(2), Flags: instlist.WideBase}},
		"c[0x3] [0x10].H1": {{Kind: memory, Space: instlist.Constant, Bank: 3, Imm: 16, Text: ".H1"}},
		"gdesc[UR4]":       {{Kind: memory, Space: instlist.Foreign, Offset: ur(4), Text: "gdesc"}},
	} {
		list, err := parse(function(120, "/*0000*/ OP "+text+" ;"))
		if err != nil {
			t.Error(err)
		} else if got := list.Kernels[0].Insts[0].Args; !slices.Equal(got, want) {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}

func TestTextLeavesOutHints(t *testing.T) {
	list, err := parse(function(120, "/*0000*/ @!P0  FADD R0, R1.reuse, R2   &req={0} ?trans1;"))
	if err != nil {
		t.Fatal(err)
	}
	if got := list.Kernels[0].Insts[0].Text(list.SASS); got != "@!P0 FADD R0, R1, R2" {
		t.Errorf("got %q", got)
	}
}

func TestSchedulingWord(t *testing.T) {
	const word = "/* 0x0000000000000000 */"
	want := []instlist.Control{0x1fffff, 0x000123, 0x100001}
	schedule := uint64(want[0]) | uint64(want[1])<<21 | uint64(want[2])<<42
	list, err := parse(function(52,
		fmt.Sprintf("/* 0x%016x */\n/*0008*/ NOP; %s\n/*0010*/ NOP; %[2]s\n/*0018*/ NOP; %[2]s", schedule, word)))
	if err != nil {
		t.Fatal(err)
	}
	for i, in := range list.Kernels[0].Insts {
		if !in.Scheduled || in.Control != want[i] {
			t.Errorf("instruction %d has %#x, want %#x", i, in.Control, want[i])
		}
	}
}

func TestUnprintedInstructionRefusesItsKernel(t *testing.T) {
	const words = " /* 0x0000000000007918 */\n/* 0x000fc00000000000 */\n"
	list, err := parse(function(75, "/*0000*/ NOP;"+words+words+"/*0020*/ EXIT;"+words))
	if err != nil {
		t.Fatal(err)
	}
	if got := list.Kernels[0].Refusal; !strings.Contains(got, "could not print the instruction at 0x10") {
		t.Errorf("the refusal is %q", got)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		function(35, "/*0008*/ what ?"):                      "sm_35 is not supported",
		function(90, "/*0000*/ MOV R0, UR63;"):               "text:3:18: register number is past the limit of 62",
		function(90, "/*0000*/ MOV R0, 0x100000000;"):        "does not fit in 32 bits",
		function(90, "/*0000*/ NOP;\n/*0020*/ NOP;"):         "is a line missing?",
		function(90, "/*0000*/\u00a0NOP;"):                   "unexpected character U+00A0",
		function(52, "/*0000*/ NOP;"):                        "is a line missing?",
		function(90, "/*0000*/ BRA `(.L_x_1);"):              "label .L_x_1 is not in this function",
		function(90, "") + function(90, ""):                  "a second module starts here",
		function(90, "") + "/*0000*/ NOP;":                   "outside a function",
		"Function : k\n/*0000*/ NOP;":                        `no "code for sm_NN" line`,
		function(90, "/*0000*/ NOP; /* 0x00000000007918 */"): "encoding has 14 digits",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestLongTextsAreReadSideBySide(t *testing.T) {
	const functions, length = 4, pieceSize / 10
	text := "code for sm_90\n"
	for i := range functions {
		var body strings.Builder
		for pc := range length + i {
			fmt.Fprintf(&body, "/*%04x*/ MOV R%d, R0;\n", 16*pc, i)
		}
		text += fmt.Sprintf("Function : Function%d\n%s......\n", i, &body)
	}
	list, err := parse(text)
	if err != nil || len(list.Kernels) != functions {
		t.Fatal(len(list.Kernels), err)
	}
	for i, k := range list.Kernels {
		register := int(k.Insts[length-1].Args[0].Reg.Num)
		if k.Name != fmt.Sprint("Function", i) || len(k.Insts) != length+i || register != i {
			t.Errorf("function %d is %s, with %d instructions", i, k.Name, len(k.Insts))
		}
	}
	// An instruction that is cut off where a piece ends is reported as in a short text.
	_, err = parse(strings.Replace(text, "Function : Function2", "/*0000*/ MOV R1,\nFunction : Function2", 1))
	if err == nil || !strings.Contains(err.Error(), "unexpected `Function2`") {
		t.Errorf("got %v", err)
	}
}
