// The special function unit, with the results of arithmetic/estimate.h: the true values, rounded to nearest. Series in
// double precision give those, except in the rare lane that they leave too near the middle between two floats.
#include "arithmetic/estimate.h"

#include "machine/operations/floats.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

using wire::Estimate;

constexpr double kLn2 = 0.693147180559945309417;
constexpr double kTurn = 6.28318530717958647693;
// Each series below is within 2^-42 of its function.
constexpr double kTolerance = 0x1p-40;

// The coefficients that term(n, previous) gives, after a first one.
template <size_t kTerms, class Term>
constexpr std::array<double, kTerms> series(double first, Term term) {
  std::array<double, kTerms> coefficients{first};
  for (size_t n = 1; n < kTerms; n++) coefficients[n] = term(static_cast<double>(n), coefficients[n - 1]);
  return coefficients;
}

// 2^x in powers of x, log2((1 + x) / (1 - x)) / x in those of x^2, and sin(x turns) / x in those of x^2.
constexpr auto kExp2 = series<12>(1, [](double n, double previous) { return previous * kLn2 / n; });
constexpr auto kLog2 = series<9>(2 / kLn2, [](double n, double) { return 2 / kLn2 / (2 * n + 1); });
constexpr auto kSine =
    series<10>(kTurn, [](double n, double previous) { return -previous * kTurn * kTurn / (2 * n * (2 * n + 1)); });

template <size_t kTerms>
[[gnu::always_inline]] inline Doubles polynomial(const std::array<double, kTerms>& coefficients, Doubles x) {
  Doubles sum = Doubles{} + coefficients[kTerms - 1];
#pragma GCC unroll 16
  for (size_t n = kTerms - 1; n > 0; n--) sum = fused(sum, x, Doubles{} + coefficients[n - 1]);
  return sum;
}

// Adding this rounds a number to a whole one, which is then in the sum's low bits.
constexpr double kRounder = 0x1.8p52;
constexpr uint64_t kDoubleSign = uint64_t{1} << 63;

Doubles doubleMagnitude(Doubles x) { return Doubles(Longs(x) & ~kDoubleSign); }

Doubles exp2Of(Doubles x) {
  constexpr double kBeyondFloats = 200;
  x = x > kBeyondFloats ? Doubles{} + kBeyondFloats : x;
  x = x < -kBeyondFloats ? Doubles{} - kBeyondFloats : x;
  const Doubles whole = x + kRounder;
  return polynomial(kExp2, x - (whole - kRounder)) * Doubles((Longs(whole) + 1023) << 52);
}

// It leaves to the exact routine all but the positive, finite numbers.
Doubles log2Of(Doubles x) {
  const auto rootOfHalf = arithmetic::bitCast<uint64_t>(0.70710678118654752440);
  const Longs biased = (Longs(x) - rootOfHalf + arithmetic::kF64.one()) >> 52;
  const Doubles exponent = Doubles(biased + arithmetic::bitCast<uint64_t>(kRounder)) - (kRounder + 1023);
  const auto nearOne = Doubles(Longs(x) - ((biased - 1023) << 52));
  const Doubles ratio = (nearOne - 1) / (nearOne + 1);
  return x > 0 && x < INFINITY ? exponent + ratio * polynomial(kLog2, ratio * ratio) : Doubles{} + NAN;
}

Doubles withinHalfTurn(Doubles turns) {
  const Doubles reduced = doubleMagnitude(turns) < 0x1p50 ? turns - (turns + kRounder - kRounder) : Doubles{} + NAN;
  return doubleMagnitude(turns) <= 0.5 ? turns : reduced;
}

Doubles sineOf(Doubles turns) {
  const Doubles x = withinHalfTurn(turns);
  const auto half = Doubles((Longs(x) & kDoubleSign) | arithmetic::bitCast<uint64_t>(0.5));
  const Doubles folded = doubleMagnitude(x) > 0.25 ? half - x : x;
  return folded * polynomial(kSine, folded * folded);
}

Doubles cosineOf(Doubles turns) { return sineOf(0.25 - doubleMagnitude(withinHalfTurn(turns))); }

Doubles inverseRootOf(Doubles x) { return 1 / squareRoot(x); }

template <Doubles (*kFunction)(Doubles)>
void estimateInDoubles(Execution e) {
  const Row& arguments = e.row(1);
  Row results;
  Mask doubtful = 0;
  FOR_EACH_VECTOR(n) {
    const Halves<Doubles> x = widened(Singles(flushed(arguments.vectors[n])));
    const Halves<Doubles> y{kFunction(x.first), kFunction(x.second)};
    const auto rounded = [&y](double factor) { return narrowed({y.first * factor, y.second * factor}); };
    const Singles result = rounded(1 - kTolerance);
    doubtful |= signsOf(Words(result != rounded(1 + kTolerance))) << (n * kVectorLanes);
    results.vectors[n] = flushed(Words(result));
  }
  writeUnlessDoubtful(e, results, doubtful, [e](unsigned lane) {
    return arithmetic::estimate(e.modifiers().estimate, arithmetic::kF32, e.row(1)[lane], modeOf(e.modifiers()));
  });
}

Words flushedHighWord(Words high) { return (high & 0x7ff0'0000) == 0 ? high & kSignBit : high; }

}  // namespace

void estimateSingle(Execution e) {
  switch (e.modifiers().estimate) {
    case Estimate::reciprocal:
      return e.compute<1>([](Words x) { return flushed(canonical(1 / Singles(flushed(x)))); });
    case Estimate::root:
      return e.compute<1>([](Words x) { return canonical(squareRoot(Singles(flushed(x)))); });
    case Estimate::inverseRoot:
      return estimateInDoubles<inverseRootOf>(e);
    case Estimate::exp2:
      return estimateInDoubles<exp2Of>(e);
    case Estimate::log2:
      return estimateInDoubles<log2Of>(e);
    case Estimate::sine:
      return estimateInDoubles<sineOf>(e);
    default:
      return estimateInDoubles<cosineOf>(e);
  }
}

void estimateHighWord(Execution e) {
  const bool takesRoot = e.modifiers().estimate == Estimate::inverseRoot;
  e.compute<1>([takesRoot](Words high) {
    const auto of = [takesRoot](Doubles x) { return 1 / (takesRoot ? squareRoot(x) : x); };
    const auto x = join<Doubles>(Words{}, flushedHighWord(high));
    const Halves<Doubles> y{of(x.first), of(x.second)};
    return nanLanes(y) != 0 ? splat(kSingleNan) : flushedHighWord(highWords(y));
  });
}

}  // namespace ptxplus::operations
