// The special function unit. No bit-exact model of it is public, so these round the true value to nearest, which is
// within the error that the PTX manual gives.
#pragma once

#include "arithmetic/format.h"

namespace ptxplus::arithmetic {

using wire::Estimate;

// In double precision it reads and gives only the high word.
uint64_t estimate(Estimate function, Format format, uint64_t x, Mode mode = {});

// Whether a / b in single precision is outside the range where an estimate and Newton's steps give it exactly. It takes
// the bits of two floats as signed integers, or vectors of those.
template <class Bits>
auto divisionNeedsCare(Bits a, Bits b) {
  const Bits dividend = (a >> kF32.fractionBits & 0xff) - kF32.bias();
  const Bits divisor = (b >> kF32.fractionBits & 0xff) - kF32.bias();
  // A remainder's last bit is 47 places below the dividend's first, and must not underflow.
  const auto remainderFits = dividend >= -102 && dividend <= 127;
  const auto reciprocalIsNormal = divisor >= -125 && divisor <= 124;
  const auto quotientIsNormal = dividend - divisor >= -124 && dividend - divisor <= 126;
  return !(remainderFits && reciprocalIsNormal && quotientIsNormal);
}

}  // namespace ptxplus::arithmetic
