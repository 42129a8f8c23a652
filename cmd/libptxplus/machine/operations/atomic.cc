// atom and red. They take effect lane after lane.
#include <cstring>

#include "machine/block.h"
#include "machine/memory.h"
#include "machine/operations/operations.h"
#include "machine/reduction.h"

namespace ptxplus::operations {
namespace {

constexpr unsigned kMostWords = 4;
using Updates = std::array<Update, kLanes * kMostWords>;

// As in the PTX manual, each word of a vector is atomic by itself.
size_t listUpdates(Execution e, const Span& span, unsigned firstOperand, Updates& updates) {
  const wire::Modifiers& how = e.modifiers();
  Update* next = updates.data();
  const Row& first = e.row(firstOperand);
  if (how.access.bytes == sizeof(uint32_t)) {
    for (const unsigned lane : LanesOf{span.lanes}) *next++ = {span.at(lane), first[lane]};
  } else if (how.from.width == 64) {
    for (const unsigned lane : LanesOf{span.lanes}) *next++ = {span.at(lane), e.wide(firstOperand, lane)};
  } else {
    for (const unsigned lane : LanesOf{span.lanes}) {
      for (unsigned n = 0; n * sizeof(uint32_t) < how.access.bytes; n++) {
        *next++ = {span.at(lane) + n * sizeof(uint32_t), e.row(firstOperand + n)[lane]};
      }
    }
  }
  return next - updates.data();
}

// The host's threads may be working on the same word of managed or mapped memory.
bool needsLock(Execution e, const Span& span) { return span.space == Space::global && e.warp.block.grid.sharesMemory; }

void notePoll(Execution e, const Span& span) {
  const unsigned first = firstOf(span.lanes);
  if (span.space == Space::global) e.warp.polled(span.at(first), e.row(0)[first]);
}

template <class Word>
Word compareAndSwapWord(uint8_t* place, Word expected, Word wanted, bool locked) {
  auto* word = reinterpret_cast<Word*>(place);
  if (locked) {
    __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    return expected;
  }
  const Word old = *word;
  if (old == expected) *word = wanted;
  return old;
}

using Quad = std::array<uint32_t, kMostWords>;

Quad quadAt(Execution e, unsigned operand, unsigned lane) {
  return {e.row(operand)[lane], e.row(operand + 1)[lane], e.row(operand + 2)[lane], e.row(operand + 3)[lane]};
}

// An exchange of 128 bits is atomic among the GPU's threads only.
void swapQuads(Execution e, bool compares) {
  constexpr unsigned kFirstValue = kMostWords + 2;
  eachSpan(e.warp, e.modifiers().access, addressesAt(e, kMostWords), e.lanes(), [&](const Span& span) {
    for (const unsigned lane : LanesOf{span.lanes}) {
      Quad old;
      std::memcpy(old.data(), span.at(lane), sizeof old);
      const Quad wanted = quadAt(e, compares ? kFirstValue + kMostWords : kFirstValue, lane);
      if (!compares || old == quadAt(e, kFirstValue, lane)) std::memcpy(span.at(lane), wanted.data(), sizeof wanted);
      for (unsigned n = 0; n < kMostWords; n++) e.result(n)[lane] = old[n];
    }
    notePoll(e, span);
  });
}

}  // namespace

void atomic(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  const unsigned words = how.access.bytes / sizeof(uint32_t);
  eachSpan(e.warp, how.access, addressesAt(e, words), e.lanes(), [&](const Span& span) {
    Updates updates;
    applyUpdates(how, updates.data(), listUpdates(e, span, words + 2, updates), needsLock(e, span));
    const unsigned wordsInUpdate = how.from.width == 64 ? 2 : 1;
    for (unsigned n = 0; n < words; n++) {
      Row& result = e.result(n);
      const Update* update = &updates[n / wordsInUpdate];
      for (const unsigned lane : LanesOf{span.lanes}) {
        result[lane] = update->value >> (n % wordsInUpdate * 32);
        update += words / wordsInUpdate;
      }
    }
    notePoll(e, span);
  });
}

void reduce(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  eachSpan(e.warp, how.access, addressesAt(e, 0), e.lanes(), [&](const Span& span) {
    Updates updates;
    const size_t count = listUpdates(e, span, 2, updates);
    if (span.space == Space::global) {
      e.warp.executor->reduce(how, updates.data(), count);
    } else {
      applyUpdates(how, updates.data(), count, false);
    }
  });
}

void compareAndSwap(Execution e) {
  const wire::Access& access = e.modifiers().access;
  if (access.bytes == sizeof(Quad)) return swapQuads(e, true);
  eachSpan(e.warp, access, addressesAt(e, access.bytes / sizeof(uint32_t)), e.lanes(), [&](const Span& span) {
    const bool locked = needsLock(e, span);
    for (const unsigned lane : LanesOf{span.lanes}) {
      if (access.bytes == sizeof(uint32_t)) {
        e.result(0)[lane] = compareAndSwapWord(span.at(lane), e.row(3)[lane], e.row(4)[lane], locked);
      } else {
        const uint64_t old = compareAndSwapWord(span.at(lane), e.wide(4, lane), e.wide(6, lane), locked);
        e.result(0)[lane] = old;
        e.result(1)[lane] = old >> 32;
      }
    }
    notePoll(e, span);
  });
}

void exchangeQuad(Execution e) { swapQuads(e, false); }

}  // namespace ptxplus::operations
