#include "arithmetic/dot.h"

#include <algorithm>
#include <cmath>

namespace ptxplus::arithmetic {
namespace {

// Stands for the exponent of infinity and NaN. With any other added, it is still above those of finite products.
constexpr int kExponentOfSpecials = 1 << 20;

uint64_t roundTotal(const Accumulator& accumulator, double total) {
  // Unlike a true rounding toward zero, this one overflows to infinity.
  if (!(accumulator.format == kF32) || std::abs(total) >= 0x1p128) return fromDouble(accumulator.format, total);
  const int dropped = std::max(kF32.fractionBits - accumulator.alignedBits, 0);
  return fromDouble(kF32, total, {Rounding::towardZero}) >> dropped << dropped;
}

uint64_t addBatch(const Accumulator& accumulator, const Factor* a, const Factor* b, Factor c) {
  int largest = std::max(c.exponent, 1 - kF32.bias());
  for (unsigned k = 0; k < accumulator.batch; k++) largest = std::max(largest, a[k].exponent + b[k].exponent);
  if (largest > kExponentOfSpecials / 2) {
    for (unsigned k = 0; k < accumulator.batch; k++) c.value += a[k].value * b[k].value;
    return fromDouble(accumulator.format, c.value);
  }

  // A double holds each product exactly, and the conversion to an integer cuts it off.
  const int lastPlace = largest - accumulator.alignedBits;
  const double scale = powerOfTwo(-lastPlace);
  auto total = static_cast<int64_t>(c.value * scale);
  for (unsigned k = 0; k < accumulator.batch; k++) total += static_cast<int64_t>(a[k].value * b[k].value * scale);
  return roundTotal(accumulator, static_cast<double>(total) * powerOfTwo(lastPlace));
}

}  // namespace

Factor toFactor(Format format, uint64_t x) {
  const double value = toDouble(format, x);
  if (value == 0) return {value, kExponentOfZero};
  if (!std::isfinite(value)) return {value, kExponentOfSpecials};
  return {value, std::max(format.exponentOf(x), 1 - format.bias())};
}

Factor scaled(Factor factor, uint8_t scale, bool isPower) {
  const int exponent = scale - kF32.bias();
  const double power = scale == UINT8_MAX ? NAN : powerOfTwo(exponent);
  const double value = factor.value * (isPower ? power : toDouble(kE4m3, scale & kE4m3.magnitudeMask()));
  if (value == 0) return {value, kExponentOfZero};
  if (!std::isfinite(value)) return {value, kExponentOfSpecials};
  return {value, isPower ? factor.exponent + exponent : std::ilogb(value)};
}

uint64_t dotProduct(const Accumulator& accumulator, const Factor* a, const Factor* b, unsigned count, Factor c) {
  uint64_t sum = addBatch(accumulator, a, b, c);
  for (unsigned k = accumulator.batch; k < count; k += accumulator.batch) {
    sum = addBatch(accumulator, a + k, b + k, toFactor(accumulator.format, sum));
  }
  return sum;
}

}  // namespace ptxplus::arithmetic
