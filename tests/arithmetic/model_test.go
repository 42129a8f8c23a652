package arithmetic

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
)

// In the model a number is a *big.Float, and NaN is nil.

// exactly is enough bits for a product of doubles plus a third.
const exactly = 4400

// format describes a format by its published figures.
type format struct {
	name               string
	exponent, fraction int
	largest            float64
	infinite, nan      bool
}

var (
	f64  = format{"f64", 11, 52, math.MaxFloat64, true, true}
	f32  = format{"f32", 8, 23, math.MaxFloat32, true, true}
	tf32 = format{"tf32", 8, 10, 0x1.ffcp127, true, true}
	bf16 = format{"bf16", 8, 7, 0x1.fep127, true, true}
	f16  = format{"f16", 5, 10, 65504, true, true}
	e5m2 = format{"e5m2", 5, 2, 57344, true, true}
	e4m3 = format{"e4m3", 4, 3, 448, false, true}
	e3m2 = format{"e3m2", 3, 2, 28, false, false}
	e2m3 = format{"e2m3", 2, 3, 7.5, false, false}
	e2m1 = format{"e2m1", 2, 1, 6, false, false}

	computed = []format{f64, f32, bf16, f16}
	formats  = []format{f64, f32, tf32, bf16, f16, e5m2, e4m3, e3m2, e2m3, e2m1}
)

func (f format) String() string { return f.name }
func (f format) sign() uint64   { return 1 << (f.exponent + f.fraction) }

// lowest is the exponent of the smallest normal number.
func (f format) lowest() int             { return 2 - 1<<(f.exponent-1) }
func (f format) smallestNormal() float64 { return math.Ldexp(1, f.lowest()) }

func (f format) decode(bits uint64) *big.Float {
	field, fraction := int(bits%f.sign()>>f.fraction), bits%(1<<f.fraction)
	x := math.Ldexp(float64(fraction), f.lowest()-f.fraction)
	if field > 0 {
		x = math.Ldexp(float64(fraction+1<<f.fraction), f.lowest()+field-1-f.fraction)
	}
	switch {
	case x > f.largest && f.infinite && fraction == 0:
		x = math.Inf(1)
	case x > f.largest:
		return nil
	}
	if bits&f.sign() != 0 {
		x = -x
	}
	return big.NewFloat(x)
}

// operand decodes, and flushes if the mode says so.
func (f format) operand(bits uint64, m mode) *big.Float {
	if m.flush && bits%f.sign()>>f.fraction == 0 {
		bits &= f.sign()
	}
	return f.decode(bits)
}

// bitsOf encodes a magnitude that the format holds.
func (f format) bitsOf(x float64) uint64 {
	if math.IsInf(x, 0) {
		return (1<<f.exponent - 1) << f.fraction
	}
	if x < f.smallestNormal() {
		return uint64(math.Ldexp(x, f.fraction-f.lowest()))
	}
	fraction, exponent := math.Frexp(x)
	return uint64(exponent-f.lowest())<<f.fraction | uint64(math.Ldexp(2*fraction-1, f.fraction))
}

type clamp int

const (
	noClamp clamp = iota
	sat
	relu
)

// roundings are in the library's order.
var roundings = []big.RoundingMode{big.ToNearestEven, big.ToZero, big.ToNegativeInf, big.ToPositiveInf}

type mode struct {
	rounding int
	flush    bool
	clamp    clamp
	finite   bool
}

func digit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (m mode) String() string {
	return fmt.Sprint(m.rounding, digit(m.flush), m.clamp, digit(m.finite))
}

func (m mode) exact() *big.Float {
	return new(big.Float).SetPrec(exactly).SetMode(roundings[m.rounding])
}

// roundAt rounds to a multiple of 2^exponent, by adding a number so large that the sum has no finer bits.
func (m mode) roundAt(x *big.Float, exponent int) *big.Float {
	large := new(big.Float).SetMantExp(big.NewFloat(1), exponent+exactly-1)
	if x.Signbit() {
		large.Neg(large)
	}
	rounded := m.exact().Add(x, large)
	rounded.Abs(rounded.Sub(rounded, large))
	if x.Signbit() {
		rounded.Neg(rounded)
	}
	return rounded
}

func (f format) encode(x *big.Float, m mode) uint64 {
	switch {
	case x == nil && m.clamp == sat, x != nil && x.Signbit() && m.clamp != noClamp:
		return 0
	case x == nil:
		return f.sign() - 1
	}
	magnitude := math.Inf(1)
	if !x.IsInf() {
		lastPlace := max(x.MantExp(nil)-1, f.lowest()) - f.fraction
		magnitude, _ = m.roundAt(x, lastPlace).Float64()
		magnitude = math.Abs(magnitude)
	}
	if magnitude > f.largest {
		direction := roundings[m.rounding]
		inward := direction == big.ToZero || direction == big.ToNegativeInf && !x.Signbit() ||
			direction == big.ToPositiveInf && x.Signbit()
		magnitude = math.Inf(1)
		if m.finite || inward && !x.IsInf() {
			magnitude = f.largest
		}
	}
	if m.flush && magnitude < f.smallestNormal() {
		magnitude = 0
	}
	if m.clamp == sat {
		magnitude = min(magnitude, 1)
	}
	return uint64(digit(x.Signbit()))*f.sign() | f.bitsOf(magnitude)
}

func (m mode) sum(a, b *big.Float) *big.Float {
	if a == nil || b == nil || a.IsInf() && b.IsInf() && a.Signbit() != b.Signbit() {
		return nil
	}
	if a.Sign() == 0 && b.Sign() == 0 && a.Signbit() != b.Signbit() && roundings[m.rounding] == big.ToNegativeInf {
		// math/big departs from IEEE 754 here.
		return big.NewFloat(math.Copysign(0, -1))
	}
	return m.exact().Add(a, b)
}

func (m mode) product(a, b *big.Float) *big.Float {
	if a == nil || b == nil || a.IsInf() && b.Sign() == 0 || b.IsInf() && a.Sign() == 0 {
		return nil
	}
	return m.exact().Mul(a, b)
}

// generator favours the numbers at which arithmetic goes wrong.
type generator struct{ *rand.Rand }

func (g generator) mode() mode {
	if g.IntN(4) == 0 {
		return mode{}
	}
	clamps := []clamp{noClamp, noClamp, noClamp, noClamp, sat, relu}
	return mode{g.IntN(4), g.IntN(4) == 0, clamps[g.IntN(len(clamps))], g.IntN(8) == 0}
}

// pattern gives random bits, or long runs of equal ones, which make ties and carries.
func (g generator) pattern(bits int) uint64 {
	mask := ^uint64(0) >> (64 - bits)
	switch g.IntN(6) {
	case 0:
		return 0
	case 1:
		return (1<<g.IntN(bits) + 1<<g.IntN(bits)) & mask
	case 2:
		return (1<<g.IntN(bits+1) - 1<<g.IntN(bits)) & mask
	case 3:
		return g.Uint64() << g.IntN(bits) & mask
	}
	return g.Uint64() & mask
}

func (g generator) number(f format) uint64 {
	fields := 1 << f.exponent
	field := g.IntN(fields)
	switch g.IntN(5) {
	case 0:
		field = (fields - 2 + g.IntN(5)) % fields
	case 1, 2:
		field = min(max(fields/2+g.IntN(2*f.fraction+4)-f.fraction-2, 0), fields-1)
	case 3:
		// The product of two such is near the ends of the range.
		field = min(max(fields/4+g.IntN(2)*fields/2+g.IntN(f.fraction+2)-f.fraction, 0), fields-1)
	}
	return uint64(g.IntN(2))*f.sign() | uint64(field)<<f.fraction | g.pattern(f.fraction)
}

// opposing gives, half of the time, a number that nearly cancels x.
func (g generator) opposing(f format, x *big.Float) uint64 {
	if g.IntN(2) == 0 {
		return g.number(f)
	}
	return (f.encode(x, mode{}) ^ f.sign() + uint64(g.IntN(3)-1)) & (2*f.sign() - 1)
}
