package arithmetic

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestArithmetic(t *testing.T) {
	driver := buildDriver(t)
	for _, test := range []struct {
		name   string
		rounds int
		ask    func(*calls, generator)
	}{
		{"sums and products", 4000, sumsAndProducts},
		{"comparisons", 1000, comparisons},
		{"between formats", 300, betweenFormats},
		{"integers", 400, integers},
		{"estimates", 1000, estimates},
		{"division check", 20000, divisionCheck},
		{"tensor cores", 1000, tensorCores},
	} {
		t.Run(test.name, func(t *testing.T) {
			var c calls
			g := generator{rand.New(rand.NewPCG(1, 2))}
			for range test.rounds {
				test.ask(&c, g)
			}
			c.run(t, driver)
		})
	}
}

func sumsAndProducts(c *calls, g generator) {
	for _, f := range computed {
		m, a := g.mode(), g.number(f)
		b := g.opposing(f, f.decode(a))
		c.expectNumber(f, f.encode(m.sum(f.operand(a, m), f.operand(b, m)), m), "add", f, m, a, b)

		b = g.number(f)
		product := m.product(f.operand(a, m), f.operand(b, m))
		scale := []int{0, 0, 0, -3, 1}[g.IntN(5)]
		scaled := m.product(product, big.NewFloat(math.Ldexp(1, scale)))
		c.expectNumber(f, f.encode(scaled, m), "multiply", f, m, a, b, uint32(scale))

		addend := g.opposing(f, product)
		c.expectNumber(f, f.encode(m.sum(product, f.operand(addend, m)), m), "fusedMultiplyAdd", f, m, a, b, addend)
	}
}

func comparisons(c *calls, g generator) {
	const unordered = 3
	for _, f := range computed {
		a := g.number(f)
		b := g.opposing(f, f.decode(a)) ^ uint64(g.IntN(2))*f.sign()
		x, y := f.decode(a), f.decode(b)
		order, least, most := unordered, x, x
		switch {
		case x == nil:
			least, most = y, y
		case y != nil:
			order = x.Cmp(y) + 1
			u, _ := x.Float64()
			v, _ := y.Float64()
			least, most = big.NewFloat(min(u, v)), big.NewFloat(max(u, v))
		}
		c.expect(uint64(order), "compare", f, mode{}, a, b)
		c.expectNumber(f, f.encode(least, mode{}), "minimum", f, mode{}, a, b)
		c.expectNumber(f, f.encode(most, mode{}), "maximum", f, mode{}, a, b)
	}
}

// singleOnly flushes only single precision, as cvt does.
func singleOnly(f format, m mode) mode {
	m.flush = m.flush && f == f32
	return m
}

func betweenFormats(c *calls, g generator) {
	for _, from := range formats {
		for _, to := range formats {
			m, a := g.mode(), g.number(from)
			m.finite = m.finite || !to.infinite
			x := from.operand(a, singleOnly(from, m))
			if x == nil && from == f64 && to == f32 && m.clamp == noClamp {
				c.expect(uint64(math.Float32bits(float32(math.Float64frombits(a)))), "convert", from, m, a, to)
				continue
			}
			c.expectNumber(to, to.encode(x, singleOnly(to, m)), "convert", from, m, a, to)
		}
	}
}

func integerValue(word uint64, bits int, signed bool) *big.Float {
	if signed {
		return new(big.Float).SetInt64(int64(word) << (64 - bits) >> (64 - bits))
	}
	return new(big.Float).SetUint64(word)
}

// saturated converts a whole number or NaN of a format to an integer, whose sign fills 64 bits.
func saturated(whole *big.Float, f format, bits int, signed bool) uint64 {
	least, most := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(bits-digit(signed)))
	if signed {
		least.Neg(most)
	}
	most.Sub(most, big.NewInt(1))
	value := new(big.Int)
	switch {
	case whole == nil && bits < 64 && f != f64:
	case whole == nil && !signed:
		value.Lsh(big.NewInt(1), uint(bits-1))
	case whole == nil, whole.Cmp(new(big.Float).SetInt(least)) < 0:
		value = least
	case whole.Cmp(new(big.Float).SetInt(most)) > 0:
		value = most
	default:
		whole.Int(value)
	}
	return value.And(value, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

func integers(c *calls, g generator) {
	for _, f := range computed {
		for _, bits := range []int{8, 16, 32, 64} {
			m, signed := mode{rounding: g.IntN(4), flush: f == f32 && g.IntN(4) == 0}, g.IntN(2) == 1
			n := g.pattern(bits)
			converted := f.encode(integerValue(n, bits, signed), m)
			c.expect(converted, "fromInteger", f, m, n, bits, digit(signed))

			a := []uint64{converted, g.number(f)}[g.IntN(2)]
			whole := f.operand(a, m)
			if whole != nil && !whole.IsInf() {
				whole = m.roundAt(whole, 0)
			}
			c.expectNumber(f, f.encode(whole, m), "roundToIntegral", f, m, a)
			c.expect(saturated(whole, f, bits, signed), "toInteger", f, m, a, bits, digit(signed))
		}
	}
}

// estimated are in the library's order. The errors are well within those of the PTX manual.
var estimated = []struct {
	of       func(float64) float64
	absolute float64
}{
	{func(x float64) float64 { return 1 / x }, 0},
	{func(x float64) float64 { return 1 / math.Sqrt(x) }, 0},
	{math.Sqrt, 0},
	{math.Exp2, 0},
	{math.Log2, 0x1p-40},
	{func(x float64) float64 { return math.Sin(2 * math.Pi * math.Mod(x, 1)) }, 0x1p-40},
	{func(x float64) float64 { return math.Cos(2 * math.Pi * math.Mod(x, 1)) }, 0x1p-40},
	{math.Tanh, 0},
}

func toFloat64(x *big.Float) float64 {
	if x == nil {
		return math.NaN()
	}
	value, _ := x.Float64()
	return value
}

func estimates(c *calls, g generator) {
	for index, function := range estimated {
		f, m := []format{f32, f16, bf16, f64}[g.IntN(4)], mode{flush: g.IntN(2) == 0}
		a, relative, unused := g.number(f), math.Ldexp(1, -f.fraction), uint64(0)
		if f == f64 {
			m.flush, relative, unused = true, 0x1p-20, math.MaxUint32
		}
		want := function.of(toFloat64(f.operand(a&^unused, m)))
		if !math.IsNaN(want) {
			want = toFloat64(f.decode(f.encode(big.NewFloat(want), m)))
		}
		c.accept(func(bits uint64) (string, bool) {
			got := toFloat64(f.decode(bits))
			near := math.Abs(got-want) <= relative*math.Abs(want)+function.absolute && !math.IsInf(want, 0)
			return fmt.Sprint(want), bits&unused == 0 && (near || got == want || math.IsNaN(got) && math.IsNaN(want))
		}, "estimate", f, m, a, index)
	}
}

// divisionCheck runs the compiler's fast sequence, which must be exact wherever the check lets it run.
func divisionCheck(c *calls, g generator) {
	a, b := g.number(f32), g.number(f32)
	x, y := math.Float32frombits(uint32(a)), math.Float32frombits(uint32(b))
	c.accept(func(needsCare uint64) (string, bool) {
		ordinary := func(v float32) bool { return max(v, -v) > 0x1p-60 && max(v, -v) < 0x1p60 }
		if needsCare == 1 {
			return "0 for ordinary numbers", !ordinary(x) || !ordinary(y)
		}
		var m mode
		fused := func(p, q, r float32) float32 {
			decode := func(v float32) *big.Float { return f32.decode(uint64(math.Float32bits(v))) }
			return math.Float32frombits(uint32(f32.encode(m.sum(m.product(decode(p), decode(q)), decode(r)), m)))
		}
		reciprocal := fused(1/y, fused(-y, 1/y, 1), 1/y)
		quotient := x * reciprocal
		quotient = fused(fused(-y, quotient, x), reciprocal, quotient)
		return "1, since the sequence fails", math.Float32bits(quotient) == math.Float32bits(x/y)
	}, "divisionNeedsCare", f32, mode{}, a, b)
}

func tensorCores(c *calls, g generator) {
	for _, core := range []struct {
		factor, sum           format
		aligned, batch, count int
	}{
		{f16, f32, 23, 4, 4}, {f16, f16, 24, 8, 16}, {bf16, f32, 24, 8, 16},
		{tf32, f32, 25, 8, 8}, {e4m3, f32, 13, 16, 32},
	} {
		// Most sums of so many random numbers would be infinite or NaN.
		ordinary := g.IntN(4) > 0
		draw := func(f format) uint64 {
			for {
				if bits := g.number(f); !ordinary || math.Abs(toFloat64(f.decode(bits))) < 64 {
					return bits
				}
			}
		}
		arguments := []any{"dot", core.sum, core.aligned, core.batch, core.factor, core.count}
		factors := make([]uint64, 2*core.count)
		for i := range factors {
			factors[i] = draw(core.factor)
			arguments = append(arguments, factors[i])
		}
		sum := draw(core.sum)
		arguments = append(arguments, sum)
		for k := 0; k < core.count; k += core.batch {
			sum = fusedBatch(core.factor, core.sum, core.aligned, factors[k:][:core.batch], factors[core.count+k:], sum)
		}
		c.expect(sum, arguments...)
	}
}

// fusedBatch is MMA-Sim's model of one step of a tensor core.
func fusedBatch(factor, result format, aligned int, a, b []uint64, c uint64) uint64 {
	exponentOf := func(f format, bits uint64) int {
		if bits%f.sign() == 0 {
			return -126
		}
		return max(int(bits%f.sign()>>f.fraction), 1) - 1 + f.lowest()
	}
	var nearest mode
	truncating := mode{rounding: 1}
	terms, largest := []*big.Float{result.decode(c)}, exponentOf(result, c)
	for k := range a {
		terms = append(terms, nearest.product(factor.decode(a[k]), factor.decode(b[k])))
		if a[k]%factor.sign() != 0 && b[k]%factor.sign() != 0 {
			largest = max(largest, exponentOf(factor, a[k])+exponentOf(factor, b[k]))
		}
	}
	total := new(big.Float)
	for _, term := range terms {
		if term != nil && !term.IsInf() {
			term = truncating.roundAt(term, largest-aligned)
		}
		total = nearest.sum(total, term)
	}
	if result == f16 || !(math.Abs(toFloat64(total)) < 0x1p128) {
		return result.encode(total, nearest)
	}
	dropped := max(f32.fraction-aligned, 0)
	return f32.encode(total, truncating) >> dropped << dropped
}
