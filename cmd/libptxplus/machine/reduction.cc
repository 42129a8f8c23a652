#include "machine/reduction.h"

#include <algorithm>

#include "arithmetic/basic.h"
#include "machine/numbers.h"

namespace ptxplus {
namespace {

using wire::Combination;

template <class Word, class Combine>
void updateEach(Update* updates, size_t count, bool locked, Combine combine) {
  Update* const end = updates + count;
  while (updates != end) {
    // Lanes often share a word, which is then read and written once for all of them.
    uint8_t* const place = updates->word;
    auto* word = reinterpret_cast<Word*>(place);
    Word old = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (locked) {
      const Word operand = updates->value;
      Word wanted = combine(old, operand);
      while (!__atomic_compare_exchange_n(word, &old, wanted, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
        wanted = combine(old, operand);
      }
      updates->value = old;
      updates++;
      continue;
    }
    for (; updates != end && updates->word == place; updates++) {
      const Word operand = updates->value;
      updates->value = old;
      old = combine(old, operand);
    }
    __atomic_store_n(word, old, __ATOMIC_RELAXED);
  }
}

template <class Word>
void updateIntegers(const wire::Modifiers& how, Update* updates, size_t count, bool locked) {
  const auto each = [&](auto combine) { updateEach<Word>(updates, count, locked, combine); };
  // Flipping the sign bits makes an unsigned comparison a signed one.
  const Word sign = how.from.isSigned ? Word{1} << (8 * sizeof(Word) - 1) : 0;
  const auto less = [sign](Word a, Word b) { return (a ^ sign) < (b ^ sign); };
  switch (how.combination) {
    case Combination::add:
      return each([](Word old, Word operand) { return old + operand; });
    case Combination::minimum:
      return each([=](Word old, Word operand) { return less(old, operand) ? old : operand; });
    case Combination::maximum:
      return each([=](Word old, Word operand) { return less(old, operand) ? operand : old; });
    case Combination::increment:
      return each([=](Word old, Word operand) { return less(old, operand) ? old + 1 : 0; });
    case Combination::decrement:
      return each([=](Word old, Word operand) { return old == 0 || less(operand, old) ? operand : old - 1; });
    case Combination::bitAnd:
      return each([](Word old, Word operand) { return old & operand; });
    case Combination::bitOr:
      return each([](Word old, Word operand) { return old | operand; });
    case Combination::bitXor:
      return each([](Word old, Word operand) { return old ^ operand; });
    case Combination::exchange:
      return each([](Word, Word operand) { return operand; });
  }
}

uint64_t combineFloats(const wire::Modifiers& how, uint64_t old, uint64_t operand) {
  const arithmetic::Format format = formatOf(how.from);
  return mapElements(
      how.from,
      [&](uint64_t a, uint64_t b) {
        if (how.combination == Combination::add) return arithmetic::add(format, a, b, modeOf(how));
        return (how.combination == Combination::minimum ? arithmetic::minimum : arithmetic::maximum)(format, a, b);
      },
      old, operand);
}

template <class Word, class Float>
void updateFloats(const wire::Modifiers& how, Update* updates, size_t count, bool locked) {
  using arithmetic::bitCast;
  static constexpr arithmetic::Format kFormat = sizeof(Float) == 4 ? arithmetic::kF32 : arithmetic::kF64;
  const bool onHost = how.combination == Combination::add && how.from.elements == 1;
  // The host's sum is the GPU's unless a NaN or a subnormal number is involved.
  const auto isPlain = [](Word x) {
    const Word magnitude = x & kFormat.magnitudeMask();
    return magnitude - kFormat.smallestNormal() <= kFormat.largest() - kFormat.smallestNormal() || magnitude == 0;
  };
  updateEach<Word>(updates, count, locked, [&](Word old, Word operand) -> Word {
    const auto sum = bitCast<Word>(bitCast<Float>(old) + bitCast<Float>(operand));
    return onHost && isPlain(old) && isPlain(operand) && isPlain(sum) ? sum : combineFloats(how, old, operand);
  });
}

}  // namespace

void applyUpdates(const wire::Modifiers& how, Update* updates, size_t count, bool locked) {
  const bool isLong = how.from.width == 64;
  if (isFloat(how.from)) {
    (isLong ? updateFloats<uint64_t, double> : updateFloats<uint32_t, float>)(how, updates, count, locked);
  } else {
    (isLong ? updateIntegers<uint64_t> : updateIntegers<uint32_t>)(how, updates, count, locked);
  }
}

void Deferred::add(const wire::Modifiers& how, const Update* updates, size_t count, bool locked) {
  uint64_t first = empty() ? UINT64_MAX : reach_.start;
  uint64_t end = empty() ? 0 : reach_.start + reach_.size;
  const unsigned bytes = how.from.width * how.from.elements / 8;
  for (size_t i = 0; i < count; i++) {
    const auto address = reinterpret_cast<uint64_t>(updates[i].word);
    first = std::min(first, address);
    end = std::max(end, address + bytes);
  }
  reach_ = {first, end - first};
  locked_ = locked;
  if (empty() || batches_.back().how != &how) batches_.push_back({&how, 0});
  batches_.back().count += count;
  updates_.insert(updates_.end(), updates, updates + count);
}

void Deferred::apply() {
  Update* next = updates_.data();
  for (const Batch& batch : batches_) {
    applyUpdates(*batch.how, next, batch.count, locked_);
    next += batch.count;
  }
  batches_.clear();
  updates_.clear();
  reach_ = {};
}

}  // namespace ptxplus
