package decode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/lexer/source"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

const sample = `.ptxplus 1
.target sm_90 instruction_bytes=16 shared_window=0x1000000000000 local_window=0x2000000000000
.unit integer pipe=int work=int latency=4 interval=2
.data text 256
.bytes 0 00ff
.data addresses 8
.pointer addresses 0 text 0
.entry "k" 0x100000 registers=16 parameter_base=0x210
.bank 4 addresses
.sass 0x0 "ISETP" integer stall=2
	setp.ne.u32 $p0, %tid.x, 5;
.sass 0x10 "EXIT" integer
	@$p0 exit;
.sass 0x20 "NOP" integer
	nop;
.sass 0x30 "EXIT" integer
	exit;
`

func decodeText(text string) (wire.Function, error) {
	file, err := source.NewFile("code", text)
	if err != nil {
		return wire.Function{}, err
	}
	parsed, err := ptxplus.Parse(file)
	if err != nil {
		return wire.Function{}, err
	}
	m, err := Open(parsed, Options{Timed: true, Traced: true})
	if err != nil {
		return wire.Function{}, err
	}
	return m.FindKernel("k").Function(0x100000)
}

func TestEveryWrittenMnemonicIsKnown(t *testing.T) {
	for _, m := range emit.Mnemonics() {
		operands := strings.Join(slices.Repeat([]string{"$r0"}, m.Operands), ", ")
		_, err := decodeText(strings.Replace(sample, "nop;", m.Name+" "+operands+";", 1))
		// Which kinds of operand it takes is shown by the tests that execute it.
		if err != nil &&
			(strings.Contains(err.Error(), "no instruction") || strings.Contains(err.Error(), "operands")) {
			t.Error(err)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{".ptxplus 1", ".ptxplus 99", "code:1:"},
		{".data text 256", ".data text many", "code:4:"},
		{".bank 4 addresses", ".bank 4 absent", "there is no .data named absent"},
		{"latency=4", "latency=4 repat=2", ".unit integer has the unknown key repat"},
		{"latency=4", "latency=soon", ".unit integer has latency=soon"},
		{"registers=16", "registers=0x100000010", "registers is larger than 255"},
		{"registers=16", "shared=0xffffffff", "shared is larger"},
		{".bank 4 addresses", `.entry "k" 0x200000`, "another kernel has this name"},
		{".sass 0x20", ".sass 0x10", "the address must be past"},
		{"@$p0", "@$q0", "code:13:"},
		{"nop;", "frob;", "no instruction"},
		{"nop;", "add.frob.u32 $r0, $r0, $r0;", "no instruction"},
		{"nop;", "bra;", "operands"},
		{"nop;", "mov.u32 $r0, [$r4+8];", "code:15:"},
		{"nop;", "ld.global.b32 $r0, {$r4,$r5};", "code:15:"},
		{"nop;", "mov.u32 $r0, $t3;", "code:15:"},
		{"nop;", "mov.u32 5, $r0;", "code:15:"},
		{"nop;", "depbar 9, 0, 0;", "code:15:"},
	} {
		_, err := decodeText(strings.Replace(sample, c.old, c.new, 1))
		expect.Result(t, c.new, "error: "+c.want, nil, err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, err := decodeText(sample)
	if err != nil || len(clean.Slots) != 4 {
		t.Fatal(clean, err)
	}
	for name, text := range map[string]string{
		"CRLF and blank lines": strings.ReplaceAll(sample, "\n", "  \r\n\r\n"),
		"no indentation":       strings.ReplaceAll(sample, "\t", ""),
		"wide spacing":         strings.ReplaceAll(sample, " ", " \t"),
		"comments":             strings.ReplaceAll(sample, "\n", " // größer\n"),
		"byte order mark":      "\ufeff" + strings.TrimSpace(sample),
	} {
		got, err := decodeText(text)
		expect.Result(t, name, fmt.Sprint(clean), got, err)
	}
}

// No text may make the decoder panic.
func FuzzPTXPlus(f *testing.F) {
	f.Add("nop;")
	f.Add("fma.rz.ftz.f32 $r0, -|$r1|, c[0][0x10], 0x3f800000;\nld.global.b64 {$r2,$r3}, [{$r4,$r5}+$ur4+8];")
	f.Add("shr.s64 {$t0,$t1}, {$r1,$r2}, 7;\n@!$p1 lop3.b32 $r1, $t0, ~$t1, $ur2, 0x96;\nbra 0x10;")
	f.Fuzz(func(t *testing.T, code string) {
		if function, err := decodeText(strings.Replace(sample, "nop;", code, 1)); err == nil &&
			len(function.Slots) == 0 {
			t.Error("there is neither code nor an error")
		}
	})
}
