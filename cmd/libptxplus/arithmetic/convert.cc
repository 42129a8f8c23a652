#include "arithmetic/convert.h"

namespace ptxplus::arithmetic {
namespace {

// A conversion between single and double precision keeps a NaN's sign and the top of its payload.
uint64_t convertNan(Format to, Format from, uint64_t x) {
  const uint64_t fraction = x & (from.smallestNormal() - 1);
  const int shift = to.fractionBits - from.fractionBits;
  const uint64_t payload = shift >= 0 ? fraction << shift : fraction >> -shift;
  const uint64_t quiet = (to.largest() + 1) | to.smallestNormal() >> 1;
  return ((x & from.sign()) != 0 ? to.sign() : 0) | quiet | payload;
}

}  // namespace

uint64_t convert(Format to, Format from, uint64_t x, Mode mode) {
  const bool keepsPayload = (to == kF64 && from == kF32) || (to == kF32 && from == kF64);
  if (keepsPayload && from.isNan(x) && mode.clamp == Clamp::none) return convertNan(to, from, x);
  const double value = toDouble(from, mode.flush && from == kF32 ? from.flushed(x) : x);
  mode.flush = mode.flush && to == kF32;
  return fromDouble(to, value, mode);
}

uint64_t fromInteger(Format to, __int128_t value, Mode mode) {
  return encode(to, {Number::Kind::finite, value < 0, 0, static_cast<Wide>(value < 0 ? -value : value)}, mode);
}

uint64_t toInteger(IntegerType to, Format from, uint64_t x, Mode mode) {
  const Number number = decode(from, x, mode.flush && from == kF32);
  if (number.kind == Number::Kind::nan) {
    if (to.bits < 64 && from.bits() < 64) return 0;
    return static_cast<uint64_t>(to.read(uint64_t{1} << (to.bits - 1)));
  }
  const bool huge = number.kind == Number::Kind::infinite || number.exponent > 64;
  const auto magnitude = static_cast<__int128_t>(huge ? Wide{1} << 64 : roundedMultiple(number, 0, mode.rounding));
  return to.saturated(number.negative ? -magnitude : magnitude);
}

uint64_t roundToIntegral(Format format, uint64_t x, Mode mode) {
  Number number = decode(format, x, mode.flush && format == kF32);
  if (number.kind == Number::Kind::finite && number.exponent < 0) {
    number.significand = roundedMultiple(number, 0, mode.rounding);
    number.exponent = 0;
  }
  return encode(format, number, mode);
}

}  // namespace ptxplus::arithmetic
