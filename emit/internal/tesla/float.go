package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	floatSource = " rsci-+"
	roundings   = "TRUNC|FLOOR|CEIL"
	denormals   = "Denormals are kept; the GPU flushes them."
)

func floatRules() []rule {
	two, three := "ro"+floatSource+floatSource, "ro"+floatSource+floatSource+floatSource
	return lower.Join(
		variants("FADD FADD32 FADD32I", lower.Row{Mods: "TRUNC SAT" + setsFlags, Forms: two, PTXPlus: "add.f32", Limits: denormals}, arithmetic("add")),
		variants("FMUL FMUL32 FMUL32I", lower.Row{Mods: "TRUNC SAT" + setsFlags, Forms: two, PTXPlus: "mul.f32", Limits: denormals}, arithmetic("mul")),
		variants("FMAD FMAD32 FMAD32I", lower.Row{Mods: "TRUNC SAT" + setsFlags, Forms: three, PTXPlus: "mad.f32",
			Limits: denormals + " The product is rounded to nearest; the GPU truncates it."}, arithmetic("mad")),
		variants("FMIN FMAX", lower.Row{Mods: setsFlags, Forms: two, PTXPlus: "min.f32, max.f32", Limits: denormals}, func(c *context) {
			c.floatResult(strings.ToLower(c.in.Op[1:])+".f32", false, c.single(1), c.single(2))
		}),
		variants("FSET", lower.Row{Mods: setsFlags, Forms: two + " n", PTXPlus: "set", Limits: denormals}, compareSingles),
		variants("FCMP", lower.Row{Mods: setsFlags, Forms: "ro rsci rsci" + floatSource, PTXPlus: "slct"}, func(c *context) {
			c.integer("slct.b32.f32", lower.IntType{Bits: 32}, c.src(1, 4), c.src(2, 4), c.single(3))
		}),
		variants("RCP RCP32 RSQ LG2 EX2 SIN COS", lower.Row{Mods: "SAT" + setsFlags, Forms: "ro" + floatSource,
			PTXPlus: "rcp, rsqrt, lg2, ex2, sin, cos", Limits: "The host's result, not the GPU's approximation."}, transcendental),
		variants("RRO", lower.Row{Forms: "r" + floatSource + " n", PTXPlus: "mov.f32, or nop in place",
			Limits: "The result stays a float, for EX2, SIN or COS to read."}, prepare),
		variants("DADD DMUL", lower.Row{From: 13, Mods: roundings + setsFlags, Forms: "ro r-+ r-+", PTXPlus: "add.ff64, mul.ff64; a routine for FLOOR and CEIL"}, doubleArithmetic),
		variants("DFMA", lower.Row{From: 13, Mods: roundings + setsFlags, Forms: "ro r-+ r-+ r-+", PTXPlus: "fma.rn.ff64; an exact routine with a rounding mode",
			Limits: "Without a rounding mode, the product is rounded."}, doubleArithmetic),
		variants("DMIN DMAX", lower.Row{From: 13, Mods: setsFlags, Forms: "ro r-+ r-+", PTXPlus: "min.ff64, max.ff64"}, func(c *context) {
			c.doubleResult(func(dst value) { c.Op(strings.ToLower(c.in.Op[1:])+".ff64", dst, c.double(1), c.double(2)) })
		}),
		variants("DSET", lower.Row{From: 13, Mods: setsFlags, Forms: "ro r-+ r-+ n", PTXPlus: "set.u32.ff64"}, func(c *context) {
			dst, _ := c.result()
			if name := c.comparisonOf(3, true); onlyAbsolute(c.arg(1)) {
				c.Op("set.abs"+name+".u32.ff64", dst, c.wide(1, 2), c.double(2))
			} else {
				c.Op("set"+name+".u32.ff64", dst, c.double(1), c.double(2))
			}
		}),
	)
}

func onlyAbsolute(o *instlist.Operand) bool {
	return o.Flags&(instlist.Absolute|instlist.Negated) == instlist.Absolute
}

func (c *context) rounding() lower.Rounding {
	switch {
	case c.in.Has("TRUNC"):
		return lower.TowardZero
	case c.in.Has("FLOOR"):
		return lower.Down
	case c.in.Has("CEIL"):
		return lower.Up
	}
	return lower.Nearest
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
		c.Saturate(dst, result)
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
		if c.mods[0] != "" {
			mode = ".rz"
		}
		c.floatResult(name+c.short()+mode+".f32", c.mods[1] != "", sources...)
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
	c.floatResult(name+c.short()+".f32", c.mods[0] != "", c.single(1))
}

func prepare(c *context) {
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
		c.Op("or.b32", register, isZero, c.Calc("and.b32", c.Calc("set.ltu.u32.ff64", dst, c.Double(0)), lower.Imm(int(sign))))
	}
}

func doubleArithmetic(c *context) {
	c.doubleResult(func(dst value) {
		mode, x, y := c.rounding(), c.double(1), c.double(2)
		switch op := c.in.Op; {
		case op == "DFMA" && mode == lower.Nearest:
			c.Op("fma.rn.ff64", dst, x, y, c.double(3))
		case op == "DFMA":
			c.FusedDouble(dst, x, y, c.double(3), mode)
		case op == "DADD":
			c.AddDouble(dst, x, y, mode)
		default:
			c.MultiplyDouble(dst, x, y, mode)
		}
	})
}
