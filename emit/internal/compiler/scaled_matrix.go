package compiler

// Blackwell's products whose factors share a scale in blocks, and the conversions of those scales.

// floatsInBytes has e2m1b8, which is a float of four bits with two zeros on either side.
const floatsInBytes = ".{e4m3,e5m2,e3m2,e2m3,e2m1b8}"

var scaledMatrixSpellings = []spelling{
	{"mma.m16n8k32.row.col.f32" + floatsInBytes + floatsInBytes + ".f32.align25.batch32", 4},
	{"mma.m16n8k32.row.col.f16" + floatsInBytes + floatsInBytes + ".f16.align25.batch32", 4},
	{"mma.m16n8k32.row.col.f32" + floatsInBytes + floatsInBytes + ".f32.align25.batch32.scale1.ue8m0", 7},
	{"mma.m16n8k64.row.col.f32.e2m1.e2m1.f32.align25.batch64.{scale2,scale4}.{ue8m0,ue4m3}", 7},
	{"ldmatrix.m8n8.{x1,x2,x4}.shared.b16.{from4,from6}", 2},
}

func scaledMatrixRules() []rule {
	const coarser = "The sum keeps 25 bits below its largest term, where a GPU keeps more."
	operands := roles{
		dst("d").words(sumWidth), fragment("a").words(leftWidth), fragment("b").words(rightWidth),
		fragment("c").words(sumWidth), fragment("leftScales"), fragment("rightScales"), fragment("selector"),
	}
	sum, finite, rounding := oneOf("sum", "F32"), flag("SATFINITE"), oneOf("rounding", "RZ RP")
	conversion := func(groups mods, operands roles, lower func(*context)) rule {
		return rule{
			ops: "F2FP UF2FP", from: blackwell, mods: groups, operands: operands, unit: integerUnit,
			ptxplus: "integer arithmetic", lower: lower,
		}
	}
	return []rule{
		{
			ops: "QMMA", from: blackwell,
			mods: mods{
				always("SF"), oneOf("shape", "16832"), sum, oneOf("left", narrowFloats), oneOf("right", narrowFloats),
				always("E8"),
			},
			operands: operands, unit: tensorUnit, ptxplus: "mma", lower: scaledProduct,
		},
		{
			ops: "OMMA", from: blackwell,
			mods: mods{
				always("SF"), oneOf("shape", "16864"), sum, oneOf("left", "E2M1"), oneOf("right", "E2M1"),
				oneOf("scale", "E8 UE4M3"), flag("4X"),
			},
			operands: operands, unit: tensorUnit, ptxplus: "mma", limits: coarser, lower: scaledProduct,
		},
		{
			ops: "LDSM", from: blackwell,
			mods:     mods{oneOf("packing", "U4x16P64TO8 U6x16P32TO8"), always("M816"), maybe("count", "2 4")},
			operands: roles{dst("d").words(matrixCount), addressRole}, unit: memoryUnit, ptxplus: "ldmatrix",
			lower: func(c *context) {
				mnemonic := "ldmatrix" + c.matrixBlocks() + c.choose("U4x16P64TO8", ".from4", ".from6")
				c.emit(mnemonic, c.out("d"), c.address("address", sharedSpace))
			},
		},
		conversion(mods{finite, always("E8"), always("F32"), always("PACK_AB_MERGE_C"), rounding},
			roles{dst("d"), floatSource("a"), floatSource("b"), src("c")},
			func(c *context) { c.packScales(c.get("a").plain(), c.get("b").plain()) }),
		conversion(mods{finite, always("E8"), always("BF16"), always("UNPACK_B_MERGE_C"), rounding},
			roles{dst("d"), src("a"), src("c")},
			func(c *context) {
				c.packScales(c.calc("and.b32", c.get("a"), imm(0xffff0000)), c.calc("shl.b32", c.get("a"), imm(16)))
			}),
		conversion(mods{always("BF16"), always("E8"), always("UNPACK_B")},
			roles{dst("d"), src("a").suffixed("H0", "H1")}, unpackScales),
	}
}

func scaledProduct(c *context) {
	shape, scales := ".m16n8k32", ".batch32.scale1"
	if c.in.Op == "OMMA" {
		shape, scales = ".m16n8k64", c.choose("4X", ".batch64.scale4", ".batch64.scale2")
	}
	mnemonic := "mma" + shape + ".row.col" + c.matrixTypes() + ".align25" + scales + c.choose("E8", ".ue8m0", ".ue4m3")
	c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"), c.get("c"), c.get("leftScales"), c.get("rightScales"),
		c.get("selector"))
}

// scaleOf gives the exponent of a single as an e8m0, which has no sign, and no infinity but a NaN.
func (c *context) scaleOf(single value) value {
	const infinity, leastScale, fraction, nan = 0x7f800000, 0x400000, 0x7fffff, 0xff
	magnitude := c.calc("and.b32", single, imm(0x7fffffff))
	rounded := magnitude
	if c.has("RP") {
		aboveLeast := c.calc("setp.gt.u32", magnitude, imm(leastScale))
		rounded = c.calc("add.u32", magnitude, c.calc("selp.u32", imm(fraction), zero, aboveLeast))
	}
	greatest := imm(nan)
	if c.has("SATFINITE") {
		greatest = c.calc("selp.u32", greatest, imm(nan-1), c.calc("setp.gt.u32", magnitude, imm(infinity)))
	}
	return c.calc("min.u32", c.calc("shr.u32", rounded, imm(23)), greatest)
}

func (c *context) packScales(high, low value) {
	both := c.calc("mad.lo.u32", c.scaleOf(high), imm(1<<8), c.scaleOf(low))
	c.emit("mad.lo.u32", c.out("d"), c.get("c"), imm(1<<16), both)
}

func unpackScales(c *context) {
	const leastScale, nan = 0x40, 0x7fff
	both := c.calc("mov.u32", c.selected("a", 16))
	var halves [2]value
	for i := range halves {
		exponent := both.withPart(byte0 + part(i))
		// The least scale is subnormal as a bfloat.
		number := c.calc("max.u32", c.calc("shl.b32", exponent, imm(7)), imm(leastScale))
		halves[i] = c.calc("selp.u32", imm(nan), number, c.calc("setp.eq.u32", exponent, imm(0xff)))
	}
	c.emit("mad.lo.u32", c.out("d"), halves[1], imm(1<<16), halves[0])
}
