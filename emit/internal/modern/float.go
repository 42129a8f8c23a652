package modern

import (
	"math"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	roundings   = "RZ|RM|RP"
	signedZeros = "Takes +0 and -0 as equal."
	unfusedNote = "The product is rounded, except with a rounding mode and in Newton steps, error-free products, remainders and the argument reduction of sin, cos, tan and double exp."
)

func floatRules() []rule {
	const two, three = "r x-+ x-+", "r x-+ x-+ x-+"
	return lower.Join(
		variants("FADD", lower.Row{Mods: roundings + " FTZ SAT", Forms: two, PTXPlus: "add.f32; cvt around it for FTZ"}, addSingles),
		variants("FMUL", lower.Row{Mods: roundings + " FTZ SAT M2|M4|M8|D2|D4|D8", Forms: two, PTXPlus: "mul.f32"}, multiplySingles),
		variants("FFMA", lower.Row{Mods: roundings + " FTZ SAT", Forms: three, PTXPlus: "fma.rn.f32; div or sqrt at the end of those sequences; exact through doubles where needed", Limits: unfusedNote}, fusedSingles),
		variants("FMNMX", lower.Row{Mods: "FTZ NAN", Forms: two + " p~", PTXPlus: "min.f32, max.f32", Limits: signedZeros}, func(c *context) {
			c.floatExtreme(c.dst(0), c.predicate(3), c.single(1), c.single(2))
		}),
		variants("FSEL", lower.Row{Mods: "FTZ", Forms: two + " p~", PTXPlus: "selp"}, func(c *context) {
			c.choose(".f32", c.dst(0), c.predicate(3), c.single(1), c.single(2))
		}),
		variants("FCHK", lower.Row{Forms: "p x-+ x-+", PTXPlus: "a range test of both exponents", Limits: "Takes the slow path outside 2^-62 to 2^62; the GPU's bounds are not public."}, checkDivision),
		variants("MUFU", lower.Row{Mods: "!RCP|RSQ|SQRT|EX2|LG2|SIN|COS|TANH F16", Forms: "r x-+.", PTXPlus: "rcp, rsqrt, sqrt, ex2, lg2, sin, cos", Limits: "The host's result, not the GPU's approximation."}, transcendental),
		variants("MUFU", lower.Row{Mods: "!RCP64H|RSQ64H", Forms: "r x-+", PTXPlus: "rcp.ff64, sqrt.ff64", Limits: "The host's result; denormals are kept."}, estimateDouble),
		variants("DADD", lower.Row{Mods: roundings, Forms: two, PTXPlus: "add.ff64; a routine for RM and RP"}, func(c *context) {
			c.AddDouble(c.dstWords(0, 2), c.double(1), c.double(2), c.rounding())
		}),
		variants("DMUL", lower.Row{Mods: roundings, Forms: two, PTXPlus: "mul.ff64; a routine for RM and RP"}, func(c *context) {
			c.MultiplyDouble(c.dstWords(0, 2), c.double(1), c.double(2), c.rounding())
		}),
		variants("DFMA", lower.Row{Mods: roundings, Forms: three, PTXPlus: "fma.rn.ff64; div or sqrt at the end of those sequences; an exact routine where needed", Limits: unfusedNote}, fusedDoubles),
	)
}

func (c *context) rounding() lower.Rounding {
	for _, modifier := range c.mods {
		switch modifier {
		case "RZ", "TRUNC":
			return lower.TowardZero
		case "RM", "FLOOR":
			return lower.Down
		case "RP", "CEIL":
			return lower.Up
		}
	}
	return lower.Nearest
}

// flushes reports whether operand i may be a denormal that the instruction takes for zero.
func (c *context) flushes(i int) bool {
	return (c.in.Op == "MUFU" || c.in.Has("FTZ")) && c.notes[c.Index()].normal>>i&1 == 0
}

// marked applies the |x| and the minus sign of operand i to a float.
func (c *context) marked(i int, v value) value {
	o := c.arg(i)
	if o.Is(instlist.Absolute) && v.IsImm() {
		v = lower.Imm(v.Bits() &^ (1 << 31))
	} else if o.Is(instlist.Absolute) {
		v = c.Calc("and.b32", v, lower.Magnitude)
	}
	if o.Is(instlist.Negated) {
		if v.IsWord() {
			v = c.InRegister(v)
		}
		return v.FloatNeg()
	}
	return v
}

// single returns operand i as a float, with its marks and FTZ applied.
func (c *context) single(i int) value {
	v := c.marked(i, c.raw(i))
	if c.flushes(i) {
		return c.Flush(v)
	}
	return v
}

// double returns operand i as a register pair or 8 bytes of memory, with its marks applied.
func (c *context) double(i int) (v value) {
	switch o := c.arg(i); {
	case o.Kind == instlist.Float && math.IsNaN(o.Float()):
		return c.Double(math.Float64frombits(uint64(c.encodedImmediate()) << 32))
	case o.Kind == instlist.Float:
		return c.Double(o.Float())
	case o.Kind == instlist.Int:
		c.Refusef("a double is not printed in hexadecimal")
	}
	if v = c.raw(i); !v.IsMemory() {
		v = c.words(i, 2)
	}
	if c.arg(i).Is(instlist.Absolute) {
		v = c.AbsDouble(v)
	}
	if c.arg(i).Is(instlist.Negated) {
		return v.Neg()
	}
	return v
}

// singleResult lets compute write a float, then applies FTZ and SAT.
func (c *context) singleResult(compute func(dst value)) {
	flush, saturate := c.in.Has("FTZ"), c.in.Has("SAT")
	if !flush && !saturate {
		compute(c.dst(0))
		return
	}
	t := c.Temp()
	switch compute(t); {
	case !saturate:
		c.Op("cvt.f32.f32", c.dst(0), t)
	case flush:
		c.Saturate(c.dst(0), c.Flush(t))
	default:
		c.Saturate(c.dst(0), t)
	}
}

func addSingles(c *context) {
	// Adding -0 is how the compiler writes |x|, -x and flushing, which are one instruction here too.
	for i := 1; i <= 2; i++ {
		if o, other := c.arg(i), 3-i; o.Reg.Hardwired() && o.Flags == instlist.Negated && c.in.Mods == "" && c.arg(other).Flags == instlist.Absolute {
			c.Op("and.b32", c.dst(0), c.raw(other), lower.Magnitude)
			return
		} else if o.Reg.Hardwired() && o.Flags == instlist.Negated && c.in.Mods == ".FTZ" {
			c.Op("cvt.f32.f32", c.dst(0), c.marked(other, c.raw(other)))
			return
		}
	}
	c.singleResult(func(dst value) {
		if mode := c.rounding(); mode >= lower.Down {
			c.FusedSingle(dst, c.single(1), lower.F32(1), c.single(2), mode)
		} else {
			c.Op([...]string{"add.f32", "add.rz.f32"}[mode], dst, c.single(1), c.single(2))
		}
	})
}

var productScales = map[string]float64{"M2": 2, "M4": 4, "M8": 8, "D2": 0.5, "D4": 0.25, "D8": 0.125}

func multiplySingles(c *context) {
	c.singleResult(func(dst value) {
		mode, x, y := c.rounding(), c.single(1), c.single(2)
		if mode < lower.Down && c.mods[3] == "" {
			c.Op([...]string{"mul.f32", "mul.rz.f32"}[mode], dst, x, y)
			return
		}
		product := c.CalcPair("mul.ff64", c.Widen(x), c.Widen(y))
		if c.mods[3] != "" {
			product = c.CalcPair("mul.ff64", product, c.Double(productScales[c.mods[3]]))
		}
		c.Narrow(dst, product, mode)
	})
}

// shadow is where a residual leaves the result of its division or square root.
func shadow(register uint8, words int) value {
	return consecutive(lower.Shadow+lower.Reg(min(register, 254)), words)
}

// finishSequence computes what a residual's sequence will arrive at, if its correction needs it.
func (c *context) finishSequence(kind string, words int, operand func(int) value, negate func(value) value) {
	n := c.notes[c.Index()]
	if n.fusion != quotientResidual && n.fusion != rootResidual {
		return
	}
	dst := shadow(c.arg(0).Reg.Num, words)
	switch {
	case !c.Live(dst):
	case n.fusion == rootResidual:
		c.Op("sqrt.rn"+kind, dst, operand(3))
	case n.opposite:
		c.Op("div.rn"+kind, dst, operand(3), operand(int(n.divisor)))
	default:
		c.Op("div.rn"+kind, dst, operand(3), negate(operand(int(n.divisor))))
	}
}

func fusedSingles(c *context) {
	n, mode := c.notes[c.Index()], c.rounding()
	c.finishSequence(".f32", 1, c.single, value.FloatNeg)
	c.singleResult(func(dst value) {
		switch {
		case n.fusion == correction:
			c.Op("mul.f32", dst, shadow(n.shadow, 1), lower.F32(1))
		case n.fusion == floorOfProduct:
			// Truncating the product first cannot change its whole part.
			c.Op("fma.rz.f32", dst, c.single(1), c.single(2), c.single(3))
		case n.fusion == reduction && mode == lower.Nearest && c.single(2).IsImm():
			// Each byte of the constant gives an exact product.
			sum, rest := c.single(3), math.Float32frombits(c.single(2).Bits())
			for range 2 {
				part := math.Float32frombits(math.Float32bits(rest) &^ 0xffff)
				sum, rest = c.Calc("fma.rn.f32", c.single(1), lower.F32(part), sum), rest-part
			}
			c.Op("fma.rn.f32", dst, c.single(1), lower.F32(rest), sum)
		case n.fusion == unfused && mode == lower.Nearest || !c.Live(c.dst(0)):
			c.Op("fma.rn.f32", dst, c.single(1), c.single(2), c.single(3))
		case (n.fusion == errorOfProduct || n.fusion == quotientResidual || n.fusion == rootResidual) && mode == lower.Nearest:
			c.Narrow(dst, c.CalcPair("mad.ff64", c.Widen(c.single(1)), c.Widen(c.single(2)), c.Widen(c.single(3))), mode)
		default:
			c.FusedSingle(dst, c.single(1), c.single(2), c.single(3), mode)
		}
	})
}

func fusedDoubles(c *context) {
	n, mode, dst := c.notes[c.Index()], c.rounding(), c.dstWords(0, 2)
	c.finishSequence(".ff64", 2, c.double, value.Neg)
	switch {
	case n.fusion == correction:
		c.Op("mul.ff64", dst, shadow(n.shadow, 2), c.Double(1))
	case n.fusion == reduction && mode == lower.Nearest:
		// A high word has 21 significant bits, so its product with an int is exact.
		sum, rest := c.double(3), c.CalcPair("mul.ff64", c.double(2), c.Double(1))
		for range 2 {
			part := lower.Vector(zero, rest.Part(1))
			sum, rest = c.CalcPair("fma.rn.ff64", c.double(1), part, sum), c.CalcPair("sub.ff64", rest, part)
		}
		c.Op("fma.rn.ff64", dst, c.double(1), rest, sum)
	case n.fusion == unfused && mode == lower.Nearest || !c.Live(dst):
		c.Op("fma.rn.ff64", dst, c.double(1), c.double(2), c.double(3))
	default:
		c.FusedDouble(dst, c.double(1), c.double(2), c.double(3), mode)
	}
}

func (c *context) floatExtreme(dst value, p predicate, x, y value) {
	if !c.in.Has("NAN") {
		c.extreme(".f32", dst, p, x, y)
		return
	}
	t := c.Temp()
	c.extreme(".f32", t, p, x, y)
	c.Op("selp.u32", dst, t, lower.Imm(math.MaxInt32), c.Calc("setp.num.f32", x, y))
}

// checkDivision tells whether a division needs its slow path. Doubling drops the sign.
func checkDivision(c *context) {
	const lowest, span = (127 - 62) << 24, 124 << 24
	above := func(i int) value { return c.Calc("mad.lo.u32", c.raw(i), lower.Imm(2), lower.Imm(-lowest)) }
	c.setPredicate(c.predicate(0), func(dst value) {
		c.Op("setp.gt.u32", dst, c.Calc("max.u32", above(1), above(2)), lower.Imm(span))
	})
}

func transcendental(c *context) {
	if c.divisionStep() {
		return
	}
	var x value
	dst := c.dst(0)
	if c.mods[1] != "" {
		x, dst = c.halfOperand(1, 0, ieeeHalf), c.Temp()
		defer func() { c.Halves(c.dst(0), dst) }()
	} else if c.suffix(1) != "" {
		c.Refusef("unknown operand modifier %s", c.arg(1).Text)
	}
	input := func(flush bool) value {
		switch {
		case !x.IsNone():
			return x
		case flush:
			return c.single(1)
		}
		return c.marked(1, c.raw(1))
	}
	switch function := strings.ToLower(c.mods[0]); function {
	case "rcp":
		c.Op("cvt.f32.f32", dst, c.Calc("rcp.approx.f32", input(true)))
	case "ex2":
		c.Op("cvt.f32.f32", dst, c.Calc("ex2.approx.f32", input(false)))
	case "rsq":
		// The simulator loses the sign of zero; any other negative number gives NaN anyway.
		x = c.InRegisterAsFloat(input(true))
		c.Op("or.b32", dst, c.Calc("rsqrt.approx.f32", x), c.Calc("and.b32", x, lower.Imm(1<<31)))
	case "sin", "cos":
		// The argument counts turns.
		c.Op(function+".approx.f32", dst, c.Calc("mul.f32", input(true), lower.F32(2*math.Pi)))
	case "tanh":
		x = input(false)
		power := c.Calc("ex2.approx.f32", c.Calc("mul.f32", x, lower.F32(2*math.Log2E)))
		far := c.Calc("fma.rn.f32", c.Calc("rcp.approx.f32", c.Calc("add.f32", power, lower.F32(1))), lower.F32(-2), lower.F32(1))
		c.Op("selp.f32", dst, far, x, c.Calc("set.lt.abs.u32.f32", x, lower.F32(0x1p-7)))
	default:
		c.Op(function+".approx.f32", dst, input(true))
	}
}

// estimateDouble reads and writes only the high word of a double.
func estimateDouble(c *context) {
	high := c.raw(1)
	if o := c.arg(1); o.Kind == instlist.Float && !math.IsNaN(o.Float()) {
		high = lower.Imm(uint32(math.Float64bits(o.Float()) >> 32))
	}
	x := lower.Vector(zero, c.InRegisterAsFloat(c.marked(1, high)))
	if c.mods[0] == "RSQ64H" {
		// The simulator's rsqrt tests the wrong bits of a double.
		x = c.CalcPair("sqrt.rn.ff64", x)
	}
	c.Op("rcp.rn.ff64", lower.Vector(c.Temp(), c.dst(0)), x)
}
