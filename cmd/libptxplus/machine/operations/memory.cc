// Loads, stores and copies.
#include "machine/memory.h"

#include <cstring>

#include "machine/block.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

constexpr unsigned kWordBytes = sizeof(uint32_t);
constexpr unsigned kQuadWords = 4;

unsigned wordsOf(const wire::Access& access) { return (access.bytes + kWordBytes - 1) / kWordBytes; }

// Whether the lanes of a span are so many bytes apart, one after another.
[[gnu::always_inline]] inline bool hasStride(const Span& span, uint32_t stride) {
  const unsigned first = firstOf(span.lanes);
  const uint32_t start = span.offsets[first] - first * stride;
  const auto fits = [=](Words offset, Words lane) { return offset - lane * stride == start; };
  return (span.lanes & ~lanesWhere(fits, span.offsets, laneNumbers())) == 0;
}

template <class Value>
Value valueAt(const uint8_t* place) {
  Value value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

// Calls use(lane) for each of some lanes. A loop of known length is far faster.
template <class Use>
[[gnu::always_inline]] inline void eachLane(Mask lanes, Use use) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kLanes; lane++) use(lane);
  } else {
    for (const unsigned lane : LanesOf{lanes}) use(lane);
  }
}

// Transposes the 4x4 words that four vectors have in each quad, so that one lane's words become four lanes' word.
[[gnu::always_inline]] inline std::array<Words, kQuadWords> transposedQuads(Words a, Words b, Words c, Words d) {
  const Halves<Words> upper = join<Words>(a, b);
  const Halves<Words> lower = join<Words>(c, d);
  return {shuffleQuads<0, 1, 4, 5>(upper.first, lower.first), shuffleQuads<2, 3, 6, 7>(upper.first, lower.first),
          shuffleQuads<0, 1, 4, 5>(upper.second, lower.second), shuffleQuads<2, 3, 6, 7>(upper.second, lower.second)};
}

// Loads words that all lie in one aligned piece of a row's size, in any order. All of such a piece can be read.
[[gnu::always_inline]] inline bool loadFromOneLine(const Span& span, const uint8_t* base, Row& to) {
  const uint32_t first = span.offsets[firstOf(span.lanes)];
  const uint32_t within = reinterpret_cast<uintptr_t>(base + first) % sizeof(Row);
  const uint32_t start = first - within;
  const auto isOutside = [start](Words offset) { return offset - start >= uint32_t{sizeof(Row)}; };
  if ((span.lanes & lanesWhere(isOutside, span.offsets)) != 0) return false;
  const Row& line = *reinterpret_cast<const Row*>(base + first - within);
  const auto pick = [&](Words offset) { return pickedFrom(line.vectors, (offset - start) / kWordBytes % kLanes); };
  assign(to, mapRows(pick, span.offsets), span.lanes);
  return true;
}

// Loads up to a word for each lane, from so many bytes further on.
template <class Value>
[[gnu::always_inline]] inline void loadRow(const Span& span, size_t further, Row& to) {
  const uint8_t* base = span.base + further;
  if (sizeof(Value) == kWordBytes && span.lanes == kAllLanes && hasStride(span, kWordBytes)) {
    const uint8_t* start = base + span.offsets[0];
    FOR_EACH_VECTOR(n) to.vectors[n] = valueAt<Words>(start + n * sizeof(Words));
  } else if (hasStride(span, 0)) {
    assign(to, filled(valueAt<Value>(base + span.offsets[firstOf(span.lanes)])), span.lanes);
  } else if (sizeof(Value) == kWordBytes && loadFromOneLine(span, base, to)) {
    return;
  } else {
    eachLane(span.lanes, [&](unsigned lane) { to[lane] = valueAt<Value>(base + span.offsets[lane]); });
  }
}

template <class Value>
[[gnu::always_inline]] inline void storeRow(const Span& span, size_t further, const Row& from) {
  uint8_t* base = span.base + further;
  if (sizeof(Value) == kWordBytes && span.lanes == kAllLanes && hasStride(span, kWordBytes)) {
    uint8_t* start = base + span.offsets[0];
    FOR_EACH_VECTOR(n) std::memcpy(start + n * sizeof(Words), &from.vectors[n], sizeof(Words));
  } else {
    eachLane(span.lanes, [&](unsigned lane) { *reinterpret_cast<Value*>(base + span.offsets[lane]) = from[lane]; });
  }
}

// Each lane's 64 bits move at once, since another of the host's threads may be watching them.
void loadLongs(const Span& span, Row& low, Row& high) {
  const uint8_t* base = span.base;
  if (span.lanes == kAllLanes && hasStride(span, sizeof(uint64_t))) {
    const uint8_t* start = span.at(0);
    FOR_EACH_VECTOR(n) {
      const auto quads = [&](unsigned further) {
        return loadQuads([&](unsigned group) { return start + (n * kVectorLanes + group * 4 + further) * 8; });
      };
      const Halves<Words> longs{quads(0), quads(2)};
      low.vectors[n] = lowWords(longs);
      high.vectors[n] = highWords(longs);
    }
  } else if (hasStride(span, 0)) {
    const auto value = valueAt<uint64_t>(span.at(firstOf(span.lanes)));
    assign(low, filled(value), span.lanes);
    assign(high, filled(value >> 32), span.lanes);
  } else {
    eachLane(span.lanes, [&](unsigned lane) {
      const auto value = valueAt<uint64_t>(base + span.offsets[lane]);
      low[lane] = value;
      high[lane] = value >> 32;
    });
  }
}

void storeLongs(const Span& span, const Row& low, const Row& high) {
  uint8_t* base = span.base;
  eachLane(span.lanes, [&](unsigned lane) {
    *reinterpret_cast<uint64_t*>(base + span.offsets[lane]) = uint64_t{high[lane]} << 32 | low[lane];
  });
}

void loadQuadRows(Execution e, const Span& span, unsigned firstWord) {
  const uint8_t* base = span.base + firstWord * kWordBytes;
  if (hasStride(span, 0)) {
    const auto words = valueAt<std::array<uint32_t, kQuadWords>>(base + span.offsets[firstOf(span.lanes)]);
    for (unsigned word = 0; word < kQuadWords; word++) {
      assign(e.result(firstWord + word), filled(words[word]), span.lanes);
    }
    return;
  }
  // The lanes that take no part read what the first does.
  Row offsets;
  assign(offsets, chosen(span.lanes, span.offsets, filled(span.offsets[firstOf(span.lanes)])), kAllLanes);
  Row words[kQuadWords];
  FOR_EACH_VECTOR(n) {
    const auto quads = [&](unsigned lane) {
      return loadQuads([&](unsigned group) { return base + offsets[n * kVectorLanes + group * 4 + lane]; });
    };
    const auto transposed = transposedQuads(quads(0), quads(1), quads(2), quads(3));
    for (unsigned word = 0; word < kQuadWords; word++) words[word].vectors[n] = transposed[word];
  }
  for (unsigned word = 0; word < kQuadWords; word++) assign(e.result(firstWord + word), words[word], span.lanes);
}

void storeQuadRows(Execution e, const Span& span, unsigned firstOperand, unsigned firstWord) {
  const auto row = [&](unsigned word) -> const Row& { return e.row(firstOperand + firstWord + word); };
  // Lane 4g + i has its words in quad g of row i.
  Row quads[kQuadWords];
  FOR_EACH_VECTOR(n) {
    const auto transposed = transposedQuads(row(0).vectors[n], row(1).vectors[n], row(2).vectors[n], row(3).vectors[n]);
    for (unsigned i = 0; i < kQuadWords; i++) quads[i].vectors[n] = transposed[i];
  }
  uint8_t* base = span.base + firstWord * kWordBytes;
  eachLane(span.lanes, [&](unsigned lane) {
    std::memcpy(base + span.offsets[lane], &quads[lane % 4][lane / 4 * 4], kQuadWords * kWordBytes);
  });
}

// Loads into the operation's first operands.
[[gnu::always_inline]] inline void loadSpan(Execution e, const Span& span, unsigned bytes) {
  if (bytes == kWordBytes) return loadRow<uint32_t>(span, 0, e.result(0));
  if (bytes == sizeof(uint8_t)) return loadRow<uint8_t>(span, 0, e.result(0));
  if (bytes == sizeof(uint16_t)) return loadRow<uint16_t>(span, 0, e.result(0));
  const unsigned words = bytes / kWordBytes;
  if (span.space == Space::local) {
    for (unsigned word = 0; word < words; word++) loadRow<uint32_t>(span, word * sizeof(Row), e.result(word));
  } else if (bytes == sizeof(uint64_t)) {
    loadLongs(span, e.result(0), e.result(1));
  } else {
    for (unsigned word = 0; word < words; word += kQuadWords) loadQuadRows(e, span, word);
  }
}

[[gnu::always_inline]] inline void storeSpan(Execution e, const Span& span, unsigned bytes) {
  constexpr unsigned kData = 2;
  if (bytes == kWordBytes) return storeRow<uint32_t>(span, 0, e.row(kData));
  if (bytes == sizeof(uint8_t)) return storeRow<uint8_t>(span, 0, e.row(kData));
  if (bytes == sizeof(uint16_t)) return storeRow<uint16_t>(span, 0, e.row(kData));
  const unsigned words = bytes / kWordBytes;
  if (span.space == Space::local) {
    for (unsigned word = 0; word < words; word++) storeRow<uint32_t>(span, word * sizeof(Row), e.row(kData + word));
  } else if (bytes == sizeof(uint64_t)) {
    storeLongs(span, e.row(kData), e.row(kData + 1));
  } else {
    for (unsigned word = 0; word < words; word += kQuadWords) storeQuadRows(e, span, kData, word);
  }
}

}  // namespace

void load(Execution e) {
  const wire::Access& access = e.modifiers().access;
  eachSpan(e.warp, access, addressesAt(e, wordsOf(access)), e.lanes(), [&](const Span& span) {
    loadSpan(e, span, access.bytes);
    const unsigned first = firstOf(span.lanes);
    if (access.ordered && span.space == Space::global) e.warp.polled(span.at(first), e.row(0)[first]);
  });
}

void store(Execution e) {
  const wire::Access& access = e.modifiers().access;
  eachSpan(e.warp, access, addressesAt(e, 0), e.lanes(), [&](const Span& span) { storeSpan(e, span, access.bytes); });
}

// A GPU reads zeros past the end of a bank, and the compiler does load ahead of a bounds check.
void loadConstant(Execution e) {
  const wire::Access& access = e.modifiers().access;
  const unsigned words = wordsOf(access);
  const unsigned bank = e.first(words + 1);
  Grid& grid = e.warp.block.grid;
  Span span{{}, grid.bankBytes(bank), 0, Space::constant};
  assign(span.offsets, e.row(words), kAllLanes);
  const auto size = static_cast<uint32_t>(std::min<uint64_t>(grid.bank(bank).size, kConstantBankBytes));
  const uint32_t bytes = access.bytes;
  span.lanes = e.lanes() & lanesWhere([=](Words offset) { return offset + bytes <= size; }, span.offsets);
  const auto addressOf = [&](unsigned lane) { return bank * kConstantBankBytes + span.offsets[lane]; };
  const Mask misaligned =
      span.lanes & lanesWhere([=](Words offset) { return (offset & (bytes - 1)) != 0; }, span.offsets);
  if (misaligned != 0) {
    const unsigned lane = firstOf(misaligned);
    badAddress(FaultKind::misalignedAddress, lane, "the misaligned address", addressOf(lane));
  }
  record(e.warp, access, Space::constant, e.lanes(), addressOf);
  if (span.lanes != 0) loadSpan(e, span, bytes);
  if (span.lanes == e.lanes()) return;
  for (unsigned word = 0; word < words; word++) assign(e.result(word), filled(0), e.lanes() & ~span.lanes);
}

void noteConstant(Execution e) {
  record(e.warp, e.modifiers().access, Space::constant, e.lanes(), [e](unsigned) { return e.immediate(); });
}

void missConstant(Execution e) {
  throw LaneFault{FaultKind::unsupported, firstOf(e.lanes()), "a constant that the kernel lacks"};
}

// The data moves at once, and the timing model sees to the waiting. What is not read is filled with zeros.
void copy(Execution e) {
  wire::Access access = e.modifiers().access;
  const Row& counts = e.row(3);
  const Mask reading = e.lanes() & ~lanesWith(counts, kAllLanes, 0);
  std::array<const uint8_t*, kLanes> sources;
  eachSpan(e.warp, access, addressesAt(e, 0), reading,
           [&](const Span& span) { eachLane(span.lanes, [&](unsigned lane) { sources[lane] = span.at(lane); }); });
  access.kind = AccessKind::store;
  access.space = Space::shared;
  const Row zeros{};
  eachSpan(e.warp, access, {e.row(2), zeros, 0, false}, e.lanes(), [&](const Span& span) {
    constexpr unsigned kUsualBytes = 16;
    const Mask usual = access.bytes == kUsualBytes ? lanesWith(counts, span.lanes, kUsualBytes) : 0;
    eachLane(usual, [&](unsigned lane) { std::memcpy(span.at(lane), sources[lane], kUsualBytes); });
    for (const unsigned lane : LanesOf{span.lanes & ~usual}) {
      std::memset(span.at(lane), 0, access.bytes);
      if (counts[lane] != 0) std::memcpy(span.at(lane), sources[lane], std::min<uint32_t>(counts[lane], access.bytes));
    }
  });
}

void isInSpace(Execution e) {
  const Addresses addresses = addressesAt(e, 1);
  const wire::Access& asked = e.modifiers().access;
  const Block& block = e.warp.block;
  Mask inside = 0;
  for (const unsigned lane : LanesOf{e.lanes()}) {
    const Space space = spaceOf(block.grid, addresses.of(lane));
    const uint64_t rank = (addresses.of(lane) - block.grid.kernel.program.table.sharedWindow) >> kRankShift;
    if (space == Space::shared && !asked.inCluster && rank != block.rank) continue;
    inside |= Mask{(space == Space::constant ? Space::global : space) == asked.space} << lane;
  }
  e.writeMask(0, inside);
}

// A prefetch never faults.
void prefetch(Execution e) {
  if (e.warp.issue == nullptr) return;
  const Addresses addresses = addressesAt(e, 0);
  Mask mapped = 0;
  for (const unsigned lane : LanesOf{e.lanes()}) {
    mapped |= Mask{e.warp.executor->mapping(addresses.of(lane)).size > 0} << lane;
  }
  if (mapped == 0) return;
  record(e.warp, e.modifiers().access, Space::global, mapped, [&](unsigned lane) { return addresses.of(lane); });
}

void wait(Execution e) {
  const auto kind = static_cast<WaitKind>(e.immediate());
  // Blocks see each other's accesses in their turns, but the host's threads may be looking too.
  if (kind == WaitKind::fence) std::atomic_thread_fence(std::memory_order_seq_cst);
  if (e.warp.issue != nullptr) e.warp.issue->wait = Wait{kind, e.first(0), e.first(1), e.first(2)};
}

}  // namespace ptxplus::operations
