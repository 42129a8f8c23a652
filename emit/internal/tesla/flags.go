package tesla

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

// flags is a set of the bits of a condition register. The simulator sets only
// some of them correctly, so rules add code for the others where they are live.
type flags uint8

const (
	zero flags = 1 << iota
	sign
	carry
	overflow
	// unordered is zero and sign together, as a NaN result sets them.
	unordered
	flagCount = iota
	allFlags  = 1<<flagCount - 1
)

// savedFlags is a fifth condition register, for liveness only. It stands for all that C2R has put in general registers.
const savedFlags = 4

// condition is a test of the flags.
type condition struct {
	// truth has bit n set if the test passes when the flags are n.
	truth uint16
	needs flags
	// spelled is the simulator's test, and ordered one that differs only for NaN.
	spelled, ordered string
}

const comparison = zero | sign | overflow | unordered

var conditions = map[string]condition{
	".FALSE": {truth: 0}, "": {truth: 0xffff}, ".TRUE": {truth: 0xffff},
	".LT": {0xbb44, comparison, ".lt", ""}, ".LTU": {0x33cc, comparison, "", ".lt"},
	".LE": {0x3366, comparison, ".le", ""}, ".LEU": {0xbbee, comparison, "", ".le"},
	".GE": {0xcc33, comparison, ".ge", ""}, ".GEU": {0x44bb, comparison, "", ".ge"},
	".GTU": {0xcc99, comparison, ".gtu", ""}, ".GT": {0x4411, comparison, "", ".gtu"},
	".EQ": {0x2222, zero | unordered, ".eq", ""}, ".NEU": {0xdddd, zero | unordered, ".neu", ""},
	".NE": {0x5555, zero | unordered, ".ne", ""}, ".EQU": {0xaaaa, zero | unordered, ".equ", ""},
	".SIGN": {0xcccc, sign | unordered, ".sf", ""}, ".NOT_SIGN": {0x3333, sign | unordered, ".nsf", ""},
	".CARRY": {0xf0f0, carry, ".cf", ""}, ".NOT_CARRY": {0x0f0f, carry, "", ""},
	".NUM": {0x7777, zero | sign | unordered, "", ""}, ".NAN": {0x8888, zero | sign | unordered, "", ""},
	".OVERFLOW": {0xff00, overflow, "", ""}, ".NOT_OVERFLOW": {0x00ff, overflow, "", ""},
}

// unconditional reports whether a guard always passes.
func unconditional(guard instlist.Guard) bool { return conditions[guard.Test].truth == 0xffff }

func flagReg(register uint8, bit int) lower.Reg {
	return lower.Flag + lower.Reg(int(register)*flagCount+bit)
}

func (c *context) useFlags(register uint8, set flags) {
	for bit := range flagCount {
		if set&(1<<bit) != 0 {
			c.Use(flagReg(register, bit))
		}
	}
}

func (c *context) liveFlags(register uint8) (set flags) {
	for bit := range flagCount {
		if c.Live(lower.R(flagReg(register, bit))) {
			set |= 1 << bit
		}
	}
	return set
}

// overwriteFlags returns a condition register and the flags of it that are read later.
func (c *context) overwriteFlags(register uint8) (value, flags) {
	for bit := range flagCount {
		c.Kill(flagReg(register, bit))
	}
	return lower.R(lower.Predicate + lower.Reg(register)), c.liveFlags(register)
}

// flagResult is overwriteFlags for the .Cn modifier. The value is none without one.
func (c *context) flagResult() (value, flags) {
	if modifier := c.mods[flagsTo]; modifier != "" {
		return c.overwriteFlags(modifier[len("C")] - '0')
	}
	return value{}, 0
}

// result returns the destination, with the .Cn register if there is one.
func (c *context) result() (dst value, live flags) {
	register, live := c.flagResult()
	if register.IsNone() {
		return c.dst(), 0
	}
	if strings.HasSuffix(c.in.Op, "SET") {
		return c.dst().WithFlags(register, "/"), live
	}
	return c.dst().WithFlags(register, "|"), live
}

// copy is a mov whose destination may set flags, on which the simulator's mov aborts.
func (c *context) copy(kind string, dst, source value) {
	switch {
	case !dst.SetsFlags():
		c.Op("mov"+kind, dst, source)
	case kind == ".f32":
		c.Op("mul.f32", dst, source, lower.F32(1))
	default:
		c.Op("or"+kind, dst, source, lower.Imm(0))
	}
}

// integer computes an integer result whose only flags are zero and sign. With a signed type, the simulator sets the
// zero flag for the smallest value too, so an unsigned copy sets the flags.
func (c *context) integer(name string, kind intType, sources ...value) {
	dst, live := c.result()
	if kind.Signed && live != 0 {
		c.copy(intType{Bits: kind.Bits}.String(), dst, c.Calc(name, sources...))
	} else {
		c.Op(name, dst, sources...)
	}
}

// guardOf returns an instruction's guard, wherever cuobjdump prints it.
func (c *context) guardOf(in *instlist.Inst) instlist.Guard {
	switch in.Op {
	case "BRA", "BRK", "RET", "CAL", "EXIT", "TRAP", "BRX":
		if len(in.Args) > 0 && in.Args[0].Reg.File == instlist.Condition && in.Guard.Reg.File == instlist.NoFile {
			return instlist.Guard{Reg: in.Args[0].Reg, Test: in.Args[0].Text}
		}
	case "IMAD":
		// cuobjdump prints the wrong register here; see multiplyAdd.
		if in.Size == 8 && in.Encoded && in.Guard.Reg.File == instlist.Condition {
			tested := instlist.Register{File: instlist.Condition, Num: conditionField(in)}
			return instlist.Guard{Reg: tested, Test: in.Guard.Test}
		}
	}
	return in.Guard
}

func conditionField(in *instlist.Inst) uint8 { return uint8(in.Encoding >> 44 & 3) }

// applyGuard guards the instruction, and reports whether it can run at all.
func (c *context) applyGuard(guard instlist.Guard) bool {
	if guard.Reg.File == instlist.NoFile {
		return true
	}
	test, known := conditions[guard.Test]
	if !known || guard.Reg.File != instlist.Condition {
		c.Refusef("unknown condition %s", guard.Test)
	}
	if test.needs == 0 {
		return test.truth != 0
	}
	c.useFlags(guard.Reg.Num&3, test.needs)
	register := lower.R(c.reg(guard.Reg, 0))
	switch {
	case test.spelled != "":
		c.SetGuard(lower.Guard{Reg: register, Test: test.spelled})
	case test.ordered != "" && !c.plan.mayBeUnordered:
		c.SetGuard(lower.Guard{Reg: register, Test: test.ordered})
	default:
		c.SetGuard(lower.If(c.passes(register, test)))
	}
	return true
}

// passes returns a predicate for any test, by looking the flags up in its truth table. The table is inverted, because
// the simulator takes a predicate whose lowest bit is clear for true.
func (c *context) passes(register value, test condition) value {
	return c.Calc("shr.u32", lower.Imm(uint32(^test.truth)), c.Calc("and.b32", register, lower.Imm(15)))
}
