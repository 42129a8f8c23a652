package handwritten

import (
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// The models follow envytools' description of the Tesla instruction set.

func low(x uint32) uint32 { return x & 0xffff }

func short(x uint32) int32 { return int32(int16(x)) }

func u24(x uint32) uint32 { return x & 0xffffff }

func s24(x uint32) int32 { return int32(x<<8) >> 8 }

func carry(a, b uint32) uint32 { return pick.Bit(a+b < a) }

// plainFlags is a result that sets only zero and sign.
func plainFlags(x uint32) withFlags { return withFlags{value: x, zero: x == 0, sign: int32(x) < 0} }

// adder adds in a number of bits.
func adder(bits int, x, y, in uint32) withFlags {
	mask, top := uint32(1<<bits-1), uint32(1)<<(bits-1)
	sum := uint64(x&mask) + uint64(y&mask) + uint64(in)
	r := uint32(sum) & mask
	return withFlags{r, r == 0, r&top != 0, sum>>bits != 0, x&top == y&top && r&top != x&top}
}

func clamp(x, least, most int64) int64 { return min(max(x, least), most) }

func integerCases() []Case {
	const (
		setCarry    = "IADD.C0 o [0x7f], R6, R8;"
		keepCarry   = "; IADD R11 (C0.CARRY), R11, 0x4"
		zeroAndSign = "; IADD R11 (C0.EQU), R11, 0x1; IADD R11 (C0.SIGN), R11, 0x2"
	)
	onlyCarry := func(f withFlags) any { return withFlags{value: f.value, carry: f.carry} }
	return []Case{
		Ints("IADD R10, R4, R6", func(a, b, c uint32) any { return a + b }),
		Ints("IADD32 R10, R4, -R6; IADD32 R10, -R8, R10", func(a, b, c uint32) any { return a - b - c }),
		Ints("IADD32I R10, R4, 0xfffffffe", func(a, b, c uint32) any { return a - 2 }),
		Ints("IADD.U16 R10H, R4L, R6H", func(a, b, c uint32) any { return (a + b>>16) << 16 }),
		Ints("IADD.C0 R10, R4, R6"+readFlags, func(a, b, c uint32) any { return adder(32, a, b, 0) }),
		Ints("IADD.C0 R10, R4, -R6"+readFlags, func(a, b, c uint32) any { return adder(32, a, ^b, 1) }),
		Ints("IADD.U16.C0 R10L, -R4L, R6L"+readFlags, func(a, b, c uint32) any { return adder(16, ^a, b, 1) }),
		Ints("IADD.C0 R10, R4, R6"+zeroAndSign, func(a, b, c uint32) any { return plainFlags(a + b) }),
		Ints("IADD.C0 R10, R4, -R6"+keepCarry, func(a, b, c uint32) any { return onlyCarry(adder(32, a, ^b, 1)) }),
		Ints("IADD.C0 R10, -R4, R6"+keepCarry, func(a, b, c uint32) any { return onlyCarry(adder(32, ^a, b, 1)) }),
		Ints("IADD.U16.C0 R10L, R4L, R6L"+keepCarry, func(a, b, c uint32) any { return onlyCarry(adder(16, a, b, 0)) }),
		Ints("IADD.SAT R10, R4, R6",
			func(a, b, c uint32) any { return int32(clamp(int64(int32(a))+int64(int32(b)), -1<<31, 1<<31-1)) }),
		longs("IADD.C0 R10, R4, R6; IADD.CARRY0 R11, R5, R7", func(a, b, c uint64) any { return a + b }),
		Ints(setCarry+"IADD32.CARRY0 R10, R4, R6; MOV32 R10, R10",
			func(a, b, c uint32) any { return a + b + carry(b, c) }),
		Ints(setCarry+"IADD.CARRY0.C0 R10, R4, R6"+readFlags, func(a, b, c uint32) any {
			return adder(32, a, b, carry(b, c))
		}),

		Ints("IMUL.U16.U16 R10, R4L, R6H", func(a, b, c uint32) any { return low(a) * (b >> 16) }),
		Ints("IMUL32.U16.U16 R10, R4L, R6L; IMUL32.S16.S16 R11, R4L, R6L; LOP.XOR R10, R10, R11; MVI R11, 0x0",
			func(a, b, c uint32) any { return low(a)*low(b) ^ uint32(short(a)*short(b)) }),
		Ints("IMUL32I.S16.S16 R10, R4L, 0xfff0", func(a, b, c uint32) any { return short(a) * -16 }),
		Ints("IMUL.S16.U16 R10, R4L, R6L", func(a, b, c uint32) any { return short(a) * int32(low(b)) }),
		Ints("IMUL.U24.U24 R10, R4, R6", func(a, b, c uint32) any { return u24(a) * u24(b) }),
		Ints("IMUL.S24.S24 R10, R4, R6", func(a, b, c uint32) any { return s24(a) * s24(b) }),
		Ints("IMUL.HI.U24.U24 R10, R4, R6",
			func(a, b, c uint32) any { return uint32(uint64(u24(a)) * uint64(u24(b)) >> 16) }),
		Ints("IMUL.HI.S24.S24 R10, R4, R6",
			func(a, b, c uint32) any { return int32(int64(s24(a)) * int64(s24(b)) >> 16) }),
		Ints("IMUL.U16.U16.C0 R10, R4L, R6L"+zeroAndSign, func(a, b, c uint32) any {
			return plainFlags(low(a) * low(b))
		}),

		Ints("IMAD.U16 R10, R4L, R6L, R8", func(a, b, c uint32) any { return low(a)*low(b) + c }),
		Ints("IMAD.S16 R10, R4L, R6L, R8", func(a, b, c uint32) any { return short(a)*short(b) + int32(c) }),
		Ints("IMAD32.U16 R8, R4L, R6L, R8; MOV32 R10, R8", func(a, b, c uint32) any { return low(a)*low(b) + c }),
		Ints("IMAD32I.S16 R8, R4L, 0x3f6, R8; MOV R10, R8",
			func(a, b, c uint32) any { return short(a)*0x3f6 + int32(c) }),
		Ints("IMAD.U16 R10, R4L, R6L, c [0x1] [0x1]",
			func(a, b, c uint32) any { return low(a)*low(b) + 0x12345678 }).withBank1("0 0x12345678"),
		Ints("IMAD.U24 R10, R4, R6, R8", func(a, b, c uint32) any { return u24(a)*u24(b) + c }),
		Ints("IMAD.U24 R10 (C2), R4, R6, R8"+asm.IMAD(2, 0), func(a, b, c uint32) any { return c - u24(a)*u24(b) }),
		Ints("IMAD.S24 R10 (C1), R4, R6, R8"+asm.IMAD(1, 0),
			func(a, b, c uint32) any { return s24(a)*s24(b) - int32(c) }),
		Ints("IMAD.U16.C0 R10, R4L, R6L, R8"+keepCarry, func(a, b, c uint32) any {
			return onlyCarry(adder(32, low(a)*low(b), c, 0))
		}),
		Ints("IMAD.U16.C0 R10, R4L, R6L, R8"+readFlags, func(a, b, c uint32) any {
			return adder(32, low(a)*low(b), c, 0)
		}),
		Ints("IADD.C2 o [0x7f], R6, R8; IMAD.U16 R10 (C3), -R4H, R6H, R8"+asm.IMAD(3, 2), func(a, b, c uint32) any {
			return a>>16*(b>>16) + c + carry(b, c)
		}),
		Ints("ISET.C2 o [0x7f], R4, R6, LT; IMAD.S24 R10 (C0.NEU), -R4, R6, R8"+asm.IMAD(0, 2),
			func(a, b, c uint32) any { return pick.If(a < b, s24(a)*s24(b)+int32(c), 0) }),

		Ints("ISAD R10, R4, R6, R8", func(a, b, c uint32) any { return max(a, b) - min(a, b) + c }),
		Ints("ISAD32.S32 R8, R4, R6, R8; MOV32 R10, R8",
			func(a, b, c uint32) any { return max(int32(a), int32(b)) - min(int32(a), int32(b)) + int32(c) }),
		Ints("ISAD.U16 R10, R4L, R6L, R8",
			func(a, b, c uint32) any { return max(low(a), low(b)) - min(low(a), low(b)) + c }),
		Ints("IMIN R10, R4, R6", func(a, b, c uint32) any { return min(a, b) }),
		Ints("IMAX.S32.C0 R10, R4, R6"+zeroAndSign, func(a, b, c uint32) any {
			return plainFlags(uint32(max(int32(a), int32(b))))
		}),
		Ints("IMAX.S16 R10L, R4L, R6L", func(a, b, c uint32) any { return low(uint32(max(short(a), short(b)))) }),
		Ints("ISET R10, R4, R6, LE", func(a, b, c uint32) any { return a <= b }),
		Ints("ISET.S32.C0 R10, R4, R6, GT"+zeroAndSign, func(a, b, c uint32) any {
			return plainFlags(-pick.Bit(int32(a) > int32(b)))
		}),
		Ints("ISET.S16 R10L, R4L, R6L, GE; ISET.U16 R10H, R4L, R6L, NE",
			func(a, b, c uint32) any {
				return low(-pick.Bit(short(a) >= short(b))) | -pick.Bit(low(a) != low(b))<<16
			}),

		Ints("LOP.AND R10, R4, R6; LOP.XOR R10, R10, R8; LOP32I.OR R10, R10, 0x100",
			func(a, b, c uint32) any { return a&b ^ c | 0x100 }),
		Ints("LOP.OR R10, R4, ~R6; LOP.AND R10, ~R8, R10", func(a, b, c uint32) any { return (a | ^b) &^ c }),
		Ints("LOP.AND R10, ~R4, ~R6; LOP.XOR R10, R10, ~R8", func(a, b, c uint32) any { return ^a&^b ^ ^c }),
		Ints("LOP.AND R10, R4, ~c [0x1] [0x0]", func(a, b, c uint32) any { return a &^ 0xff00 }).withBank1("0xff00"),
		Ints("LOP.PASS_B R10, R4, R6; LOP.PASS_B.U16 R10H, R4L, ~R8L",
			func(a, b, c uint32) any { return low(b) | ^c<<16 }),
		Ints("LOP.XOR.C0 R10, R4, R6"+zeroAndSign, func(a, b, c uint32) any { return plainFlags(a ^ b) }),
		Ints("LOP.AND.U16.C0 R10L, R4L, R6L"+zeroAndSign, func(a, b, c uint32) any { return adder(16, a&b, 0, 0) }),

		Ints("SHL R10, R4, R6", func(a, b, c uint32) any { return a << b }),
		Ints("SHR R10, R4, R6", func(a, b, c uint32) any { return a >> b }),
		Ints("SHR.S32 R10, R4, R6", func(a, b, c uint32) any { return int32(a) >> b }),
		Ints("SHR.S16 R10L, R4L, R6L; SHL.U16 R10H, R4L, R6L",
			func(a, b, c uint32) any { return low(uint32(short(a)>>low(b))) | a<<low(b)<<16 }),
		Ints("SHL.C0 R10, R4, R6"+readFlags, func(a, b, c uint32) any {
			f := plainFlags(a << b)
			f.carry, f.overflow = b < 32 && uint64(a)<<b>>32&1 != 0, b == 1 && int32(a^a<<1) < 0
			return f
		}),
		Ints("SHR.C0 R10, R4, 0x3"+keepCarry, func(a, b, c uint32) any {
			return withFlags{value: a >> 3, carry: a&4 != 0}
		}),
	}
}
