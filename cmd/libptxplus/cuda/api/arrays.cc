// Arrays and mipmapped arrays.
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

void checkFormat(const cudaChannelFormatDesc& format) {
  Image unused;
  setFormat(unused, format);
}

cudaExtent largestExtent(cudaExtent extent, unsigned flags, bool mipmapped) {
  if (isStacked(flags)) return {kMaxLayerSide, kMaxLayerSide, kMaxLayers};
  if (extent.depth != 0) return {kMaxVolumeSide, kMaxVolumeSide, kMaxVolumeSide};
  const bool lineSurface = extent.height == 0 && (flags & cudaArraySurfaceLoadStore) != 0;
  if (mipmapped || lineSurface || (flags & cudaArrayTextureGather) != 0) return {kMaxLayerSide, kMaxLayerSide, 0};
  return {kMaxWidth, kMaxHeight, 0};
}

void checkShape(cudaExtent extent, unsigned flags, bool mipmapped) {
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) unsupported("an array without memory of its own");
  requireFlags(flags, cudaArrayLayered | cudaArrayCubemap | cudaArraySurfaceLoadStore | cudaArrayTextureGather);
  const bool layered = (flags & cudaArrayLayered) != 0;
  require(extent.width != 0 && (layered ? extent.depth != 0 : extent.height != 0 || extent.depth == 0));
  if ((flags & cudaArrayCubemap) != 0) {
    require(extent.width == extent.height && (layered ? extent.depth % 6 == 0 : extent.depth == 6));
  }
  require((flags & cudaArrayTextureGather) == 0 || (extent.height != 0 && extent.depth == 0));
  const cudaExtent most = largestExtent(extent, flags, mipmapped);
  require(extent.width <= most.width && extent.height <= most.height && extent.depth <= most.depth);
}

cudaArray_t allocateArray(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags, bool isLevel) {
  Context& context = gpu();
  context.streams.requireNoStrictCapture();
  checkFormat(format);
  auto array = std::make_shared<Array>(Array{format, extent, flags, 0, isLevel});
  array->address =
      context.pools.allocateReclaiming(array->rowBytes() * array->rows() * array->slices(), MemoryKind::internal);
  return context.resources.arrays.add(array);
}

void freeArray(cudaArray_t handle) {
  Context& context = gpu();
  context.release(context.resources.arrays[handle].address);
  context.resources.arrays.remove(handle);
}

cudaExtent halved(cudaExtent extent, unsigned flags) {
  const auto half = [](size_t side) { return side > 1 ? side / 2 : side; };
  return {half(extent.width), half(extent.height), isStacked(flags) ? extent.depth : half(extent.depth)};
}

}  // namespace

void setFormat(Image& image, const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone) unsupported("a compressed, planar or normalized channel format");
  const int bits = format.x;
  const bool floating = format.f == cudaChannelFormatKindFloat;
  const bool sized = bits == 16 || bits == 32 || (bits == 8 && !floating);
  const bool oneOrTwo = (format.y == 0 || format.y == bits) && format.z == 0 && format.w == 0;
  const bool four = format.y == bits && format.z == bits && format.w == bits;
  require(format.f != cudaChannelFormatKindNone && sized && (oneOrTwo || four), cudaErrorInvalidChannelDescriptor);
  image.channels = (format.x + format.y + format.z + format.w) / bits;
  image.channelBits = bits;
  image.kind = format.f == cudaChannelFormatKindSigned ? ChannelKind::signedInteger : ChannelKind::unsignedInteger;
  if (floating) image.kind = ChannelKind::floatingPoint;
}

EXPORT cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

EXPORT cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned flags) {
  return call([&] {
    require(array != nullptr);
    checkShape(extent, flags, false);
    *array = allocateArray(at(format), extent, flags, false);
  });
}

EXPORT cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                                   unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

EXPORT cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&] {
    if (array == nullptr) return;
    require(!gpu().resources.arrays[array].isLevel);
    freeArray(array);
  });
}

EXPORT cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* handle, const cudaChannelFormatDesc* format,
                                            cudaExtent extent, unsigned levels, unsigned flags) {
  return call([&] {
    require(handle != nullptr);
    checkShape(extent, flags, true);
    auto mipmap = std::make_shared<MipmappedArray>();
    size_t side = std::max({extent.width, extent.height, isStacked(flags) ? 0 : extent.depth});
    for (; side != 0 && mipmap->levels.size() < std::max(levels, 1U); side /= 2) {
      mipmap->levels.push_back(allocateArray(at(format), extent, flags, true));
      extent = halved(extent, flags);
    }
    *handle = gpu().resources.mipmaps.add(mipmap);
  });
}

EXPORT cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap, unsigned level) {
  return call([&] {
    const std::vector<cudaArray_t>& levels = gpu().resources.mipmaps[mipmap].levels;
    require(level < levels.size());
    at(array) = levels[level];
  });
}

EXPORT cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t handle) {
  return call([&] {
    if (handle == nullptr) return;
    const std::shared_ptr<MipmappedArray> mipmap = gpu().resources.mipmaps.share(handle);
    for (cudaArray_t level : mipmap->levels) freeArray(level);
    gpu().resources.mipmaps.remove(handle);
  });
}

EXPORT cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                                    cudaArray_t handle) {
  return call([&] {
    const Array& array = gpu().resources.arrays[handle];
    if (format != nullptr) *format = array.format;
    if (extent != nullptr) *extent = array.extent;
    if (flags != nullptr) *flags = array.flags;
  });
}

EXPORT cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call([&] { at(format) = gpu().resources.arrays[array].format; });
}

EXPORT cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels, const cudaChannelFormatDesc* format,
                                                        int device) {
  return call([&] {
    requireDevice(device);
    checkFormat(at(format));
    at(texels) = kMaxBufferTexels;
  });
}

}  // namespace ptxplus::runtime
