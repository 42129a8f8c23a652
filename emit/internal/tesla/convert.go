package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func convertRules() []*Rule {
	const (
		narrow   = "U8 S8 " + intTypes
		integers = narrow + " U64 S64"
		floats   = "F16 F32 F64"
	)
	operands := form{intResult, reg | halfReg | shared | constant | suffixed | negated | absolute}
	return []*Rule{
		{
			Ops: "I2I", Example: "I2I.U32.U16 R1, R2L",
			groups: []group{
				required(mainType, narrow), required(secondType, narrow), maybe("BEXT"), maybe("SAT"), setsFlags,
			},
			forms:   []form{operands},
			PTXPlus: "cvt or abs; min and max where the value may not fit",
			lower:   intToInt,
		},
		{
			Ops: "I2F", Example: "I2F.F32.S32 R1, R2",
			groups: []group{
				required(mainType, "F32 F64"), required(secondType, integers), maybe("BEXT"), roundings, setsFlags,
			},
			forms:   []form{operands},
			PTXPlus: "cvt; through a double with a rounding mode",
			lower:   intToFloat,
		},
		{
			Ops: "F2I", Example: "F2I.S32.F32.TRUNC R1, R2",
			groups: []group{
				required(mainType, integers), required(secondType, floats), roundings, setsFlags,
			},
			forms:   []form{operands},
			PTXPlus: "cvt, with saturation added",
			lower:   floatToInt,
		},
		{
			Ops: "F2F", Example: "F2F.F32.F32.IR.FLOOR R1, R2",
			groups: []group{
				required(mainType, floats), required(secondType, floats),
				maybe("IR"), maybe("SAT"), roundings, setsFlags,
			},
			forms:   []form{operands},
			PTXPlus: "cvt or abs",
			Limits:  "To F16, only rounding to nearest.",
			lower:   floatToFloat,
		},
	}
}

// intConversionSource returns operand 1 of a conversion, without its marks, and its true type.
func (c *context) intConversionSource() (value, intType) {
	o, from := c.arg(1), c.typeOf(secondType)
	if c.in.Has("BEXT") {
		from.Bits = 8
	}
	if o.Kind != instlist.Memory {
		return c.plain(o, from.Bits/8), from
	}
	v, stored := c.memory(o, c.typeOf(secondType).Bits/8)
	if stored.Bits < from.Bits {
		from = stored
	}
	return v, from
}

func intToInt(c *context) {
	to, o := c.typeOf(mainType), c.arg(1)
	source, from := c.intConversionSource()
	absolute, negated := o.Is(instlist.Absolute) && from.Signed, o.Is(instlist.Negated)
	dst, live := c.result()
	if register, _ := c.flagResult(); register.IsNone() && c.arg(0).Space == instlist.Output {
		// A fence ends in such a conversion, only to wait for its load. That load must not count as read; see load.
		source = source.Untracked()
	}
	if live != 0 && !c.followsComparison(o) {
		// With a signed type, the simulator takes the smallest value for zero.
		to.Signed = false
	}
	narrows := to.Bits < from.Bits
	switch {
	case c.in.Has("SAT") || narrows || (absolute || negated) && from.Bits < 32:
		result := c.clamped(source, from, absolute, negated, c.in.Has("SAT") || narrows)
		c.copy(intType{Bits: max(to.Bits, 16)}.String(), dst, result)
	case absolute && (negated || live != 0):
		source = c.Calc("abs.s32", source)
		if negated {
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
func (c *context) clamped(source value, from intType, absolute, negated, saturate bool) value {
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
	low, past := c.typeOf(mainType).bounds()
	v = c.Calc("max.s64", v, lower.Imm(int64(low)))
	return c.Calc("min.s64", v, c.Calc("cvt.u64.u32", lower.Imm(int64(past)-1)))
}

// followsComparison reports whether a comparison shortly before set o to 0 or -1.
func (c *context) followsComparison(o *instlist.Operand) bool {
	const lookBack = 16
	if o.Kind != instlist.Reg {
		return false
	}
	for i := c.index - 1; i >= max(0, c.index-lookBack) && !c.plan.labelled[i+1]; i-- {
		before := &c.kernel.Insts[i]
		if writesSeveral(before) {
			break
		}
		if len(before.Args) > 0 && before.Args[0].Kind == instlist.Reg && before.Args[0].Reg == o.Reg {
			return strings.HasSuffix(before.Op, "SET") && before.Guard.Test == "" && before.Args[0].Flags == 0
		}
	}
	return false
}

// writesSeveral reports whether an instruction may write more registers than its first operand names.
func writesSeveral(in *instlist.Inst) bool {
	switch in.Op {
	case "CAL", "TEX", "TEX32", "DADD", "DMUL", "DFMA", "DMIN", "DMAX":
		return true
	}
	return strings.Contains(in.Mods, "64") || strings.Contains(in.Mods, "128")
}

func intToFloat(c *context) {
	o, mode := c.arg(1), c.rounding()
	source, from := value{}, c.typeOf(secondType)
	if from.Bits == 64 {
		source = c.wide(1, 2)
		if o.Flags != 0 || o.Kind != instlist.Reg {
			c.Refusef("a 64-bit integer source has to be a plain register pair")
		}
	} else {
		source, from = c.intConversionSource()
	}
	if o.Is(instlist.Absolute) && from.Signed {
		if from.Bits < 32 {
			source = c.Calc("cvt.s32"+from.String(), source)
		}
		source, from = c.Calc("abs.s32", source), intType{Bits: 32}
	}
	compute := func(dst value) { c.intToSingle(dst, source, from, mode) }
	if o.Is(instlist.Negated) {
		// The negation is exact in a double. Subtracting keeps zero positive.
		exact := c.CalcPair("sub.ff64", c.Double(0), c.CalcPair("cvt.ff64"+from.String(), source))
		compute = func(dst value) { c.narrow(dst, exact, mode) }
		if c.mods[mainType] == "F64" {
			c.doubleResult(func(dst value) { c.Op("mov.bb64", dst, exact) })
			return
		}
	}
	register, _ := c.flagResult()
	switch {
	case c.mods[mainType] == "F64":
		c.doubleResult(func(dst value) { c.intToDouble(dst, source, from, mode) })
	case mode == nearest && from.Bits < 64 && !o.Is(instlist.Negated):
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
	if c.mods[secondType] == "F32" {
		return c.single(1)
	}
	return c.marked(1, c.Calc("cvt.f32.f16", c.plain(c.arg(1), 2)))
}

func floatToInt(c *context) {
	to, mode := c.typeOf(mainType), c.rounding()
	register, _ := c.flagResult()
	result := c.dst()
	if to.Bits == 64 {
		result = c.wide(0, 2)
		if !register.IsNone() {
			c.Refusef("a 64-bit integer result cannot set flags")
		}
	} else if !register.IsNone() {
		result = c.Temp()
	}
	switch {
	case c.mods[secondType] == "F64":
		c.doubleToInt(result, c.double(1), to, mode)
	case to.Bits == 64:
		c.doubleToInt(result, c.widen(c.flush(c.singleSource())), to, mode)
	default:
		c.singleToInt(result, c.once(c.singleSource(), ".f32"), to, mode)
	}
	if !register.IsNone() {
		dst, _ := c.result()
		c.copy(intType{Bits: max(to.Bits, 16)}.String(), dst, result)
	}
}

func floatToFloat(c *context) {
	to, from, mode := c.mods[mainType], c.mods[secondType], c.rounding()
	saturate, whole := c.in.Has("SAT"), ""
	if c.in.Has("IR") {
		whole = mode.toWhole()
	}
	inexactHalf := to == "F16" && (from == "F64" || mode != nearest && whole == "")
	if whole != "" && to != from || saturate && to == "F64" || inexactHalf {
		c.Refusef("this combination of types and modifiers has no translation")
	}
	result := c.Temp()
	absolute := onlyAbsolute(c.arg(1)) && whole == ""
	switch {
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
		c.roundToHalf(result, c.Calc("cvt"+whole+".f32.f32", c.singleSource()))
		c.Op("mov.u16", c.dst(), result)
	case from == "F64" && mode != nearest:
		c.narrow(result, c.double(1), mode)
		c.floatFrom(result, saturate)
	case from == "F64":
		c.floatResult("cvt.f32.ff64", saturate, c.double(1))
	case absolute && c.in.Mods == ".F32.F32":
		c.Op("and.b32", c.dst(), c.plain(c.arg(1), 4), magnitude)
	default:
		c.floatResult("cvt"+whole+".f32.f32", saturate, c.singleSource())
	}
}
