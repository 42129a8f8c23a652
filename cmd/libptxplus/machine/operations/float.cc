// Sums, products and comparisons on the host's own floating-point arithmetic.
#include "arithmetic/basic.h"
#include "arithmetic/estimate.h"
#include "machine/operations/floats.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

// The sign bits to flip in the first source and in the addend.
struct Negations {
  explicit Negations(Execution e)
      : first(e.immediate() & kSignBit), addend(static_cast<uint32_t>(e.immediate()) << 31) {}
  uint32_t first;
  uint32_t addend;
};

template <bool kFlushes>
Singles source(Words x, uint32_t negation = 0) {
  return Singles((kFlushes ? flushed(x) : x) ^ negation);
}

template <bool kFlushes>
Words finished(Singles x) {
  return kFlushes ? flushed(canonical(x)) : canonical(x);
}

template <bool kFlushes>
[[gnu::always_inline]] inline void addSingles(Execution e) {
  e.compute<2>([negated = Negations(e)](Words a, Words b) {
    return finished<kFlushes>(source<kFlushes>(a, negated.first) + source<kFlushes>(b, negated.addend));
  });
}

template <bool kFlushes>
[[gnu::always_inline]] inline void multiplySingles(Execution e) {
  e.compute<2>([negated = Negations(e)](Words a, Words b) {
    return finished<kFlushes>(source<kFlushes>(a, negated.first) * source<kFlushes>(b));
  });
}

template <bool kFlushes>
[[gnu::always_inline]] inline void fuseSingles(Execution e) {
  e.compute<3>([negated = Negations(e)](Words a, Words b, Words c) {
    return finished<kFlushes>(
        fused(source<kFlushes>(a, negated.first), source<kFlushes>(b), source<kFlushes>(c, negated.addend)));
  });
}

// It returns whether any lane has a NaN.
template <class Function, size_t... kSource>
[[gnu::always_inline]] inline bool mapDoubles(Execution e, std::array<uint32_t, sizeof...(kSource)> negations,
                                              Function function, std::index_sequence<kSource...>, Row& low, Row& high) {
  const std::array<const Row*, sizeof...(kSource)> lows = {&e.row(2 + 2 * kSource)...};
  const std::array<const Row*, sizeof...(kSource)> highs = {&e.row(3 + 2 * kSource)...};
  Longs nans{};
  FOR_EACH_VECTOR(n) {
    const auto at = [&](size_t i) { return join<Doubles>(lows[i]->vectors[n], highs[i]->vectors[n] ^ negations[i]); };
    const Halves<Doubles> result{function(at(kSource).first...), function(at(kSource).second...)};
    nans |= Longs(isNan(result.first)) | Longs(isNan(result.second));
    low.vectors[n] = lowWords(result);
    high.vectors[n] = highWords(result);
  }
  return signsOf(Words(nans)) != 0;
}

// Which NaN the host passes on depends on how the compiler has ordered the operands. This starts again, so that the
// usual case can keep its rows in the processor's registers.
template <size_t kSources, class Function>
[[gnu::noinline]] void computeWithNans(Execution e, std::array<uint32_t, kSources> negations, Function function) {
  using arithmetic::kF64;
  Row low;
  Row high;
  mapDoubles(e, negations, function, std::make_index_sequence<kSources>(), low, high);
  for (const unsigned lane : LanesOf{e.lanes()}) {
    if (!kF64.isNan(uint64_t{high[lane]} << 32 | low[lane])) continue;
    const auto at = [&](unsigned i) {
      return i < kSources ? e.wide(2 + 2 * i, lane) ^ (static_cast<uint64_t>(negations[i]) << 32) : 0;
    };
    const uint64_t nan = arithmetic::withPayload(kF64, kF64.nan(), {at(0), at(1), at(2)});
    low[lane] = nan;
    high[lane] = nan >> 32;
  }
  e.write(0, low, high);
}

template <size_t kSources, class Function>
[[gnu::always_inline]] inline void computeDoubles(Execution e, std::array<uint32_t, kSources> negations,
                                                  Function function) {
  Row low;
  Row high;
  if (mapDoubles(e, negations, function, std::make_index_sequence<kSources>(), low, high)) {
    return computeWithNans(e, negations, function);
  }
  e.write(0, low, high);
}

// The host's minimum and maximum take -0 and +0 to be equal. These keys order all numbers as integers.
Ints orderOf(Words x) { return Ints(x ^ Words(Ints(x) >> 31) >> 1); }

template <bool kIsMinimum>
[[gnu::always_inline]] inline void chooseSingle(Execution e) {
  e.compute<2>([](Words a, Words b) {
    const Ints isFirst = kIsMinimum ? orderOf(a) < orderOf(b) : orderOf(a) > orderOf(b);
    return canonical(Singles((isFirst && !isNan(Singles(a))) || isNan(Singles(b)) ? a : b));
  });
}

// The orders that pass a comparison.
template <class Vector>
struct Relation {
  explicit Relation(int32_t bits) : less(passes(bits, 0)), equal(passes(bits, 1)), greater(passes(bits, 2)) {}
  static Vector passes(int32_t bits, unsigned order) { return Vector(splat(-(bits >> order & 1))); }

  template <class Floats>
  Vector holds(Floats a, Floats b) const {
    return (Vector(a < b) & less) | (Vector(a == b) & equal) | (Vector(a > b) & greater);
  }

  Vector less;
  Vector equal;
  Vector greater;
};

}  // namespace

void setRounding(Execution e) { setHostRounding(e.immediate()); }

void addSingle(Execution e) { addSingles<false>(e); }
void addFlushed(Execution e) { addSingles<true>(e); }
void multiplySingle(Execution e) { multiplySingles<false>(e); }
void multiplyFlushed(Execution e) { multiplySingles<true>(e); }
void fuseSingle(Execution e) { fuseSingles<false>(e); }
void fuseFlushed(Execution e) { fuseSingles<true>(e); }

void addDouble(Execution e) {
  const Negations negated(e);
  const auto sum = [](Doubles a, Doubles b) { return a + b; };
  computeDoubles<2>(e, {negated.first, negated.addend}, sum);
}

void multiplyDouble(Execution e) {
  const auto product = [](Doubles a, Doubles b) { return a * b; };
  computeDoubles<2>(e, {Negations(e).first, 0}, product);
}

void fuseDouble(Execution e) {
  const Negations negated(e);
  const auto fusion = [](Doubles a, Doubles b, Doubles c) { return fused(a, b, c); };
  computeDoubles<3>(e, {negated.first, 0, negated.addend}, fusion);
}

// A single holds the product of two halves exactly.
void fuseHalves(Execution e) {
  const auto fuse = [](Singles a, Singles b, Singles c) { return Singles(canonical(ExactSum(a * b, c).toOdd())); };
  e.compute<3>([=](Words x, Words y, Words z) {
    const Halves<Singles> a = singlesOfPairs(x);
    const Halves<Singles> b = singlesOfPairs(y);
    const Halves<Singles> c = singlesOfPairs(z);
    return pairsOfSingles({fuse(a.first, b.first, c.first), fuse(a.second, b.second, c.second)});
  });
}

// A single holds the product of two bfloats exactly, unless that is near an end of its range.
void fuseBfloats(Execution e) {
  constexpr uint32_t kUpper = 0xffff'0000;
  const auto fuse = [](Words a, Words b, Words c) {
    return bfloatOf(ExactSum(Singles(a & kUpper) * Singles(b & kUpper), Singles(c & kUpper)).toOdd());
  };
  const auto isExtreme = [](Words a, Words b) {
    const Singles product = magnitudeOf(Singles(a & kUpper) * Singles(b & kUpper));
    return product > 0x1p100F || (product < 0x1p-100F && Singles(a & kUpper) != 0 && Singles(b & kUpper) != 0);
  };
  const Row results =
      mapRows([=](Words a, Words b, Words c) { return fuse(a << 16, b << 16, c << 16) | fuse(a, b, c) << 16; },
              e.row(1), e.row(2), e.row(3));
  const Mask doubtful =
      lanesWhere([=](Words a, Words b) { return isExtreme(a << 16, b << 16) || isExtreme(a, b); }, e.row(1), e.row(2));
  writeUnlessDoubtful(e, results, doubtful, [e](unsigned lane) {
    const auto half = [&](unsigned shift) {
      const auto at = [&](unsigned i) { return e.row(i)[lane] >> shift; };
      return arithmetic::fusedMultiplyAdd(arithmetic::kBf16, at(1), at(2), at(3)) << shift;
    };
    return half(0) | half(16);
  });
}

void saturateSingle(Execution e) {
  e.compute<1>([](Words bits) {
    const auto x = Singles(bits);
    return x > 1 ? Singles{} + 1 : x > 0 ? x : Singles{};
  });
}

void flush(Execution e) {
  const uint32_t exponent = e.immediate();
  const uint32_t magnitude = exponent | (exponent - 1);
  e.compute<1>([=](Words x) { return (x & exponent) == 0 ? x & ~magnitude : x; });
}

void minimumSingle(Execution e) { chooseSingle<true>(e); }
void maximumSingle(Execution e) { chooseSingle<false>(e); }

void compareSingle(Execution e) {
  const Relation<Words> relation(e.immediate());
  e.writeMask(0,
              lanesWhere([&](Words a, Words b) { return relation.holds(Singles(a), Singles(b)); }, e.row(1), e.row(2)));
}

void compareDouble(Execution e) {
  const Relation<Longs> relation(e.immediate());
  const auto holds = [&](Words aLow, Words aHigh, Words bLow, Words bHigh) {
    const auto a = join<Doubles>(aLow, aHigh);
    const auto b = join<Doubles>(bLow, bHigh);
    return highWords(Halves<Longs>{relation.holds(a.first, b.first), relation.holds(a.second, b.second)});
  };
  e.writeMask(0, lanesWhere(holds, e.row(1), e.row(2), e.row(3), e.row(4)));
}

void checkDivision(Execution e) {
  const auto needsCare = [](Words a, Words b) { return arithmetic::divisionNeedsCare(Ints(a), Ints(b)); };
  e.writeMask(0, lanesWhere(needsCare, e.row(1), e.row(2)));
}

}  // namespace ptxplus::operations
