// Logic, shifts, and work on bits and bytes.
#include "machine/operations/bits.h"

#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

Words rotatedRight(Words a, uint32_t count) {
  return shiftedRight(a, splat(count)) | shiftedLeft(a, splat(32 - count));
}

// Swaps the neighbouring fields of a width, whose lower ones a mask has.
Words swapped(Words a, unsigned width, uint32_t lower) { return (a >> width & lower) | (a & lower) << width; }

}  // namespace

void bitAnd(Execution e) {
  e.compute<2>([](Words a, Words b) { return a & b; });
}

void bitOr(Execution e) {
  e.compute<2>([](Words a, Words b) { return a | b; });
}

void bitXor(Execution e) {
  e.compute<2>([](Words a, Words b) { return a ^ b; });
}

void bitAndNot(Execution e) {
  e.compute<2>([](Words a, Words b) { return a & ~b; });
}

void bitAndOr(Execution e) {
  e.compute<3>([](Words a, Words b, Words c) { return (a & b) | c; });
}

void bitAndXor(Execution e) {
  e.compute<3>([](Words a, Words b, Words c) { return (a & b) ^ c; });
}

void bitXorThree(Execution e) {
  e.compute<3>([](Words a, Words b, Words c) { return a ^ b ^ c; });
}

void bitSelect(Execution e) {
  e.compute<3>([](Words a, Words b, Words c) { return (a & c) | (b & ~c); });
}

void bitFunction(Execution e) {
  const Words form = splat(e.immediate());
  const auto has = [form](unsigned product) { return Words(Ints(form << (31 - product)) >> 31); };
  e.compute<3>([=](Words a, Words b, Words c) {
    const auto ofLastTwo = [&](unsigned n) {
      return has(n) ^ (has(n + 1) & c) ^ (b & (has(n + 2) ^ (has(n + 3) & c)));
    };
    return ofLastTwo(0) ^ (a & ofLastTwo(4));
  });
}

void shiftLeft(Execution e) {
  e.compute<2>([](Words a, Words count) { return shiftedLeft(a, count); });
}

void shiftRightUnsigned(Execution e) {
  e.compute<2>([](Words a, Words count) { return shiftedRight(a, count); });
}

void shiftRightSigned(Execution e) {
  e.compute<2>([](Words a, Words count) { return shiftedRight(Ints(a), count); });
}

// A count that is negative is a large one, and so leaves nothing.
void shiftLeftHigh(Execution e) {
  e.compute<3>([](Words low, Words high, Words count) {
    return shiftedLeft(high, count) | shiftedRight(low, 32 - count) | shiftedLeft(low, count - 32);
  });
}

void shiftRightLowUnsigned(Execution e) {
  e.compute<3>([](Words low, Words high, Words count) {
    return shiftedRight(low, count) | shiftedLeft(high, 32 - count) | shiftedRight(high, count - 32);
  });
}

void shiftRightLowSigned(Execution e) {
  e.compute<3>([](Words low, Words high, Words count) {
    const Words within = shiftedRight(low, count) | shiftedLeft(high, 32 - count);
    return count >= 32 ? Words(shiftedRight(Ints(high), count - 32)) : within;
  });
}

void mergeFields(Execution e) {
  const uint32_t rotations = e.immediate();
  e.compute<4>([rotations](Words a, Words keptOfA, Words b, Words keptOfB) {
    return (rotatedRight(a, rotations & 0xff) & keptOfA) | (rotatedRight(b, rotations >> 8) & keptOfB);
  });
}

void permuteBytes(Execution e) {
  e.compute<3>([](Words a, Words b, Words selectors) {
    Words result{};
    for (unsigned n = 0; n < 4; n++, selectors >>= 4) {
      const Words topmost = shiftedLeft((selectors & 4) == 0 ? a : b, (~selectors & 3) * 8);
      result |= ((selectors & 8) == 0 ? topmost : Words(Ints(topmost) >> 31)) >> 24 << (8 * n);
    }
    return result;
  });
}

void countOnes(Execution e) { e.compute<1>(onesIn); }

void countLeadingZeros(Execution e) {
  e.compute<1>([](Words a) {
    for (unsigned shift = 1; shift < 32; shift *= 2) a |= a >> shift;
    return onesIn(~a);
  });
}

void reverseBits(Execution e) {
  e.compute<1>([](Words a) {
    a = swapped(swapped(swapped(a, 1, 0x5555'5555), 2, 0x3333'3333), 4, 0x0f0f'0f0f);
    return swapped(swapped(a, 8, 0x00ff'00ff), 16, 0x0000'ffff);
  });
}

void dotProduct(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  e.compute<3>([&how](Words a, Words b, Words sum) {
    for (unsigned n = 0; n * how.from.width < 32; n++) {
      sum += integerElement(a, n, how.from) * integerElement(b, n, how.b);
    }
    return sum;
  });
}

}  // namespace ptxplus::operations
