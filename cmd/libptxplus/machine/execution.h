// What an operation sees while it runs. It is two pointers, so it is passed in registers.
#pragma once

#include <utility>

#include "machine/code.h"
#include "machine/warp.h"

namespace ptxplus {

class Execution {
 public:
  Execution(const Operation& operation, Warp& warp) : warp(warp), operation_(operation) {}

  Warp& warp;

  // The lanes to write. There is at least one.
  Mask lanes() const { return warp.lanes; }
  int32_t immediate() const { return operation_.immediate; }
  const wire::Modifiers& modifiers() const { return *operation_.modifiers; }

  // These take the index of an operand, and give all 32 lanes, whether they take part or not.
  const Row& row(unsigned i) const {
    const uintptr_t number = operation_.operands[i];
    // A predicted branch is faster here than indexing, because the load of the row need not wait for it.
    const uintptr_t origin = number < wire::kFirstPoolRow ? reinterpret_cast<uintptr_t>(warp.rows()) : warp.poolOrigin;
    return *reinterpret_cast<const Row*>(origin + number * sizeof(Row));  // NOLINT(performance-no-int-to-ptr)
  }
  Mask mask(unsigned i) const { return warp.masks[operation_.operands[i]]; }
  // A lane's 64 bits of two rows.
  uint64_t wide(unsigned i, unsigned lane) const { return uint64_t{row(i + 1)[lane]} << 32 | row(i)[lane]; }
  // The word of the first lane that takes part.
  uint32_t first(unsigned i) const { return row(i)[firstOf(lanes())]; }

  Row& result(unsigned i) const { return warp.rows()[operation_.operands[i]]; }
  // These change only the lanes that take part.
  [[gnu::always_inline]] void write(unsigned i, const Row& value) const { assign(result(i), value, lanes()); }
  [[gnu::always_inline]] void write(unsigned i, const Row& low, const Row& high) const {
    write(i, low);
    write(i + 1, high);
  }
  void writeMask(unsigned i, Mask value) const {
    const unsigned index = operation_.operands[i];
    const Mask merged = (value & lanes()) | (warp.masks[index] & ~lanes());
    warp.masks[index] = merged;
    warp.masks[index ^ 1] = ~merged;
  }

  // Writes the first operand with function(a, b, ...) on the vectors of those that follow it.
  template <unsigned kSources, class Function>
  [[gnu::always_inline]] void compute(Function function) const {
    write(0, mapped(function, std::make_index_sequence<kSources>()));
  }

  // Writes the first two operands with the 64 bits that function(lane) gives.
  template <class Function>
  void computeEachLane(Function function) const {
    Row low{};
    Row high{};
    for (const unsigned lane : LanesOf{lanes()}) {
      const uint64_t value = function(lane);
      low[lane] = value;
      high[lane] = value >> 32;
    }
    write(0, low, high);
  }

 private:
  template <class Function, size_t... kSource>
  [[gnu::always_inline]] Row mapped(Function function, std::index_sequence<kSource...>) const {
    return mapRows(function, row(1 + kSource)...);
  }

  const Operation& operation_;
};

}  // namespace ptxplus
