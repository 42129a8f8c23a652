package handwritten

import (
	"fmt"

	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// flagTests is the table of conditions in envytools' isa.rst.
var flagTests = []struct {
	name   string
	passes func(z, s, c, o bool) bool
}{
	{"FALSE", func(z, s, c, o bool) bool { return false }},
	{"LT", func(z, s, c, o bool) bool { return (s && !z) != o }},
	{"EQ", func(z, s, c, o bool) bool { return z && !s }},
	{"LE", func(z, s, c, o bool) bool { return s != (z || o) }},
	{"GT", func(z, s, c, o bool) bool { return !z && s == o }},
	{"NE", func(z, s, c, o bool) bool { return !z }},
	{"GE", func(z, s, c, o bool) bool { return s == o }},
	{"NUM", func(z, s, c, o bool) bool { return !z || !s }},
	{"NAN", func(z, s, c, o bool) bool { return z && s }},
	{"LTU", func(z, s, c, o bool) bool { return s != o }},
	{"EQU", func(z, s, c, o bool) bool { return z }},
	{"LEU", func(z, s, c, o bool) bool { return z || s != o }},
	{"GTU", func(z, s, c, o bool) bool { return !s != (z || o) }},
	{"NEU", func(z, s, c, o bool) bool { return !z || s }},
	{"GEU", func(z, s, c, o bool) bool { return (!s || z) != o }},
	{"TRUE", func(z, s, c, o bool) bool { return true }},
	{"OVERFLOW", func(z, s, c, o bool) bool { return o }},
	{"CARRY", func(z, s, c, o bool) bool { return c }},
	{"SIGN", func(z, s, c, o bool) bool { return s }},
	{"NOT_SIGN", func(z, s, c, o bool) bool { return !s }},
	{"NOT_CARRY", func(z, s, c, o bool) bool { return !c }},
	{"NOT_OVERFLOW", func(z, s, c, o bool) bool { return !o }},
}

func controlCases() []Case {
	var everyTest string
	for i, test := range flagTests {
		everyTest += fmt.Sprintf("; IADD R10 (C1.%s), R10, %#x", test.name, 1<<i)
	}
	outcomes := func(z, s, c, o bool) (bits uint32) {
		for i, test := range flagTests {
			bits |= pick.Bit(test.passes(z, s, c, o)) << i
		}
		return bits
	}
	vote := func(code string, all bool, test func(uint32) bool) Case {
		return perThread("LOP32I.AND.C0 o [0x7f], R4, 0x80;"+code+"; MVI R10 (C1.NE), 0xffffffff",
			func(thread int, a func(int) uint32) any {
				for lane := range 32 {
					if test(a(thread&^31+lane)&0x80) != all {
						return !all
					}
				}
				return all
			})
	}
	return []Case{
		perThread("LOP32I.AND R2, R0, 0xf; R2C C1, R2"+everyTest, func(n int, _ func(int) uint32) any {
			return outcomes(n&1 != 0, n&2 != 0, n&4 != 0, n&8 != 0)
		}),
		Ints("IADD.C1 o [0x7f], R4, -R6"+everyTest, func(a, b, c uint32) any {
			f := adder(32, a, ^b, 1)
			return outcomes(f.zero, f.sign, f.carry, f.overflow)
		}),
		Ints("IADD.C2 R10, R4, R6; C2R R11 (C2), C2", func(a, b, c uint32) any { return adder(32, a, b, 0) }),
		Ints("ISET.C2 o [0x7f], R4, R6, LT; C2R R2 (C2), C2; ISET.C2 o [0x7f], R4, R4, EQ; R2C C3, R2; "+
			"MVI R10 (C3.NE), 0xffffffff", func(a, b, c uint32) any {
			return a < b
		}),
		Ints("SSY L2; ISET.C0 o [0x7f], R4, R6, LT; BRA C0.NE, L1; MOV R10, R4; BRA L2; L1: MOV R10, R6; L2: NOP.S",
			func(a, b, c uint32) any { return max(a, b) }),
		// The outer loop's BRK follows the inner loop's PBK in the text.
		Ints(`LOP32I.AND R2, R4, 0x3; PBK L4;
			L1: LOP32I.AND R3, R6, 0x3; PBK L3;
			L2: IADD.C0 R3, R3, 0xffffffff; BRK C0.SIGN; IADD32I R10, R10, 0x1; BRA L2;
			L3: IADD.C0 R2, R2, 0xffffffff; BRK C0.SIGN; IADD32I R10, R10, 0x100; BRA L1;
			L4: NOP`, func(a, b, c uint32) any { return (a&3+1)*(b&3) + a&3<<8 }),
		Ints("LOP32I.AND R2, R4, 0x1; R2A A1, R2, 0x2; BRX c [0x1] [A1+0x0]; L1: MOV R10, R6; BRA L99; L2: MOV R10, R8",
			func(a, b, c uint32) any { return pick.If(a&1 == 0, b, c) }).withBank1("L1 L2"),
		Ints(`CAL.NOINC L1; ISET.C1 o [0x7f], R8, R124, NE; CAL.NOINC C1.NE, L1; BRA L99;
			L1: IADD32I R10, R10, 0x1; ISET.C0 o [0x7f], R4, R6, LT; RET C0.NE; CAL.NOINC L2; RET;
			L2: IADD32I R10, R10, 0x10; RET`, func(a, b, c uint32) any {
			return pick.If[uint32](a < b, 1, 0x11) * (1 + pick.Bit(c != 0))
		}),
		Ints("ISET.C0 o [0x7f], R4, R6, LT; RET C0.NE; ISET.C0 o [0x7f], R4, R8, LT; EXIT C0.NE; MVI R10, 0xffffffff",
			func(a, b, c uint32) any { return a >= b && a >= c }),
		// The exit flag, which only the encoding shows.
		Ints("ISET.C0 o [0x7f], R4, R6, LT; BRA C0.NE, L1; NOP #781; L1: MVI R10, 0xffffffff",
			func(a, b, c uint32) any { return a < b }),
		Ints("ISET.C0 o [0x7f], R4, R4, NE; TRAP C0.NE; MOV R10, R4", func(a, b, c uint32) any { return a }),
		perThread("R2A A1, R0, 0x2; R2G.U32.U32 g [A1+0x10], R4; BAR.ARV.WAIT b3, 0x10; MOV R10, g [0x20f]",
			func(_ int, a func(int) uint32) any { return a(511) }),
		vote("VOTE.ANY C1, C0.NE", false, func(x uint32) bool { return x != 0 }),
		vote("VOTE.ALL C1, C0.NE", true, func(x uint32) bool { return x != 0 }),
		vote("VOTE.ALL C1, C0.EQ", true, func(x uint32) bool { return x == 0 }),
		perThread("S2R R10, SR0", func(thread int, _ func(int) uint32) any { return uint32(thread/32<<8 | thread%32) }),
		Ints("S2R R2, SR1; S2R R3, SR1; ISET R10, R2, R3, LE", func(a, b, c uint32) any { return true }),
	}
}
