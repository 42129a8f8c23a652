// The common conversions, on the host's own instructions.
#include "machine/operations/floats.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

using arithmetic::bitCast;
using wire::Rounding;

// Rounds to a whole number. From `whole` on, every number of the format is one.
template <class Bits, class Floats, class Float>
Floats roundedToWhole(Floats x, Rounding rounding, Float whole) {
  const Bits sign = Bits(x) & Bits(-Floats{});
  const auto magnitude = Floats(Bits(x) ^ sign);
  Floats result = magnitude < whole ? magnitude + whole - whole : magnitude;
  if (rounding != Rounding::nearestEven) {
    const Floats down = result > magnitude ? result - 1 : result;
    const Floats up = result < magnitude ? result + 1 : result;
    result = rounding == Rounding::towardZero ? down : (rounding == Rounding::up ? sign == 0 : sign != 0) ? up : down;
  }
  return Floats(Bits(result) | sign);
}

// Writes two rows with the doubles that function(n) gives for each vector.
template <class Function>
[[gnu::always_inline]] inline void writeDoubles(Execution e, Function function) {
  Row low;
  Row high;
  FOR_EACH_VECTOR(n) {
    const Halves<Doubles> doubles = function(n);
    low.vectors[n] = lowWords(doubles);
    high.vectors[n] = highWords(doubles);
  }
  e.write(0, low, high);
}

template <class Float>
Float floatOfLong(Execution e, uint64_t x) {
  return e.modifiers().from.isSigned ? static_cast<Float>(static_cast<int64_t>(x)) : static_cast<Float>(x);
}

Ints truncated(Singles x) { return __builtin_convertvector(x, Ints); }
Singles singlesOf(Words x) { return __builtin_convertvector(Ints(x), Singles); }

}  // namespace

void signedToSingle(Execution e) { e.compute<1>(singlesOf); }

// Only the sum rounds.
void unsignedToSingle(Execution e) {
  e.compute<1>([](Words x) { return singlesOf(x >> 16) * 0x1p16F + singlesOf(x & 0xffff); });
}

// The word becomes the low bits of 2^52.
void integerToDouble(Execution e) {
  const uint32_t bias = e.modifiers().from.isSigned ? kSignBit : 0;
  const Row& integers = e.row(2);
  writeDoubles(e, [&](unsigned n) {
    const auto sums = join<Doubles>(integers.vectors[n] ^ bias, splat(bitCast<uint64_t>(0x1p52) >> 32));
    return Halves<Doubles>{sums.first - (0x1p52 + bias), sums.second - (0x1p52 + bias)};
  });
}

void longToSingle(Execution e) {
  Row singles;
  for (unsigned lane = 0; lane < kLanes; lane++) {
    singles[lane] = bitCast<uint32_t>(floatOfLong<float>(e, e.wide(1, lane)));
  }
  e.write(0, singles);
}

void longToDouble(Execution e) {
  e.computeEachLane([e](unsigned lane) { return bitCast<uint64_t>(floatOfLong<double>(e, e.wide(2, lane))); });
}

void singleToSigned(Execution e) {
  e.compute<1>([](Words bits) {
    const auto x = Singles(bits);
    const Ints inRange = truncated(magnitudeOf(x) < 0x1p31F ? x : Singles{});
    return x >= 0x1p31F ? Ints{} + INT32_MAX : x <= -0x1p31F ? Ints{} + INT32_MIN : inRange;
  });
}

void singleToUnsigned(Execution e) {
  e.compute<1>([](Words bits) {
    const auto x = Singles(bits);
    const Singles inRange = x > 0 && x < 0x1p32F ? x : Singles{};
    const Ints isLarge = inRange >= 0x1p31F;
    return Words(truncated(isLarge ? inRange - 0x1p31F : inRange)) | (Words(isLarge) & kSignBit) | Words(x >= 0x1p32F);
  });
}

void doubleToInteger(Execution e) {
  const arithmetic::IntegerType type = integerOf(e.modifiers().to);
  const double past = arithmetic::powerOfTwo(type.isSigned ? type.bits - 1 : type.bits);
  const double least = type.isSigned ? -past : 0;
  e.computeEachLane([&](unsigned lane) -> uint64_t {
    const uint64_t bits = e.wide(2, lane);
    const auto x = bitCast<double>(bits);
    if (x >= least && x < past) return x < 0x1p63 ? static_cast<int64_t>(x) : static_cast<uint64_t>(x);
    return arithmetic::toInteger(type, arithmetic::kF64, bits, {Rounding::towardZero});
  });
}

void roundSingle(Execution e) {
  const auto rounding = static_cast<Rounding>(e.immediate());
  e.compute<1>([rounding](Words x) { return canonical(roundedToWhole<Words>(Singles(x), rounding, 0x1p23F)); });
}

void roundDouble(Execution e) {
  const auto rounded = [rounding = static_cast<Rounding>(e.immediate())](Doubles x) {
    return isNan(x) ? Doubles(Longs{} + arithmetic::kF64.nan()) : roundedToWhole<Longs>(x, rounding, 0x1p52);
  };
  writeDoubles(e, [&](unsigned n) {
    const Halves<Doubles> x = doublesAt(e.row(2), e.row(3), n);
    return Halves<Doubles>{rounded(x.first), rounded(x.second)};
  });
}

// In these two the host keeps a NaN's sign and the top of its payload, as a GPU does.

void singleToDouble(Execution e) {
  const Row& singles = e.row(2);
  writeDoubles(e, [&](unsigned n) { return widened(Singles(singles.vectors[n])); });
}

void doubleToSingle(Execution e) {
  e.compute<2>([](Words low, Words high) { return narrowed(join<Doubles>(low, high)); });
}

void halfToSingle(Execution e) {
  e.compute<1>([](Words x) { return canonical(singlesOfHalves(x)); });
}

void singlesToHalves(Execution e) {
  e.compute<2>([](Words high, Words low) { return halfOf(Singles(high)) << 16 | halfOf(Singles(low)); });
}

void singlesToBfloats(Execution e) {
  e.compute<2>([](Words high, Words low) { return bfloatOf(Singles(high)) << 16 | bfloatOf(Singles(low)); });
}

}  // namespace ptxplus::operations
