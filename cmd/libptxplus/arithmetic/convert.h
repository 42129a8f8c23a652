// Conversions between floating-point formats and integers, as PTX's cvt defines them.
#pragma once

#include "arithmetic/format.h"

namespace ptxplus::arithmetic {

struct IntegerType {
  uint8_t bits = 32;
  bool isSigned = true;

  // The value of the low bits of x.
  constexpr __int128_t read(uint64_t x) const {
    const unsigned unused = 64 - bits;
    if (isSigned) return static_cast<int64_t>(x << unused) >> unused;
    return x << unused >> unused;
  }
  // The nearest value that the type holds, extended to 64 bits.
  constexpr uint64_t saturated(__int128_t x) const {
    const __int128_t past = __int128_t{1} << (isSigned ? bits - 1 : bits);
    const __int128_t least = isSigned ? -past : 0;
    if (x < least) return static_cast<uint64_t>(least);
    return static_cast<uint64_t>(x < past ? x : past - 1);
  }
};

// Of the two formats, only f32 is ever flushed.
uint64_t convert(Format to, Format from, uint64_t x, Mode mode = {});
uint64_t fromInteger(Format to, __int128_t value, Mode mode = {});
// It saturates. NaN gives 0, unless either type has 64 bits: then it gives the integer with only its top bit set.
uint64_t toInteger(IntegerType to, Format from, uint64_t x, Mode mode = {});
uint64_t roundToIntegral(Format format, uint64_t x, Mode mode = {});

}  // namespace ptxplus::arithmetic
