// Addressing and filtering for one lane, as the CUDA programming guide's appendix on texture fetching gives them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "image.h"

namespace ptxplus {

// Red, green, blue and alpha, as registers hold them.
using Color = std::array<uint32_t, 4>;
using Vector = std::array<float, 3>;
using TexelIndex = std::array<int64_t, 3>;

// A place in a texture. For a cubemap the coordinates are a direction.
struct TexturePoint {
  uint32_t layer = 0;
  Vector coordinates{};
  // In texels.
  TexelIndex offset{};
};

// Thrown where no public source says what a GPU gives.
struct UnknownFiltering {
  const char* what;
};

class Sampler {
 public:
  // Gives the host's pointer to the texel at a device address.
  using Locate = std::function<const uint8_t*(uint64_t address, unsigned bytes)>;
  Sampler(const Image& image, const Locate& locate) : image_(image), locate_(locate) {}

  // One texel, unfiltered. It is zero outside the image.
  Color fetch(uint32_t level, uint32_t layer, const TexelIndex& index) const;
  Color sample(const TexturePoint& point, float level) const;
  // One channel of each of the four texels that a linear filter would read.
  Color gather(const TexturePoint& point, unsigned channel) const;
  // The level of detail for a pixel whose sides are these steps of the coordinates.
  float levelOf(const Vector& alongX, const Vector& alongY) const;

 private:
  struct Corners;
  class Blend;
  Corners cornersAround(const ImageLevel& level, const TexturePoint& point, Filter filter) const;
  void filterLevel(const ImageLevel& level, const TexturePoint& point, double weight, Blend& blend) const;
  Color addressed(const ImageLevel& level, const Corners& corners, unsigned corner) const;
  Color read(const ImageLevel& level, uint32_t slice, const TexelIndex& index) const;
  uint32_t decodeChannel(uint32_t bits, unsigned channel) const;

  const Image& image_;
  const Locate& locate_;
};

inline uint64_t texelAddress(const ImageLevel& level, uint64_t byteInRow, uint64_t row, uint64_t slice) {
  return level.address + slice * level.slicePitch + row * level.pitch + byteInRow;
}

}  // namespace ptxplus
