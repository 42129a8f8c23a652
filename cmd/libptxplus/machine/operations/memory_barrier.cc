// mbarrier.arrive.LAYOUT old, [barrier], arrivals, transactions
//
// A barrier in shared memory, in the layouts that ptxas's own code initializes and tests. The highest bit is the phase.
// Counts are kept as negative numbers, and the phase ends when they reach 0.
#include <cstring>

#include "machine/memory.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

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
  return layout.pending.with(state, layout.expected.of(state) | ~layout.expected.mask()) ^ uint64_t { 1 } << 63;
}

}  // namespace

void arriveInMemory(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  eachSpan(e.warp, how.access, addressesAt(e, 2), e.lanes(), [&](const Span& span) {
    for (const unsigned lane : LanesOf{span.lanes}) {
      uint64_t old = 0;
      std::memcpy(&old, span.at(lane), sizeof old);
      const Layout& layout = how.countsBytes ? kCounting : kPlain;
      const uint64_t state = afterArrival(layout, how.drops, old, e.row(4)[lane], e.row(5)[lane]);
      std::memcpy(span.at(lane), &state, sizeof state);
      e.result(0)[lane] = old;
      e.result(1)[lane] = old >> 32;
    }
  });
}

}  // namespace ptxplus::operations
