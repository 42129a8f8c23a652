#include "machine/memory_barrier.h"

#include <cstring>

namespace ptxplus {
namespace {

constexpr uint64_t kPhase = uint64_t{1} << 63;

// A field of a barrier. Arrivals are kept as negative numbers, and the phase ends when the counts reach 0.
struct Counter {
  unsigned shift;
  unsigned bits;

  uint64_t mask() const { return (uint64_t{1} << bits) - 1; }
  uint64_t of(uint64_t state) const { return state >> shift & mask(); }
  uint64_t with(uint64_t state, uint64_t value) const {
    return (state & ~(mask() << shift)) | (value & mask()) << shift;
  }
  uint64_t plus(uint64_t state, uint64_t amount) const { return with(state, of(state) + amount); }
};

struct Layout {
  Counter expected;
  Counter pending;
  Counter transactions;
};

// sm_80 to sm_89, and sm_90 on.
constexpr Layout kPlain{{0, 30}, {32, 31}, {0, 0}};
constexpr Layout kCounting{{1, 20}, {43, 20}, {21, 21}};

uint64_t afterArrival(const Layout& layout, bool drops, uint64_t state, uint64_t arrivals, uint64_t transactions) {
  if (drops) state = layout.expected.plus(state, arrivals);
  state = layout.transactions.plus(layout.pending.plus(state, arrivals), transactions);
  if (layout.pending.of(state) != 0 || layout.transactions.of(state) != 0) return state;
  // The count of pending arrivals may be the wider one, so the negative number is extended.
  const uint64_t expected = layout.expected.of(state) | ~layout.expected.mask();
  return layout.pending.with(state, expected) ^ kPhase;
}

}  // namespace

uint64_t arriveAt(Cluster& cluster, uint8_t* barrier, const wire::Modifiers& how, uint64_t arrivals, uint64_t bytes) {
  uint64_t old = 0;
  std::memcpy(&old, barrier, sizeof old);
  const uint64_t state = afterArrival(how.countsBytes ? kCounting : kPlain, how.drops, old, arrivals, bytes);
  std::memcpy(barrier, &state, sizeof state);
  if (((old ^ state) & kPhase) != 0) cluster.endedPhases++;
  return old;
}

void complete(Cluster& cluster, const BulkCopy& copy) {
  wire::Modifiers how;
  how.countsBytes = true;
  for (uint8_t* barrier : copy.barriers) arriveAt(cluster, barrier, how, 0, -uint64_t{copy.bytes});
}

}  // namespace ptxplus
