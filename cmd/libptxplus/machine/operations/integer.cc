// Sums, products and comparisons of integers.
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

template <Longs (*kMultiply)(Longs, Longs)>
[[gnu::always_inline]] inline void multiplyWide(Execution e) {
  const Row& a = e.row(2);
  const Row& b = e.row(3);
  const Row& addendLow = e.row(4);
  const Row& addendHigh = e.row(5);
  Row low;
  Row high;
  FOR_EACH_VECTOR(n) {
    const auto x = join<Longs>(a.vectors[n], a.vectors[n]);
    const auto y = join<Longs>(b.vectors[n], b.vectors[n]);
    const auto addend = join<Longs>(addendLow.vectors[n], addendHigh.vectors[n]);
    const Halves<Longs> sum{kMultiply(x.first, y.first) + addend.first, kMultiply(x.second, y.second) + addend.second};
    low.vectors[n] = lowWords(sum);
    high.vectors[n] = highWords(sum);
  }
  e.write(0, low, high);
}

template <class Vector>
[[gnu::always_inline]] inline void lesser(Execution e) {
  e.compute<2>([](Words a, Words b) { return Vector(a) < Vector(b) ? Vector(a) : Vector(b); });
}

template <class Vector>
[[gnu::always_inline]] inline void greater(Execution e) {
  e.compute<2>([](Words a, Words b) { return Vector(a) > Vector(b) ? Vector(a) : Vector(b); });
}

}  // namespace

void add(Execution e) {
  e.compute<2>([](Words a, Words b) { return a + b; });
}

void addThree(Execution e) {
  e.compute<3>([](Words a, Words b, Words c) { return a + b + c; });
}

// A comparison's all ones are -1, here and below.
void addCarry(Execution e) {
  const auto sum = [](Words a, Words b, Words carries) { return a + b - carries; };
  e.write(0, mapRows(sum, e.row(1), e.row(2), spread(e.mask(3))));
}

void addForCarry(Execution e) {
  const Row& a = e.row(2);
  const Row& b = e.row(3);
  const Row& c = e.row(4);
  const Mask fits = lanesWhere([](Words x, Words y, Words z) { return x + y >= x && x + y + z >= z; }, a, b, c);
  e.write(0, mapRows([](Words x, Words y, Words z) { return x + y + z; }, a, b, c));
  e.writeMask(1, ~fits);
}

void subtract(Execution e) {
  e.compute<2>([](Words a, Words b) { return a - b; });
}

void addWide(Execution e) {
  const Row low = mapRows([](Words a, Words b) { return a + b; }, e.row(2), e.row(4));
  const auto carried = [](Words a, Words b, Words sum, Words term) { return a + b - Words(sum < term); };
  e.write(0, low, mapRows(carried, e.row(3), e.row(5), low, e.row(2)));
}

void subtractWide(Execution e) {
  const Row low = mapRows([](Words a, Words b) { return a - b; }, e.row(2), e.row(4));
  const auto borrowed = [](Words a, Words b, Words x, Words y) { return a - b + Words(x < y); };
  e.write(0, low, mapRows(borrowed, e.row(3), e.row(5), e.row(2), e.row(4)));
}

void multiplyAdd(Execution e) {
  e.compute<3>([](Words a, Words b, Words c) { return a * b + c; });
}

void multiplyWideUnsigned(Execution e) { multiplyWide<unsignedProducts>(e); }
void multiplyWideSigned(Execution e) { multiplyWide<signedProducts>(e); }

void minimumUnsigned(Execution e) { lesser<Words>(e); }
void minimumSigned(Execution e) { lesser<Ints>(e); }
void maximumUnsigned(Execution e) { greater<Words>(e); }
void maximumSigned(Execution e) { greater<Ints>(e); }

void equal(Execution e) {
  e.writeMask(0, lanesWhere([](Words a, Words b) { return a == b; }, e.row(1), e.row(2)));
}

void lessUnsigned(Execution e) {
  e.writeMask(0, ~lanesWhere([](Words a, Words b) { return a >= b; }, e.row(1), e.row(2)));
}

void lessSigned(Execution e) {
  e.writeMask(0, lanesWhere([](Words a, Words b) { return Ints(a) < Ints(b); }, e.row(1), e.row(2)));
}

}  // namespace ptxplus::operations
