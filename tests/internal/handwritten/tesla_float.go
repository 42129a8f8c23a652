package handwritten

import (
	"math"
	"math/big"

	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// fused rounds x*y+z once, to some bits and in a direction.
func fused[T float32 | float64](x, y, z T, bits uint, mode big.RoundingMode) T {
	plain := float64(x)*float64(y) + float64(z)
	if math.IsNaN(plain) || math.IsInf(plain, 0) {
		return T(plain)
	}
	if plain == 0 && z == 0 && mode == big.ToNegativeInf {
		// Here math/big gives +0 for +0 plus -0.
		return -(T(-x*y) - z)
	}
	product := new(big.Float).SetPrec(106).Mul(big.NewFloat(float64(x)), big.NewFloat(float64(y)))
	result, _ := new(big.Float).SetPrec(bits).SetMode(mode).Add(product, big.NewFloat(float64(z))).Float64()
	return T(result)
}

func intToFloat(x *big.Float, bits uint, mode big.RoundingMode) float64 {
	result, _ := new(big.Float).SetPrec(bits).SetMode(mode).Set(x).Float64()
	return result
}

func abs[T float32 | float64](x T) T { return T(math.Abs(float64(x))) }

func saturated(x float32) float32 { return pick.If(x > 0, min(x, 1), 0) }

// smaller prefers a number to NaN.
func smaller[T float32 | float64](x, y T) T { return pick.If(x < y || y != y, x, y) }

// toInt saturates, and gives nan for NaN.
func toInt(x float64, least, most, nan int64) int64 {
	switch {
	case math.IsNaN(x):
		return nan
	case x >= float64(most):
		return most
	}
	return int64(max(x, float64(least)))
}

var minusZero = math.Copysign(0, -1)

func floatCases() []Case {
	// Adding 0 hides the sign of a zero.
	const plusZero, plusZeroDouble = "; FADD R10, R10, R124", "; DADD R10, R10, R124"
	function := func(code string, f func(float64) float64) Case {
		return singles(code, func(a, b, c float32) any { return approximately(f(float64(a))) })
	}
	return []Case{
		singles("FADD R10, R4, -R6", func(a, b, c float32) any { return a - b }),
		singles("FADD32 R10, R4, R6; FMUL32 R10, R10, R8", func(a, b, c float32) any { return (a + b) * c }),
		singles("FADD32I R10, R4, 0x3f800000; FMUL32I R10, R10, -0x41000000",
			func(a, b, c float32) any { return (a + 1) * -0.5 }),
		singles("FADD.TRUNC R10, R4, R6", func(a, b, c float32) any { return fused(a, 1, b, 24, big.ToZero) }),
		singles("FADD.SAT R10, R4, R6"+plusZero, func(a, b, c float32) any { return saturated(a + b) }),
		singles("FMUL R10, -|R4|, R6", func(a, b, c float32) any { return -abs(a) * b }),
		singles("FMUL.TRUNC R10, R4, R6",
			func(a, b, c float32) any { return fused(a, b, float32(minusZero), 24, big.ToZero) }),
		singles("FMAD R10, -R4, R6, R8", func(a, b, c float32) any { return float32(-a*b) + c }),
		singles("FMAD32 R8, R4, R6, R8; MOV32 R10, R8; FMAD32I R10, R4, 0x40000000, R10",
			func(a, b, c float32) any { return a*2 + (float32(a*b) + c) }),
		singles("FMAD.SAT R10, R4, R6, R8"+plusZero, func(a, b, c float32) any { return saturated(float32(a*b) + c) }),
		singles("FADD.C0 o [0x7f], R4, R6; MVI R10 (C0.NAN), 0x1; MVI R10 (C0.GT), 0x2; MVI R10 (C0.LT), 0x3; "+
			"MVI R10 (C0.EQ), 0x4", func(a, b, c float32) any {
			return pick.Bit(a+b != a+b) + 2*pick.Bit(a+b > 0) + 3*pick.Bit(a+b < 0) + 4*pick.Bit(a+b == 0)
		}),
		singles("FMIN R10, R4, R6"+plusZero, func(a, b, c float32) any { return smaller(a, b) + 0 }),
		singles("FMAX R10, |R4|, R6"+plusZero, func(a, b, c float32) any { return -smaller(-abs(a), -b) + 0 }),
		singles("FSET R10, R4, R6, LT", func(a, b, c float32) any { return a < b }),
		singles("FSET R10, |R4|, |R6|, GEU", func(a, b, c float32) any { return !(abs(a) < abs(b)) }),
		singles("FSET R10, R4, -R6, NE", func(a, b, c float32) any { return a < -b || a > -b }),
		singles("FSET R10, R4, R6, NAN", func(a, b, c float32) any { return a != a || b != b }),
		singles("FSET.C0 o [0x7f], R4, R6, EQU; MVI R10 (C0.NE), 0xffffffff",
			func(a, b, c float32) any { return !(a < b || a > b) }),
		singles("FCMP R10, R4, R6, R8", func(a, b, c float32) any { return pick.If(c >= 0, a, b) }),
		function("RCP R10, |R4|", func(x float64) float64 { return 1 / abs(x) }),
		function("RCP32 R10, R4; MOV32 R10, R10", func(x float64) float64 { return 1 / x }),
		function("RSQ R10, |R4|", func(x float64) float64 { return 1 / math.Sqrt(abs(x)) }),
		function("LG2 R10, R4", func(x float64) float64 { return math.Log(x) / math.Ln2 }),
		function("RRO R10, -|R4|, EX2; FMAX R10, R10, c [0x1] [0x0]; EX2 R10, R10",
			func(x float64) float64 { return math.Exp2(-smaller(abs(x), 64)) }).withBank1("0xc2800000"),
		function("RRO R4, R4, SIN; SIN R10, R4", math.Sin),
		function("RRO R10, R4, SIN; COS R10, R10", math.Cos),

		doubles("DADD R10, R4, -R6", func(a, b, c float64) any { return a - b }),
		doubles("DADD.TRUNC R10, R4, R6", func(a, b, c float64) any { return fused(a, 1, b, 53, big.ToZero) }),
		doubles("DADD.FLOOR R10, R4, R6", func(a, b, c float64) any { return fused(a, 1, b, 53, big.ToNegativeInf) }),
		doubles("DMUL R10, |R4|, R6", func(a, b, c float64) any { return abs(a) * b }),
		doubles("DMUL.CEIL R10, R4, R6",
			func(a, b, c float64) any { return fused(a, b, minusZero, 53, big.ToPositiveInf) }),
		doubles("DFMA R10, R4, R6, -R8", func(a, b, c float64) any { return float64(a*b) - c }),
		doubles("DFMA.CEIL R10, R4, R6, R8",
			func(a, b, c float64) any { return fused(a, b, c, 53, big.ToPositiveInf) }),
		doubles("DFMA.TRUNC R10, -R4, R6, R8", func(a, b, c float64) any { return fused(-a, b, c, 53, big.ToZero) }),
		doubles("DADD.C0 R2, R4, R6; MVI R10 (C0.GEU), 0xffffffff", func(a, b, c float64) any { return !(a+b < 0) }),
		doubles("DMIN R10, R4, R6"+plusZeroDouble, func(a, b, c float64) any { return smaller(a, b) + 0 }),
		doubles("DMAX R10, R4, R6"+plusZeroDouble, func(a, b, c float64) any { return -smaller(-a, -b) + 0 }),
		doubles("DSET R10, |R4|, R6, LE", func(a, b, c float64) any { return abs(a) <= b }),
		doubles("DSET.C0 o [0x7f], R4, R6, GTU; MVI R10 (C0.NE), 0xffffffff",
			func(a, b, c float64) any { return !(a <= b) }),
	}
}

func conversionCases() []Case {
	signed := func(x int64) *big.Float { return new(big.Float).SetInt64(x) }
	unsigned := func(x uint64) *big.Float { return new(big.Float).SetUint64(x) }
	cases := []Case{
		Ints("I2I.U32.U16 R10, R4H", func(a, b, c uint32) any { return a >> 16 }),
		Ints("I2I.S32.S16 R10, R4L", func(a, b, c uint32) any { return short(a) }),
		Ints("I2I.S32.S16.BEXT R10, R4L", func(a, b, c uint32) any { return int32(int8(a)) }),
		Ints("I2I.U16.U16.BEXT R10H, R4L", func(a, b, c uint32) any { return a & 0xff << 16 }),
		Ints("I2I.U32.S32 R10, |R4|", func(a, b, c uint32) any { return pick.If(int32(a) < 0, -a, a) }),
		Ints("I2I.S32.S32 R10, -R4", func(a, b, c uint32) any { return -a }),
		Ints("I2I.S32.S16 R10, -|R4L|", func(a, b, c uint32) any { return min(short(a), -short(a)) }),
		Ints("I2I.S16.S32 R10L, R4",
			func(a, b, c uint32) any { return low(uint32(clamp(int64(int32(a)), -1<<15, 1<<15-1))) }),
		Ints("I2I.S32.S32.C0 o [0x7f], R4; MVI R10 (C0.EQ), 0x1; MVI R10 (C0.LT), 0x2",
			func(a, b, c uint32) any { return pick.Bit(a == 0) + 2*pick.Bit(int32(a) < 0) }),
		Ints("I2F.F32.S32 R10, |R4|", func(a, b, c uint32) any { return abs(float32(int32(a))) }),
		Ints("I2F.F32.S32 R10, -R4", func(a, b, c uint32) any { return float32(-int64(int32(a))) }),
		Ints("I2F.F32.U16.BEXT R10, R4H", func(a, b, c uint32) any { return float32(uint8(a >> 16)) }),
		Ints("I2F.F64.S32 R10, R4", func(a, b, c uint32) any { return float64(int32(a)) }),
		singles("F2I.S64.F32.TRUNC R10, R4",
			func(a, b, c float32) any { return toInt(float64(a), math.MinInt64, math.MaxInt64, math.MinInt64) }),
		singles("F2I.S16.F32.TRUNC R10L, R4",
			func(a, b, c float32) any { return low(uint32(toInt(float64(a), -1<<15, 1<<15-1, 0))) }),
		singles("F2F.F32.F32 R10, |R4|", func(a, b, c float32) any { return abs(a) }),
		singles("F2F.F32.F32 R10, -R4", func(a, b, c float32) any { return -a }),
		singles("F2F.F32.F32.SAT R10, R4; FADD R10, R10, R124", func(a, b, c float32) any { return saturated(a) }),
		singles("F2F.F64.F32 R10, -R4", func(a, b, c float32) any { return float64(-a) }),
		singles("F2F.F16.F32 R2L, R4; F2F.F32.F16 R10, R2L", func(a, b, c float32) any {
			half := fused(a, 1, float32(minusZero), 11, big.ToNearestEven)
			if abs(a) < 0x1p-14 {
				half = float32(math.RoundToEven(float64(a)*0x1p24) * 0x1p-24)
			}
			return pick.If(abs(half) > 65504, half*float32(math.Inf(1)), half)
		}),
		doubles("F2F.F64.F64 R10, |R4|", func(a, b, c float64) any { return abs(a) }),
	}
	for _, r := range []struct {
		name  string
		mode  big.RoundingMode
		whole func(float64) float64
	}{
		{"", big.ToNearestEven, math.RoundToEven},
		{".TRUNC", big.ToZero, math.Trunc},
		{".FLOOR", big.ToNegativeInf, math.Floor},
		{".CEIL", big.ToPositiveInf, math.Ceil},
	} {
		with := func(opcode string) string { return opcode + r.name + " R10, R4" }
		cases = append(cases,
			Ints(with("I2F.F32.U32"), func(a, b, c uint32) any {
				return float32(intToFloat(unsigned(uint64(a)), 24, r.mode))
			}),
			Ints(with("I2F.F32.S32"), func(a, b, c uint32) any {
				return float32(intToFloat(signed(int64(int32(a))), 24, r.mode))
			}),
			longs(with("I2F.F32.S64"), func(a, b, c uint64) any {
				return float32(intToFloat(signed(int64(a)), 24, r.mode))
			}),
			longs(with("I2F.F64.U64"), func(a, b, c uint64) any { return intToFloat(unsigned(a), 53, r.mode) }),
			singles(with("F2I.S32.F32"), func(a, b, c float32) any {
				return int32(toInt(r.whole(float64(a)), -1<<31, 1<<31-1, 0))
			}),
			singles(with("F2I.U32.F32"), func(a, b, c float32) any {
				return uint32(toInt(r.whole(float64(a)), 0, 1<<32-1, 0))
			}),
			doubles(with("F2I.S32.F64"), func(a, b, c float64) any {
				return int32(toInt(r.whole(a), -1<<31, 1<<31-1, -1<<31))
			}),
			singles(with("F2F.F32.F32.IR"), func(a, b, c float32) any { return float32(r.whole(float64(a))) }),
			doubles(with("F2F.F64.F64.IR"), func(a, b, c float64) any { return r.whole(a) }),
			doubles(with("F2F.F32.F64"), func(a, b, c float64) any {
				return float32(fused(a, 1, pick.If(a == 0, a, 0), 24, r.mode))
			}),
		)
	}
	return cases
}
