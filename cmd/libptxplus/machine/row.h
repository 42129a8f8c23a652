// A word for each lane of a warp, and a bit for each.
#pragma once

#include <array>

#include "machine/vector.h"

namespace ptxplus {

constexpr unsigned kLanes = 32;
using Mask = uint32_t;
constexpr Mask kAllLanes = ~Mask{0};
using Values = std::array<uint64_t, kLanes>;

inline unsigned firstOf(Mask lanes) { return __builtin_ctz(lanes); }
inline unsigned countOf(Mask lanes) { return __builtin_popcount(lanes); }

// Iterates over the lanes of a mask: for (unsigned lane : LanesOf{mask}).
struct LanesOf {
  Mask rest;
  LanesOf begin() const { return *this; }
  static LanesOf end() { return {0}; }
  unsigned operator*() const { return firstOf(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator!=(LanesOf other) const { return rest != other.rest; }
};

constexpr unsigned kVectorsInRow = kLanes / kVectorLanes;

// Unrolling keeps a row that is being computed in the processor's registers.
#define FOR_EACH_VECTOR(n) _Pragma("GCC unroll 8") for (unsigned n = 0; n < kVectorsInRow; n++)

struct Row {
  Words vectors[kVectorsInRow];

  uint32_t& operator[](unsigned lane) { return reinterpret_cast<uint32_t*>(vectors)[lane]; }
  uint32_t operator[](unsigned lane) const { return reinterpret_cast<const uint32_t*>(vectors)[lane]; }
};

// Makes a row of function(a, b, ...) for the vectors of some rows.
template <class Function, class... Rows>
[[gnu::always_inline]] inline Row mapRows(Function function, const Rows&... rows) {
  Row result;
  FOR_EACH_VECTOR(n) result.vectors[n] = Words(function(rows.vectors[n]...));
  return result;
}

// The lanes in which such a function gives all ones.
template <class Function, class... Rows>
[[gnu::always_inline]] inline Mask lanesWhere(Function function, const Rows&... rows) {
  Mask lanes = 0;
  FOR_EACH_VECTOR(n) lanes |= signsOf(Words(function(rows.vectors[n]...))) << (n * kVectorLanes);
  return lanes;
}

inline Row filled(uint32_t word) {
  return mapRows([word] { return splat(word); });
}

// Each lane's own number.
[[gnu::always_inline]] inline Row laneNumbers() {
  alignas(Row) static constexpr uint32_t kNumbers[kLanes] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                             11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                             22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  return mapRows([](Words number) { return number; }, reinterpret_cast<const Row&>(kNumbers));
}

// All ones in the lanes of a mask.
[[gnu::always_inline]] inline Row spread(Mask lanes) {
  return mapRows([lanes](Words lane) { return Ints(splat(lanes) << (31 - lane)) < 0; }, laneNumbers());
}

// Gives a in the lanes of a mask, and b in the others.
[[gnu::always_inline]] inline Row chosen(Mask lanes, const Row& a, const Row& b) {
  const auto pick = [lanes](Words lane, Words x, Words y) { return Ints(splat(lanes) << (31 - lane)) < 0 ? x : y; };
  return mapRows(pick, laneNumbers(), a, b);
}

// Changes some lanes of a row.
[[gnu::always_inline]] inline void assign(Row& to, const Row& from, Mask lanes) {
  if (__builtin_expect(lanes == kAllLanes, true)) {
    FOR_EACH_VECTOR(n) to.vectors[n] = from.vectors[n];
  } else {
    const Row merged = chosen(lanes, from, to);
    FOR_EACH_VECTOR(n) to.vectors[n] = merged.vectors[n];
  }
}

// Those of some lanes that have a word.
inline Mask lanesWith(const Row& row, Mask lanes, uint32_t word) {
  return lanes & lanesWhere([word](Words a) { return a == word; }, row);
}

// Calls use for each word that some of the lanes have, with those lanes.
template <class Use>
void eachDistinct(const Row& row, Mask lanes, Use use) {
  while (lanes != 0) {
    const uint32_t word = row[firstOf(lanes)];
    const Mask same = lanesWith(row, lanes, word);
    lanes &= ~same;
    use(word, same);
  }
}

}  // namespace ptxplus
