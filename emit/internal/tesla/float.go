package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	floatResult  = reg | discard
	floatSource  = reg | shared | constant | number | negated | absolute
	doubleSource = reg | negated | absolute
)

var roundings = maybe("TRUNC FLOOR CEIL")

func floatRules() []*Rule {
	const denormals = "Denormals are kept; the GPU flushes them."
	const chosen = reg | shared | constant | number
	single := []group{maybe("TRUNC"), maybe("SAT"), setsFlags}
	return []*Rule{
		{
			Ops: "FADD FADD32 FADD32I", Example: "FADD R1, R2, -R3",
			groups:  single,
			forms:   []form{{floatResult, floatSource, floatSource}},
			PTXPlus: "add.f32",
			Limits:  denormals,
			lower:   arithmetic("add"),
		},
		{
			Ops: "FMUL FMUL32 FMUL32I", Example: "FMUL.TRUNC R1, R2, R3",
			groups:  single,
			forms:   []form{{floatResult, floatSource, floatSource}},
			PTXPlus: "mul.f32",
			Limits:  denormals,
			lower:   arithmetic("mul"),
		},
		{
			Ops: "FMAD FMAD32 FMAD32I", Example: "FMAD R1, R2, R3, R4",
			groups:  single,
			forms:   []form{{floatResult, floatSource, floatSource, floatSource}},
			PTXPlus: "mad.f32",
			Limits:  denormals + " The product is rounded to nearest; the GPU truncates it.",
			lower:   arithmetic("mad"),
		},
		{
			Ops: "FMIN FMAX", Example: "FMAX R1, R2, R3",
			groups:  []group{setsFlags},
			forms:   []form{{floatResult, floatSource, floatSource}},
			PTXPlus: "min.f32, max.f32",
			Limits:  denormals,
			lower:   singleExtreme,
		},
		{
			Ops: "FSET", Example: "FSET.C0 o[0x7f], R1, R2, GEU",
			groups:  []group{setsFlags},
			forms:   []form{{floatResult, floatSource, floatSource, keyword}},
			PTXPlus: "set",
			Limits:  denormals,
			lower:   compareSingles,
		},
		{
			Ops: "FCMP", Example: "FCMP R1, R2, R3, R4",
			groups:  []group{setsFlags},
			forms:   []form{{floatResult, chosen, chosen, floatSource}},
			PTXPlus: "slct",
			lower:   selectBySign,
		},
		{
			Ops: "RCP RCP32 RSQ LG2 EX2 SIN COS", Example: "RSQ R1, R2",
			groups:  []group{maybe("SAT"), setsFlags},
			forms:   []form{{floatResult, floatSource}},
			PTXPlus: "rcp, rsqrt, lg2, ex2, sin, cos",
			Limits:  "The host's result, not the GPU's approximation.",
			lower:   transcendental,
		},
		{
			Ops: "RRO", Example: "RRO R1, R2, SIN",
			forms:   []form{{reg, floatSource, keyword}},
			PTXPlus: "mov.f32, or nop in place",
			Limits:  "The result stays a float, for EX2, SIN or COS to read.",
			lower:   reduceRange,
		},
		{
			Ops: "DADD DMUL", From: 13, Example: "DADD.FLOOR R2, R4, R6",
			groups:  []group{roundings, setsFlags},
			forms:   []form{{floatResult, doubleSource, doubleSource}},
			PTXPlus: "add.ff64, mul.ff64; a routine for FLOOR and CEIL",
			lower:   doubleArithmetic,
		},
		{
			Ops: "DFMA", From: 13, Example: "DFMA R2, R4, R6, -R8",
			groups:  []group{roundings, setsFlags},
			forms:   []form{{floatResult, doubleSource, doubleSource, doubleSource}},
			PTXPlus: "fma.rn.ff64; an exact routine with a rounding mode",
			Limits:  "Without a rounding mode, the product is rounded.",
			lower:   doubleArithmetic,
		},
		{
			Ops: "DMIN DMAX", From: 13, Example: "DMIN R2, R4, R6",
			groups:  []group{setsFlags},
			forms:   []form{{floatResult, doubleSource, doubleSource}},
			PTXPlus: "min.ff64, max.ff64",
			lower:   doubleExtreme,
		},
		{
			Ops: "DSET", From: 13, Example: "DSET R1, R2, R4, LT",
			groups:  []group{setsFlags},
			forms:   []form{{floatResult, doubleSource, doubleSource, keyword}},
			PTXPlus: "set.u32.ff64",
			lower:   compareDoubles,
		},
	}
}

func singleExtreme(c *context) {
	c.floatResult(strings.ToLower(c.in.Op[1:])+".f32", false, c.single(1), c.single(2))
}

func doubleExtreme(c *context) {
	c.doubleResult(func(dst value) { c.Op(strings.ToLower(c.in.Op[1:])+".ff64", dst, c.double(1), c.double(2)) })
}

func selectBySign(c *context) {
	c.integer("slct.b32.f32", intType{Bits: 32}, c.src(1, 4), c.src(2, 4), c.single(3))
}

func compareDoubles(c *context) {
	dst, _ := c.result()
	name := c.comparisonOf(3, true)
	if onlyAbsolute(c.arg(1)) {
		c.Op("set.abs"+name+".u32.ff64", dst, c.wide(1, 2), c.double(2))
	} else {
		c.Op("set"+name+".u32.ff64", dst, c.double(1), c.double(2))
	}
}

func onlyAbsolute(o *instlist.Operand) bool {
	return o.Flags&(instlist.Absolute|instlist.Negated) == instlist.Absolute
}

// floatResult computes a float and its flags.
func (c *context) floatResult(name string, saturate bool, sources ...value) {
	dst, live := c.result()
	if !saturate && live&unordered == 0 {
		c.Op(name, dst, sources...)
		return
	}
	c.floatFrom(c.Calc(name, sources...), saturate)
}

// floatFrom stores a float. The simulator sets no flag for NaN.
func (c *context) floatFrom(result value, saturate bool) {
	dst, live := c.result()
	if saturate {
		c.saturate(dst, result)
		return
	}
	c.copy(".f32", dst, result)
	if register, _ := c.flagResult(); live&unordered != 0 {
		c.Op("selp.u32", register, register, lower.Imm(int(zero|sign)), c.Calc("setp.num.f32", result, result))
	}
}

func arithmetic(name string) func(*context) {
	return func(c *context) {
		sources := make([]value, 0, 3)
		for i := 1; i < len(c.in.Args); i++ {
			sources = append(sources, c.single(i))
		}
		mode := ""
		if c.in.Has("TRUNC") {
			mode = ".rz"
		}
		c.floatResult(name+c.short()+mode+".f32", c.in.Has("SAT"), sources...)
	}
}

func compareSingles(c *context) {
	dst, live := c.result()
	name, kind := c.comparisonOf(3, true), ".u32.f32"
	// A float result is 1.0 instead of all ones, which only the zero flag cannot tell apart.
	if c.arg(0).Space == instlist.Output && live&sign == 0 {
		kind = ".f32.f32"
	}
	if onlyAbsolute(c.arg(1)) {
		c.Op("set.abs"+name+kind, dst, c.plain(c.arg(1), 4), c.single(2))
	} else {
		c.Op("set"+name+kind, dst, c.single(1), c.single(2))
	}
}

func transcendental(c *context) {
	name := strings.ToLower(c.in.Op[:3])
	if name == "rsq" {
		name = "rsqrt"
	}
	c.floatResult(name+c.short()+".f32", c.in.Has("SAT"), c.single(1))
}

// reduceRange is RRO. The simulator's functions take their arguments as they are, so it only copies.
func reduceRange(c *context) {
	function := strings.ToLower(c.arg(2).Text)
	switch {
	case function != "ex2" && function != "sin" && function != "cos" && function != "sincos":
		c.Refusef("unknown function %s", c.arg(2).Text)
	case *c.arg(0) == *c.arg(1) && c.in.Guard.Reg.File == instlist.NoFile:
		c.Verbatim("nop; //"+function+".f32 %s, %s", c.dst(), c.dst())
	default:
		c.Op("mov.f32", c.dst(), c.single(1))
	}
}

// doubleResult lets compute write a register pair, then sets the flags, which
// the simulator cannot do together.
func (c *context) doubleResult(compute func(dst value)) {
	dst := c.wide(0, 2)
	if c.arg(0).Reg.Num >= zeroRegister {
		dst = c.TempVector(2)
	}
	compute(dst)
	if register, live := c.flagResult(); live != 0 {
		isZero := c.Calc("and.b32", c.Calc("set.equ.u32.ff64", dst, c.Double(0)), lower.Imm(int(zero)))
		isNegative := c.Calc("and.b32", c.Calc("set.ltu.u32.ff64", dst, c.Double(0)), lower.Imm(int(sign)))
		c.Op("or.b32", register, isZero, isNegative)
	}
}

func doubleArithmetic(c *context) {
	c.doubleResult(func(dst value) {
		mode, x, y := c.rounding(), c.double(1), c.double(2)
		switch op := c.in.Op; {
		case op == "DFMA" && mode == nearest:
			c.Op("fma.rn.ff64", dst, x, y, c.double(3))
		case op == "DFMA":
			c.fusedDouble(dst, x, y, c.double(3), mode)
		case op == "DADD":
			c.addDouble(dst, x, y, mode)
		default:
			c.multiplyDouble(dst, x, y, mode)
		}
	})
}
