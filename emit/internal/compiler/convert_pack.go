package compiler

import "cuobjdump_to_ptxplus/instlist"

const tinyFloatTypes = ".{e4m3,e5m2,e2m3,e3m2,e2m1}"

var packingSpellings = []spelling{
	{"cvt.pack.sat.{u2,s2,u4,s4,u8,s8,u16,s16}.s32", 4},
	{"cvt.pack.{rni,rzi}.{u8,s8}.f32", 4},
	{"cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32", 3},
	{"cvt.{rn,rz}{,.relu}{,.satfinite}.{f16,bf16,tf32}.f32", 2},
	{"cvt.pack.rn{,.relu}.satfinite" + tinyFloatTypes + ".{f32,f16}", 4},
	{"cvt.rn{,.relu}.f16x2" + tinyFloatTypes + "x2", 2},
}

// packingRules are the conversions that fill a register with narrow numbers. The first source goes to the higher place.
func packingRules() []rule {
	const tiny = "E4M3 E5M2 E2M3 E3M2 E2M1"
	d, a, b := dst("d"), floatSource("a"), floatSource("b")
	// The suffixes 24 and 28 count the bits of c that remain. They follow from the type, so they are not read.
	rest := src("c").suffixed("H0", "H1", "24", "28")
	toHalf, toTiny, fromSingle := maybe("to", "F16 BF16"), oneOf("to", tiny), maybe("from", "F32")
	towardZero, relu, finite := maybe("rounding", "RZ"), flag("RELU"), flag("SATFINITE")
	f2fp := func(from instlist.Arch, ms mods, operands roles, lower func(*context)) rule {
		return rule{
			ops: "F2FP UF2FP", from: from, mods: ms, operands: operands, unit: integerUnit, ptxplus: "cvt",
			lower: lower,
		}
	}
	return []rule{
		{
			ops: "I2IP UI2IP", from: 72,
			mods:     mods{oneOf("to", "U2 S2 U4 S4 U8 S8 U16 S16"), oneOf("from", "S32"), always("SAT")},
			operands: roles{d, src("a"), src("b"), rest}, unit: integerUnit, ptxplus: "cvt.pack",
			lower: func(c *context) { c.packTwo("", c.get("a"), c.get("b")) },
		},
		{
			ops: "F2IP UF2IP", from: 86,
			mods:     mods{oneOf("to", "U8 S8"), oneOf("from", "F32"), maybe("rounding", "TRUNC"), flag("NTZ")},
			operands: roles{d, src("a"), src("b"), rest}, unit: integerUnit, ptxplus: "cvt.pack",
			lower: func(c *context) { c.packTwo(c.roundingMode()+"i", c.get("a"), c.get("b")) },
		},
		f2fp(75, mods{toHalf, fromSingle, always("PACK_AB"), towardZero, relu, finite}, roles{d, a, b}, packHalves),
		f2fp(80, mods{toHalf, fromSingle, always("MERGE_C"), towardZero, relu, finite}, roles{d, a, src("c")},
			mergeHalf),
		f2fp(hopper, mods{always("TF32"), fromSingle, always("PACK_B"), towardZero, relu, finite}, roles{d, a},
			func(c *context) { c.convert(c.roundingMode(), "TF32", "F32") }),
		f2fp(89, mods{toTiny, oneOf("from", "F32"), always("PACK_AB_MERGE_C"), relu, finite}, roles{d, a, b, rest},
			func(c *context) { c.packTwo(".rn", c.get("a"), c.get("b")) }),
		f2fp(89, mods{toTiny, oneOf("from", "F16"), always("UNPACK_B_MERGE_C"), relu, finite}, roles{d, src("a"), rest},
			func(c *context) { c.packTwo(".rn", c.get("a").withPart(highHalf), c.get("a").withPart(lowHalf)) }),
		f2fp(89, mods{always("F16"), oneOf("from", tiny), always("UNPACK_B"), relu},
			roles{d, src("a").suffixed("H0", "H1", "B0", "B1", "B2", "B3")}, unpackTinyFloats),
	}
}

// packTwo converts two numbers, and shifts the operand "c" up to make room for them.
func (c *context) packTwo(rounding string, high, low value) {
	rest := c.get("c")
	if c.suffix("c") == "H1" {
		rest = rest.withPart(highHalf)
	}
	c.emit("cvt.pack"+rounding+c.floatMode()+dotted(c.mod("to"))+dotted(c.mod("from")), c.out("d"), high, low, rest)
}

func packHalves(c *context) {
	mnemonic := "cvt" + c.roundingMode() + c.floatMode() + dotted(c.modOr("to", "F16")) + "x2.f32"
	c.emit(mnemonic, c.out("d"), c.get("a"), c.get("b"))
}

func mergeHalf(c *context) {
	if !c.get("c").isZero() {
		c.refusef("MERGE_C is known only with RZ")
	}
	c.convert(c.roundingMode(), c.modOr("to", "F16"), "F32")
}

func unpackTinyFloats(c *context) {
	bits := 16
	if c.has("E2M1") {
		bits = 8
	}
	c.emit("cvt.rn"+c.floatMode()+".f16x2"+dotted(c.mod("from"))+"x2", c.out("d"), c.selected("a", bits))
}
