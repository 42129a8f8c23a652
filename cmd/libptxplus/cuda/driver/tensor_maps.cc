// The descriptions of tensors that bulk copies take.
#include <cstring>

#include "cuda/driver/driver.h"
#include "tensor_map.h"

namespace ptxplus::runtime {
namespace {

constexpr unsigned kChunkBytes = 16;
constexpr unsigned kLongestBoxSide = 256;
constexpr unsigned kLongestStep = 8;

void setAddress(TensorMap& map, const void* address) {
  map.address = addressOf(address);
  require(address != nullptr && map.address % kChunkBytes == 0);
}

void setElement(TensorMap& map, unsigned type) {
  using E = TensorElement;
  // In the order of CUtensorMapDataType. Two kinds of tf32 and dense nibbles come last.
  constexpr std::array kElements = {E::u8,  E::u16, E::u32,  E::s32,        E::u64, E::s64,        E::f16,
                                    E::f32, E::f64, E::bf16, E::flushedF32, E::f32, E::flushedF32, E::u8};
  constexpr unsigned kPaddedTypes = 2;
  require(type < kElements.size() + kPaddedTypes);
  if (type >= kElements.size()) unsupported("a tensor map whose narrow values are padded");
  map.element = static_cast<unsigned>(kElements[type]);
  map.roundsToTf32 = type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 || type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
  map.countsNibbles = type == kElements.size() - 1;
}

// What both kinds of map have.
struct Tensor {
  CUtensorMapDataType type;
  unsigned axes;
  const void* address;
  const cuuint64_t* sizes;
  const cuuint64_t* strides;
  const cuuint32_t* steps;
  unsigned rowElements;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

void setAxes(TensorMap& map, const Tensor& tensor) {
  require(tensor.axes >= 1 && tensor.axes <= kTensorAxes && tensor.sizes != nullptr && tensor.steps != nullptr);
  map.lastAxis = tensor.axes - 1;
  for (unsigned axis = 0; axis < tensor.axes; axis++) {
    // A size or a step of 0 wraps around, and so is refused too.
    require(tensor.sizes[axis] - 1 <= UINT32_MAX && tensor.steps[axis] - 1 < kLongestStep);
    map.lastInTensor[axis] = tensor.sizes[axis] - 1;
    map.steps |= (tensor.steps[axis] - 1) << 3 * axis;
  }
  for (unsigned i = 0; i < map.lastAxis; i++) {
    require(tensor.strides != nullptr && tensor.strides[i] % kChunkBytes == 0 && tensor.strides[i] >> 40 == 0);
    map.strides[i] = tensor.strides[i] / kChunkBytes;
    map.strideTops |= (tensor.strides[i] / kChunkBytes >> 32) << 4 * i;
  }
}

TensorMap describe(const Tensor& tensor) {
  constexpr unsigned kSwizzles = 7;
  require(gpu().properties.arch >= 90, cudaErrorNotSupported);
  TensorMap map{};
  setAddress(map, tensor.address);
  setElement(map, tensor.type);
  setAxes(map, tensor);
  require(map.countsNibbles == 0 || tensor.sizes[0] % 2 == 0);
  require(static_cast<unsigned>(tensor.interleave) <= CU_TENSOR_MAP_INTERLEAVE_32B);
  require(static_cast<unsigned>(tensor.swizzle) < kSwizzles);
  require(static_cast<unsigned>(tensor.promotion) <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  require(static_cast<unsigned>(tensor.fill) <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
  if (tensor.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) unsupported("an interleaved tensor map");
  if (tensor.swizzle > CU_TENSOR_MAP_SWIZZLE_128B) unsupported("a swizzle of chunks of more than 16 bytes");
  map.swizzle = tensor.swizzle;
  map.fillsWithNaN = tensor.fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  require(map.fillsWithNaN == 0 || static_cast<TensorElement>(map.element) >= TensorElement::f16);

  const unsigned rowBits = tensor.rowElements * map.elementBits();
  require(tensor.rowElements - 1 < kLongestBoxSide && rowBits % (8 * kChunkBytes) == 0);
  require(map.swizzle == 0 || rowBits <= 8 * kChunkBytes << map.swizzle);
  map.lastInBox[0] = tensor.rowElements - 1;
  return map;
}

void store(const TensorMap& map, CUtensorMap* to) {
  require(addressOf(to) % kTensorMapAlignment == 0);
  at(to) = {};
  std::memcpy(static_cast<void*>(to), &map, sizeof map);
}

}  // namespace

EXPORT CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t axes, void* address,
                                       const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                       const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                       CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                       CUtensorMapFloatOOBfill fill) {
  return callAfterInit([&] {
    TensorMap map =
        describe({type, axes, address, sizes, strides, steps, at(box), interleave, swizzle, promotion, fill});
    for (unsigned axis = 1; axis < axes; axis++) {
      require(box[axis] - 1 < kLongestBoxSide);
      map.lastInBox[axis] = box[axis] - 1;
    }
    store(map, result);
  });
}

EXPORT CUresult cuTensorMapEncodeIm2col(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t axes, void* address,
                                        const cuuint64_t* sizes, const cuuint64_t* strides, const int* lowerCorner,
                                        const int* upperCorner, cuuint32_t channels, cuuint32_t pixels,
                                        const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                        CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                        CUtensorMapFloatOOBfill fill) {
  constexpr unsigned kMostPixels = 1024;
  return callAfterInit([&] {
    require(axes >= 3 && pixels - 1 < kMostPixels && lowerCorner != nullptr && upperCorner != nullptr);
    TensorMap map =
        describe({type, axes, address, sizes, strides, steps, channels, interleave, swizzle, promotion, fill});
    map.pixels = pixels;
    // The corners of all axes share 16 bits.
    const int bound = 1 << (16 / (axes - 2) - 1);
    for (unsigned i = 0; i < axes - 2; i++) {
      const auto [least, greatest] = std::minmax(lowerCorner[i], upperCorner[i]);
      require(least >= -bound && greatest < bound &&
              lowerCorner[i] < static_cast<int64_t>(sizes[1 + i]) + upperCorner[i]);
      map.lowerCorner[i] = static_cast<int16_t>(lowerCorner[i]);
      map.upperCorner[i] = static_cast<int16_t>(upperCorner[i]);
    }
    store(map, result);
  });
}

EXPORT CUresult cuTensorMapReplaceAddress(CUtensorMap* changed, void* address) {
  return callAfterInit([&] {
    TensorMap map;
    std::memcpy(&map, &at(changed), sizeof map);
    setAddress(map, address);
    store(map, changed);
  });
}

}  // namespace ptxplus::runtime
