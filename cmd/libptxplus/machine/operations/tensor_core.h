// The sums of arithmetic/dot.h, for a vector of lanes at once. They use singles, which hold the product of two narrow
// floats exactly.
#pragma once

#include "arithmetic/dot.h"
#include "machine/operations/floats.h"

namespace ptxplus::operations {

// An element of a matrix in each lane. See arithmetic::Factor.
struct Factors {
  Singles value;
  Ints exponent;
};

// The exponent field without its bias, so -127 for a zero or a subnormal number, and 128 for infinity or NaN.
inline Ints storedExponent(Singles x) { return Ints(Words(x) << 1 >> 24) - arithmetic::kF32.bias(); }

// Decodes the elements of one format, and notes whether any is beyond what addProducts can take.
class FactorDecoder {
 public:
  explicit FactorDecoder(const NumberType& type)
      : type_(type), format_(formatOf(type)), leastExponent_(1 - format_.bias()) {}

  // Element n of a word.
  [[gnu::always_inline]] Factors operator()(Words word, unsigned n) {
    const Singles value = valueOf(word >> (n * type_.width));
    const Ints stored = storedExponent(value);
    const Ints exponent = stored > leastExponent_ ? stored : Ints{} + leastExponent_;
    const Ints isZero = value == 0;
    // Within these bounds, a product is neither infinite nor so small that a single would round it.
    extremes_ |= (stored > kWidestExponent || stored < -kWidestExponent) && !isZero;
    return {value, isZero ? Ints{} + arithmetic::kExponentOfZero : exponent};
  }

  // Multiplies some factors by the scale in the lowest byte of a word.
  void scale(Factors* factors, unsigned count, Words word, bool isPower) {
    const Words byte = word & (isPower ? 0xff : 0x7f);
    const Singles by = isPower ? Singles(byte << 23) : singlesOfHalves(byte << 7) * 0x1p8F;
    const Ints byExponent = storedExponent(by);
    extremes_ |= isPower ? byExponent > kWidestScale || byExponent < -kWidestScale : Ints(byte == 0x7f);
    for (Factors* factor = factors; factor != factors + count; factor++) {
      factor->value *= by;
      const Ints exponent = isPower ? factor->exponent + byExponent : storedExponent(factor->value);
      factor->exponent = factor->value == 0 ? Ints{} + arithmetic::kExponentOfZero : exponent;
    }
  }

  bool sawExtremes() const { return signsOf(Words(extremes_)) != 0; }

 private:
  static constexpr int kWidestExponent = 48;
  static constexpr int kWidestScale = 32;

  [[gnu::always_inline]] Singles valueOf(Words x) const {
    if (format_ == arithmetic::kF16) return singlesOfHalves(x);
    const unsigned unused = 32 - type_.padding - format_.bits();
    const Words topmost = x >> type_.padding << (type_.padding + unused);
    if (format_.exponentBits == arithmetic::kF32.exponentBits) return Singles(topmost);
    // The tiny formats fit in a half's place, with another bias.
    const Words magnitude = topmost << 1 >> (32 - format_.bits() + 1);
    const Words asHalf = magnitude << (arithmetic::kF16.fractionBits - format_.fractionBits);
    const auto scale = static_cast<float>(arithmetic::powerOfTwo(arithmetic::kF16.bias() - format_.bias()));
    const Singles value =
        magnitude > static_cast<uint32_t>(format_.largest()) ? Singles{} + NAN : singlesOfHalves(asHalf) * scale;
    return Singles(Words(value) | (topmost & kSignBit));
  }

  const NumberType type_;
  const arithmetic::Format format_;
  const int leastExponent_;
  Ints extremes_{};
};

// The running sum, which may have any value.
inline Factors runningSum(Words bits, bool isHalf) {
  const Singles value = isHalf ? singlesOfHalves(bits) : Singles(bits);
  const Ints stored = storedExponent(value);
  const int least = 1 - (isHalf ? arithmetic::kF16 : arithmetic::kF32).bias();
  return {value, value == 0 ? Ints{} + arithmetic::kExponentOfZero : stored > least ? stored : Ints{} + least};
}

// Adds one batch of products to the running sum, and gives that in the low bits, as its format holds it. No factor may
// be extreme. It sets `doubtful` in the lanes whose running sum is extreme, which the exact routine must compute.
template <unsigned kBatch>
[[gnu::always_inline]] inline Words addProducts(const Factors* a, const Factors* b, const Factors& sum, int alignedBits,
                                                bool inHalves, Ints& doubtful) {
  constexpr int kLeastExponent = -96;
  constexpr int kGreatestExponent = 100;
  Ints largest = sum.exponent;
#pragma GCC unroll 16
  for (unsigned k = 0; k < kBatch; k++) {
    const Ints exponent = a[k].exponent + b[k].exponent;
    largest = exponent > largest ? exponent : largest;
  }
  // Where `largest` is below the least, every product is 0.
  doubtful |= largest > kGreatestExponent || (largest < kLeastExponent && sum.value != 0);
  const Ints inRange = largest < kLeastExponent || largest > kGreatestExponent ? Ints{} : largest;
  const Ints lastPlace = inRange - alignedBits;
  const auto scale = Singles((arithmetic::kF32.bias() - lastPlace) << arithmetic::kF32.fractionBits);

  // Eight terms fit 32 bits. Their totals are added in two parts, which singles hold exactly.
  constexpr unsigned kGroup = std::min(kBatch, 8U);
  const auto cut = [scale](Singles term) { return Words(__builtin_convertvector(term * scale, Ints)); };
  Ints upper{};
  Ints lower{};
#pragma GCC unroll 4
  for (unsigned first = 0; first < kBatch; first += kGroup) {
    Words total = first == 0 ? cut(sum.value) : Words{};
#pragma GCC unroll 8
    for (unsigned k = first; k < first + kGroup; k++) total += cut(a[k].value * b[k].value);
    upper += Ints(total) >> 12;
    lower += Ints(total) & 0xfff;
  }
  const auto power = Singles((arithmetic::kF32.bias() + lastPlace) << arithmetic::kF32.fractionBits);
  const ExactSum total(__builtin_convertvector(upper, Singles) * 0x1p12F, __builtin_convertvector(lower, Singles));
  if (inHalves) return halvesOfSingles(total.toOdd() * power);
  const int dropped = std::max(arithmetic::kF32.fractionBits - alignedBits, 0);
  return Words(total.towardZero() * power) >> dropped << dropped;
}

}  // namespace ptxplus::operations
