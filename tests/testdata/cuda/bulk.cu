// The tensor memory accelerator's copies. The host places each element as the PTX manual says.
#include <cuda_fp16.h>

#include <algorithm>

#include "barriers.h"

constexpr int kWords = 2048;

struct Place {
  int at[5];
  u16 offsets[2];
};

enum Copy { tile1, tile2, tile3, tile4, tile5, pixels4 };

#define LOAD(mode, coordinates, tail)                                                                          \
  asm volatile("cp.async.bulk.tensor." mode                                                                    \
               ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" coordinates "}], [%2]" tail \
               ";" ::"r"(sharedAddress(tile)),                                                                 \
               "l"(map), "r"(sharedAddress(&barrier)), "r"(p.at[0]), "r"(p.at[1]), "r"(p.at[2]), "r"(p.at[3]), \
               "r"(p.at[4]), "h"(p.offsets[0]), "h"(p.offsets[1]), "l"(0x1000000000000000ull)                  \
               : "memory")

__device__ void loadThrough(const CUtensorMap* map, Copy copy, Place p, u32 words, u32* out) {
  __shared__ alignas(1024) u32 tile[kWords];
  __shared__ u64 barrier;
  if (threadIdx.x == 0) {
    expectBytes(&barrier, 4 * words);
    asm volatile("prefetch.tensormap [%0];" ::"l"(map));
    if (copy == tile2)
      asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" ::"l"(map), "r"(p.at[0]), "r"(p.at[1]));
    if (copy == tile1) LOAD("1d", "%3", "");
    if (copy == tile2) LOAD("2d.L2::cache_hint", "%3, %4", ", %10");
    if (copy == tile3) LOAD("3d", "%3, %4, %5", "");
    if (copy == tile4) LOAD("4d", "%3, %4, %5, %6", "");
    if (copy == tile5) LOAD("5d", "%3, %4, %5, %6, %7", "");
    if (copy == pixels4) LOAD("4d.im2col", "%3, %4, %5, %6", ", {%8, %9}");
  }
  __syncthreads();
  awaitPhase(&barrier);
  for (u32 i = threadIdx.x; i < words; i += blockDim.x) out[i] = tile[i];
}

__global__ void loadBox(const __grid_constant__ CUtensorMap map, Copy copy, Place p, u32 words, u32* out) {
  loadThrough(&map, copy, p, words, out);
}

// A tensor of words whose axes are 40, 7, 5, 4 and 3 long, and whose rows are padded.
struct Tensor {
  cuuint64_t sizes[5] = {40, 7, 5, 4, 3};
  cuuint64_t strides[4] = {192, 192 * 7, 192 * 35, 192 * 140};
  std::vector<u32> words = randomWords(48 * 420);
  u32* device = toDevice(words);

  // It is null beyond the edges.
  u32* at(const int* index, int axes) {
    size_t offset = index[0];
    for (int axis = 0; axis < axes; axis++) {
      if (index[axis] < 0 || index[axis] >= sizes[axis]) return nullptr;
      if (axis > 0) offset += index[axis] * strides[axis - 1] / 4;
    }
    return &words[offset];
  }
  u32 valueAt(const int* index, int axes) { return at(index, axes) ? *at(index, axes) : 0; }
};

struct Box {
  int axes;
  cuuint32_t sizes[5], steps[5];
  CUtensorMapSwizzle swizzle;
  Place start;

  CUtensorMap over(Tensor& tensor, CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT32) const {
    CUtensorMap map;
    DRIVER(cuTensorMapEncodeTiled)
    (&map, type, axes, tensor.device, tensor.sizes, tensor.strides, sizes, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
     swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
  }
  int along(int axis) const { return (sizes[axis] + steps[axis] - 1) / steps[axis]; }
  int count() const {
    int elements = 1;
    for (int axis = 0; axis < axes; axis++) elements *= along(axis);
    return elements;
  }
  Place indexOf(int element) const {
    Place index = start;
    for (int axis = 0; axis < axes; element /= along(axis++)) index.at[axis] += element % along(axis) * steps[axis];
    return index;
  }
  // In each row of 32 words, groups of four change places by the row's number.
  int inShared(int element) const { return element ^ element / 32 % (1 << swizzle) * 4; }
  std::vector<u32> loadedFrom(Tensor& tensor) const {
    std::vector<u32> tile(count());
    for (int i = 0; i < count(); i++) tile[inShared(i)] = tensor.valueAt(indexOf(i).at, axes);
    return tile;
  }
};

const Box kBoxes[] = {
    {1, {24}, {1}, CU_TENSOR_MAP_SWIZZLE_NONE, {{28}}},
    {2, {32, 16}, {1, 1}, CU_TENSOR_MAP_SWIZZLE_128B, {{12, -2}}},
    {3, {16, 4, 4}, {1, 1, 1}, CU_TENSOR_MAP_SWIZZLE_64B, {{-4, 5, 1}}},
    {4, {8, 7, 2, 2}, {1, 2, 1, 1}, CU_TENSOR_MAP_SWIZZLE_32B, {{8, 0, 4, 1}}},
    {5, {4, 3, 5, 2, 2}, {1, 1, 3, 1, 1}, CU_TENSOR_MAP_SWIZZLE_NONE, {{36, 2, 1, 2, 2}}},
};

CASE(tiled_loads) {
  Tensor tensor;
  int mismatches = 0;
  for (const Box& box : kBoxes) {
    u32* out = toDevice(std::vector<u32>(kWords));
    loadBox<<<1, 64>>>(box.over(tensor), Copy(box.axes - 1), box.start, box.count(), out);
    mismatches += expectAll("tile", toHost(out, kWords), box.loadedFrom(tensor));
  }
  return mismatches;
}

// The windows of a 3x3 convolution with a padding of 1, and a step of 2 down the image.
CASE(im2col) {
  constexpr int kChannels = 8, kPixels = 40, kFirst = 10;
  Tensor tensor;
  const int corner[] = {-1, -1};
  const cuuint32_t steps[] = {1, 1, 2, 1};
  CUtensorMap map;
  DRIVER(cuTensorMapEncodeIm2col)
  (&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 4, tensor.device, tensor.sizes, tensor.strides, corner, corner, kChannels,
   kPixels, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  const auto windowOf = [](int output) {
    return Place{{16, output % 7 - 1, output / 7 % 3 * 2 - 1, output / 21}, {2, 0}};
  };
  std::vector<u32> want;
  for (int i = 0; i < kPixels * kChannels; i++) {
    Place p = windowOf(kFirst + i / kChannels);
    p.at[0] += i % kChannels, p.at[1] += p.offsets[0], p.at[2] += p.offsets[1];
    want.push_back(tensor.valueAt(p.at, 4));
  }
  u32* out = toDevice(std::vector<u32>(want.size()));
  loadBox<<<1, 64>>>(map, pixels4, windowOf(kFirst), want.size(), out);
  return expectAll("pixels", toHost(out, want.size()), want);
}

__global__ void editAndLoad(CUtensorMap* map, u32* address, Place p, u32 words, u32* out) {
  if (threadIdx.x == 0) {
    asm volatile(
        "tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;"
        "tensormap.replace.tile.rank.global.b1024.b32 [%0], 1;"
        "tensormap.replace.tile.elemtype.global.b1024.b32 [%0], 2;"
        "tensormap.replace.tile.global_dim.global.b1024.b32 [%0], 0, 40;"
        "tensormap.replace.tile.global_dim.global.b1024.b32 [%0], 1, 7;"
        "tensormap.replace.tile.global_stride.global.b1024.b64 [%0], 0, %2;"
        "tensormap.replace.tile.box_dim.global.b1024.b32 [%0], 0, 32;"
        "tensormap.replace.tile.box_dim.global.b1024.b32 [%0], 1, 16;"
        "tensormap.replace.tile.element_stride.global.b1024.b32 [%0], 1, 1;"
        "tensormap.replace.tile.swizzle_mode.global.b1024.b32 [%0], 3;"
        "fence.proxy.tensormap::generic.release.gpu;"
        "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map),
        "l"(address), "l"(192ull)
        : "memory");
  }
  loadThrough(map, tile2, p, words, out);
}

CASE(map_edited_on_the_device) {
  Tensor other, tensor;
  const Box& box = kBoxes[1];
  other.sizes[0] = 12, other.strides[0] = 96;
  CUtensorMap* map = toDevice(std::vector{kBoxes[3].over(other, CU_TENSOR_MAP_DATA_TYPE_FLOAT32)});
  u32* out = toDevice(std::vector<u32>(kWords));
  editAndLoad<<<1, 64>>>(map, tensor.device, box.start, box.count(), out);
  return expectAll("tile", toHost(out, kWords), box.loadedFrom(tensor));
}

__global__ void storeBox(const __grid_constant__ CUtensorMap map, bool reduces, Place p, const u32* in) {
  __shared__ alignas(1024) u32 tile[kWords];
  for (int i = threadIdx.x; i < kWords; i += blockDim.x) tile[i] = in[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (reduces) {
    asm volatile("cp.reduce.async.bulk.tensor.2d.global.shared::cta.min.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),
                 "r"(p.at[0]), "r"(p.at[1]), "r"(sharedAddress(tile))
                 : "memory");
  } else {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),
                 "r"(p.at[0]), "r"(p.at[1]), "r"(sharedAddress(tile))
                 : "memory");
  }
  awaitStores();
}

CASE(tiled_stores) {
  int mismatches = 0;
  for (bool reduces : {false, true}) {
    Tensor tensor;
    Box box = kBoxes[1];
    box.start = {{12, 2}};
    const std::vector<u32> tile = randomWords(kWords);
    storeBox<<<1, 64>>>(box.over(tensor, CU_TENSOR_MAP_DATA_TYPE_INT32), reduces, box.start, toDevice(tile));
    for (int i = 0; i < box.count(); i++) {
      const int value = tile[box.inShared(i)];
      if (u32* word = tensor.at(box.indexOf(i).at, 2)) *word = reduces ? std::min<int>(*word, value) : value;
    }
    mismatches += expectAll("tensor", toHost(tensor.device, tensor.words.size()), tensor.words);
  }
  return mismatches;
}

// Each block loads its words, passes them to the other, and writes what it got in three ways.
__global__ void __cluster_dims__(2) passOn(const float* in, float* copied, float* sums, __half* greatest) {
  constexpr u32 kBytes = 4096;
  __shared__ alignas(16) float own[kBytes / 4], got[kBytes / 4];
  __shared__ u64 loaded, received;
  expectBytes(&loaded, kBytes);
  expectBytes(&received, kBytes);
  syncCluster();
  const u32 other = 1 - blockIdx.x;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(in), "n"(kBytes));
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   sharedAddress(own)),
               "l"(in + blockIdx.x * kBytes / 4), "n"(kBytes), "r"(sharedAddress(&loaded))
               : "memory");
  awaitPhase(&loaded);
  asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   inBlock(sharedAddress(got), other)),
               "r"(sharedAddress(own)), "n"(kBytes), "r"(inBlock(sharedAddress(&received), other))
               : "memory");
  awaitPhase(&received);
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%3], %4;"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%1], [%3], %4;"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.max.f16 [%2], [%3], %4;" ::"l"(copied +
                                                                                         blockIdx.x * kBytes / 4),
      "l"(sums), "l"(greatest), "r"(sharedAddress(got)), "n"(kBytes)
      : "memory");
  awaitStores();
  syncCluster();
}

CASE(plain_copies) {
  std::vector<float> in(2048), sums(1024, 0.5f);
  for (float& value : in) value = nextRandom() % 100000;
  // No half of these is a NaN.
  for (float& value : in) value = as<float>(as<u32>(value) & 0x7fff3f00);
  std::vector<u16> greatest(2048, 0x2000);
  float *copiedOut = toDevice(std::vector<float>(2048)), *sumsOut = toDevice(sums);
  u16* greatestOut = toDevice(greatest);
  passOn<<<2, 1>>>(toDevice(in), copiedOut, sumsOut, reinterpret_cast<__half*>(greatestOut));
  for (int i = 0; i < 2048; i++) sums[i % 1024] += in[i];
  // Positive halves are in the order of their bits.
  for (int i = 0; i < 4096; i++)
    greatest[i % 2048] = std::max<u16>(greatest[i % 2048], as<u32>(in[i / 2]) >> i % 2 * 16);
  std::rotate(in.begin(), in.begin() + 1024, in.end());
  return expectAll("copied", toHost(copiedOut, 2048), in) + expectAll("sums", toHost(sumsOut, 1024), sums) +
         expectAll("greatest", toHost(greatestOut, 2048), greatest);
}

#if ARCH == 90
// Block 1 loads a box into blocks 0, 1 and 3.
__global__ void __cluster_dims__(4) spread(const __grid_constant__ CUtensorMap map, Place p, u32 words, u32* out) {
  __shared__ alignas(1024) u32 tile[kWords];
  __shared__ u64 barrier;
  for (u32 i = 0; i < words; i++) tile[i] = 7;
  expectBytes(&barrier, blockIdx.x == 2 ? 0 : 4 * words);
  syncCluster();
  if (blockIdx.x == 1) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, "
        "{%2, %3}], [%4], %5;" ::"r"(sharedAddress(tile)),
        "l"(&map), "r"(p.at[0]), "r"(p.at[1]), "r"(sharedAddress(&barrier)), "h"(u16(0b1011))
        : "memory");
  }
  awaitPhase(&barrier);
  for (u32 i = 0; i < words; i++) out[blockIdx.x * words + i] = tile[i];
  syncCluster();
}

CASE(multicast) {
  Tensor tensor;
  const Box& box = kBoxes[1];
  std::vector<u32> want;
  for (int block = 0; block < 4; block++) {
    for (u32 word : box.loadedFrom(tensor)) want.push_back(block == 2 ? 7 : word);
  }
  u32* out = toDevice(std::vector<u32>(want.size()));
  spread<<<4, 1>>>(box.over(tensor), box.start, box.count(), out);
  return expectAll("tiles", toHost(out, want.size()), want);
}
#endif
