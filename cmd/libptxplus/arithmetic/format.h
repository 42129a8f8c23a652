// Binary floating-point formats, and the one routine that rounds to any of them.
// Nothing in this directory knows the simulator or CUDA. It expects the host's default floating-point environment.
#pragma once

#include <cstdint>
#include <cstring>

#include "wire/messages.h"

namespace ptxplus::arithmetic {

// A number is held in the low bits of a uint64_t. Functions ignore the bits above it, and clear them in results.
struct Format {
  using Top = wire::Top;
  uint8_t exponentBits = 0;
  uint8_t fractionBits = 0;
  Top top = Top::infinityAndNan;

  constexpr unsigned bits() const { return 1 + exponentBits + fractionBits; }
  constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
  constexpr uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  constexpr uint64_t magnitudeMask() const { return sign() - 1; }
  constexpr uint64_t mask() const { return sign() | magnitudeMask(); }
  constexpr uint64_t smallestNormal() const { return uint64_t{1} << fractionBits; }
  constexpr uint64_t one() const { return bias() * smallestNormal(); }
  constexpr uint64_t largest() const {
    if (top == Top::infinityAndNan) return sign() - smallestNormal() - 1;
    return top == Top::numbers ? magnitudeMask() : magnitudeMask() - 1;
  }
  constexpr int exponentOf(uint64_t x) const {
    return static_cast<int>((x & magnitudeMask()) >> fractionBits) - bias();
  }
  constexpr bool isInfinite(uint64_t x) const {
    return top == Top::infinityAndNan && (x & magnitudeMask()) == largest() + 1;
  }
  constexpr bool isNan(uint64_t x) const { return (x & magnitudeMask()) > largest() && !isInfinite(x); }
  // The NaN that a GPU makes.
  constexpr uint64_t nan() const { return bits() == 64 ? 0xfff8000000000000 : magnitudeMask(); }
  // Replaces a subnormal number by the zero of its sign.
  constexpr uint64_t flushed(uint64_t x) const {
    return x & ((x & magnitudeMask()) < smallestNormal() ? sign() : mask());
  }
  constexpr bool operator==(Format other) const {
    return exponentBits == other.exponentBits && fractionBits == other.fractionBits;
  }
};

constexpr Format kF64{11, 52};
constexpr Format kF32{8, 23};
constexpr Format kTf32{8, 10};
constexpr Format kBf16{8, 7};
constexpr Format kF16{5, 10};
constexpr Format kE5m2{5, 2};
constexpr Format kE4m3{4, 3, Format::Top::numbersAndOneNan};
constexpr Format kE3m2{3, 2, Format::Top::numbers};
constexpr Format kE2m3{2, 3, Format::Top::numbers};
constexpr Format kE2m1{2, 1, Format::Top::numbers};

using wire::Clamp;
using wire::Rounding;

struct Mode {
  Rounding rounding = Rounding::nearestEven;
  // Subnormal operands and results count as zeros.
  bool flush = false;
  Clamp clamp = Clamp::none;
  // The largest number stands in for infinity.
  bool finite = false;
};

using Wide = __uint128_t;

// If it is finite, its magnitude is exactly significand * 2^exponent.
struct Number {
  enum class Kind : uint8_t { finite, infinite, nan };
  Kind kind = Kind::finite;
  bool negative = false;
  int exponent = 0;
  Wide significand = 0;

  bool isZero() const { return kind == Kind::finite && significand == 0; }
};

inline Number decode(Format format, uint64_t x, bool flush = false) {
  const bool negative = (x & format.sign()) != 0;
  const uint64_t magnitude = (flush ? format.flushed(x) : x) & format.magnitudeMask();
  if (magnitude > format.largest()) return {format.isNan(x) ? Number::Kind::nan : Number::Kind::infinite, negative};
  // A subnormal number has the exponent of the smallest normal one, and no leading one.
  const uint64_t steps = magnitude < format.smallestNormal() ? 0 : (magnitude >> format.fractionBits) - 1;
  const int exponent = static_cast<int>(steps) + 1 - format.bias() - format.fractionBits;
  return {Number::Kind::finite, negative, exponent, magnitude - (steps << format.fractionBits)};
}

// The position of the leading one of a number that is not 0.
inline int leadingBit(Wide x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  return high != 0 ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll(static_cast<uint64_t>(x));
}

// How many times 2^place a finite number's magnitude is, rounded. The significand and the answer must be below 2^127.
Wide roundedMultiple(const Number& number, int place, Rounding rounding);

// Rounds a number once, and applies the rest of the mode.
uint64_t encode(Format format, const Number& number, Mode mode = {});

template <class To, class From>
To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// For an exponent that a normal double can have.
inline double powerOfTwo(int exponent) { return bitCast<double>((exponent + kF64.bias()) * kF64.smallestNormal()); }

// What to add to a format's exponent field, once it is where a double's is, to give it a double's bias.
constexpr uint64_t exponentGap(Format format) { return (kF64.bias() - format.bias()) * kF64.smallestNormal(); }

// Every format fits a double exactly.
inline double toDouble(Format format, uint64_t x) {
  if (format == kF64) return bitCast<double>(x);
  const uint64_t magnitude = x & format.magnitudeMask();
  const uint64_t sign = (x & format.sign()) << (kF64.bits() - format.bits());
  const auto signedAs = [sign](double value) { return bitCast<double>(bitCast<uint64_t>(value) | sign); };
  if (magnitude > format.largest()) return bitCast<double>(format.isNan(x) ? kF64.nan() : sign | (kF64.largest() + 1));
  if (magnitude < format.smallestNormal()) {
    return signedAs(static_cast<int32_t>(magnitude) * powerOfTwo(1 - format.bias() - format.fractionBits));
  }
  return signedAs(bitCast<double>((magnitude << (kF64.fractionBits - format.fractionBits)) + exponentGap(format)));
}

// Rounds as encode does, but faster where the result is a normal number, whose bits need only be shifted.
inline uint64_t fromDouble(Format format, double x, Mode mode = {}) {
  const auto bits = bitCast<uint64_t>(x);
  const int dropped = kF64.fractionBits - format.fractionBits;
  const bool nearest = mode.rounding == Rounding::nearestEven;
  if (dropped > 0 && mode.clamp == Clamp::none && (nearest || mode.rounding == Rounding::towardZero)) {
    const uint64_t sign = (bits & kF64.sign()) != 0 ? format.sign() : 0;
    if (x == 0) return sign;
    const uint64_t rebiased = (bits & kF64.magnitudeMask()) - exponentGap(format);
    const uint64_t kept = rebiased >> dropped;
    if (kept >= format.smallestNormal() && kept < format.largest()) {
      const uint64_t belowHalf = (uint64_t{1} << (dropped - 1)) - 1;
      return sign | (nearest ? (rebiased + belowHalf + (kept & 1)) >> dropped : kept);
    }
  }
  return encode(format, decode(kF64, bits), mode);
}

}  // namespace ptxplus::arithmetic
