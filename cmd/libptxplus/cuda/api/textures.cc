// Texture and surface objects.
#include "cuda/api/declarations.h"
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

// The machine code keeps a handle in 20 bits.
constexpr uint64_t kMaxImages = (1 << 20) - 1;

void addLevel(Image& image, const Array& array) {
  const bool stacked = isStacked(array.flags);
  setFormat(image, array.format);
  image.cubemap = (array.flags & cudaArrayCubemap) != 0;
  image.layers = stacked ? array.slices() / (image.cubemap ? 6 : 1) : 1;
  image.dimensions = 1 + (array.extent.height != 0 ? 1 : 0) + (array.extent.depth != 0 && !stacked ? 1 : 0);
  ImageLevel& level = image.levels.emplace_back();
  level.address = array.address;
  level.width = array.extent.width;
  level.height = array.rows();
  level.depth = stacked ? 1 : array.slices();
  level.pitch = array.rowBytes();
  level.slicePitch = array.rowBytes() * array.rows();
}

void addRows(Image& image, const void* pointer, uint64_t width, uint64_t height, uint64_t pitch) {
  const uint64_t address = addressOf(pointer);
  require(address % Memory::kAlignment == 0 && width != 0 && height != 0);
  // CUDA does not check the size, but a kernel must not read what is not mapped.
  require(gpu().memory.mapping(address).holds(address, (height - 1) * pitch + width * image.texelBytes()));
  image.levels.push_back(
      {address, static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1, pitch, pitch * height});
}

Image imageOf(const cudaResourceDesc& resource) {
  const Resources& resources = gpu().resources;
  Image image;
  switch (resource.resType) {
    case cudaResourceTypeArray:
      addLevel(image, resources.arrays[resource.res.array.array]);
      return image;
    case cudaResourceTypeMipmappedArray:
      for (cudaArray_t level : resources.mipmaps[resource.res.mipmap.mipmap].levels) {
        addLevel(image, resources.arrays[level]);
      }
      return image;
    case cudaResourceTypeLinear: {
      const auto& linear = resource.res.linear;
      setFormat(image, linear.desc);
      image.buffer = true;
      const uint64_t texels = linear.sizeInBytes / image.texelBytes();
      require(texels <= kMaxBufferTexels);
      addRows(image, linear.devPtr, texels, 1, linear.sizeInBytes);
      return image;
    }
    case cudaResourceTypePitch2D: {
      const auto& plane = resource.res.pitch2D;
      setFormat(image, plane.desc);
      image.dimensions = 2;
      require(plane.width <= kMaxWidth && plane.height <= kMaxPitchedHeight && plane.pitchInBytes <= kMaxTexturePitch);
      require(plane.pitchInBytes % kTexturePitchAlignment == 0 &&
              plane.width * image.texelBytes() <= plane.pitchInBytes);
      addRows(image, plane.devPtr, plane.width, plane.height, plane.pitchInBytes);
      return image;
    }
  }
  throw Error{cudaErrorInvalidValue};
}

// The plain formats come in threes, of one, two and four channels.
cudaChannelFormatDesc viewFormat(cudaResourceViewFormat format) {
  if (format > cudaResViewFormatFloat4) unsupported("a block-compressed resource view");
  constexpr auto kUnsigned = cudaChannelFormatKindUnsigned;
  constexpr auto kSigned = cudaChannelFormatKindSigned;
  constexpr auto kFloat = cudaChannelFormatKindFloat;
  constexpr std::array<std::pair<int, cudaChannelFormatKind>, 8> kTypes = {{{8, kUnsigned},
                                                                            {8, kSigned},
                                                                            {16, kUnsigned},
                                                                            {16, kSigned},
                                                                            {32, kUnsigned},
                                                                            {32, kSigned},
                                                                            {16, kFloat},
                                                                            {32, kFloat}}};
  const auto [bits, kind] = kTypes[(format - 1) / 3];
  return channelFormat(bits, 1 << ((format - 1) % 3), kind);
}

void applyView(Image& image, const cudaResourceViewDesc& view) {
  if (view.format != cudaResViewFormatNone) {
    const uint32_t texelBytes = image.texelBytes();
    setFormat(image, viewFormat(view.format));
    require(image.texelBytes() == texelBytes);
  }
  require(view.width == image.levels[0].width && std::max<size_t>(view.height, 1) == image.levels[0].height);
  require(view.firstMipmapLevel <= view.lastMipmapLevel && view.lastMipmapLevel < image.levels.size());
  image.levels = {image.levels.begin() + view.firstMipmapLevel, image.levels.begin() + view.lastMipmapLevel + 1};
  if (image.cubemap && view.lastLayer + 1 != image.layers * 6 && view.lastLayer + 1 != image.layers) {
    unsupported("a view of some of a cubemap's layers");
  }
  if (image.cubemap) return require(view.firstLayer == 0);
  require(view.firstLayer <= view.lastLayer && view.lastLayer < image.layers);
  image.layers = view.lastLayer - view.firstLayer + 1;
  for (ImageLevel& level : image.levels) level.address += view.firstLayer * level.slicePitch;
}

Filter filterOf(cudaTextureFilterMode mode) {
  require(mode == cudaFilterModePoint || mode == cudaFilterModeLinear);
  return mode == cudaFilterModeLinear ? Filter::linear : Filter::point;
}

AddressMode addressModeOf(cudaTextureAddressMode mode, bool normalized) {
  switch (mode) {
    case cudaAddressModeWrap:
      return normalized ? AddressMode::wrap : AddressMode::clamp;
    case cudaAddressModeMirror:
      return normalized ? AddressMode::mirror : AddressMode::clamp;
    case cudaAddressModeClamp:
      return AddressMode::clamp;
    case cudaAddressModeBorder:
      return AddressMode::border;
  }
  throw Error{cudaErrorInvalidValue};
}

void applySampling(Image& image, const cudaTextureDesc& sampling) {
  const bool integers = image.kind != ChannelKind::floatingPoint;
  image.normalizedValues = sampling.readMode == cudaReadModeNormalizedFloat && integers && image.channelBits < 32;
  image.srgb = sampling.sRGB != 0;
  if (image.buffer) return;
  image.filter = filterOf(sampling.filterMode);
  require(image.filter == Filter::point || !integers || image.normalizedValues, cudaErrorInvalidFilterSetting);
  image.normalizedCoordinates = sampling.normalizedCoords != 0;
  for (uint32_t i = 0; i < image.dimensions; i++) {
    image.addressModes[i] = addressModeOf(sampling.addressMode[i], image.normalizedCoordinates);
  }
  require(sampling.seamlessCubemap == 0 || image.cubemap);
  image.seamlessCubemap = sampling.seamlessCubemap != 0;
  std::copy_n(sampling.borderColor, image.borderColor.size(), image.borderColor.begin());
  image.levelFilter = filterOf(sampling.mipmapFilterMode);
  image.levelBias = sampling.mipmapLevelBias;
  image.minLevel = sampling.minMipmapLevelClamp;
  image.maxLevel = sampling.maxMipmapLevelClamp;
  if (sampling.maxAnisotropy > 1 && image.levels.size() > 1) unsupported("anisotropic filtering");
}

uint64_t addImage(ImageObject object) {
  Resources& resources = gpu().resources;
  uint64_t handle = resources.images.size() + 1;
  if (!resources.freedImageHandles.empty()) {
    handle = resources.freedImageHandles.back();
    resources.freedImageHandles.pop_back();
  }
  require(handle <= kMaxImages, cudaErrorMemoryAllocation);
  resources.images[handle] = std::move(object);
  return handle;
}

enum class ImageUse { texture, surface };

const ImageObject& imageObject(uint64_t handle, ImageUse use) {
  const auto& images = gpu().resources.images;
  const auto found = images.find(handle);
  require(found != images.end() && found->second.texture.has_value() == (use == ImageUse::texture));
  return found->second;
}

// Programs destroy an object right after the launch that uses it, which here has not run yet.
void destroyImage(uint64_t handle, ImageUse use) {
  if (handle == 0) return;
  imageObject(handle, use);
  Context& context = gpu();
  context.queue.waitForAll();
  if (context.resources.images.erase(handle) != 0) context.resources.freedImageHandles.push_back(handle);
}

}  // namespace

cudaError_t createTexture(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                          const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return call([&] {
    require(texture != nullptr);
    ImageObject object{imageOf(at(resource)), *resource, at(sampling), std::nullopt};
    if (view != nullptr) {
      require(resource->resType == cudaResourceTypeArray || resource->resType == cudaResourceTypeMipmappedArray);
      applyView(object.image, *view);
      object.view = *view;
    }
    applySampling(object.image, *sampling);
    require(resource->resType != cudaResourceTypeMipmappedArray || sampling->normalizedCoords != 0);
    *texture = addImage(std::move(object));
  });
}

EXPORT cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                           const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return createTexture(texture, resource, sampling, view);
}

EXPORT cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call([&] { destroyImage(texture, ImageUse::texture); });
}

EXPORT cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return call([&] { at(resource) = imageObject(texture, ImageUse::texture).resource; });
}

cudaError_t textureSampling(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return call([&] { at(sampling) = imageObject(texture, ImageUse::texture).texture.value_or(cudaTextureDesc{}); });
}

EXPORT cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return textureSampling(sampling, texture);
}

EXPORT cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t texture) {
  return call([&] {
    const std::optional<cudaResourceViewDesc>& given = imageObject(texture, ImageUse::texture).view;
    if (!given) throw Error{cudaErrorInvalidValue};
    at(view) = *given;
  });
}

EXPORT cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return call([&] {
    require(surface != nullptr && at(resource).resType == cudaResourceTypeArray);
    *surface = addImage({imageOf(*resource), *resource, std::nullopt, std::nullopt});
  });
}

EXPORT cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return call([&] { destroyImage(surface, ImageUse::surface); });
}

EXPORT cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface) {
  return call([&] { at(resource) = imageObject(surface, ImageUse::surface).resource; });
}

}  // namespace ptxplus::runtime
