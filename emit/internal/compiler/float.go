package compiler

import (
	"math"

	"cuobjdump_to_ptxplus/instlist"
)

const roundings = "{.rn,.rz,.rm,.rp}"

var floatSpellings = []spelling{
	{"add" + roundings + "{,.ftz}{,.sat}.f32", 3},
	{"mul" + roundings + "{,.ftz}{,.sat}{,.m2,.m4,.m8,.d2,.d4,.d8}.f32", 3},
	{"fma" + roundings + "{,.ftz}{,.sat}.f32", 4},
	{"{add,mul}" + roundings + ".f64", 3},
	{"fma" + roundings + ".f64", 4},
	{"{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.{f32,f16x2,bf16x2}", 3},
	{"{min,max}.f64", 3},
	{"{rcp,rsqrt,sqrt,ex2,lg2,sin.turns,cos.turns}.approx.ftz{,.sat}.f32", 2},
	{"{rcp,rsqrt}.approx.ftz.f64", 2},
	{"tanh.approx.{f32,f16,bf16}", 2},
	{"ex2.approx.{f16,ftz.bf16}", 2},
	{"divcheck.f32", 3},
}

var (
	rounding   = maybe("rounding", "RN RZ RM RP")
	flush      = flag("FTZ")
	saturation = flag("SAT")
)

// floatSource is a float, and doubleSource a double.
func floatSource(name string) role  { return src(name).floating() }
func doubleSource(name string) role { return floatSource(name).pair() }

func floatRules() []rule {
	const estimated = "The true value rounded to nearest, which may differ from the GPU's estimate in the last bits."
	d, a, b, c := dst("d"), floatSource("a"), floatSource("b"), floatSource("c")
	wideD, wideA, wideB, wideC := d.pair(), doubleSource("a"), doubleSource("b"), doubleSource("c")
	rounded := mods{rounding, flush, saturation}
	return []rule{
		{
			ops: "FADD FADD32I UFADD", from: maxwell, mods: rounded, operands: roles{d, a, b},
			unit: floatUnit, ptxplus: "add", lower: arithmetic("add", ".f32"),
		},
		{
			ops: "FMUL FMUL32I UFMUL", from: maxwell, operands: roles{d, a, b},
			mods: mods{rounding, flush, saturation, maybe("scale", "M2 M4 M8 D2 D4 D8")},
			unit: floatUnit, ptxplus: "mul", lower: arithmetic("mul", ".f32"),
		},
		{
			ops: "FFMA FFMA32I UFFMA", from: maxwell, mods: rounded, operands: roles{d, a, b, c},
			unit: floatUnit, ptxplus: "fma", lower: arithmetic("fma", ".f32"),
		},
		{
			ops: "DADD", from: maxwell, mods: mods{rounding}, operands: roles{wideD, wideA, wideB},
			unit: doubleUnit, ptxplus: "add", lower: arithmetic("add", ".f64"),
		},
		{
			ops: "DMUL", from: maxwell, mods: mods{rounding}, operands: roles{wideD, wideA, wideB},
			unit: doubleUnit, ptxplus: "mul", lower: arithmetic("mul", ".f64"),
		},
		{
			ops: "DFMA", from: maxwell, mods: mods{rounding}, operands: roles{wideD, wideA, wideB, wideC},
			unit: doubleUnit, ptxplus: "fma", lower: arithmetic("fma", ".f64"),
		},
		{
			ops: "FADD2", from: blackwell, mods: mods{rounding, flush},
			operands: roles{wideD, twoFloats("a"), twoFloats("b")},
			unit:     floatUnit, ptxplus: "add for each float", lower: eachFloat("add"),
		},
		{
			ops: "FMUL2", from: blackwell, mods: mods{rounding, flush},
			operands: roles{wideD, twoFloats("a"), twoFloats("b")},
			unit:     floatUnit, ptxplus: "mul for each float", lower: eachFloat("mul"),
		},
		{
			ops: "FFMA2", from: blackwell, mods: mods{rounding, flush},
			operands: roles{wideD, twoFloats("a"), twoFloats("b"), twoFloats("c")},
			unit:     floatUnit, ptxplus: "fma for each float", lower: eachFloat("fma"),
		},
		{
			ops: "FMNMX UFMNMX", from: maxwell, mods: mods{flush, flag("NAN"), flag("XORSIGN")},
			operands: roles{d, a, b, srcPredicate("minimum")},
			unit:     integerUnit, ptxplus: "min or max",
			lower: func(c *context) { c.floatExtreme(".f32", c.out("d"), c.get("a"), c.get("b")) },
		},
		{
			ops: "FMNMX3", from: blackwell, mods: mods{flush, flag("NAN")},
			operands: roles{d, a, b, c, srcPredicate("minimum")},
			unit:     integerUnit, ptxplus: "two min or max", lower: extremeOfThreeFloats,
		},
		{
			ops: "DMNMX", from: maxwell, to: pascal, operands: roles{wideD, wideA, wideB, srcPredicate("minimum")},
			unit: doubleUnit, ptxplus: "min or max",
			lower: func(c *context) { c.floatExtreme(".f64", c.out("d"), c.get("a"), c.get("b")) },
		},
		{
			ops: "FSEL UFSEL", mods: mods{flush}, operands: roles{d, a, b, srcPredicate("first")},
			unit: integerUnit, ptxplus: "selp",
			lower: func(c *context) {
				c.emit("selp.u32", c.out("d"), c.floatBits("a"), c.floatBits("b"), c.get("first"))
			},
		},
		{
			ops: "FCHK", from: maxwell, mods: mods{flag("DIVIDE")}, operands: roles{dstPredicate("p"), a, b},
			unit: specialFunctionUnit, ptxplus: "divcheck",
			limits: "Takes the slow path where the fast one could be inexact; the GPU's own bounds are not public.",
			lower:  func(c *context) { c.emit("divcheck.f32", c.out("p"), c.get("a"), c.get("b")) },
		},
		{
			ops: "RRO", from: maxwell, to: pascal, mods: mods{oneOf("function", "SINCOS EX2")}, operands: roles{d, a},
			unit: floatUnit, ptxplus: "mul or mov",
			limits: "The result is a float, where the GPU has a format of its own.",
			lower:  reduceRange,
		},
		{
			ops: "MUFU", from: maxwell, mods: mods{oneOf("function", "RCP RSQ SQRT EX2 LG2 SIN COS TANH"), saturation},
			operands: roles{d, a},
			unit:     specialFunctionUnit, ptxplus: "rcp, rsqrt, sqrt, ex2, lg2, sin, cos or tanh", limits: estimated,
			lower: estimate,
		},
		{
			ops: "MUFU", mods: mods{oneOf("function", "EX2 TANH"), oneOf("from", "F16 BF16")},
			operands: roles{d, a.suffixed("H0", "H1")},
			unit:     specialFunctionUnit, ptxplus: "ex2 or tanh", limits: estimated, lower: estimate,
		},
		{
			ops: "MUFU", from: maxwell, mods: mods{oneOf("function", "RCP64H RSQ64H")}, operands: roles{d, a},
			unit: specialFunctionUnit, ptxplus: "rcp or rsqrt",
			limits: "The true value's high word, which may differ from the GPU's estimate in the last bits.",
			lower:  estimateHighWord,
		},
	}
}

// roundingMode spells the group "rounding", whether it rounds to a format or to a whole number.
func (c *context) roundingMode() string {
	switch c.mod("rounding") {
	case "RZ", "TRUNC":
		return ".rz"
	case "RM", "FLOOR":
		return ".rm"
	case "RP", "CEIL":
		return ".rp"
	}
	return ".rn"
}

// floatMode spells what becomes of subnormal numbers, and of results that are out of range.
func (c *context) floatMode() string {
	return c.choose("FTZ", ".ftz", "") + c.choose("SAT", ".sat", "") + c.choose("RELU", ".relu", "") +
		c.choose("SATFINITE", ".satfinite", "")
}

// compute emits add, mul or fma. It takes each source from read.
func (c *context) compute(operation, floatType string, result value, read func(name string) value) {
	mnemonic := operation + c.roundingMode() + c.floatMode() + dotted(c.mod("scale")) + floatType
	if operation == "fma" {
		c.emit(mnemonic, result, read("a"), read("b"), read("c"))
	} else {
		c.emit(mnemonic, result, read("a"), read("b"))
	}
}

func arithmetic(operation, floatType string) func(*context) {
	return func(c *context) { c.compute(operation, floatType, c.out("d"), c.get) }
}

const (
	floatsInOrder = "F32x2.HI_LO"
	floatsSwapped = "F32x2.LO_HI"
)

// twoFloats is a pair of floats, or one float that stands for both.
func twoFloats(name string) role {
	return floatSource(name).suffixed(floatsInOrder, floatsSwapped, "F32").words(func(c *context) int {
		if c.suffix(name) == floatsInOrder || c.suffix(name) == floatsSwapped {
			return 2
		}
		return 1
	})
}

func eachFloat(operation string) func(*context) {
	return func(c *context) {
		results := c.temps(2)
		for n := range 2 {
			c.compute(operation, ".f32", results.word(n), func(name string) value {
				v := c.get(name)
				switch c.suffix(name) {
				case floatsInOrder:
					return v.word(n).markedAs(v)
				case floatsSwapped:
					return v.word(1 - n).markedAs(v)
				}
				return v
			})
		}
		c.move(c.out("d"), results)
	}
}

// floatExtreme gives the minimum where the operand "minimum" holds, and else the maximum.
func (c *context) floatExtreme(floatType string, result, a, b value) {
	suffix := c.floatMode() + c.choose("NAN", ".NaN", "") + c.choose("XORSIGN", ".xorsign.abs", "") + floatType
	if c.has("XORSIGN") {
		// The result's sign comes from the operands as they were before |x|.
		if !a.absolute || a.negated || b.negated || !b.absolute && !(b.isImm() && c.isPositive("b")) {
			c.refusef("XORSIGN is known only with operands of the form |x|")
		}
		a, b = a.plain(), b.plain()
	}
	c.extreme(suffix, result, a, b)
}

// isPositive reports whether an immediate, or each half of one, is a positive number.
func (c *context) isPositive(name string) bool {
	high := c.arg(highHalfOf(name))
	return c.arg(name).Float() > 0 && (high == nil || high.Float() > 0)
}

func extremeOfThreeFloats(c *context) {
	ofTwo := c.temp()
	c.floatExtreme(".f32", ofTwo, c.get("a"), c.get("b"))
	c.floatExtreme(".f32", c.out("d"), ofTwo, c.get("c"))
}

// floatBits gives a float with its marks and FTZ applied, for an instruction that knows only integers.
func (c *context) floatBits(name string) value {
	const sign = uint32(1) << 31
	v := c.get(name)
	if c.has("FTZ") {
		return c.calc("cvt.rn.ftz.f32.f32", v)
	}
	bits := v.plain()
	if v.absolute {
		bits = c.calc("and.b32", bits, imm(^sign))
	}
	if v.negated {
		bits = c.calc("xor.b32", bits, imm(sign))
	}
	return bits
}

// reduceRange prepares MUFU's operand as the compiler does for later GPUs, so that one rule serves for MUFU.
func reduceRange(c *context) {
	if c.has("SINCOS") {
		c.emit("mul.rz.f32", c.out("d"), c.get("a"), imm(math.Float32bits(1/(2*math.Pi))))
	} else {
		c.move(c.out("d"), c.floatBits("a"))
	}
}

var estimates = map[string]string{
	"RCP": "rcp", "RSQ": "rsqrt", "SQRT": "sqrt", "EX2": "ex2", "LG2": "lg2", "SIN": "sin.turns", "COS": "cos.turns",
	"TANH": "tanh", "RCP64H": "rcp", "RSQ64H": "rsqrt",
}

func estimate(c *context) {
	mnemonic := estimates[c.mod("function")] + ".approx"
	if !c.has("TANH") && !c.has("F16") {
		mnemonic += ".ftz"
	}
	from := c.modOr("from", "F32")
	c.emit(mnemonic+c.floatMode()+dotted(from), c.out("d"), c.scalar("a", from))
}

func estimateHighWord(c *context) {
	high := c.get("a")
	if o := c.arg("a"); o.Kind == instlist.Float {
		// The listing prints the whole double.
		high = c.floatImmediate(o.Float(), 2).word(1).markedAs(high)
	}
	c.emit(estimates[c.mod("function")]+".approx.ftz.f64", list(discard, c.out("d")), list(zero, high).markedAs(high))
}
