// What the host's floating-point arithmetic needs in order to give a GPU's bits.
#pragma once

#include "machine/execution.h"
#include "machine/numbers.h"

namespace ptxplus::operations {

constexpr uint32_t kSignBit = 0x8000'0000;
constexpr uint32_t kSingleExponent = 0x7f80'0000;
constexpr uint32_t kSingleNan = 0x7fff'ffff;

template <class Floats>
auto isNan(Floats x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

inline Singles magnitudeOf(Singles x) { return Singles(Words(x) & ~kSignBit); }

// Replaces any NaN by the GPU's own.
inline Words canonical(Singles x) { return isNan(x) ? splat(kSingleNan) : Words(x); }

inline Words flushed(Words x) { return (x & kSingleExponent) == 0 ? x & kSignBit : x; }

// A sum rounded to nearest, and what that has lost, exactly.
struct ExactSum {
  ExactSum(Singles a, Singles b) : sum(a + b) {
    const Singles ofB = sum - a;
    error = (a - (sum - ofB)) + (b - ofB);
  }

  // An infinite sum has no error, although that is computed as NaN.
  Ints isInexact() const { return error < 0 || error > 0; }
  Singles towardZero() const { return Singles(Ints(sum) + (isInexact() & Ints(Words(error) ^ Words(sum)) >> 31)); }
  // With a last bit of 1 if it is inexact. Rounding this to a format two bits shorter rounds the true sum once.
  Singles toOdd() const { return Singles(Ints(towardZero()) | (isInexact() & 1)); }

  Singles sum;
  Singles error;
};

// These round to nearest, and give the GPU's NaN.

inline Words halfOf(Singles x) { return isNan(x) ? splat(0x7fff) : halvesOfSingles(x); }

inline Words bfloatOf(Singles x) {
  const auto bits = Words(x);
  return isNan(x) ? splat(0x7fff) : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The doubles of two rows, in one vector's lanes.
inline Halves<Doubles> doublesAt(const Row& low, const Row& high, unsigned vector) {
  return join<Doubles>(low.vectors[vector], high.vectors[vector]);
}

// All ones in the lanes where either half has a NaN.
inline Words nanLanes(Halves<Doubles> x) {
  return highWords(Halves<Longs>{Longs(isNan(x.first)), Longs(isNan(x.second))});
}

// Replaces the lanes that the vector instructions may have got wrong by exact(lane). They are rare, so this is kept out
// of the way of the others.
template <class Exact>
[[gnu::noinline]] void writeMended(Execution e, Row row, Mask doubtful, Exact exact) {
  for (const unsigned lane : LanesOf{doubtful & e.lanes()}) row[lane] = exact(lane);
  e.write(0, row);
}

template <class Exact>
[[gnu::always_inline]] inline void writeUnlessDoubtful(Execution e, const Row& row, Mask doubtful, Exact exact) {
  if ((doubtful & e.lanes()) == 0) return e.write(0, row);
  writeMended(e, mapRows([](Words x) { return x; }, row), doubtful, exact);
}

}  // namespace ptxplus::operations
