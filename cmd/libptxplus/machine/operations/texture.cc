// Texture and surface instructions. The coordinates start with the layer if there is one, and the offsets are signed,
// with four bits for each axis.
#include <algorithm>
#include <cstring>
#include <vector>

#include "arithmetic/convert.h"
#include "machine/memory.h"
#include "machine/operations/operations.h"
#include "machine/texture_sampler.h"

namespace ptxplus::operations {
namespace {

using arithmetic::bitCast;
using wire::Lookup;

Color colorAt(Execution e, unsigned operand, unsigned lane) {
  return {e.row(operand)[lane], e.row(operand + 1)[lane], e.row(operand + 2)[lane], e.row(operand + 3)[lane]};
}

// Each lane reads its sources before it writes its results, and no other lane's.
void writeColor(Execution e, unsigned lane, const Color& color) {
  for (unsigned n = 0; n < color.size(); n++) e.result(n)[lane] = color[n];
}

const Image& imageOf(Execution e, unsigned operand, unsigned lane) {
  const uint32_t handle = e.row(operand)[lane];
  const Image* image = e.warp.executor->image(handle);
  if (image == nullptr) {
    throw LaneFault{FaultKind::illegalAddress, lane, "the unknown texture or surface object " + std::to_string(handle)};
  }
  return *image;
}

// One lane's operands of a texture instruction.
struct Request {
  uint32_t layer = 0;
  std::array<uint32_t, 3> coordinates{};
  TexelIndex offset{};
  Color detail{};

  TexturePoint point() const { return {layer, bitCast<Vector>(coordinates), offset}; }
  TexelIndex index() const {
    TexelIndex sum = offset;
    for (unsigned axis = 0; axis < 3; axis++) sum[axis] += static_cast<int32_t>(coordinates[axis]);
    return sum;
  }
};

Request makeRequest(const Lookup& geometry, const Color& coordinates, uint32_t offsets = 0, const Color& detail = {}) {
  constexpr arithmetic::IntegerType kOffset{4, true};
  Request request;
  request.layer = geometry.layered ? coordinates[0] : 0;
  request.detail = detail;
  for (unsigned axis = 0; axis < geometry.axes; axis++) {
    request.coordinates[axis] = coordinates[geometry.layered ? axis + 1 : axis];
    request.offset[axis] = static_cast<int64_t>(kOffset.read(offsets >> (4 * axis)));
  }
  return request;
}

Color lookUp(const Lookup& lookup, const Sampler& sampler, const Request& request) {
  const auto detail = bitCast<std::array<float, 4>>(request.detail);
  switch (lookup.sampling) {
    case wire::Sampling::texel:
      return sampler.fetch(request.detail[0], request.layer, request.index());
    case wire::Sampling::level:
      return sampler.sample(request.point(), detail[0]);
    case wire::Sampling::gradient:
      return sampler.sample(request.point(), sampler.levelOf({detail[0], detail[2]}, {detail[1], detail[3]}));
    default:
      return sampler.gather(request.point(), lookup.channel);
  }
}

// The texel that each lane's coordinate names along an axis, if it lies inside and is read alone. It drops the others
// from `lanes`.
Row wholeTexels(const Image& image, bool isIndex, const Row& coordinates, uint32_t size, Mask& lanes) {
  // A float holds every coordinate of an image this small exactly, and its product by a power of two.
  constexpr uint32_t kLargestExact = 1 << 22;
  if (isIndex) {
    lanes &= lanesWhere([size](Words index) { return index < size; }, coordinates);
    return coordinates;
  }
  if (size > kLargestExact || (image.normalizedCoordinates && countOf(size) != 1)) lanes = 0;
  const bool isLinear = image.filter == Filter::linear;
  const auto end = static_cast<float>(size);
  const auto place = [&](Words x) {
    return Singles(x) * (image.normalizedCoordinates ? end : 1) - (isLinear ? 0.5F : 0);
  };
  const Row texels = mapRows([&](Words x) { return __builtin_convertvector(place(x), Ints); }, coordinates);
  const auto isWhole = [&](Words x, Words texel) {
    const Singles lowest = __builtin_convertvector(Ints(texel), Singles);
    return place(x) >= 0 && place(x) < end && place(x) <= lowest + (isLinear ? 0.0F : 1.0F);
  };
  lanes &= lanesWhere(isWhole, coordinates, texels);
  return texels;
}

// Serves at once the lanes that read one texel of 32-bit channels from a simple image, as most do. It returns the rest.
Mask readWholeTexels(Execution e) {
  const Lookup& lookup = e.modifiers().lookup;
  const Image& image = imageOf(e, 4, firstOf(e.lanes()));
  const bool isIndex = lookup.sampling == wire::Sampling::texel;
  const bool isSimple =
      image.levels.size() == 1 && !image.cubemap && image.channelBits == 32 && !image.normalizedValues;
  const bool readsAlike = (isIndex || lookup.sampling == wire::Sampling::level) && lookup.axes == image.dimensions;
  const bool isWatched = e.warp.issue != nullptr || e.warp.executor->footprint;
  if (isWatched || !isSimple || !readsAlike || lookup.layered || lookup.cube) return e.lanes();

  Mask lanes = lanesWith(e.row(9), lanesWith(e.row(4), e.lanes(), e.first(4)), 0);
  if (isIndex) lanes = lanesWith(e.row(10), lanes, 0);
  const ImageLevel& level = image.levels.front();
  const std::array<uint32_t, 3> sizes = {level.width, level.height, level.depth};
  std::array<Row, 3> texels{};
  for (unsigned axis = 0; axis < lookup.axes; axis++) {
    texels[axis] = wholeTexels(image, isIndex, e.row(5 + axis), sizes[axis], lanes);
  }
  const uint32_t bytes = image.texelBytes();
  const uint64_t end = texelAddress(level, uint64_t{level.width} * bytes, level.height - 1, level.depth - 1);
  if (!e.warp.executor->mapping(level.address).holds(level.address, end - level.address)) return e.lanes();
  const uint32_t opaque = image.kind == ChannelKind::floatingPoint ? arithmetic::kF32.one() : 1;
  for (unsigned channel = 0; channel < std::tuple_size_v<Color>; channel++) {
    Row& to = e.result(channel);
    if (channel >= image.channels) {
      assign(to, filled(channel == 3 ? opaque : 0), lanes);
      continue;
    }
    for (const unsigned lane : LanesOf{lanes}) {
      const uint64_t inRow = uint64_t{texels[0][lane]} * bytes + channel * sizeof(uint32_t);
      std::memcpy(&to[lane], bytesAt(texelAddress(level, inRow, texels[1][lane], texels[2][lane])), sizeof(uint32_t));
    }
  }
  return e.lanes() & ~lanes;
}

// Gives nothing for an access that is ignored.
std::optional<uint64_t> surfaceAddress(const wire::Modifiers& how, const Image& image, const Request& request,
                                       unsigned lane) {
  using wire::Boundary;
  const ImageLevel& level = image.levels.front();
  const Boundary boundary = how.lookup.boundary;
  const int64_t slices = how.lookup.layered ? image.layers * (image.cubemap ? 6 : 1) : level.depth;
  const TexelIndex last = {int64_t{level.width} * image.texelBytes() - how.access.bytes, level.height - 1, slices - 1};
  TexelIndex index = request.index();
  if (how.lookup.layered) index[2] = request.layer;
  for (unsigned axis = 0; axis < 3; axis++) {
    if (index[axis] >= 0 && index[axis] <= last[axis]) continue;
    if (boundary == Boundary::trap) throw LaneFault{FaultKind::illegalAddress, lane, "an access outside a surface"};
    if (boundary == Boundary::zero || last[axis] < 0) return std::nullopt;
    index[axis] = index[axis] < 0 ? 0 : last[axis];
  }
  return texelAddress(level, index[0], index[1], index[2]);
}

// Calls use(lane, bytes) for the lanes whose access is not ignored, and returns the others.
template <class Use>
Mask accessSurface(Execution e, unsigned object, Use use) {
  const wire::Modifiers& how = e.modifiers();
  Row low{};
  Row high{};
  Mask inside = 0;
  for (const unsigned lane : LanesOf{e.lanes()}) {
    const Request request = makeRequest(how.lookup, colorAt(e, object + 1, lane));
    const std::optional<uint64_t> address = surfaceAddress(how, imageOf(e, object, lane), request, lane);
    if (!address) continue;
    inside |= Mask{1} << lane;
    low[lane] = *address;
    high[lane] = *address >> 32;
  }
  eachSpan(e.warp, how.access, {low, high, 0, true}, inside, [&](const Span& span) {
    for (const unsigned lane : LanesOf{span.lanes}) use(lane, span.at(lane));
  });
  return e.lanes() & ~inside;
}

}  // namespace

void readTexture(Execution e) {
  const Lookup& lookup = e.modifiers().lookup;
  // The n-th access holds the n-th texel that each lane reads.
  std::vector<Access>* accesses = e.warp.issue != nullptr ? &e.warp.issue->accesses : nullptr;
  const size_t firstAccess = accesses != nullptr ? accesses->size() : 0;
  unsigned lane = 0;
  size_t nextAccess = 0;
  const Sampler::Locate locateTexel = [&](uint64_t address, unsigned bytes) {
    if (accesses != nullptr) {
      if (nextAccess == accesses->size()) accesses->push_back({{AccessKind::load, Space::texture}});
      Access& access = (*accesses)[nextAccess++];
      access.bytes = std::max<unsigned>(access.bytes, bytes);
      access.lanes |= Mask{1} << lane;
      access.addresses[lane] = address;
    }
    if (Footprint* footprint = e.warp.executor->footprint.get()) {
      footprint->note(e.warp.executor->instructions, false, bytes, LanesOf{1}, [address](unsigned) { return address; });
    }
    return locate(e.warp, Space::global, lane, address, bytes);
  };
  for (const unsigned each : LanesOf{readWholeTexels(e)}) {
    lane = each;
    nextAccess = firstAccess;
    const Image& image = imageOf(e, 4, lane);
    if (image.cubemap != lookup.cube) {
      throw LaneFault{FaultKind::unsupported, lane,
                      "a lookup that takes a cubemap for another texture, or the reverse"};
    }
    const Request request = makeRequest(lookup, colorAt(e, 5, lane), e.row(9)[lane], colorAt(e, 10, lane));
    try {
      writeColor(e, lane, lookUp(lookup, Sampler(image, locateTexel), request));
    } catch (const UnknownFiltering& unknown) {
      throw LaneFault{FaultKind::unsupported, lane, unknown.what};
    }
  }
}

void queryTexture(Execution e) {
  for (const unsigned lane : LanesOf{e.lanes()}) {
    const Image& image = imageOf(e, 4, lane);
    const auto count = static_cast<uint32_t>(image.levels.size());
    const ImageLevel& level = image.levels[std::min(e.row(5)[lane], count - 1)];
    Color size = {level.width, level.height, level.depth, count};
    if (image.dimensions < 3) size[image.dimensions] = image.layers;
    writeColor(e, lane, size);
  }
}

void loadSurface(Execution e) {
  const Mask ignored = accessSurface(e, 4, [e](unsigned lane, const uint8_t* bytes) {
    Color words{};
    std::memcpy(words.data(), bytes, e.modifiers().access.bytes);
    writeColor(e, lane, words);
  });
  for (const unsigned lane : LanesOf{ignored}) writeColor(e, lane, {});
}

void storeSurface(Execution e) {
  accessSurface(e, 0, [e](unsigned lane, uint8_t* bytes) {
    std::memcpy(bytes, colorAt(e, 5, lane).data(), e.modifiers().access.bytes);
  });
}

}  // namespace ptxplus::operations
