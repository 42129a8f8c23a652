package decode

// Floating-point arithmetic. The common types and modes go to the host's own arithmetic, and the others to the
// library's exact routines, which give the same bits more slowly.

import (
	"math"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// arithmetic is a sum, a product, or a product with an addend.
type arithmetic struct {
	multiplies, adds               bool
	single, flushed, double, exact wire.Op
}

var (
	addition = arithmetic{
		adds:   true,
		single: wire.OpAddSingle, flushed: wire.OpAddFlushed, double: wire.OpAddDouble, exact: wire.OpAddExactly,
	}
	multiplication = arithmetic{
		multiplies: true,
		single:     wire.OpMultiplySingle, flushed: wire.OpMultiplyFlushed, double: wire.OpMultiplyDouble,
		exact: wire.OpMultiplyExactly,
	}
	fusion = arithmetic{
		multiplies: true, adds: true,
		single: wire.OpFuseSingle, flushed: wire.OpFuseFlushed, double: wire.OpFuseDouble, exact: wire.OpFuseExactly,
	}
)

func (a arithmetic) sources() int { return choose(a.multiplies && a.adds, 3, 2) }

// The bits of an operation's immediate.
const (
	negatesFirst  int32 = math.MinInt32
	negatesAddend int32 = 1
)

func lowerFloatAdd(l *lowering) { l.lowerArithmetic(addition, l.takeMode()) }

func lowerFuse(l *lowering) { l.lowerArithmetic(fusion, l.takeMode()) }

func lowerFloatMultiply(l *lowering) {
	const unscaled = 3
	mode := l.takeMode()
	if scale, found := l.takeOneOf("d8", "d4", "d2", "m1", "m2", "m4", "m8"); found {
		mode.Scale = int8(scale - unscaled)
	}
	l.lowerArithmetic(multiplication, mode)
}

func (l *lowering) lowerArithmetic(a arithmetic, mode wire.Modifiers) {
	t := l.takeFloatType()
	l.expect(1, a.sources())
	onlyRounds := mode == wire.Modifiers{Rounding: mode.Rounding}
	switch {
	case t == f32 && mode.Scale == 0 && mode.Clamp != wire.ClampRelu && !mode.Finite:
		computing := l.onHost(a, choose(mode.Flush, a.flushed, a.single), t)
		result := l.rounded(mode.Rounding, computing, 1)[0]
		if mode.Clamp == wire.ClampSat {
			result = l.word(l.on(wire.OpSaturateSingle, result))
		}
		l.set(0, result)
	case t == f64 && onlyRounds:
		l.setWords(0, l.rounded(mode.Rounding, l.onHost(a, a.double, t), 2)...)
	case isHalf(t) && mode == wire.Modifiers{}:
		l.set(0, l.onHalves(a, t))
	default:
		l.setPair(0, l.exactly(a.exact, t, mode, a.sources()))
	}
}

// onHost makes a step that applies the sources' minus signs itself.
func (l *lowering) onHost(a arithmetic, op wire.Op, t wire.NumberType) step {
	var sources []value
	var negations int32
	for i := 1; i <= a.sources(); i++ {
		source, negated := l.unnegated(i, t)
		switch {
		case !negated:
		case a.adds && i == a.sources():
			negations ^= negatesAddend
		case i == 1 || t == f32:
			negations ^= negatesFirst
		default:
			// A double's NaN keeps its sign, so the sign cannot move to the other factor.
			source = l.float(i, t)
		}
		sources = append(sources, source[:t.Width/32]...)
	}
	return l.on(op, sources...).withImmediate(negations)
}

// rounded emits a step of the host's arithmetic, with the host rounding in a direction meanwhile.
func (l *lowering) rounded(rounding wire.Rounding, s step, words int) []value {
	if rounding == wire.RoundingNearestEven {
		return l.emitRows(s, words)
	}
	l.emit(step{op: wire.OpSetRounding, immediate: int32(rounding)})
	results := l.emitRows(s, words)
	l.emit(step{op: wire.OpSetRounding, immediate: int32(wire.RoundingNearestEven)})
	return results
}

// onHalves makes a sum a * 1 + b, and a product a * b + -0.
func (l *lowering) onHalves(a arithmetic, t wire.NumberType) value {
	factor, addend := literal(inEachElement(t, oneOf(t))), literal(inEachElement(t, signOf(t)))
	if a.multiplies {
		factor = l.float(2, t)[0]
	}
	if a.adds {
		addend = l.float(a.sources(), t)[0]
	}
	op := choose(elementOf(t) == f16, wire.OpFuseHalves, wire.OpFuseBfloats)
	return l.field(l.word(l.on(op, l.float(1, t)[0], factor, addend)), 0, t.Width*t.Elements)
}

// exactly applies one of the library's exact routines to each element of the sources.
func (l *lowering) exactly(op wire.Op, t wire.NumberType, mode wire.Modifiers, count int) pair {
	var sources []value
	for i := 1; i <= count; i++ {
		source := l.float(i, t)
		sources = append(sources, source[:]...)
	}
	mode.From = t
	return l.wide(l.on(op, sources...).with(mode))
}

// flushed replaces a subnormal number by the zero of its sign. The type has one element.
func (l *lowering) flushed(p pair, t wire.NumberType) pair {
	if t != f64 {
		return pair{l.word(l.on(wire.OpFlush, p[0]).withImmediate(int32(exponentOf(t)))), zero}
	}
	const exponent = 0x7ff0_0000
	return l.pickPair(p, pair{zero, l.and(p[1], literal(signBit))}, l.nonzero(l.and(p[1], literal(exponent))))
}

func lowerFloatExtreme(l *lowering) {
	t := l.takeFloatType()
	l.expect(1, 2)
	mode := wire.Modifiers{Flush: l.take("ftz"), PassesNaN: l.take("NaN"), XorSign: l.take("xorsign")}
	l.require(!mode.XorSign || l.take("abs"))
	isMinimum := l.opcode == "min"
	if t != f32 && !isHalf(t) || mode.PassesNaN || mode.XorSign {
		l.setPair(0, l.exactly(choose(isMinimum, wire.OpMinimumExactly, wire.OpMaximumExactly), t, mode, 2))
		return
	}
	a, b := l.float(1, t), l.float(2, t)
	results := zeroPair
	for n := range t.Elements {
		x, y := l.comparable(a, t, n, mode.Flush)[0], l.comparable(b, t, n, mode.Flush)[0]
		results[n] = l.word(l.on(choose(isMinimum, wire.OpMinimumSingle, wire.OpMaximumSingle), x, y))
	}
	if t == f32 {
		l.set(0, results[0])
	} else {
		l.set(0, l.toHalves(results[1], results[0], elementOf(t)))
	}
}

func lowerDivisionCheck(l *lowering) {
	l.takeMode()
	l.require(l.takeFloatType() == f32)
	l.expect(1, 2)
	l.set(0, l.test(l.on(wire.OpCheckDivision, l.float(1, f32)[0], l.float(2, f32)[0])))
}

var estimates = map[string]wire.Estimate{
	"rcp": wire.EstimateReciprocal, "rsqrt": wire.EstimateInverseRoot, "sqrt": wire.EstimateRoot,
	"ex2": wire.EstimateExp2, "lg2": wire.EstimateLog2, "sin": wire.EstimateSine, "cos": wire.EstimateCosine,
	"tanh": wire.EstimateTanh,
}

func lowerEstimate(l *lowering) {
	function, t, mode := estimates[l.opcode], l.takeFloatType(), l.takeMode()
	l.require(l.take("approx"))
	l.require(l.take("turns") == (function == wire.EstimateSine || function == wire.EstimateCosine))
	l.expect(1, 1)
	onlyFlushes := mode == wire.Modifiers{Flush: true}
	mode.Estimate = function
	switch {
	case t == f32 && onlyFlushes && function != wire.EstimateTanh:
		l.set(0, l.word(l.on(wire.OpEstimateSingle, l.float(1, t)[0]).with(mode)))
	case t == f64 && onlyFlushes && function <= wire.EstimateInverseRoot:
		l.setWords(0, zero, l.word(l.on(wire.OpEstimateHighWord, l.float(1, t)[1]).with(mode)))
	default:
		l.setPair(0, l.exactly(wire.OpEstimateExactly, t, mode, 1))
	}
}
