package handwritten

import (
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/files"
)

// Example is the module in examples/sm_10.
func Example() asm.Texts {
	const stem = "../../examples/sm_10/scale."
	return asm.NewTexts(files.Read(stem+"ptx"), files.Read(stem+"sass"), files.Read(stem+"elf"))
}

// Sample has something of every kind of section.
func Sample() asm.Texts {
	module := DataModule
	module.Declarations = TextureModule.Declarations
	module.Kernels = []asm.Kernel{
		{Name: "first", Bank1: "1 2 3 4 5",
			Code: "MVC R0, c [0xe] [0x1]; L1: IADD.C0 R1, R1, c [0x1] [0x1]; BRA C0.NE, L1; GST.U32 global14 [R0], R1"},
		{Name: "second", Bank1: "7",
			Code: "MOV32 R0, g [0x4]; FADD32 R0, R0, R1; MVC R2, c [0x2] [0x0]; MVC R2, c [0x1] [0x0]"},
	}
	return module.Texts()
}

func imageSlot(symbol, slot string) string {
	return "\tAttribute:\tEIATTR_IMAGE_SLOT\n\tFormat:\tEIFMT_SVAL\n\tValue:\t" + symbol + " " + slot + "\n"
}

// TextureModule numbers its textures in another order than its PTX declares them.
var TextureModule = asm.Module{
	Declarations: ".tex .u64 plane;\n.tex .u64 row;\n.func uses { tex.2d.v4.u32.f32 {a,b,c,d}, [plane,{a,b,c,d}]; " +
		"tex.1d.v4.u32.s32 {a,b,c,d}, [row,{a,b,c,d}]; }",
	Symbols: []string{"0 0 1a 0 0 plane", "0 0 1a 0 0 row"},
	Kernels: []asm.Kernel{
		{
			Name: "one_channel",
			Code: TeslaBefore + "TEX.UN.NODEP R4, 0x0, 0x0, 0x0, RXXX, 0x0; MOV R10, R4" + TeslaAfter,
			Info: imageSlot("0x2", "0x0"),
		},
		{
			Name: "gaps",
			Code: TeslaBefore + "TEX.UN R4, 0x0, 0x0, 0x0, XGXA, 0x0; MOV R10, R4; MOV R11, R5" + TeslaAfter,
			Info: imageSlot("0x2", "0x0"),
		},
		{
			Name: "two_dimensions",
			Code: TeslaBefore + "TEX32 R4, 0x1, 0x1, 0x1; MOV32 R10, R6; MOV R11, R7" + TeslaAfter,
			Info: imageSlot("0x2", "0x0") + imageSlot("0x1", "0x1"),
		},
	},
}
