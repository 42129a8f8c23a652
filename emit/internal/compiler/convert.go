package compiler

import (
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

const (
	wholeRoundings = "{.rni,.rzi,.rmi,.rpi}"
	floatTypes     = ".{f16,bf16,f32,f64}"
	integerTypes   = ".{u8,s8,u16,s16,u32,s32,u64,s64}"
)

var conversionSpellings = []spelling{
	{"cvt" + roundings + "{,.ftz}{,.sat}" + floatTypes + floatTypes, 2},
	{"cvt" + wholeRoundings + "{,.ftz}{,.sat}.{f16.f16,bf16.bf16,f32.f32,f64.f64}", 2},
	{"cvt" + wholeRoundings + "{,.ftz}" + integerTypes + floatTypes, 2},
	{"cvt" + roundings + floatTypes + integerTypes, 2},
	{"cvt.sat.{u8,s8,u16,s16,u32,s32}.{u8,s8,u16,s16,u32,s32}", 2},
}

// typed is an operand whose type is in a group.
func typed(r role, group string) role {
	return r.words(func(c *context) int { return c.widthOf(group) })
}

func conversionRules() []rule {
	const (
		floats   = "F16 BF16 F32 F64"
		whole    = "ROUND TRUNC FLOOR CEIL"
		narrow   = "U8 S8 U16 S16 U32 S32"
		integers = narrow + " U64 S64"
	)
	toWhole := maybe("rounding", whole)
	toFloat, fromFloat := oneOf("to", floats), oneOf("from", floats)
	d := typed(dst("d"), "to")
	float := roles{d, typed(floatSource("a"), "from").suffixed("H0", "H1")}
	integer := roles{d, typed(floatSource("a"), "from").suffixed("H0", "H1", "B0", "B1", "B2", "B3")}
	return []rule{
		{
			ops: "I2F UI2F", from: maxwell, mods: mods{maybe("to", floats), maybe("from", integers), rounding},
			operands: integer, unit: conversionUnit, ptxplus: "cvt", lower: integerToFloat,
		},
		{
			ops: "I2FP UI2FP", from: 86,
			mods:     mods{oneOf("to", "F32"), oneOf("from", "U32 S32"), maybe("rounding", "RZ")},
			operands: roles{d, src("a")}, unit: integerUnit, ptxplus: "cvt", lower: integerToFloat,
		},
		{
			ops: "F2I UF2I", from: maxwell,
			mods:     mods{maybe("to", integers), maybe("from", floats), toWhole, flush, flag("NTZ")},
			operands: float, unit: conversionUnit, ptxplus: "cvt",
			lower: func(c *context) { c.convert(c.roundingMode()+"i", c.modOr("to", "S32"), c.modOr("from", "F32")) },
		},
		{
			ops: "F2F UF2F", from: maxwell, mods: mods{toFloat, fromFloat, rounding, flush, saturation},
			operands: float, unit: conversionUnit, ptxplus: "cvt",
			lower: func(c *context) { c.convert(c.roundingMode(), c.mod("to"), c.mod("from")) },
		},
		{
			ops: "F2F", from: maxwell, to: pascal,
			mods:     mods{toFloat, fromFloat, oneOf("rounding", whole), flush, saturation},
			operands: float, unit: conversionUnit, ptxplus: "cvt",
			lower: func(c *context) { c.convert(c.roundingMode()+"i", c.mod("to"), c.mod("from")) },
		},
		{
			ops: "FRND UFRND", mods: mods{maybe("to", floats), toWhole, flush},
			operands: roles{d, typed(floatSource("a"), "to").suffixed("H0", "H1")}, unit: conversionUnit,
			ptxplus: "cvt",
			lower:   func(c *context) { c.convert(c.roundingMode()+"i", c.modOr("to", "F32"), c.modOr("to", "F32")) },
		},
		{
			ops: "I2I UI2I", from: maxwell, mods: mods{oneOf("to", narrow), oneOf("from", narrow), always("SAT")},
			operands: integer, unit: conversionUnit, ptxplus: "cvt",
			lower: func(c *context) { c.convert("", c.mod("to"), c.mod("from")) },
		},
		{
			ops: "I2I", from: maxwell, to: pascal, mods: mods{oneOf("to", narrow), oneOf("from", narrow)},
			operands: roles{flagged, integer[1]}, unit: conversionUnit, ptxplus: "cvt, abs and sub, as needed",
			lower: wrapInteger,
		},
	}
}

// selected returns the byte, the half or the whole of a source that its suffix names.
func (c *context) selected(name string, bits int) value {
	v := c.get(name)
	switch suffix := c.suffix(name); {
	case suffix == "" && bits > 16:
		return v
	case bits == 16 && (suffix == "" || suffix == "H0" || suffix == "B0"):
		return v.withPart(lowHalf)
	case bits == 16 && (suffix == "H1" || suffix == "B2"):
		return v.withPart(highHalf)
	case bits == 8 && suffix == "":
		return v.withPart(byte0)
	case bits == 8 && suffix[0] == 'B':
		return v.withPart(byte0 + part(selectorNumber(suffix)))
	}
	c.refusef("the suffix .%s does not select %d bits", c.suffix(name), bits)
	return v
}

// scalar returns a source as one number of a type.
func (c *context) scalar(name, numberType string) value {
	o, bits, isFloat := c.arg(name), bitsOf(numberType), strings.Contains(numberType, "F")
	switch {
	case o.Kind == instlist.Int && !isFloat && bits == 64:
		// The immediate is the high word.
		return list(zero, imm(o.Imm))
	case o.Kind == instlist.Float && (!isFloat || bits == 16), o.Kind == instlist.Int && isFloat && bits != 32:
		c.refusef("an immediate of this form is not known as %s", numberType)
	}
	return c.selected(name, bits)
}

func (c *context) convert(rounding, to, from string) {
	c.emit("cvt"+rounding+c.floatMode()+dotted(to)+dotted(from), c.out("d"), c.scalar("a", from))
}

func integerToFloat(c *context) {
	c.convert(c.roundingMode(), c.modOr("to", "F32"), c.modOr("from", "S32"))
}

// wrapInteger converts between integers without saturation.
func wrapInteger(c *context) {
	from, to := c.mod("from"), c.mod("to")
	source := c.scalar("a", from)
	x := c.extended(source.plain(), from)
	if source.absolute && from[0] == 'S' {
		x = c.calc("abs.s32", x)
	}
	if source.negated {
		x = c.calc("sub.u32", zero, x)
	}
	if bitsOf(to) < bitsOf(from) || to[0] != from[0] || source.absolute || source.negated {
		x = c.extended(c.lowBits(x, bitsOf(to)), to)
	}
	c.emitFlagged("mov.u32", x)
}

func (c *context) lowBits(x value, bits int) value {
	if bits == 32 {
		return x
	}
	return c.calc("and.b32", x, imm(1<<bits-1))
}

// extended gives 32 bits for a number of a type, whose higher bits are zeros so far.
func (c *context) extended(x value, integerType string) value {
	if integerType == "S8" || integerType == "S16" {
		return c.calc("cvt.s32"+dotted(integerType), x)
	}
	return x
}
