// A CUtensorMap. Kernels change its fields with plain stores, so the first 60 bytes are laid out as NVIDIA's are, which
// is known from what ptxas makes of tensormap.replace. The rest is our own.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ptxplus {

constexpr unsigned kTensorAxes = 5;
constexpr unsigned kTensorMapAlignment = 64;

enum class TensorElement : uint32_t { u8, u16, u32, s32, u64, s64, f16, f32, flushedF32, f64, bf16 };

struct TensorMap {
  uint64_t address;

  uint32_t : 4;
  uint32_t lastAxis : 3;
  uint32_t element : 4;
  uint32_t interleave : 2;
  // Chunks of 16 bytes are permuted within a span of 16 << swizzle.
  uint32_t swizzle : 2;
  uint32_t fillsWithNaN : 1;
  uint32_t roundsToTf32 : 1;
  uint32_t : 15;

  // These count 16 bytes, from the second axis on. Each has four more bits in strideTops.
  std::array<uint32_t, kTensorAxes - 1> strides;
  uint32_t strideTops;
  std::array<uint32_t, kTensorAxes> lastInTensor;
  // Three bits for each axis: the step between the elements that are copied, less 1.
  uint16_t steps;
  uint8_t : 8;
  std::array<uint8_t, kTensorAxes> lastInBox;

  // The elements are bytes that hold two values, and the first axis counts the values.
  uint16_t countsNibbles;
  // For im2col, and otherwise 0. The corners are those of the window's positions, width first.
  uint16_t pixels;
  std::array<int16_t, kTensorAxes - 2> lowerCorner;
  std::array<int16_t, kTensorAxes - 2> upperCorner;

  uint64_t stride(unsigned axis) const {
    return (uint64_t{strideTops >> 4 * (axis - 1) & 0xf} << 32 | strides[axis - 1]) * 16;
  }
  unsigned step(unsigned axis) const { return (steps >> 3 * axis & 7) + 1; }
  unsigned elementBits() const {
    constexpr std::array<uint8_t, 16> kBits = {8, 16, 32, 32, 64, 64, 16, 32, 32, 64, 16};
    return countsNibbles != 0 ? 4 : kBits[element];
  }
};
static_assert(offsetof(TensorMap, lastInBox) == 0x37 && sizeof(TensorMap) <= 128);

// Where a byte of shared memory is, once its chunk has been permuted by the number of its row of 128 bytes.
inline uint32_t swizzled(uint32_t address, uint32_t span, uint32_t firstRow = 0) {
  return address ^ (((address >> 7) - firstRow) << 4 & (span - 16));
}

}  // namespace ptxplus
