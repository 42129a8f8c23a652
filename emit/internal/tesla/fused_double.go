package tesla

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
)

// The routine has the registers $h0 to $h63, the first few for its arguments and result.
const routineRegisters = 64

func routinePair(first int) value { return lower.Word(fmt.Sprintf("{$h%d,$h%d}", first, first+1)) }

// fusedDouble computes x*y+z with one rounding, by a call of a routine in integer arithmetic.
func (c *context) fusedDouble(dst, x, y, z value, mode rounding) {
	// mul.ff64 by one applies a minus sign and reads pairs and constants alike.
	for i, source := range []value{x, y, z} {
		c.Do("mul.ff64", routinePair(2*i), source, c.Double(1))
	}
	c.Do("mov.u32", lower.Word("$h6"), lower.Imm(int(mode)))
	c.callsFusedDouble = true
	c.BranchOver()
	c.Do("callp", lower.Word("l_dfma"))
	c.Op("mov.bb64", dst, routinePair(0))
}

// unpackDouble leaves the significand of a pair in m with its top bit set, and
// the matching biased exponent in e.
func unpackDouble(low, high, m, e string) string {
	return strings.NewReplacer("LO", low, "HI", high, "M", m, "E", e).Replace(`
	bfe.u32 E, HI, 20, 11;
	and.b32 $h8, HI, 0xfffff;
	setp.ne.u32 $h9, E, 0;
	@$h9 or.b32 $h8, $h8, 0x100000;
	max.u32 E, E, 1;
	mov.b64 M, {LO,$h8};
	clz.b64 $h8, M;
	shl.b64 M, M, $h8;
	sub.s32 E, E, $h8;
	add.s32 E, E, 11;`)
}

// shiftRightSticky shifts the 128 bits high:low right by count, from 0 to 127,
// and ORs what falls out into the last bit.
func shiftRightSticky(high, low, count string) string {
	return strings.NewReplacer("HI", high, "LO", low, "N", count).Replace(`
	mov.u64 $h30, 0;
	setp.ge.u32 $h9, N, 64;
	@$h9 mov.u64 $h30, LO;
	@$h9 mov.u64 LO, HI;
	@$h9 mov.u64 HI, 0;
	and.b32 N, N, 63;
	sub.u64 $h31, 64, N;
	shl.b64 $h8, LO, $h31;
	or.b64 $h30, $h30, $h8;
	shr.u64 LO, LO, N;
	shl.b64 $h8, HI, $h31;
	or.b64 LO, LO, $h8;
	shr.u64 HI, HI, N;
	setp.ne.u64 $h9, $h30, 0;
	@$h9 or.b64 LO, LO, 1;`)
}

//go:embed fused_double.ptxplus
var fusedDoubleSource string

// fusedDoubleRoutine is the routine as it follows a kernel's code.
var fusedDoubleRoutine = sync.OnceValue(func() (text []byte) {
	body := fmt.Sprintf(fusedDoubleSource,
		unpackDouble("$h0", "$h1", "$h10", "$h13"),
		unpackDouble("$h2", "$h3", "$h11", "$h14"),
		unpackDouble("$h4", "$h5", "$h12", "$h15"),
		shiftRightSticky("$h22", "$h23", "$h26"),
		shiftRightSticky("$h20", "$h21", "$h26"))
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "//") {
			text = fmt.Appendf(text, "\t%s\n", line)
		}
	}
	return text
})

// addDouble computes x+y. The simulator can round only to nearest and toward zero.
func (c *context) addDouble(dst, x, y value, mode rounding) {
	switch mode {
	case nearest:
		c.Op("add.ff64", dst, x, y)
	case towardZero:
		c.Op("add.rz.ff64", dst, x, y)
	default:
		c.fusedDouble(dst, x, c.Double(1), y, mode)
	}
}

// multiplyDouble computes x*y.
func (c *context) multiplyDouble(dst, x, y value, mode rounding) {
	// Each direction has its own zero that leaves the sign of a zero product alone.
	switch mode {
	case down:
		c.fusedDouble(dst, x, y, c.Double(0), mode)
	case up:
		c.fusedDouble(dst, x, y, c.Double(0).Neg(), mode)
	case towardZero:
		c.Op("mul.rz.ff64", dst, x, y)
	default:
		c.Op("mul.ff64", dst, x, y)
	}
}
