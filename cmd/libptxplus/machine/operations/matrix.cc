// Matrix products, D = A * B + C, with the fragments that the PTX manual draws.
//
// Lane 4g+t holds elements of row g, or g+8, of A and D, and of column g of B. Of A and B it has the t-th of every four
// words along the line, and of D the columns 2t and 2t+1. Each lane computes its own elements of D, so for each term it
// needs one word of A and one of B from other lanes. A Gatherer fetches those, a vector of lanes at a time.
#include <algorithm>

#include "arithmetic/basic.h"
#include "machine/operations/bits.h"
#include "machine/operations/operations.h"
#include "machine/operations/tensor_core.h"

namespace ptxplus::operations {
namespace {

// The first operand of each matrix.
constexpr unsigned kA = 4;
constexpr unsigned kB = 8;
constexpr unsigned kC = 12;
constexpr unsigned kMetadata = 16;
constexpr unsigned kSelector = 17;
constexpr unsigned kScalesOfA = 16;
constexpr unsigned kScalesOfB = 17;
constexpr unsigned kScaleSelector = 18;

constexpr unsigned kFragmentWords = 4;
// The most words along a line of A, and the most terms of a sum of floats or bytes.
constexpr unsigned kLineWords = 16;
constexpr unsigned kMostTerms = 64;

using Results = std::array<Row, kFragmentWords>;

void writeResults(Execution e, const Results& results) {
  for (unsigned n = 0; n < kFragmentWords; n++) e.write(n, results[n]);
}

// The words that some lanes need for one element of D each.
class Gatherer {
 public:
  explicit Gatherer(Execution e)
      : e_(e),
        product_(e.modifiers().product),
        width_(e.modifiers().from.width),
        halves_(product_.rows / 8),
        words_(product_.depth * width_ / 32) {}

  unsigned halves() const { return halves_; }
  unsigned words() const { return words_; }

  // The words of each lane's row, in the upper or the lower half of A.
  [[gnu::always_inline]] void ofA(unsigned half, unsigned vector, Words* line) const {
    for (unsigned word = 0; word < words_; word += 4) {
      const Words four = e_.row(kA + word / 4 * halves_ + half).vectors[vector];
      line[word] = shuffleQuads<0, 0, 0, 0>(four, four);
      line[word + 1] = shuffleQuads<1, 1, 1, 1>(four, four);
      line[word + 2] = shuffleQuads<2, 2, 2, 2>(four, four);
      line[word + 3] = shuffleQuads<3, 3, 3, 3>(four, four);
    }
  }

  // The words of each lane's even or odd column of B. They are the same for every vector.
  [[gnu::always_inline]] void ofB(unsigned odd, Words* line) const {
    const Words column = laneNumbers().vectors[0] % 4 * 2 + odd;
    for (unsigned word = 0; word < words_; word++) {
      line[word] = pickedFrom(e_.row(kB + word / 4).vectors, column * 4 + word % 4);
    }
  }

  // Takes the place of ofB where A is sparse. It gives the elements of B that the row's metadata picks, packed as A's
  // are. Four bits of the metadata pick two of four elements, or one of two that have 32 bits.
  void ofSparseB(unsigned odd, unsigned half, unsigned vector, Words* line) const {
    const Row& metadata = e_.row(kMetadata);
    const unsigned selector = e_.row(kSelector)[0] % 2;
    const Words lane = laneNumbers().vectors[vector];
    const unsigned inWord = 32 / width_;
    const unsigned picks = width_ == 32 ? 1 : 2;
    std::fill_n(line, words_, Words{});
    for (unsigned k = 0; k < product_.depth; k++) {
      const unsigned chunk = k / picks;
      const unsigned holder = width_ == 8 ? chunk / 8 * 2 + half : 2 * selector + chunk / 4;
      const unsigned shift = (width_ == 8 ? chunk % 8 * 4 : half * 16 + chunk % 4 * 4) + k % picks * 2;
      const Words pick = pickedFrom(metadata.vectors, lane / 4 * 4 + holder) >> shift & 3;
      const Words index = picks == 2 ? 4 * chunk + pick : 2 * chunk + pick / 2;
      const Words word = index >> __builtin_ctz(inWord);
      // All that a chunk can pick from is in one register.
      const Words picked = pickedFrom(e_.row(kB + word[0] / 4).vectors, (lane % 4 * 2 + odd) * 4 + word % 4);
      const Words element = shiftedRight(picked, (index & (inWord - 1)) * width_) & UINT32_MAX >> (32 - width_);
      line[k / inWord] |= element << (k % inWord * width_);
    }
  }

  // The selector has, from its lowest bit on, A's first byte and its pair of lanes, and B's first byte and its lane.
  Words scalesOfA(unsigned half, unsigned vector) const {
    const uint32_t selector = e_.row(kScaleSelector)[0];
    const Words holder = laneNumbers().vectors[vector] / 4 * 4 + (selector >> 2 & 1) * 2 + half;
    return pickedFrom(e_.row(kScalesOfA).vectors, holder) >> (selector & 3) * 8;
  }
  Words scalesOfB(unsigned odd) const {
    const uint32_t selector = e_.row(kScaleSelector)[0];
    const Words holder = (laneNumbers().vectors[0] % 4 * 2 + odd) * 4 + (selector >> 5 & 3);
    return pickedFrom(e_.row(kScalesOfB).vectors, holder) >> (selector >> 3 & 3) * 8;
  }

 private:
  const Execution e_;
  const wire::Product& product_;
  const unsigned width_;
  const unsigned halves_;
  const unsigned words_;
};

// A lane's part of a row or a column: its words, and its elements once they are decoded.
template <class Element>
struct Line {
  Words words[kLineWords];
  Element elements[kMostTerms];
  // A byte for each part, if the product is scaled.
  Words scales;
};

void applyScales(Line<Factors>& line, Words scales, FactorDecoder& decode, const wire::Product& product) {
  line.scales = scales;
  const unsigned count = product.depth / product.scales;
  for (unsigned part = 0; part < product.scales; part++) {
    decode.scale(line.elements + part * count, count, scales >> 8 * part, product.scalesArePowers);
  }
}

// Computes each element of D by dot(row, column, c), which has C's element in the low bits.
template <class Element, class DecodeA, class DecodeB, class Dot>
[[gnu::always_inline]] inline void multiplyMatrices(Execution e, unsigned elementsInWord, DecodeA& decodeA,
                                                    DecodeB& decodeB, Dot dot) {
  const wire::Modifiers& how = e.modifiers();
  const Gatherer gatherer(e);
  const auto decodeLine = [&](Line<Element>& line, auto& decode) {
    Element* next = line.elements;
    for (unsigned word = 0; word < gatherer.words(); word++) {
      for (unsigned n = 0; n < elementsInWord; n++) *next++ = decode(line.words[word], n);
    }
  };
  Line<Element> row;
  Line<Element> columns[2];
  for (unsigned odd = 0; odd < 2 && !how.product.sparse; odd++) {
    gatherer.ofB(odd, columns[odd].words);
    decodeLine(columns[odd], decodeB);
    if constexpr (std::is_same_v<Element, Factors>) {
      if (how.product.scales != 0) applyScales(columns[odd], gatherer.scalesOfB(odd), decodeB, how.product);
    }
  }
  Results results{};
  for (unsigned half = 0; half < gatherer.halves(); half++) {
    for (unsigned vector = 0; vector < kVectorsInRow; vector++) {
      gatherer.ofA(half, vector, row.words);
      decodeLine(row, decodeA);
      if constexpr (std::is_same_v<Element, Factors>) {
        if (how.product.scales != 0) applyScales(row, gatherer.scalesOfA(half, vector), decodeA, how.product);
      }
      for (unsigned odd = 0; odd < 2; odd++) {
        if (how.product.sparse) {
          gatherer.ofSparseB(odd, half, vector, columns[odd].words);
          decodeLine(columns[odd], decodeB);
        }
        const unsigned inC = (2 * half + odd) * how.c.width;
        const unsigned inD = (2 * half + odd) * how.to.width;
        const Words c = e.row(kC + inC / 32).vectors[vector] >> inC % 32;
        results[inD / 32].vectors[vector] |= dot(row, columns[odd], c) << inD % 32;
      }
    }
  }
  writeResults(e, results);
}

arithmetic::Factor factorOf(const Line<Factors>& line, const NumberType& type, const wire::Product& product,
                            unsigned lane, unsigned k) {
  const unsigned inWord = 32 / type.width;
  const arithmetic::Factor factor = toFactor(formatOf(type), elementOf(type, line.words[k / inWord][lane], k % inWord));
  if (product.scales == 0) return factor;
  return scaled(factor, line.scales[lane] >> 8 * (k * product.scales / product.depth), product.scalesArePowers);
}

// One lane's sum by the exact routine.
uint32_t dotExactly(const wire::Modifiers& how, const Line<Factors>& row, const Line<Factors>& column, uint32_t c,
                    unsigned lane) {
  std::array<arithmetic::Factor, kMostTerms> a;
  std::array<arithmetic::Factor, kMostTerms> b;
  for (unsigned k = 0; k < how.product.depth; k++) {
    a[k] = factorOf(row, how.from, how.product, lane, k);
    b[k] = factorOf(column, how.b, how.product, lane, k);
  }
  const arithmetic::Accumulator accumulator{formatOf(how.to), how.product.alignedBits, how.product.batch};
  return dotProduct(accumulator, a.data(), b.data(), how.product.depth, toFactor(formatOf(how.c), c));
}

// Sums of narrow floats, as a tensor core makes them.
class FloatDot {
 public:
  explicit FloatDot(const wire::Modifiers& how) : decodeA(how.from), decodeB(how.b), how_(how) {}

  FactorDecoder decodeA;
  FactorDecoder decodeB;

  Words operator()(const Line<Factors>& row, const Line<Factors>& column, Words c) const {
    switch (how_.product.batch) {
      case 4:
        return inBatchesOf<4>(row, column, c);
      case 8:
        return inBatchesOf<8>(row, column, c);
      case 16:
        return inBatchesOf<16>(row, column, c);
      case 32:
        return inBatchesOf<32>(row, column, c);
      default:
        return inBatchesOf<64>(row, column, c);
    }
  }

 private:
  template <unsigned kBatch>
  Words inBatchesOf(const Line<Factors>& row, const Line<Factors>& column, Words c) const {
    Words sum = c;
    Ints doubtful{};
    for (unsigned k = 0; k < how_.product.depth; k += kBatch) {
      const Factors running = runningSum(sum, (k == 0 ? how_.c : how_.to).width == 16);
      sum = addProducts<kBatch>(row.elements + k, column.elements + k, running, how_.product.alignedBits,
                                how_.to.width == 16, doubtful);
    }
    const bool sawExtremes = decodeA.sawExtremes() || decodeB.sawExtremes();
    for (const unsigned lane : LanesOf{sawExtremes ? (1U << kVectorLanes) - 1 : signsOf(Words(doubtful))}) {
      sum[lane] = dotExactly(how_, row, column, c[lane], lane);
    }
    return sum;
  }

  const wire::Modifiers& how_;
};

// In Volta's m8n8k4, lanes 4n to 4n+3 and 4n+16 to 4n+19 multiply matrices of their own. The first four have rows and
// columns 0 to 3.
Words quadPairLane(Words member, Words line, Words within) { return (member & 0xc) + line / 4 * 16 + within; }

// Half-precision element i of the fragment that starts at an operand, from some lanes.
Words halfFrom(Execution e, unsigned operand, Words lanes, Words i) {
  const Words word = i >= 2 ? pickedFrom(e.row(operand + 1).vectors, lanes) : pickedFrom(e.row(operand).vectors, lanes);
  return shiftedRight(word, i % 2 * 16) & 0xffff;
}

void gatherQuadPairLine(Execution e, unsigned operand, Words member, Words index, bool isInOneLane,
                        FactorDecoder& decode, Line<Factors>& line) {
  line.words[0] = line.words[1] = Words{};
  for (unsigned k = 0; k < 4; k++) {
    const Words holders = quadPairLane(member, index, isInOneLane ? index % 4 : splat(k));
    const Words element = halfFrom(e, operand, holders, isInOneLane ? splat(k) : index % 4);
    line.words[k / 2] |= element << (k % 2 * 16);
    line.elements[k] = decode(element, 0);
  }
}

// The lanes that hold the k-th factors of a sum of doubles.
template <class Lane>
Lane holderOfDoubleA(Lane lane, unsigned k) {
  return lane / 4 * 4 + k % 4;
}

template <class Lane>
Lane holderOfDoubleB(Lane lane, unsigned odd, unsigned k) {
  return (lane % 4 * 2 + odd) * 4 + k % 4;
}

// Computes both of a lane's sums again, because the host may pass on another NaN than a GPU would.
void multiplyDoublesExactly(Execution e, unsigned lane, Results& results) {
  for (unsigned odd = 0; odd < 2; odd++) {
    uint64_t sum = e.wide(kC + 2 * odd, lane);
    for (unsigned k = 0; k < e.modifiers().product.depth; k++) {
      const uint64_t a = e.wide(kA + k / 4 * 2, holderOfDoubleA(lane, k));
      const uint64_t b = e.wide(kB + k / 4 * 2, holderOfDoubleB(lane, odd, k));
      sum = fusedMultiplyAdd(arithmetic::kF64, a, b, sum, modeOf(e.modifiers()));
    }
    results[2 * odd][lane] = sum;
    results[2 * odd + 1][lane] = sum >> 32;
  }
}

}  // namespace

void multiplyFloatMatrices(Execution e) {
  FloatDot dot(e.modifiers());
  multiplyMatrices<Factors>(e, 32 / e.modifiers().from.width, dot.decodeA, dot.decodeB, std::cref(dot));
}

void multiplyQuadPairs(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  const bool inHalves = how.to.width == 16;
  const unsigned count = inHalves ? 4 : 2;
  FloatDot dot(how);
  Line<Factors> a;
  Line<Factors> b;
  Results results{};
  for (unsigned vector = 0; vector < kVectorsInRow; vector++) {
    const Words lane = laneNumbers().vectors[vector];
    for (unsigned n = 0; n < count; n++) {
      const unsigned i = how.product.step * count + n;
      const Words row = lane / 16 * 4 + (inHalves ? lane % 4 : (lane & 1) + (i & 2));
      const Words column = inHalves ? splat(i) : (lane & 2) + (i & 5);
      // The row is the same for all of a lane's results.
      if (n == 0) gatherQuadPairLine(e, kA, lane, row, how.product.rowsInLanes, dot.decodeA, a);
      gatherQuadPairLine(e, kB, lane, column, how.product.columnsInLanes, dot.decodeB, b);
      const Words c = how.c.width == 16 ? halfFrom(e, kC, quadPairLane(lane, row, row % 4), column % 4)
                                        : e.row(kC + n).vectors[vector];
      results[n * how.to.width / 32].vectors[vector] |= dot(a, b, c) << n * how.to.width % 32;
    }
  }
  writeResults(e, results);
}

void multiplyIntegerMatrices(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  // A word of bits counts as one element.
  const bool ofBits = how.from.width == 1;
  const unsigned inWord = ofBits ? 1 : 32 / how.from.width;
  const unsigned terms = ofBits ? how.product.depth / 32 : how.product.depth;
  const auto decodeA = [&](Words word, unsigned n) { return ofBits ? word : integerElement(word, n, how.from); };
  const auto decodeB = [&](Words word, unsigned n) { return ofBits ? word : integerElement(word, n, how.b); };
  multiplyMatrices<Words>(e, inWord, decodeA, decodeB, [&](const Line<Words>& row, const Line<Words>& column, Words c) {
    const bool isExclusive = how.combination == wire::Combination::bitXor;
    Words products{};
    for (unsigned k = 0; k < terms; k++) {
      const Words a = row.elements[k];
      const Words b = column.elements[k];
      products += ofBits ? onesIn(isExclusive ? a ^ b : a & b) : a * b;
    }
    const Words sum = c + products;
    const Ints overflows = Ints((sum ^ c) & (sum ^ products)) < 0;
    return how.finite ? (overflows ? (c >> 31) + INT32_MAX : sum) : sum;
  });
}

// Each term is a fused multiply-add.
void multiplyDoubleMatrices(Execution e) {
  const unsigned depth = e.modifiers().product.depth;
  Results results;
  Mask nans = 0;
  for (unsigned odd = 0; odd < 2; odd++) {
    FOR_EACH_VECTOR(n) {
      const Words lane = laneNumbers().vectors[n];
      const auto from = [e](unsigned operand, Words lanes) {
        return join<Doubles>(pickedFrom(e.row(operand).vectors, lanes), pickedFrom(e.row(operand + 1).vectors, lanes));
      };
      Halves<Doubles> sum = doublesAt(e.row(kC + 2 * odd), e.row(kC + 2 * odd + 1), n);
      for (unsigned k = 0; k < depth; k++) {
        const Halves<Doubles> a = from(kA + k / 4 * 2, holderOfDoubleA(lane, k));
        const Halves<Doubles> b = from(kB + k / 4 * 2, holderOfDoubleB(lane, odd, k));
        sum = {fused(a.first, b.first, sum.first), fused(a.second, b.second, sum.second)};
      }
      results[2 * odd].vectors[n] = lowWords(sum);
      results[2 * odd + 1].vectors[n] = highWords(sum);
      nans |= signsOf(nanLanes(sum)) << (n * kVectorLanes);
    }
  }
  for (const unsigned lane : LanesOf{nans}) multiplyDoublesExactly(e, lane, results);
  writeResults(e, results);
}

}  // namespace ptxplus::operations
