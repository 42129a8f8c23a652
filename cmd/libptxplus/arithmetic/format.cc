#include "arithmetic/format.h"

#include <algorithm>

namespace ptxplus::arithmetic {
namespace {

bool pointsAwayFromZero(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

uint64_t encodeMagnitude(Format format, const Number& number, Mode mode) {
  const uint64_t beyond = mode.finite || format.top == Format::Top::numbers ? format.largest() : format.largest() + 1;
  if (number.kind == Number::Kind::infinite) return beyond;
  if (number.significand == 0) return 0;

  const int lowest = 1 - format.bias();
  const int binade = std::max(number.exponent + leadingBit(number.significand), lowest);
  // The leading one adds itself to the exponent field, and so does a carry out of the rounding.
  const Wide magnitude = (static_cast<Wide>(binade - lowest) << format.fractionBits) +
                         roundedMultiple(number, binade - format.fractionBits, mode.rounding);
  if (magnitude <= format.largest()) return static_cast<uint64_t>(magnitude);
  const bool overflows = mode.rounding == Rounding::nearestEven || pointsAwayFromZero(mode.rounding, number.negative);
  return overflows ? beyond : format.largest();
}

}  // namespace

Wide roundedMultiple(const Number& number, int place, Rounding rounding) {
  const int dropped = place - number.exponent;
  if (number.significand == 0) return 0;
  if (dropped <= 0) return number.significand << -dropped;
  if (dropped > 127) return pointsAwayFromZero(rounding, number.negative) ? 1 : 0;

  const Wide kept = number.significand >> dropped;
  const Wide rest = number.significand - (kept << dropped);
  const Wide half = Wide{1} << (dropped - 1);
  const bool increment = rounding == Rounding::nearestEven ? rest + (kept & 1) > half
                                                           : rest != 0 && pointsAwayFromZero(rounding, number.negative);
  return increment ? kept + 1 : kept;
}

uint64_t encode(Format format, const Number& number, Mode mode) {
  if (number.kind == Number::Kind::nan) return mode.clamp == Clamp::sat ? 0 : format.nan();
  if (number.negative && mode.clamp != Clamp::none) return 0;
  uint64_t magnitude = encodeMagnitude(format, number, mode);
  if (mode.flush) magnitude = format.flushed(magnitude);
  if (mode.clamp == Clamp::sat) magnitude = std::min(magnitude, format.one());
  return number.negative ? format.sign() | magnitude : magnitude;
}

}  // namespace ptxplus::arithmetic
