// What an operation's modifiers mean to the exact arithmetic.
#pragma once

#include "arithmetic/convert.h"
#include "wire/messages.h"

namespace ptxplus {

using wire::NumberType;

inline bool isFloat(const NumberType& type) { return type.exponentBits != 0; }

inline arithmetic::Format formatOf(const NumberType& type) { return {type.exponentBits, type.fractionBits, type.top}; }

inline arithmetic::IntegerType integerOf(const NumberType& type) { return {type.width, type.isSigned}; }

inline arithmetic::Mode modeOf(const wire::Modifiers& how) { return {how.rounding, how.flush, how.clamp, how.finite}; }

inline uint64_t elementMask(const NumberType& type) { return ~uint64_t{0} >> (64 - type.width); }

inline uint64_t elementOf(const NumberType& type, uint64_t word, unsigned n) {
  return (word >> (n * type.width) & elementMask(type)) >> type.padding;
}

// Gives compute(a, b, ...) for each element of some words, in its place.
template <class Compute, class... Word>
uint64_t mapElements(const NumberType& type, Compute compute, Word... words) {
  uint64_t result = 0;
  for (unsigned n = 0; n < type.elements; n++) {
    result |= (compute(elementOf(type, words, n)...) << type.padding & elementMask(type)) << (n * type.width);
  }
  return result;
}

}  // namespace ptxplus
