// CUDA arrays, and the texture and surface objects that kernels reach them through.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda/work.h"
#include "image.h"

namespace ptxplus::runtime {

inline cudaChannelFormatDesc channelFormat(int bits, unsigned channels, cudaChannelFormatKind kind) {
  return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0, kind};
}

// Gives an image the channels of a format. It throws for a format that we cannot sample.
void setFormat(Image& image, const cudaChannelFormatDesc& format);

// Whether an array's depth counts layers or faces.
inline bool isStacked(unsigned flags) { return (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0; }

// Its elements lie in rows and slices, without padding.
struct Array {
  cudaChannelFormatDesc format = {};
  cudaExtent extent = {};  // as the program gave it, so 0 in a dimension that it lacks
  unsigned flags = 0;
  uint64_t address = 0;
  bool isLevel = false;  // of a mipmapped array, which frees it

  uint64_t elementBytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  uint64_t rowBytes() const { return extent.width * elementBytes(); }
  uint64_t rows() const { return std::max<uint64_t>(extent.height, 1); }
  uint64_t slices() const { return std::max<uint64_t>(extent.depth, 1); }
};

struct MipmappedArray {
  std::vector<cudaArray_t> levels;
};

struct ImageObject {
  Image image;
  cudaResourceDesc resource = {};
  std::optional<cudaTextureDesc> texture;  // a surface has none
  std::optional<cudaResourceViewDesc> view;
};

// The largest extents, in texels, which are those of compute capability 6.0 and later.
constexpr int kMaxWidth = 131072;
constexpr int kMaxHeight = 65536;
constexpr int kMaxVolumeSide = 16384;
constexpr int kMaxLayerSide = 32768;
constexpr int kMaxLayers = 2048;
constexpr int kMaxBufferTexels = 1 << 28;
constexpr int kMaxPitchedHeight = 65000;
constexpr int kMaxTexturePitch = 2097120;
constexpr int kTexturePitchAlignment = 32;

}  // namespace ptxplus::runtime
