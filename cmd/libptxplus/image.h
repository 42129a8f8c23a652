// What a texture or surface object tells the instructions that read and write through it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ptxplus {

enum class ChannelKind { signedInteger, unsignedInteger, floatingPoint };
enum class AddressMode { wrap, clamp, mirror, border };
enum class Filter { point, linear };

// One level of detail. Texel (x, y, z) is at address + z * slicePitch + y * pitch + x * Image::texelBytes().
// A layer or a cubemap's face takes the place of z: face f of layer n is slice 6 * n + f.
struct ImageLevel {
  uint64_t address = 0;
  // In texels, and 1 in a dimension that the image lacks. Layers and faces do not count as depth.
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
  uint64_t pitch = 0;
  uint64_t slicePitch = 0;
};

struct Image {
  std::vector<ImageLevel> levels;  // at least one, the finest first
  uint32_t dimensions = 1;         // 1 to 3; a cubemap has 2
  uint32_t layers = 1;             // a layered cubemap counts whole cubes
  bool cubemap = false;
  // Linear memory, which tex1Dfetch reads by index. It is not filtered, and reads as zero beyond its ends.
  bool buffer = false;

  uint32_t channels = 1;      // 1, 2 or 4
  uint32_t channelBits = 32;  // 8, 16 or 32
  ChannelKind kind = ChannelKind::unsignedInteger;
  uint32_t texelBytes() const { return channels * channelBits / 8; }

  // The rest concerns textures only. Wrap and mirror occur only with normalized coordinates.
  std::array<AddressMode, 3> addressModes = {AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
  Filter filter = Filter::point;
  bool normalizedCoordinates = false;
  // Integers are read as floats in [0, 1] or [-1, 1].
  bool normalizedValues = false;
  bool srgb = false;
  bool seamlessCubemap = false;
  std::array<float, 4> borderColor = {};
  Filter levelFilter = Filter::point;
  float levelBias = 0;
  float minLevel = 0;
  float maxLevel = 0;
};

}  // namespace ptxplus
