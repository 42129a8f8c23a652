// Sums, products and comparisons in any format, each rounded once.
#pragma once

#include <initializer_list>

#include "arithmetic/format.h"

namespace ptxplus::arithmetic {

uint64_t add(Format format, uint64_t a, uint64_t b, Mode mode = {});
// The product is multiplied by 2^scale before it is rounded.
uint64_t multiply(Format format, uint64_t a, uint64_t b, Mode mode = {}, int scale = 0);
uint64_t fusedMultiplyAdd(Format format, uint64_t a, uint64_t b, uint64_t c, Mode mode = {});

// Only double precision passes a NaN's payload on: that of the first operand which has one.
uint64_t withPayload(Format format, uint64_t result, std::initializer_list<uint64_t> operands);

enum class Order : uint8_t { less, equal, greater, unordered };

inline Order compare(Format format, uint64_t a, uint64_t b) {
  if (format.isNan(a) || format.isNan(b)) return Order::unordered;
  const auto rank = [format](uint64_t x) {
    const auto magnitude = static_cast<int64_t>(x & format.magnitudeMask());
    return (x & format.sign()) != 0 ? -magnitude : magnitude;
  };
  if (rank(a) == rank(b)) return Order::equal;
  return rank(a) < rank(b) ? Order::less : Order::greater;
}

// These take -0 to be less than +0, and give NaN only if both operands are.
uint64_t minimum(Format format, uint64_t a, uint64_t b);
uint64_t maximum(Format format, uint64_t a, uint64_t b);

}  // namespace ptxplus::arithmetic
