package tesla

import (
	"regexp"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
)

// Scratch registers are numbered by position, which no expectation depends on.
var scratchRegister = regexp.MustCompile(`\$t\d+`)

// TestTeslaSpellings has a case for each fault of the original converter; see docs/differences.md.
// TestTeslaExecutes runs the same forms.
func TestTeslaSpellings(t *testing.T) {
	const readCarry, readZero = "; MVI R9 (C0.CARRY), 0x1", "; MVI R9 (C0.NE), 0x1"
	for _, c := range []struct{ name, sass, want string }{
		{"range reduction", "RRO R0, R5, EX2", "mov.f32 $r0, $r5;"},
		{"range reduction", "RRO R0 (C0.NE), -R0, EX2", "@$p0.ne mov.f32 $r0, -$r0;"},
		{"range reduction", "RRO R0, R0, EX2", "nop;"},
		{"wide product", "IMAD32I.U16 R0, R2L, 0x3f6, R0", "mad.wide.u16 $r0, $r2.lo, 0x000003f6, $r0;"},
		{"wide product", "IMUL32.U16.U16 R0, R2L, R3L", "mul.half.wide.u16 $r0, $r2.lo, $r3.lo;"},
		{"magnitude", "I2I.U32.S32 R0, |R2|", "abs.s32 $r0, $r2;"},
		{"misprinted IMAD", "IMAD.U16 R1 (C3), -R1H, R2H, R3" + asm.IMAD(3, 2),
			"\tmadp.wide.u16 $r1, $r1.hi, $r2.hi, $r3, $p2;"},
		// sub is kept for where the borrow is read.
		{"misprinted IMAD", "IMAD.U24 R0 (C2), R1, R3, R7" + asm.IMAD(2, 0),
			"\tmul24.lo.u32 $t, $r1, $r3; add.u32 $r0, -$t, $r7;"},
		{"misprinted IMAD", "IMAD.U24.C0 R0 (C2), R1, R3, R7" + asm.IMAD(2, 0) + readCarry,
			"\tmul24.lo.u32 $t, $r1, $r3; sub.u32 $p0|$r0, $r7, $t;"},
		{"misprinted IMAD", "IMAD.S24 R12 (C0.NEU), -R42, R3, R9" + asm.IMAD(0, 2),
			"@$p2.neu mul24.lo.s32 $t, $r42, $r3; @$p2.neu add.u32 $r12, $t, $r9;"},
		{"saved flags", "C2R R7 (C2), C2", "\tmov.u32 $r7, $p2;"},
		{"carry in", "IADD.CARRY0 R3, R3, R4", "madp.lo.u32 $r3, $r3, 0x00000001, $r4, $p0;"},
		{"carry in", "IADD32.CARRY0 R2, R4, R0", "madp.half.lo.u32 $r2, $r4, 0x00000001, $r0, $p0;"},
		{"borrow", "IADD.C0 R2, R2, -R0" + readCarry, "sub.u32 $p0|$r2, $r2, $r0;"},
		{"rounding to a whole number", "F2F.F32.F32.IR.TRUNC R5, R5", "cvt.rzi.f32.f32 $r5, $r5;"},
		{"rounding to a whole number", "F2F.F32.F32.IR R5, R5", "cvt.rni.f32.f32 $r5, $r5;"},
		{"float to integer", "F2I.S32.F32 R4, R0", "cvt.rni.s32.f32"},
		{"float to integer", "F2I.S32.F32.FLOOR R4, R0", "cvt.rmi.s32.f32"},
		// cvt.sat would keep a NaN.
		{"saturation", "FMAD.SAT R3, R1, R2, R3", "max.f32 $t, $t, 0x00000000; min.f32 $r3, $t, 0x3f800000;"},
		{"complement", "LOP.OR R33, R32, ~R30", "orn.b32 $r33, $r32, $r30;"},
		{"byte store", "R2G.U16.U8 g [A2+0x701], R0", "mov.u8 s[$ofs2+0x0701], $r0.lo;"},
		{"address step", "ADA A2, A2, 0xfffc", "add.u32 $ofs2, $ofs2, 0xfffffffc;"},
		{"address step", "ADA A2, A0, 0x8000", "add.u32 $ofs2, $ofs0, 0x00008000;"},
		{"comparison result", "FSET R17, R11, R124, LT", "set.lt.u32.f32 $r17, $r11, $r124;"},
		{"register pairs", "DSET.C0 o [0x7f], R2, R4, GT", "set.gt.u32.ff64 $p0/$o127, {$r2,$r3}, {$r4,$r5};"},
		{"register pairs", "F2F.F64.F32 R0, R2", "cvt.ff64.f32 {$r0,$r1}, $r2;"},
		{"register pairs", "F2I.S32.F64.TRUNC R0, R2", "cvt.rzi.s32.ff64 $r0, {$r2,$r3};"},
		{"rounding of DFMA", "DFMA R0, R2, R4, R6", "fma.rn.ff64 {$r0,$r1}, {$r2,$r3}, {$r4,$r5}, {$r6,$r7};"},
		{"signed bytes", "I2I.S32.S16.BEXT R0, R0L", "cvt.s32.s8 $r0, $r0.lo;"},
		{"signed bytes", "GLD.S8 R0, global14 [R1]", "ld.global.s8 $r0, [$r1]; cvt.s32.s8 $r0, $r0;"},
		// abs.f32 would keep the sign of -0, and so of the reciprocal.
		{"magnitude", "RCP R14, |R16|", "and.b32 $t, $r16, 0x7fffffff; rcp.f32 $r14, $t;"},
		{"nested loops", "PBK L2; PBK L1; BRK; L1: BRK; L2: NOP", "bra l0x00000018; l0x00000018: bra l0x00000020;"},
		{"signedness", "IMUL.S24.S24 R0, R1, R2; IMIN R0, R1, R2",
			"mul24.lo.s32 $r0, $r1, $r2; min.u32 $r0, $r1, $r2;"},
		{"votes", "VOTE.ANY C1, C0.NE", "\tvote.any.pred $p1, $p0;"},
		{"complement", "LOP.PASS_B R0, R0, R1; LOP.PASS_B.U16 R0L, R0L, ~R1L",
			"mov.b32 $r0, $r1; not.b16 $r0.lo, $r1.lo;"},
		{"conditions", "MVI R0 (C0.GT), 0x1; MVI R0 (C0.LTU), 0x1; MVI R0 (C0.FALSE), 0x1",
			"@$p0.gtu mov.u32 $r0, 0x00000001; @$p0.lt mov.u32 $r0, 0x00000001; nop;"},
		{"operand widths", "MOV R0, g [0x11].U16", "cvt.u32.u16 $t, s[0x0022]; mov.u32 $r0, $t;"},
		{"operand widths", "IMAD.U16 R0, R1L, R2L, c [0x1] [0x1]",
			"mov.u32 $t, constant1k[0x0004]; mad.wide.u16 $r0, $r1.lo, $r2.lo, $t;"},
		{"factors", "IMAD.U24 R0, R1, R2, R3", "mul24.lo.u32 $t, $r1, $r2; add.u32 $r0, $t, $r3;"},
		{"factors", "IMUL.S16.U16 R0, R1L, R2L",
			"cvt.s32.s16 $t, $r1.lo; cvt.s32.u16 $t, $r2.lo; mul.lo.s32 $r0, $t, $t;"},
		// Without .ca the timing model aborts.
		{"post-increment", "LLD.U32 R3, local [A1+++0x4]", "mov.ca.u32 $r3, l[$ofs1+=0x0004];"},
		{"exit flag", "MOV R0, R1 #781; MOV R2, R3", "mov.u32 $r0, $r1; exit; mov.u32 $r2, $r3;"},
		{"declarations", "R2C C1, R0", ".reg .pred $p<4>;"},
		{"declarations", "DADD R0, R2, R124", ".reg .u32 $r125;"},
		{"64-bit conversion", "I2F.F32.S64 R0, R2", "cvt.ff64.s32 {$t,$t}, $r3; cvt.ff64.u32 {$t,$t}, $r2;"},
		{"narrowing", "I2I.S16.S32 R1L, R3", "max.s64 $t, $t, 0xffff8000;"},
		{"discarded result", "I2I.S32.S32 o [0x7f], R5", "cvt.s32.s32 $o127, $r5;"},
		{"complement", "LOP.AND R0, R1, ~g [0x8]", "andn.b32 $r0, $r1, s[0x0020];"},
		{"special register", "S2R R1, SR0", "%laneid;"},
		{"rare modifiers", "IADD.U16.C0 R0L, R1L, R2L" + readZero, "add.u16 $p0|$r0.lo, $r1.lo, $r2.lo;"},
		{"rare modifiers", "IMUL.HI.S24.S24 R0, R1, R2", "mul24.hi.s32 $r0, $r1, $r2;"},
	} {
		t.Run(c.name, func(t *testing.T) {
			converted := scratchRegister.ReplaceAllString(asm.OneKernel(c.sass+"; NOP").Converted(t), "$$t")
			expect.Contains(t, strings.ReplaceAll(converted, ";\n\t", "; "), c.want)
		})
	}
}

// TestTeslaDeclarations has the faults that need more than a few instructions.
func TestTeslaDeclarations(t *testing.T) {
	_, cases := handwritten.TeslaCases()
	withParams := func(params string) asm.Texts {
		return asm.Module{Kernels: []asm.Kernel{{Name: "k", Code: "NOP", Params: params}}}.Texts()
	}
	version2, unknownPTX := asm.OneKernel("NOP"), asm.OneKernel("NOP")
	version2.PTX = strings.Replace(version2.PTX, "1.4", "2.0", 1)
	unknownPTX.PTX = strings.Replace(unknownPTX.PTX, "exit;", "@!%p1 invented.sync 3, [%r1+4], {a, b};", 1)
	longName := strings.Repeat("n", 5000)
	longNamed := asm.Kernel{Name: longName, Code: "MVC R0, c [0x1] [0x0]", Bank1: "1"}
	for _, c := range []struct {
		name   string
		module asm.Texts
		want   string
	}{
		{"textures", handwritten.TextureModule.Texts(), "tex.1d.v4.f32.s32 { $r4,_,_,_} , row,{ $r4,_,_,_};"},
		{"textures", handwritten.TextureModule.Texts(), "tex.2d.v4.u32.f32 {$r4,$r5,$r6,$r7}, [plane,{$r4,$r5,"},
		{"textures", handwritten.TextureModule.Texts(), "tex.1d.v4.u32.s32 {$t,$r4,$t,$r5}, [row,{$r4,"},
		{"initialised globals", cases, ".global .b8 dec[8] = {128, 0, 0, 0, 13, 240, 254, 202};"},
		{"parameters", withParams(".param .align 8 .b8 p[56]"), ".align 8 .b8 p [ 56 ]"},
		{"constant banks", cases, "mov.u32 $r10, constant1local_global14[0x0004];"},
		{"constant banks", cases, "constant2[0x0000];"},
		{"declarations", version2, ".version 2.0+"},
		{"parameters", withParams(".param .u32 %p0"), ".u32 %p0 )"},
		{"long kernel", asm.OneKernel(strings.Repeat("NOP;", 9000) + "L1: BRA C0.NE, L1; NOP"),
			"l0x00011940: @$p0.ne bra l0x00011940;"},
		{"unknown PTX", unknownPTX, "nop;"},
		{"variable named like a number", cases, ".global .b8 a[2048];"},
		{"kernel named like a register", cases, ".entry  R1 ("},
		{"long name", asm.Module{Kernels: []asm.Kernel{longNamed}}.Texts(), "constant1" + longName + "[0x0000];"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect.Contains(t, scratchRegister.ReplaceAllString(c.module.Converted(t), "$$t"), c.want)
		})
	}
}
