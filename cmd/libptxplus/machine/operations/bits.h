// Work on bits that several operations share.
#pragma once

#include "machine/vector.h"

namespace ptxplus::operations {

inline Words onesIn(Words a) {
  a -= a >> 1 & 0x5555'5555;
  a = (a & 0x3333'3333) + (a >> 2 & 0x3333'3333);
  return ((a + (a >> 4)) & 0x0f0f'0f0f) * 0x0101'0101 >> 24;
}

// Element n of a word's integers, extended to 32 bits.
inline Words integerElement(Words word, unsigned n, const wire::NumberType& type) {
  const Words topmost = word << (32 - (n + 1) * type.width);
  return type.isSigned ? Words(Ints(topmost) >> (32 - type.width)) : topmost >> (32 - type.width);
}

}  // namespace ptxplus::operations
