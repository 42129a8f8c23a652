// The copies of the tensor memory accelerator: plain bytes, a box of a tensor, or the pixels of a convolution's window.
#include <cstring>

#include "machine/copier.h"
#include "machine/memory.h"
#include "machine/operations/operations.h"
#include "tensor_map.h"

namespace ptxplus::operations {
namespace {

// Operands of both operations. Copier reads the rest.
constexpr unsigned kOtherAddress = 2;
constexpr unsigned kSizeOrOffsets = 5;
constexpr unsigned kCoordinates = 6;

using Coordinates = std::array<int64_t, kTensorAxes>;

TensorMap readMap(Execution e) {
  const unsigned lane = firstOf(e.lanes());
  const uint64_t address = e.wide(kOtherAddress, lane);
  const auto require = [&](bool condition, FaultKind kind, const char* what) {
    if (!condition) badAddress(kind, lane, what, address);
  };
  require(address % kTensorMapAlignment == 0, FaultKind::misalignedAddress, "the misaligned tensor map");
  TensorMap map;
  for (size_t done = 0; done < sizeof map; done += sizeof(uint64_t)) {
    std::memcpy(reinterpret_cast<uint8_t*>(&map) + done,
                locate(e.warp, Space::global, lane, address + done, sizeof(uint64_t)), sizeof(uint64_t));
  }
  const wire::Bulk& bulk = e.modifiers().bulk;
  const unsigned rowBits = (map.lastInBox[0] + 1) * map.elementBits();
  const unsigned spanBits = 8 * Copier::kChunkBytes << map.swizzle;
  const bool isValid = map.address != 0 && map.address % Copier::kChunkBytes == 0 && rowBits != 0 &&
                       rowBits % (8 * Copier::kChunkBytes) == 0 && (map.swizzle == 0 || rowBits <= spanBits);
  require(isValid, FaultKind::illegalInstruction, "the invalid tensor map");
  require(map.lastAxis + 1 == bulk.axes && (map.pixels != 0) == bulk.gathersPixels, FaultKind::illegalInstruction,
          "a copy of another rank or mode than that of the tensor map");
  require(map.interleave == 0, FaultKind::unsupported,
          "an interleaved layout, which is not simulated, in the tensor map");
  require(map.swizzle == 0 || rowBits == spanBits, FaultKind::unsupported,
          "a box that is narrower than its swizzle, which is not simulated, in the tensor map");
  return map;
}

uint8_t exponentBitsOf(TensorElement element) {
  if (element == TensorElement::f16) return arithmetic::kF16.exponentBits;
  return element == TensorElement::f64 ? arithmetic::kF64.exponentBits : arithmetic::kF32.exponentBits;
}

// Adds the type of the map's elements to a copy's modifiers.
wire::Modifiers withElements(Execution e, const TensorMap& map) {
  wire::Modifiers how = e.modifiers();
  const auto element = static_cast<TensorElement>(map.element);
  wire::NumberType& type = how.from;
  type.width = map.elementBits();
  // Halves are combined in pairs.
  type.elements = type.width == 16 ? 2 : 1;
  type.isSigned = element == TensorElement::s32 || element == TensorElement::s64;
  if (element >= TensorElement::f16) {
    type.exponentBits = exponentBitsOf(element);
    type.fractionBits = type.width - 1 - type.exponentBits;
  }
  how.flush = element == TensorElement::flushedF32;
  constexpr unsigned kTf32Padding = arithmetic::kF32.bits() - arithmetic::kTf32.bits();
  if (map.roundsToTf32 != 0 && type.width == 32 && !how.bulk.reduces) type.padding = kTf32Padding;
  const bool canCombine = type.exponentBits != 0 ? how.combination <= wire::Combination::maximum : type.width >= 32;
  if (how.bulk.reduces && !canCombine) {
    badAddress(FaultKind::illegalInstruction, firstOf(e.lanes()), "a reduction that does not suit the tensor at",
               map.address);
  }
  return how;
}

// Copies the row of a box that starts at some coordinates.
void copyRow(Execution e, Copier& copier, const TensorMap& map, const Coordinates& at) {
  const int64_t width = map.lastInBox[0] + 1;
  const int64_t first = std::max<int64_t>(at[0], 0);
  int64_t end = std::min(at[0] + width, int64_t{map.lastInTensor[0]} + 1);
  const auto bytesOf = [bits = map.elementBits()](int64_t elements) { return elements * bits / 8; };
  uint64_t address = map.address + bytesOf(first);
  for (unsigned axis = 1; axis <= map.lastAxis; axis++) {
    if (at[axis] < 0 || at[axis] > map.lastInTensor[axis]) end = 0;
    address += at[axis] * map.stride(axis);
  }
  const int64_t inside = std::max<int64_t>(end - first, 0);
  if (inside != width && map.fillsWithNaN != 0 && e.modifiers().bulk.route == wire::Route::load) {
    badAddress(FaultKind::unsupported, firstOf(e.lanes()),
               "a fill with NaN, which is not simulated, beyond the tensor at", map.address);
  }
  copier.copyRow(bytesOf(width), inside != 0 ? bytesOf(first - at[0]) : 0,
                 {address, static_cast<uint64_t>(bytesOf(inside))});
}

void copyBox(Execution e, Copier& copier, const TensorMap& map, const Coordinates& start) {
  Coordinates at = start;
  while (true) {
    copyRow(e, copier, map, at);
    unsigned axis = 1;
    for (; axis <= map.lastAxis; axis++) {
      at[axis] += map.step(axis);
      if (at[axis] - start[axis] <= map.lastInBox[axis]) break;
      at[axis] = start[axis];
    }
    if (axis > map.lastAxis) return;
  }
}

// The window moves along the width, then the height and the depth, and then to the next image.
void copyPixels(Execution e, Copier& copier, const TensorMap& map, Coordinates window) {
  const unsigned spatialAxes = map.lastAxis - 1;
  const unsigned offsetBits = 16 / spatialAxes;
  for (unsigned pixel = 0; pixel < map.pixels; pixel++) {
    Coordinates at = window;
    for (unsigned i = 0; i < spatialAxes; i++) {
      at[1 + i] += e.first(kSizeOrOffsets) >> i * offsetBits & ((1U << offsetBits) - 1);
    }
    copyRow(e, copier, map, at);
    unsigned axis = 1;
    for (; axis <= spatialAxes; axis++) {
      window[axis] += map.step(axis);
      if (window[axis] <= int64_t{map.lastInTensor[axis]} + map.upperCorner[axis - 1]) break;
      window[axis] = map.lowerCorner[axis - 1];
    }
    if (axis > spatialAxes) window[axis]++;
  }
}

void checkStart(Execution e, const TensorMap& map, const Coordinates& start) {
  const unsigned lane = firstOf(e.lanes());
  if (start[0] * map.elementBits() % (Copier::kChunkBytes * 8) != 0) {
    badAddress(FaultKind::illegalInstruction, lane,
               "a first coordinate that is not a multiple of 16 bytes in the tensor at", map.address);
  }
  const wire::Bulk& bulk = e.modifiers().bulk;
  const bool isNegative = *std::min_element(start.begin(), start.begin() + map.lastAxis + 1) < 0;
  if (bulk.route == wire::Route::store && !bulk.gathersPixels && isNegative) {
    badAddress(FaultKind::illegalInstruction, lane, "a store at a negative coordinate of the tensor at", map.address);
  }
}

}  // namespace

void copyBulk(Execution e) {
  const unsigned lane = firstOf(e.lanes());
  const uint64_t other = e.wide(kOtherAddress, lane);
  if (other % Copier::kChunkBytes != 0) badAddress(FaultKind::misalignedAddress, lane, "the misaligned address", other);
  Copier copier(e, e.modifiers(), Copier::kChunkBytes);
  const uint32_t total = e.first(kSizeOrOffsets);
  for (uint32_t done = 0; done < total; done += Copier::kLongestRow) {
    const uint32_t bytes = std::min(total - done, Copier::kLongestRow);
    copier.copyRow(bytes, 0, {other + done, bytes});
  }
  copier.finish();
}

void copyTensor(Execution e) {
  const TensorMap map = readMap(e);
  const wire::Modifiers how = withElements(e, map);
  Coordinates start;
  for (unsigned axis = 0; axis < kTensorAxes; axis++) start[axis] = static_cast<int32_t>(e.first(kCoordinates + axis));
  checkStart(e, map, start);
  Copier copier(e, how, Copier::kChunkBytes << map.swizzle);
  if (how.bulk.gathersPixels) {
    copyPixels(e, copier, map, start);
  } else {
    copyBox(e, copier, map, start);
  }
  copier.finish();
}

}  // namespace ptxplus::operations
