package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func convertRules() []rule {
	const (
		integers = "!U8|S8|U16|S16|U32|S32|U64|S64 "
		floats   = "!F16|F32|F64 "
		form     = "rho rhsc.-+"
	)
	return lower.Join(
		variants("I2I", lower.Row{Mods: "!U8|S8|" + intTypes + " !U8|S8|" + intTypes + " BEXT SAT" + setsFlags, Forms: form, PTXPlus: "cvt or abs; min and max where the value may not fit"}, intToInt),
		variants("I2F", lower.Row{Mods: "!F32|F64 " + integers + "BEXT " + roundings + setsFlags, Forms: form, PTXPlus: "cvt; through a double with a rounding mode"}, intToFloat),
		variants("F2I", lower.Row{Mods: integers + floats + roundings + setsFlags, Forms: form, PTXPlus: "cvt, with saturation added"}, floatToInt),
		variants("F2F", lower.Row{Mods: floats + floats + "IR SAT " + roundings + setsFlags, Forms: form, PTXPlus: "cvt or abs", Limits: "To F16, only rounding to nearest."}, floatToFloat),
	)
}

// intSourceOf returns operand 1 of a conversion, without its marks, and its true type.
func (c *context) intSourceOf() (value, lower.IntType) {
	o, from := c.arg(1), c.intType(1)
	if c.in.Has("BEXT") {
		from.Bits = 8
	}
	if o.Kind != instlist.Memory {
		return c.plain(o, from.Bits/8), from
	}
	v, stored := c.memory(o, c.intType(1).Bits/8)
	if stored.Bits < from.Bits {
		from = stored
	}
	return v, from
}

func intToInt(c *context) {
	to, o := c.intType(0), c.arg(1)
	source, from := c.intSourceOf()
	absolute, negated := o.Is(instlist.Absolute) && from.Signed, o.Is(instlist.Negated)
	dst, live := c.result()
	if register, _ := c.flagResult(); register.IsNone() && c.arg(0).Space == instlist.Output {
		// This only waits for the source; see load.
		source = source.Untracked()
	}
	if live != 0 && !c.followsComparison(o) {
		// With a signed type, the simulator takes the smallest value for zero.
		to.Signed = false
	}
	switch narrows := to.Bits < from.Bits; {
	case c.in.Has("SAT") || narrows || (absolute || negated) && from.Bits < 32:
		c.copy(lower.IntType{Bits: max(to.Bits, 16)}.String(), dst, c.clamped(source, from, absolute, negated, c.in.Has("SAT") || narrows))
	case absolute && (negated || live != 0):
		if source = c.Calc("abs.s32", source); negated {
			source = source.Neg()
		}
		c.copy(".u32", dst, source)
	case absolute:
		c.Op("abs.s32", dst, source)
	case negated:
		c.Op("cvt"+to.String()+from.String(), dst, source.Neg())
	default:
		c.Op("cvt"+to.String()+from.String(), dst, source)
	}
}

// clamped converts in 64 bits, where nothing overflows.
func (c *context) clamped(source value, from lower.IntType, absolute, negated, saturate bool) value {
	v := c.Calc("cvt.s64"+from.String(), source)
	if absolute {
		v = c.Calc("abs.s64", v)
	}
	if negated {
		v = c.Calc("neg.s64", v)
	}
	if !saturate {
		return v
	}
	low, past := c.intType(0).Range()
	return c.Calc("min.s64", c.Calc("max.s64", v, lower.Imm(int64(low))), c.Calc("cvt.u64.u32", lower.Imm(int64(past)-1)))
}

// followsComparison reports whether a comparison shortly before set o to 0 or -1.
func (c *context) followsComparison(o *instlist.Operand) bool {
	const lookBack = 16
	for i := c.Index() - 1; i >= max(0, c.Index()-lookBack) && !c.plan.labelled[i+1] && o.Kind == instlist.Reg; i-- {
		before := &c.kernel.Insts[i]
		if before.Op == "CAL" || before.Op == "TEX" || before.Op == "TEX32" || before.Op[0] == 'D' && before.Op != "DSET" || strings.Contains(before.Mods, "64") || strings.Contains(before.Mods, "128") {
			break
		}
		if len(before.Args) > 0 && before.Args[0].Kind == instlist.Reg && before.Args[0].Reg == o.Reg {
			return strings.HasSuffix(before.Op, "SET") && before.Guard.Test == "" && before.Args[0].Flags == 0
		}
	}
	return false
}

func intToFloat(c *context) {
	o, mode := c.arg(1), c.rounding()
	source, from := value{}, c.intType(1)
	if from.Bits == 64 {
		if source = c.wide(1, 2); o.Flags != 0 || o.Kind != instlist.Reg {
			c.Refusef("a 64-bit integer source has to be a plain register pair")
		}
	} else {
		source, from = c.intSourceOf()
	}
	if o.Is(instlist.Absolute) && from.Signed {
		if from.Bits < 32 {
			source = c.Calc("cvt.s32"+from.String(), source)
		}
		source, from = c.Calc("abs.s32", source), lower.IntType{Bits: 32}
	}
	compute := func(dst value) { c.IntToSingle(dst, source, from, mode) }
	if o.Is(instlist.Negated) {
		// The negation is exact in a double. Subtracting keeps zero positive.
		exact := c.CalcPair("sub.ff64", c.Double(0), c.CalcPair("cvt.ff64"+from.String(), source))
		if compute = func(dst value) { c.Narrow(dst, exact, mode) }; c.mods[0] == "F64" {
			c.doubleResult(func(dst value) { c.Op("mov.bb64", dst, exact) })
			return
		}
	}
	switch register, _ := c.flagResult(); {
	case c.mods[0] == "F64":
		c.doubleResult(func(dst value) { c.IntToDouble(dst, source, from, mode) })
	case mode == lower.Nearest && from.Bits < 64 && !o.Is(instlist.Negated):
		dst, _ := c.result()
		c.Op("cvt.f32"+from.String(), dst, source)
	case register.IsNone():
		compute(c.dst())
	default:
		result := c.Temp()
		compute(result)
		c.floatFrom(result, false)
	}
}

// singleSource returns operand 1 of a conversion from F16 or F32 as a float.
func (c *context) singleSource() value {
	if c.mods[1] == "F32" {
		return c.single(1)
	}
	return c.marked(1, c.Calc("cvt.f32.f16", c.plain(c.arg(1), 2)))
}

func floatToInt(c *context) {
	to, mode := c.intType(0), c.rounding()
	register, _ := c.flagResult()
	result := c.dst()
	if to.Bits == 64 {
		if result = c.wide(0, 2); !register.IsNone() {
			c.Refusef("a 64-bit integer result cannot set flags")
		}
	} else if !register.IsNone() {
		result = c.Temp()
	}
	switch {
	case c.mods[1] == "F64":
		c.DoubleToInt(result, c.double(1), to, mode, true)
	case to.Bits == 64:
		c.DoubleToInt(result, c.Widen(c.Flush(c.singleSource())), to, mode, true)
	default:
		c.SingleToInt(result, c.once(c.singleSource(), ".f32"), to, mode)
	}
	if dst, _ := c.result(); !register.IsNone() {
		c.copy(lower.IntType{Bits: max(to.Bits, 16)}.String(), dst, result)
	}
}

func floatToFloat(c *context) {
	to, from, mode := c.mods[0], c.mods[1], c.rounding()
	saturate, whole := c.in.Has("SAT"), ""
	if c.in.Has("IR") {
		whole = mode.Whole()
	}
	if whole != "" && to != from || saturate && to == "F64" || to == "F16" && (from == "F64" || mode != lower.Nearest && whole == "") {
		c.Refusef("this combination of types and modifiers has no translation")
	}
	result := c.Temp()
	switch absolute := onlyAbsolute(c.arg(1)) && whole == ""; {
	case to == "F64":
		c.doubleResult(func(dst value) {
			switch {
			case from != "F64":
				c.Op("cvt.ff64.f32", dst, c.singleSource())
			case absolute:
				c.Op("mov.bb64", dst, c.double(1))
			default:
				c.Op("cvt"+whole+".ff64.ff64", dst, c.double(1))
			}
		})
	case to == "F16":
		if register, _ := c.flagResult(); !register.IsNone() || saturate {
			c.Refusef("a half result cannot saturate or set flags")
		}
		c.Halves(result, c.Calc("cvt"+whole+".f32.f32", c.singleSource()))
		c.Op("mov.u16", c.dst(), result)
	case from == "F64" && mode != lower.Nearest:
		c.Narrow(result, c.double(1), mode)
		c.floatFrom(result, saturate)
	case from == "F64":
		c.floatResult("cvt.f32.ff64", saturate, c.double(1))
	case absolute && from == "F32" && c.in.Mods == ".F32.F32":
		c.Op("and.b32", c.dst(), c.plain(c.arg(1), 4), lower.Magnitude)
	default:
		c.floatResult("cvt"+whole+".f32.f32", saturate, c.singleSource())
	}
}
