// How a tensor core adds products, after the bit-accurate model of Microsoft's MMA-Sim: a batch of products and the
// running sum are aligned to the largest exponent among them, cut off there, and added exactly. Only that total is
// rounded: toward zero in single precision, to nearest in half.
#pragma once

#include "arithmetic/format.h"

namespace ptxplus::arithmetic {

// So low that a product with a zero never decides the alignment, however large the other factor is.
constexpr int kExponentOfZero = -1024;

// An element of a matrix, decoded once for all the products that it is in.
struct Factor {
  double value = 0;
  // As the element's own format stores it, so a subnormal number has that of the smallest normal one.
  int exponent = 0;
};

Factor toFactor(Format format, uint64_t x);
// Multiplies by a block's scale, which is an e8m0 if it is a power of two, and otherwise an e4m3 without a sign.
Factor scaled(Factor factor, uint8_t scale, bool isPower);

struct Accumulator {
  Format format = kF32;
  // How many bits below the largest exponent survive the alignment.
  int alignedBits = 0;
  unsigned batch = 0;
};

// Gives c + a[0] * b[0] + ... in the accumulator's format. The count is a multiple of the batch.
uint64_t dotProduct(const Accumulator& accumulator, const Factor* a, const Factor* b, unsigned count, Factor c);

}  // namespace ptxplus::arithmetic
