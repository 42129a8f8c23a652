// Arrays, textures and surfaces, which the driver API describes in structures of its own.
#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

struct DriverFormat {
  CUarray_format format;
  int bits;
  cudaChannelFormatKind kind;
};

constexpr std::array<DriverFormat, 8> kDriverFormats = {{
    {CU_AD_FORMAT_UNSIGNED_INT8, 8, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_UNSIGNED_INT16, 16, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_UNSIGNED_INT32, 32, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_SIGNED_INT8, 8, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_SIGNED_INT16, 16, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_SIGNED_INT32, 32, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_HALF, 16, cudaChannelFormatKindFloat},
    {CU_AD_FORMAT_FLOAT, 32, cudaChannelFormatKindFloat},
}};

// What has no plain format becomes one that the runtime API refuses.
cudaChannelFormatDesc runtimeFormat(CUarray_format format, unsigned channels) {
  if (channels == 0 || channels > 4) return channelFormat(0, 0, cudaChannelFormatKindNone);
  for (const DriverFormat& known : kDriverFormats) {
    if (known.format == format) return channelFormat(known.bits, channels, known.kind);
  }
  return channelFormat(0, 0, cudaChannelFormatKindNV12);
}

CUDA_ARRAY3D_DESCRIPTOR descriptorOf(CUarray handle) {
  const Array& array = gpu().resources.arrays[handle];
  const auto matches = [&](const DriverFormat& known) {
    return known.bits == array.format.x && known.kind == array.format.f;
  };
  const CUarray_format format = std::find_if(kDriverFormats.begin(), kDriverFormats.end(), matches)->format;
  const auto channels = static_cast<unsigned>(array.elementBytes() * 8 / array.format.x);
  return {array.extent.width, array.extent.height, array.extent.depth, format, channels, array.flags};
}

cudaResourceDesc runtimeResource(const CUDA_RESOURCE_DESC& resource) {
  cudaResourceDesc converted = {};
  converted.resType = static_cast<cudaResourceType>(resource.resType);
  const auto& linear = resource.res.linear;
  const auto& plane = resource.res.pitch2D;
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      converted.res.array.array = runtimeArray(resource.res.array.hArray);
      break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      converted.res.mipmap.mipmap = reinterpret_cast<cudaMipmappedArray_t>(resource.res.mipmap.hMipmappedArray);
      break;
    case CU_RESOURCE_TYPE_LINEAR:
      converted.res.linear = {pointerTo(linear.devPtr), runtimeFormat(linear.format, linear.numChannels),
                              linear.sizeInBytes};
      break;
    case CU_RESOURCE_TYPE_PITCH2D:
      converted.res.pitch2D = {pointerTo(plane.devPtr), runtimeFormat(plane.format, plane.numChannels), plane.width,
                               plane.height, plane.pitchInBytes};
      break;
  }
  return converted;
}

cudaTextureDesc runtimeSampling(const CUDA_TEXTURE_DESC& sampling) {
  const auto flag = [&](unsigned bit) { return (sampling.flags & bit) != 0 ? 1 : 0; };
  cudaTextureDesc converted = {};
  for (int i = 0; i < 3; i++) converted.addressMode[i] = static_cast<cudaTextureAddressMode>(sampling.addressMode[i]);
  converted.filterMode = static_cast<cudaTextureFilterMode>(sampling.filterMode);
  converted.readMode = flag(CU_TRSF_READ_AS_INTEGER) != 0 ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  converted.sRGB = flag(CU_TRSF_SRGB);
  converted.normalizedCoords = flag(CU_TRSF_NORMALIZED_COORDINATES);
  converted.seamlessCubemap = flag(CU_TRSF_SEAMLESS_CUBEMAP);
  converted.disableTrilinearOptimization = flag(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION);
  std::copy_n(sampling.borderColor, 4, converted.borderColor);
  converted.maxAnisotropy = sampling.maxAnisotropy;
  converted.mipmapFilterMode = static_cast<cudaTextureFilterMode>(sampling.mipmapFilterMode);
  converted.mipmapLevelBias = sampling.mipmapLevelBias;
  converted.minMipmapLevelClamp = sampling.minMipmapLevelClamp;
  converted.maxMipmapLevelClamp = sampling.maxMipmapLevelClamp;
  return converted;
}

}  // namespace

EXPORT CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* d) {
  return inContext([&] {
    if (d == nullptr) return cudaErrorInvalidValue;
    const cudaChannelFormatDesc format = runtimeFormat(d->Format, d->NumChannels);
    return cudaMalloc3DArray(reinterpret_cast<cudaArray_t*>(array), &format, {d->Width, d->Height, d->Depth}, d->Flags);
  });
}

EXPORT CUresult cuArrayCreate_v2(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* d) {
  if (d == nullptr) return cuArray3DCreate_v2(array, nullptr);
  const CUDA_ARRAY3D_DESCRIPTOR flat = {d->Width, d->Height, 0, d->Format, d->NumChannels, 0};
  return cuArray3DCreate_v2(array, &flat);
}

EXPORT CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* d, unsigned levels) {
  return inContext([&] {
    if (d == nullptr) return cudaErrorInvalidValue;
    const cudaChannelFormatDesc format = runtimeFormat(d->Format, d->NumChannels);
    return cudaMallocMipmappedArray(reinterpret_cast<cudaMipmappedArray_t*>(array), &format,
                                    {d->Width, d->Height, d->Depth}, levels, d->Flags);
  });
}

EXPORT CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
  return callAfterInit([&] { at(descriptor) = descriptorOf(array); });
}

EXPORT CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray array) {
  return callAfterInit([&] {
    const CUDA_ARRAY3D_DESCRIPTOR d = descriptorOf(array);
    require(d.Depth == 0);
    at(descriptor) = {d.Width, d.Height, d.Format, d.NumChannels};
  });
}

EXPORT CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                                  const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  return inContext([&] {
    if (resource == nullptr || sampling == nullptr) return cudaErrorInvalidValue;
    const cudaResourceDesc what = runtimeResource(*resource);
    const cudaTextureDesc how = runtimeSampling(*sampling);
    return cudaCreateTextureObject(texture, &what, &how, reinterpret_cast<const cudaResourceViewDesc*>(view));
  });
}

EXPORT CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return inContext([&] {
    if (resource == nullptr) return cudaErrorInvalidValue;
    const cudaResourceDesc what = runtimeResource(*resource);
    return cudaCreateSurfaceObject(surface, &what);
  });
}

}  // namespace ptxplus::runtime
