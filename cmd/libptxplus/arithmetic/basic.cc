#include "arithmetic/basic.h"

#include <utility>

namespace ptxplus::arithmetic {
namespace {

using Kind = Number::Kind;

Number product(const Number& a, const Number& b) {
  const bool negative = a.negative != b.negative;
  if (a.kind == Kind::finite && b.kind == Kind::finite) {
    return {Kind::finite, negative, a.exponent + b.exponent, a.significand * b.significand};
  }
  const bool invalid = a.kind == Kind::nan || b.kind == Kind::nan || a.isZero() || b.isZero();
  return {invalid ? Kind::nan : Kind::infinite, negative};
}

// Moves the leading one up, leaving room for a carry.
Number normalized(Number x) {
  const int shift = 125 - leadingBit(x.significand);
  x.significand <<= shift;
  x.exponent -= shift;
  return x;
}

// What is shifted out leaves a one in the last bit. That is so far below any format's last place that the sum rounds
// as the exact one would.
Wide shiftedSticky(Wide x, int shift) {
  if (shift > 127) return 1;
  const Wide kept = x >> shift;
  return kept << shift == x ? kept : kept | 1;
}

Number sum(Number a, Number b, Rounding rounding) {
  const bool opposite = a.negative != b.negative;
  if (a.kind == Kind::nan || b.kind == Kind::nan) return {Kind::nan};
  if (a.kind == Kind::infinite) return b.kind == Kind::infinite && opposite ? Number{Kind::nan} : a;
  if (b.kind == Kind::infinite) return b;

  const Number cancelled{Kind::finite, rounding == Rounding::down};
  if (a.isZero()) return b.isZero() && opposite ? cancelled : b;
  if (b.isZero()) return a;

  a = normalized(a);
  b = normalized(b);
  if (a.exponent < b.exponent || (a.exponent == b.exponent && a.significand < b.significand)) std::swap(a, b);
  const Wide smaller = shiftedSticky(b.significand, a.exponent - b.exponent);
  a.significand = opposite ? a.significand - smaller : a.significand + smaller;
  return a.significand == 0 ? cancelled : a;
}

// The host's doubles serve for halves. They round only a result that overflows, or whose addend is so much larger than
// the product that it decides the rounding alone.
bool fitsDouble(Format format, Mode mode) { return format == kF16 && mode.rounding == Rounding::nearestEven; }

double widened(uint64_t half, Mode mode) { return toDouble(kF16, mode.flush ? kF16.flushed(half) : half); }

uint64_t extreme(Format format, uint64_t a, uint64_t b, Order wanted) {
  a &= format.mask();
  b &= format.mask();
  const Order order = compare(format, a, b);
  // Equal numbers differ at most in the sign of a zero.
  if (order == Order::equal) return wanted == Order::less ? a | b : a & b;
  if (order != Order::unordered) return order == wanted ? a : b;
  if (!format.isNan(a)) return a;
  return format.isNan(b) ? withPayload(format, format.nan(), {a, b}) : b;
}

}  // namespace

uint64_t withPayload(Format format, uint64_t result, std::initializer_list<uint64_t> operands) {
  if (!(format == kF64) || !format.isNan(result)) return result;
  for (const uint64_t operand : operands) {
    if (format.isNan(operand)) return operand | format.smallestNormal() >> 1;
  }
  return result;
}

uint64_t add(Format format, uint64_t a, uint64_t b, Mode mode) {
  if (fitsDouble(format, mode)) return fromDouble(kF16, widened(a, mode) + widened(b, mode), mode);
  const Number exact = sum(decode(format, a, mode.flush), decode(format, b, mode.flush), mode.rounding);
  return withPayload(format, encode(format, exact, mode), {a, b});
}

uint64_t multiply(Format format, uint64_t a, uint64_t b, Mode mode, int scale) {
  if (fitsDouble(format, mode) && scale == 0) return fromDouble(kF16, widened(a, mode) * widened(b, mode), mode);
  Number exact = product(decode(format, a, mode.flush), decode(format, b, mode.flush));
  exact.exponent += scale;
  return withPayload(format, encode(format, exact, mode), {a, b});
}

uint64_t fusedMultiplyAdd(Format format, uint64_t a, uint64_t b, uint64_t c, Mode mode) {
  if (fitsDouble(format, mode)) return fromDouble(kF16, widened(a, mode) * widened(b, mode) + widened(c, mode), mode);
  const Number term = product(decode(format, a, mode.flush), decode(format, b, mode.flush));
  const Number exact = sum(term, decode(format, c, mode.flush), mode.rounding);
  return withPayload(format, encode(format, exact, mode), {a, b, c});
}

uint64_t minimum(Format format, uint64_t a, uint64_t b) { return extreme(format, a, b, Order::less); }

uint64_t maximum(Format format, uint64_t a, uint64_t b) { return extreme(format, a, b, Order::greater); }

}  // namespace ptxplus::arithmetic
