#include "machine/texture_sampler.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "arithmetic/convert.h"

namespace ptxplus {
namespace {

using namespace arithmetic;

constexpr unsigned kAlpha = 3;

TexelIndex sizeOf(const ImageLevel& level) { return {level.width, level.height, level.depth}; }

// A weight has eight fractional bits.
double quantized(double weight) { return std::floor(weight * 256 + 0.5) / 256; }

// Gives nothing for the border.
std::optional<int64_t> applyAddressMode(AddressMode mode, int64_t index, int64_t size) {
  if (index >= 0 && index < size) return index;
  if (mode == AddressMode::border) return std::nullopt;
  if (mode == AddressMode::clamp) return index < 0 ? 0 : size - 1;
  const int64_t period = mode == AddressMode::mirror ? 2 * size : size;
  const int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// Turns a direction into normalized coordinates on a face, and gives the face: +x, -x, +y, -y, +z or -z.
uint32_t projectOnCube(Vector& coordinates) {
  const auto [x, y, z] = coordinates;
  const auto onFace = [&coordinates](uint32_t axis, float major, float s, float t) {
    coordinates = {(s / std::abs(major) + 1) / 2, (t / std::abs(major) + 1) / 2, 0};
    return 2 * axis + (major < 0 ? 1 : 0);
  };
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) return onFace(2, z, z < 0 ? -x : x, -y);
  if (std::abs(y) >= std::abs(x)) return onFace(1, y, x, y < 0 ? -z : z);
  return onFace(0, x, x < 0 ? z : -z, -y);
}

double fromSrgb(double x) { return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4); }

}  // namespace

// The texels around a point. Bit n of a corner's number says whether it is the further one along axis n.
struct Sampler::Corners {
  uint32_t slice = 0;
  TexelIndex first{};
  std::array<double, 3> fraction{};

  double weight(unsigned corner) const {
    double product = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
      product *= (corner >> axis & 1) != 0 ? fraction[axis] : 1 - fraction[axis];
    }
    return product;
  }
};

// A weighted sum of floats. A lone texel passes through as it is, so it may hold integers.
class Sampler::Blend {
 public:
  void add(const Color& color, double weight) {
    if (weight == 1) lone_ = color;
    for (unsigned n = 0; n < color.size(); n++) sums_[n] += weight * bitCast<float>(color[n]);
  }

  Color result() const {
    if (lone_) return *lone_;
    Color color;
    for (unsigned n = 0; n < color.size(); n++) color[n] = fromDouble(kF32, sums_[n]);
    return color;
  }

 private:
  std::optional<Color> lone_;
  std::array<double, 4> sums_{};
};

uint32_t Sampler::decodeChannel(uint32_t bits, unsigned channel) const {
  if (image_.kind == ChannelKind::floatingPoint) return image_.channelBits == 16 ? convert(kF32, kF16, bits) : bits;
  const IntegerType type{static_cast<uint8_t>(image_.channelBits), image_.kind == ChannelKind::signedInteger};
  if (!image_.normalizedValues) return static_cast<uint32_t>(type.read(bits));
  const auto largest = static_cast<double>(type.saturated(UINT32_MAX));
  const double value = std::max(static_cast<double>(type.read(bits)) / largest, -1.0);
  return fromDouble(kF32, image_.srgb && channel != kAlpha ? fromSrgb(value) : value);
}

Color Sampler::read(const ImageLevel& level, uint32_t slice, const TexelIndex& index) const {
  const uint32_t texelBytes = image_.texelBytes();
  const uint8_t* texel = locate_(texelAddress(level, index[0] * texelBytes, index[1], slice + index[2]), texelBytes);
  const size_t bytes = image_.channelBits / 8;
  Color color{};
  color[kAlpha] = image_.kind == ChannelKind::floatingPoint || image_.normalizedValues ? kF32.one() : 1;
  for (unsigned channel = 0; channel < image_.channels; channel++) {
    uint32_t bits = 0;
    std::memcpy(&bits, texel + channel * bytes, bytes);
    color[channel] = decodeChannel(bits, channel);
  }
  return color;
}

Color Sampler::fetch(uint32_t level, uint32_t layer, const TexelIndex& index) const {
  if (level >= image_.levels.size() || layer >= image_.layers) return {};
  const TexelIndex size = sizeOf(image_.levels[level]);
  for (unsigned axis = 0; axis < 3; axis++) {
    if (index[axis] < 0 || index[axis] >= size[axis]) return {};
  }
  return read(image_.levels[level], layer, index);
}

Sampler::Corners Sampler::cornersAround(const ImageLevel& level, const TexturePoint& point, Filter filter) const {
  Corners corners;
  corners.slice = std::min(point.layer, image_.layers - 1);
  Vector coordinates = point.coordinates;
  if (image_.cubemap) corners.slice = 6 * corners.slice + projectOnCube(coordinates);
  for (unsigned axis = 0; axis < image_.dimensions; axis++) {
    // Floats this large are whole numbers, so the limit moves no wrapped or mirrored coordinate.
    double x = std::isnan(coordinates[axis]) ? 0 : std::clamp(coordinates[axis], -0x1p31F, 0x1p31F);
    if (image_.normalizedCoordinates || image_.cubemap) x *= static_cast<double>(sizeOf(level)[axis]);
    if (filter == Filter::linear) {
      x -= 0.5;
      corners.fraction[axis] = quantized(x - std::floor(x));
    }
    corners.first[axis] = static_cast<int64_t>(std::floor(x)) + point.offset[axis];
  }
  return corners;
}

Color Sampler::addressed(const ImageLevel& level, const Corners& corners, unsigned corner) const {
  const bool seamless = image_.cubemap && image_.seamlessCubemap;
  TexelIndex index{};
  for (unsigned axis = 0; axis < image_.dimensions; axis++) {
    const int64_t wanted = corners.first[axis] + (corner >> axis & 1);
    const AddressMode mode = seamless ? AddressMode::clamp : image_.addressModes[axis];
    const std::optional<int64_t> found = applyAddressMode(mode, wanted, sizeOf(level)[axis]);
    if (!found) return bitCast<Color>(image_.borderColor);
    if (seamless && image_.filter == Filter::linear && *found != wanted) {
      throw UnknownFiltering{"filtering across the edge of a seamless cubemap's face"};
    }
    index[axis] = *found;
  }
  return read(level, corners.slice, index);
}

void Sampler::filterLevel(const ImageLevel& level, const TexturePoint& point, double weight, Blend& blend) const {
  const Corners around = cornersAround(level, point, image_.filter);
  for (unsigned corner = 0; corner < 1U << image_.dimensions; corner++) {
    const double share = weight * around.weight(corner);
    if (share > 0) blend.add(addressed(level, around, corner), share);
  }
}

Color Sampler::sample(const TexturePoint& point, float level) const {
  const double wanted = std::fmin(std::fmax(level + image_.levelBias, image_.minLevel), image_.maxLevel);
  double chosen = std::fmin(std::fmax(wanted, 0.0), static_cast<double>(image_.levels.size() - 1));
  chosen = image_.levelFilter == Filter::linear ? quantized(chosen) : std::floor(chosen + 0.5);
  const auto finer = static_cast<size_t>(chosen);
  const double coarserShare = chosen - std::floor(chosen);
  Blend blend;
  filterLevel(image_.levels[finer], point, 1 - coarserShare, blend);
  if (coarserShare > 0) filterLevel(image_.levels[finer + 1], point, coarserShare, blend);
  return blend.result();
}

Color Sampler::gather(const TexturePoint& point, unsigned channel) const {
  const ImageLevel& level = image_.levels.front();
  Corners around = cornersAround(level, point, Filter::linear);
  // The coordinates are rounded to the filter's precision before the texels are chosen.
  for (unsigned axis = 0; axis < 2; axis++) around.first[axis] += static_cast<int64_t>(around.fraction[axis]);
  const auto at = [&](unsigned corner) { return addressed(level, around, corner)[channel]; };
  return {at(0b10), at(0b11), at(0b01), at(0b00)};
}

float Sampler::levelOf(const Vector& alongX, const Vector& alongY) const {
  const TexelIndex size = image_.normalizedCoordinates ? sizeOf(image_.levels.front()) : TexelIndex{1, 1, 1};
  const auto length = [&](const Vector& step) {
    const auto texels = [&](unsigned axis) { return step[axis] * static_cast<float>(size[axis]); };
    return std::hypot(texels(0), texels(1), texels(2));
  };
  return std::log2(std::max(length(alongX), length(alongY)));
}

}  // namespace ptxplus
