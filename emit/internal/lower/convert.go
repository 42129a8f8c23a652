package lower

import (
	"math"
	"strconv"
)

// IntType is an integer format.
type IntType struct {
	Bits   int
	Signed bool
}

// ParseInt reads a SASS modifier such as "S16".
func ParseInt(modifier string) IntType {
	bits, _ := strconv.Atoi(modifier[1:])
	return IntType{bits, modifier[0] == 'S'}
}

var intTypeNames = [...]string{1: ".u8", 2: ".u16", 4: ".u32", 8: ".u64", 9: ".s8", 10: ".s16", 12: ".s32", 16: ".s64"}

func (t IntType) String() string {
	if t.Signed {
		return intTypeNames[8+t.Bits/8]
	}
	return intTypeNames[t.Bits/8]
}

// Range returns the smallest value and the value just past the largest.
func (t IntType) Range() (low, past float64) {
	if t.Signed {
		return -math.Ldexp(1, t.Bits-1), math.Ldexp(1, t.Bits-1)
	}
	return 0, math.Ldexp(1, t.Bits)
}

// IntToSingle converts an integer to a float. A 64-bit source is a pair.
func (b *Builder) IntToSingle(dst, source Value, from IntType, mode Rounding) {
	switch {
	case from.Bits == 64:
		high, low := b.intWords(source, from)
		b.Narrow(dst, b.SumToOdd(b.CalcPair("mul.ff64", high, b.Double(1<<32)), low), mode)
	case mode == Nearest || from.Bits < 32:
		b.Op("cvt.rn.f32"+from.String(), dst, source)
	default:
		// The simulator ignores the direction, so step back as Narrow does.
		exact := b.CalcPair("cvt.ff64"+from.String(), source)
		if from.Signed {
			b.Narrow(dst, exact, mode)
			return
		}
		nearest := b.Calc("cvt.rn.f32.ff64", exact)
		if mode == Up {
			b.Op("sub.u32", dst, nearest, b.Calc("set.lt.u32.ff64", b.Widen(nearest), exact))
		} else {
			b.Op("add.u32", dst, nearest, b.Calc("set.gt.u32.ff64", b.Widen(nearest), exact))
		}
	}
}

// IntToDouble converts an integer to a double. A 64-bit source is a pair.
func (b *Builder) IntToDouble(dst, source Value, from IntType, mode Rounding) {
	if from.Bits < 64 {
		b.Op("cvt.ff64"+from.String(), dst, source)
		return
	}
	high, low := b.intWords(source, from)
	switch mode {
	case Nearest:
		b.Op("mad.ff64", dst, high, b.Double(1<<32), low)
	case TowardZero:
		b.Op("mad.rz.ff64", dst, high, b.Double(1<<32), low)
	default:
		b.FusedDouble(dst, high, b.Double(1<<32), low, mode)
		// An integer zero is +0 in every direction.
		b.Op("add.ff64", dst, dst, b.Double(0))
	}
}

func (b *Builder) intWords(pair Value, from IntType) (high, low Value) {
	return b.CalcPair("cvt.ff64"+IntType{32, from.Signed}.String(), pair.Part(1)), b.CalcPair("cvt.ff64.u32", pair.Part(0))
}

// SingleToInt converts a float to an integer of at most 32 bits. Like the GPU,
// and unlike cvt, it saturates and turns NaN into 0. Denormals count as zero.
func (b *Builder) SingleToInt(dst, source Value, to IntType, mode Rounding) {
	low, past := to.Range()
	name := "cvt" + mode.Whole() + IntType{32, to.Signed}.String() + ".f32"
	if to.Signed {
		source = b.InRegisterAsFloat(source)
		source = b.Calc("and.b32", source, b.Calc("set.num.u32.f32", source, source))
	}
	if !to.Signed || to.Bits < 32 {
		source = b.Calc("max.f32", source, F32(float32(low)))
	}
	if to.Bits < 32 {
		b.Op(name, dst, b.Calc("min.f32", source, F32(float32(past-1))))
		return
	}
	// Too large a float converts to 0x80000000 if signed, so flipping every bit gives the maximum.
	merge := "or.b32"
	if to.Signed {
		merge = "xor.b32"
	}
	b.Op(merge, dst, b.Calc(name, source), b.Calc("set.ge.u32.f32", source, F32(float32(past))))
}

// DoubleToInt converts a double to an integer, saturating. A 64-bit dst is a
// pair. NaN gives the sign bit alone if nanIsSignBit, and else 0.
func (b *Builder) DoubleToInt(dst, source Value, to IntType, mode Rounding, nanIsSignBit bool) {
	if to == (IntType{32, true}) && nanIsSignBit {
		b.Op("cvt"+mode.Whole()+".s32.ff64", dst, source)
		return
	}
	low, past := to.Range()
	nan := Imm(0)
	if nanIsSignBit {
		nan = Imm(1 << (min(to.Bits, 32) - 1))
	}
	// Adding this leaves a whole number's low 32 bits in the low word.
	magic := b.Double(0x1.8p52)
	ordered := b.Calc("setp.num.ff64", source, source)
	whole := b.CalcPair("max.ff64", b.CalcPair("cvt"+mode.Whole()+".ff64.ff64", source), b.Double(low))
	if to.Bits < 64 {
		b.Op("selp.u32", dst, b.CalcPair("add.ff64", b.CalcPair("min.ff64", whole, b.Double(past-1)), magic).Part(0), nan, ordered)
		return
	}
	fits := b.Calc("setp.lt.ff64", whole, b.Double(past))
	high := b.CalcPair("cvt.rmi.ff64.ff64", b.CalcPair("mul.ff64", whole, b.Double(0x1p-32)))
	lowWord := b.CalcPair("add.ff64", b.CalcPair("mad.ff64", high, b.Double(-0x1p32), whole), magic).Part(0)
	largest := Imm(-1)
	if to.Signed {
		largest = Imm(math.MaxInt32)
	}
	highWord := b.Calc("selp.u32", b.CalcPair("add.ff64", high, magic).Part(0), largest, fits)
	b.Op("selp.u32", dst.Part(0), b.Calc("selp.u32", lowWord, Imm(-1), fits), Imm(0), ordered)
	b.Op("selp.u32", dst.Part(1), highWord, nan, ordered)
}
