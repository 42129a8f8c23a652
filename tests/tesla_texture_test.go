package tests

func imageSlot(symbol, slot string) string {
	return "\tAttribute:\tEIATTR_IMAGE_SLOT\n\tFormat:\tEIFMT_SVAL\n\tValue:\t" + symbol + " " + slot + "\n"
}

// textureModule has its textures in other slots than the PTX's order suggests.
var textureModule = asmModule{
	declarations: ".tex .u64 plane;\n.tex .u64 row;\n.func uses { tex.2d.v4.u32.f32 {a,b,c,d}, [plane,{a,b,c,d}]; tex.1d.v4.u32.s32 {a,b,c,d}, [row,{a,b,c,d}]; }",
	symbols:      []string{"0 0 1a 0 0 plane", "0 0 1a 0 0 row"},
	kernels: []asmKernel{
		{name: "one_channel", code: teslaBefore + "TEX.UN.NODEP R4, 0x0, 0x0, 0x0, RXXX, 0x0; MOV R10, R4" + teslaAfter, info: imageSlot("0x2", "0x0")},
		{name: "gaps", code: teslaBefore + "TEX.UN R4, 0x0, 0x0, 0x0, XGXA, 0x0; MOV R10, R4; MOV R11, R5" + teslaAfter, info: imageSlot("0x2", "0x0")},
		{name: "two_dimensions", code: teslaBefore + "TEX32 R4, 0x1, 0x1, 0x1; MOV32 R10, R6; MOV R11, R7" + teslaAfter, info: imageSlot("0x2", "0x0") + imageSlot("0x1", "0x1")},
	},
}
