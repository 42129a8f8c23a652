package modern

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func atomicRules() []rule {
	const (
		operations = "!ADD|MIN|MAX|INC|DEC|AND|OR|XOR|EXCH"
		types      = " 32|S32|64|S64|F32|F64|F16x2|BF16x2 E FTZ RN SPIN" + scopes
		how        = "atom; a loop around atom.cas for the types that the simulator lacks"
		limits     = "A float addition keeps denormals."
	)
	return lower.Join(
		variants("ATOMG", lower.Row{Mods: operations + "|CAS" + types, Forms: "p r m r; p r m r r", PTXPlus: how, Limits: limits}, atomic(global)),
		variants("ATOM", lower.Row{Mods: operations + "|CAS|CAST" + types, Forms: "p r m r; p r m r r", PTXPlus: how, Limits: limits}, atomic(generic)),
		variants("ATOMS", lower.Row{Mods: operations + "|CAS|CAST" + types, Forms: "r m r; r m r r", PTXPlus: how}, atomic(shared)),
		variants("RED REDG", lower.Row{Mods: operations + types, Forms: "m r", PTXPlus: how, Limits: limits}, atomic(global)),
		variants("ATOMS", lower.Row{From: 80, Mods: "!POPC !INC !32", Forms: "r m", PTXPlus: "atom.shared.add"}, func(c *context) {
			c.Access("atom.shared.add.u32", c.dst(0), c.atomicAddress(1, shared), one)
		}),
	)
}

// atomicAddress clears the upper bits of the base, because atom reads all 64.
func (c *context) atomicAddress(i int, in space) value {
	// The timing model waits for ever for the lanes that fail an atom's guard.
	c.BranchOver()
	at := c.address(i, in)
	if int32(at.Bits()) < 0 || in == shared {
		return lower.Mem("", c.Calc("mad.lo.u32", at.Base(), one, lower.Imm(at.Bits())), 0)
	}
	return lower.Mem("", c.Calc("cvt.u64.u32", at.Base()), int64(at.Bits()))
}

func atomic(in space) func(*context) {
	return func(c *context) {
		at := 0
		for c.arg(at).Kind != instlist.Memory {
			at++
		}
		operation, format := c.mods[0], c.mods[1]
		swaps, words := strings.HasPrefix(operation, "CAS"), 1
		if strings.HasSuffix(format, "64") {
			words = 2
		}
		if swaps != (len(c.in.Args) == at+3) {
			c.Refusef("only CAS has two sources")
			return
		}
		// A 64-bit value travels in one register.
		source := func(i int) value {
			if words == 2 {
				return c.pack(c.word(i, 0), c.word(i, 1))
			}
			return c.raw(i)
		}
		address, operand, old := c.atomicAddress(at, in), source(at+1), c.Temp()
		direct := at > 0 && words == 1 && !swaps
		name := "atom" + in.modifier + "." + strings.ToLower(strings.Replace(operation, "CAST", "CAS", 1))
		kind, native := nativeAtomic(operation, format)
		switch {
		case !native:
			direct = false
			c.atomicLoop(in, address, old, operand, words)
		case swaps:
			c.Access(name+kind, old, address, operand, source(at+2))
		case direct:
			c.Access(name+kind, c.dst(at-1), address, operand)
		default:
			c.Access(name+kind, old, address, operand)
		}
		switch {
		case at == 0 || direct:
		case operation == "CAST":
			// It only tells whether the swap happened.
			c.Op("selp.u32", c.dst(at-1), one, zero, c.Calc("setp.eq"+lower.IntType{Bits: 32 * words}.String(), old, operand))
			if words == 2 {
				c.Op("mov.u32", c.dstWord(at-1, 1), zero)
			}
		case words == 2:
			c.Op("mov.b64", c.dstWords(at-1, 2), old)
		default:
			c.Op("mov.u32", c.dst(at-1), old)
		}
		// The predicate tells that the operation exists for the address's space. Here all do.
		if at == 2 && !c.predicate(0).constant {
			c.setPredicate(c.predicate(0), func(dst value) { c.Op("mov.u32", dst, trueBits) })
		}
	}
}

// nativeAtomic returns the type with which the simulator's atom does an operation, if it can.
func nativeAtomic(operation, format string) (kind string, found bool) {
	switch format {
	case "", "32":
		return ".u32", true
	case "S32":
		return ".s32", operation != "INC" && operation != "DEC"
	case "F32":
		return ".f32", operation == "ADD"
	case "64", "S64":
		return ".u64", operation == "ADD" || operation == "EXCH" || strings.HasPrefix(operation, "CAS")
	}
	return "", false
}

// atomicLoop retries a compare-and-swap until no other thread has come between.
func (c *context) atomicLoop(in space, address, old, operand value, words int) {
	operation, format := strings.ToLower(c.mods[0]), c.mods[1]
	bits := lower.IntType{Bits: 32 * words}.String()
	expected, next, retry := c.Temp(), c.Temp(), c.LocalLabel("retry")
	c.Access("ld"+in.modifier+bits, old, address)
	c.Label(retry)
	c.Access("mov.u64", expected, old)
	switch {
	case format == "F64" && operation == "add":
		c.Op("add.f64", next, expected, operand)
	case strings.HasSuffix(format, "x2") && operation == "add":
		half := halfFormat(format == "BF16x2")
		var sums [2]value
		for part := range sums {
			sums[part] = c.Calc("add.f32", c.widenHalf(expected, part, half), c.widenHalf(operand, part, half))
		}
		c.packHalves(next, sums, half)
	case (format == "64" || format == "S64") && operation != "inc" && operation != "dec":
		c.Op(operation+lower.IntType{Bits: 64, Signed: format == "S64"}.String(), next, expected, operand)
	default:
		c.Refusef("no atomic operation has this type")
	}
	c.Access("atom"+in.modifier+".cas"+bits, old, address, expected, next)
	c.DoIf(lower.If(c.Calc("setp.ne"+bits, old, expected)), "bra", retry)
}
