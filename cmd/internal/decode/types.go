package decode

import (
	"fmt"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

var numberTypes = func() map[string]wire.NumberType {
	types := map[string]wire.NumberType{"b1": {Width: 1, Elements: 1}}
	for name, t := range map[string]wire.NumberType{
		"f64":    {Width: 64, ExponentBits: 11, FractionBits: 52},
		"f32":    {Width: 32, ExponentBits: 8, FractionBits: 23},
		"tf32":   {Width: 32, ExponentBits: 8, FractionBits: 10, Padding: 13},
		"bf16":   {Width: 16, ExponentBits: 8, FractionBits: 7},
		"f16":    {Width: 16, ExponentBits: 5, FractionBits: 10},
		"e5m2":   {Width: 8, ExponentBits: 5, FractionBits: 2},
		"e4m3":   {Width: 8, ExponentBits: 4, FractionBits: 3, Top: wire.TopNumbersAndOneNan},
		"e3m2":   {Width: 8, ExponentBits: 3, FractionBits: 2, Top: wire.TopNumbers},
		"e2m3":   {Width: 8, ExponentBits: 2, FractionBits: 3, Top: wire.TopNumbers},
		"e2m1b8": {Width: 8, ExponentBits: 2, FractionBits: 1, Top: wire.TopNumbers, Padding: 2},
		"e2m1":   {Width: 4, ExponentBits: 2, FractionBits: 1, Top: wire.TopNumbers},
	} {
		t.Elements = 1
		types[name] = t
		if t.Width <= 16 {
			t.Elements = 2
			types[name+"x2"] = t
		}
	}
	for _, width := range []uint8{2, 4, 8, 16, 32, 64} {
		types[fmt.Sprint("u", width)] = wire.NumberType{Width: width, Elements: 1}
		types[fmt.Sprint("s", width)] = wire.NumberType{Width: width, Elements: 1, IsSigned: true}
	}
	return types
}()

var (
	f64  = numberTypes["f64"]
	f32  = numberTypes["f32"]
	f16  = numberTypes["f16"]
	bf16 = numberTypes["bf16"]
)

func isFloat(t wire.NumberType) bool { return t.ExponentBits > 0 }

// elementOf is the type of one half of a pair such as f16x2.
func elementOf(t wire.NumberType) wire.NumberType {
	t.Elements = 1
	return t
}

func isHalf(t wire.NumberType) bool { return elementOf(t) == f16 || elementOf(t) == bf16 }

// inEachElement repeats the bits of one element for all of a word's.
func inEachElement(t wire.NumberType, bits uint32) uint32 {
	if t.Elements == 2 {
		return bits | bits<<t.Width
	}
	return bits
}

// The next three are about floats of up to 32 bits.

func signOf(t wire.NumberType) uint32 { return 1 << (t.Padding + t.FractionBits + t.ExponentBits) }

func exponentOf(t wire.NumberType) uint32 {
	return lowBits(t.ExponentBits) << (t.Padding + t.FractionBits)
}

func oneOf(t wire.NumberType) uint32 {
	return lowBits(t.ExponentBits-1) << (t.Padding + t.FractionBits)
}

// takeType removes the leftmost type, which must be there.
func (l *lowering) takeType() wire.NumberType {
	for _, name := range l.modifiers {
		if t, found := numberTypes[name]; found {
			l.take(name)
			return t
		}
	}
	l.require(false)
	return wire.NumberType{}
}

func (l *lowering) takeFloatType() wire.NumberType {
	t := l.takeType()
	l.require(isFloat(t))
	return t
}

// takeIntegerType takes one of 16 to 64 bits. The untyped b16 to b64 count as unsigned.
func (l *lowering) takeIntegerType() wire.NumberType {
	index := l.needOneOf("u16", "u32", "u64", "b16", "b32", "b64", "s16", "s32", "s64")
	return wire.NumberType{Width: 16 << (index % 3), Elements: 1, IsSigned: index/3 == 2}
}

// takeMode takes .rn, .rz, .rm or .rp; .ftz; .sat or .relu; and .satfinite.
func (l *lowering) takeMode() wire.Modifiers {
	rounding, _ := l.takeOneOf("rn", "rz", "rm", "rp")
	mode := wire.Modifiers{Rounding: wire.Rounding(rounding), Flush: l.take("ftz"), Finite: l.take("satfinite")}
	if l.take("sat") {
		mode.Clamp = wire.ClampSat
	} else if l.take("relu") {
		mode.Clamp = wire.ClampRelu
	}
	return mode
}
