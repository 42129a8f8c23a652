// The device's properties and attributes. Both are read from one description, so they agree.
#include <cstdio>
#include <cstring>

#include "cuda/api/declarations.h"
#include "cuda/launches.h"
#include "cuda/transfers.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

template <size_t kCount>
void assign(int (&field)[kCount], const std::array<int64_t, kCount>& values) {
  std::copy(values.begin(), values.end(), field);
}

void describeImages(cudaDeviceProp& p) {
  p.textureAlignment = p.surfaceAlignment = Memory::kAlignment;
  p.texturePitchAlignment = kTexturePitchAlignment;
  p.maxTexture1D = kMaxWidth;
  p.maxTexture1DMipmap = p.maxSurface1D = p.maxTextureCubemap = p.maxSurfaceCubemap = kMaxLayerSide;
  p.maxTexture1DLinear = kMaxBufferTexels;
  assign(p.maxTexture2D, {kMaxWidth, kMaxHeight});
  assign(p.maxSurface2D, {kMaxWidth, kMaxHeight});
  assign(p.maxTexture2DMipmap, {kMaxLayerSide, kMaxLayerSide});
  assign(p.maxTexture2DGather, {kMaxLayerSide, kMaxLayerSide});
  assign(p.maxTexture2DLinear, {kMaxWidth, kMaxPitchedHeight, kMaxTexturePitch});
  for (auto* field : {&p.maxTexture3D, &p.maxTexture3DAlt, &p.maxSurface3D}) {
    assign(*field, {kMaxVolumeSide, kMaxVolumeSide, kMaxVolumeSide});
  }
  for (auto* field : {&p.maxTexture1DLayered, &p.maxSurface1DLayered}) assign(*field, {kMaxLayerSide, kMaxLayers});
  for (auto* field : {&p.maxTexture2DLayered, &p.maxSurface2DLayered}) {
    assign(*field, {kMaxLayerSide, kMaxLayerSide, kMaxLayers});
  }
  for (auto* field : {&p.maxTextureCubemapLayered, &p.maxSurfaceCubemapLayered}) {
    assign(*field, {kMaxLayerSide, kMaxLayers / 6 * 6});
  }
}

cudaDeviceProp describe(const Context& context) {
  const Properties& gpu = context.properties;
  cudaDeviceProp p = {};
  std::snprintf(p.name, sizeof p.name, "%s", gpu.name.c_str());
  std::snprintf(p.uuid.bytes, sizeof p.uuid.bytes, "GPGPU-Sim sm_%d", gpu.arch % 1000);
  p.pciBusID = kPciBus;
  p.major = gpu.arch / 10;
  p.minor = gpu.arch % 10;
  p.singleToDoublePrecisionPerfRatio = static_cast<int>(gpu.singlesPerDouble);

  p.multiProcessorCount = static_cast<int>(gpu.multiprocessors);
  p.clockRate = static_cast<int>(gpu.clockKHz);
  p.memoryClockRate = static_cast<int>(gpu.memoryClockKHz);
  p.memoryBusWidth = static_cast<int>(gpu.memoryBusBits);
  p.l2CacheSize = static_cast<int>(gpu.l2Bytes);
  p.totalGlobalMem = context.memory.totalBytes();
  p.totalConstMem = 64 << 10;
  p.memPitch = kMaxPitch;

  p.warpSize = occupancy::kWarpThreads;
  p.maxThreadsPerBlock = static_cast<int>(occupancy::maxBlockThreads(gpu));
  assign(p.maxThreadsDim, {kMaxBlock.x, kMaxBlock.y, kMaxBlock.z});
  assign(p.maxGridSize, {kMaxGrid.x, kMaxGrid.y, kMaxGrid.z});
  p.maxThreadsPerMultiProcessor = static_cast<int>(gpu.threadsPerMultiprocessor);
  p.maxBlocksPerMultiProcessor = static_cast<int>(gpu.blocksPerMultiprocessor);
  p.regsPerMultiprocessor = static_cast<int>(gpu.registersPerMultiprocessor);
  p.regsPerBlock = static_cast<int>(std::min(gpu.registersPerBlock, gpu.registersPerMultiprocessor));
  p.sharedMemPerMultiprocessor = gpu.sharedPerMultiprocessor;
  p.sharedMemPerBlock = occupancy::defaultSharedLimit(gpu);
  p.sharedMemPerBlockOptin = occupancy::optInSharedLimit(gpu);
  p.reservedSharedMemPerBlock = gpu.reservedShared;

  p.concurrentKernels = gpu.concurrentKernels > 1 ? 1 : 0;
  p.asyncEngineCount = 2;
  p.deviceOverlap = p.streamPrioritiesSupported = p.cooperativeLaunch = 1;
  p.clusterLaunch = gpu.arch >= 90 ? 1 : 0;
  p.globalL1CacheSupported = p.localL1CacheSupported = 1;
  p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = p.memoryPoolsSupported = 1;
  p.canMapHostMemory = p.hostRegisterSupported = 1;
  p.canUseHostPointerForRegisteredMem = context.memory.reachesRegistered() ? 1 : 0;
  describeImages(p);
  return p;
}

int64_t attributeOf(const cudaDeviceProp& p, int attribute) {
  // Only the driver API has names for these.
  constexpr int kVirtualMemorySupported = 102;
  constexpr int kTensorMapAccessSupported = 127;
  const auto wide = [](size_t bytes) { return static_cast<int64_t>(bytes); };
  const std::initializer_list<std::pair<cudaDeviceAttr, int64_t>> values = {
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, p.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, wide(p.sharedMemPerBlock)},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, wide(p.sharedMemPerBlockOptin)},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, wide(p.sharedMemPerMultiprocessor)},
      {cudaDevAttrReservedSharedMemoryPerBlock, wide(p.reservedSharedMemPerBlock)},
      {cudaDevAttrTotalConstantMemory, wide(p.totalConstMem)},
      {cudaDevAttrWarpSize, p.warpSize},
      {cudaDevAttrMaxPitch, wide(p.memPitch)},
      {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrClockRate, p.clockRate},
      {cudaDevAttrMemoryClockRate, p.memoryClockRate},
      {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth},
      {cudaDevAttrL2CacheSize, p.l2CacheSize},
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, p.singleToDoublePrecisionPerfRatio},
      {cudaDevAttrPciBusId, p.pciBusID},
      {cudaDevAttrGpuOverlap, p.deviceOverlap},
      {cudaDevAttrAsyncEngineCount, p.asyncEngineCount},
      {cudaDevAttrConcurrentKernels, p.concurrentKernels},
      {cudaDevAttrStreamPrioritiesSupported, p.streamPrioritiesSupported},
      {cudaDevAttrCooperativeLaunch, p.cooperativeLaunch},
      {static_cast<cudaDeviceAttr>(kVirtualMemorySupported), 1},
      {cudaDevAttrClusterLaunch, p.clusterLaunch},
      {static_cast<cudaDeviceAttr>(kTensorMapAccessSupported), p.clusterLaunch},
      {cudaDevAttrGlobalL1CacheSupported, p.globalL1CacheSupported},
      {cudaDevAttrLocalL1CacheSupported, p.localL1CacheSupported},
      {cudaDevAttrUnifiedAddressing, p.unifiedAddressing},
      {cudaDevAttrManagedMemory, p.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, p.concurrentManagedAccess},
      {cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported},
      {cudaDevAttrCanMapHostMemory, p.canMapHostMemory},
      {cudaDevAttrHostRegisterSupported, p.hostRegisterSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, p.canUseHostPointerForRegisteredMem},
      {cudaDevAttrTextureAlignment, wide(p.textureAlignment)},
      {cudaDevAttrTexturePitchAlignment, wide(p.texturePitchAlignment)},
      {cudaDevAttrSurfaceAlignment, wide(p.surfaceAlignment)},
      {cudaDevAttrMaxTexture1DMipmappedWidth, p.maxTexture1DMipmap},
      {cudaDevAttrMaxTexture1DLinearWidth, p.maxTexture1DLinear},
      {cudaDevAttrMaxTexture2DMipmappedWidth, p.maxTexture2DMipmap[0]},
      {cudaDevAttrMaxTexture2DMipmappedHeight, p.maxTexture2DMipmap[1]},
      {cudaDevAttrMaxTexture2DLinearWidth, p.maxTexture2DLinear[0]},
      {cudaDevAttrMaxTexture2DLinearHeight, p.maxTexture2DLinear[1]},
      {cudaDevAttrMaxTexture2DLinearPitch, p.maxTexture2DLinear[2]},
      {cudaDevAttrMaxTexture2DGatherWidth, p.maxTexture2DGather[0]},
      {cudaDevAttrMaxTexture2DGatherHeight, p.maxTexture2DGather[1]},
      {cudaDevAttrMaxTexture3DWidthAlt, p.maxTexture3DAlt[0]},
      {cudaDevAttrMaxTexture3DHeightAlt, p.maxTexture3DAlt[1]},
      {cudaDevAttrMaxTexture3DDepthAlt, p.maxTexture3DAlt[2]},
      {cudaDevAttrMaxTexture1DWidth, p.maxTexture1D},
      {cudaDevAttrMaxTextureCubemapWidth, p.maxTextureCubemap},
      {cudaDevAttrMaxTexture2DWidth, p.maxTexture2D[0]},
      {cudaDevAttrMaxTexture2DHeight, p.maxTexture2D[1]},
      {cudaDevAttrMaxTexture3DWidth, p.maxTexture3D[0]},
      {cudaDevAttrMaxTexture3DHeight, p.maxTexture3D[1]},
      {cudaDevAttrMaxTexture3DDepth, p.maxTexture3D[2]},
      {cudaDevAttrMaxTexture1DLayeredWidth, p.maxTexture1DLayered[0]},
      {cudaDevAttrMaxTexture1DLayeredLayers, p.maxTexture1DLayered[1]},
      {cudaDevAttrMaxTexture2DLayeredWidth, p.maxTexture2DLayered[0]},
      {cudaDevAttrMaxTexture2DLayeredHeight, p.maxTexture2DLayered[1]},
      {cudaDevAttrMaxTexture2DLayeredLayers, p.maxTexture2DLayered[2]},
      {cudaDevAttrMaxTextureCubemapLayeredWidth, p.maxTextureCubemapLayered[0]},
      {cudaDevAttrMaxTextureCubemapLayeredLayers, p.maxTextureCubemapLayered[1]},
      {cudaDevAttrMaxSurface1DWidth, p.maxSurface1D},
      {cudaDevAttrMaxSurfaceCubemapWidth, p.maxSurfaceCubemap},
      {cudaDevAttrMaxSurface2DWidth, p.maxSurface2D[0]},
      {cudaDevAttrMaxSurface2DHeight, p.maxSurface2D[1]},
      {cudaDevAttrMaxSurface3DWidth, p.maxSurface3D[0]},
      {cudaDevAttrMaxSurface3DHeight, p.maxSurface3D[1]},
      {cudaDevAttrMaxSurface3DDepth, p.maxSurface3D[2]},
      {cudaDevAttrMaxSurface1DLayeredWidth, p.maxSurface1DLayered[0]},
      {cudaDevAttrMaxSurface1DLayeredLayers, p.maxSurface1DLayered[1]},
      {cudaDevAttrMaxSurface2DLayeredWidth, p.maxSurface2DLayered[0]},
      {cudaDevAttrMaxSurface2DLayeredHeight, p.maxSurface2DLayered[1]},
      {cudaDevAttrMaxSurface2DLayeredLayers, p.maxSurface2DLayered[2]},
      {cudaDevAttrMaxSurfaceCubemapLayeredWidth, p.maxSurfaceCubemapLayered[0]},
      {cudaDevAttrMaxSurfaceCubemapLayeredLayers, p.maxSurfaceCubemapLayered[1]},
  };
  for (const auto& [known, value] : values) {
    if (known == attribute) return value;
  }
  // The others, up to the last of CUDA 13.2, name features that the device lacks.
  constexpr int kLastAttribute = 148;
  constexpr int kMemSyncDomainCount = 126;
  constexpr int kNumaId = 131;
  constexpr int kHostNumaId = 134;
  require(attribute > 0 && attribute <= kLastAttribute);
  if (attribute == kNumaId || attribute == kHostNumaId) return -1;
  return attribute == kMemSyncDomainCount ? 1 : 0;
}

}  // namespace

EXPORT cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int device) {
  return call([&] {
    require(properties != nullptr);
    requireDevice(device);
    *properties = describe(gpuEvenIfFaulted());
  });
}

// Before CUDA 12 the function had this name, and the structure ended sooner.
#undef cudaGetDeviceProperties
EXPORT cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return shortProperties(properties, device);
}

cudaError_t shortProperties(void* properties, int device) {
  return call([&] {
    require(properties != nullptr);
    requireDevice(device);
    const cudaDeviceProp all = describe(gpuEvenIfFaulted());
    std::memcpy(properties, &all, offsetof(cudaDeviceProp, hostRegisterSupported));
  });
}

EXPORT cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call([&] {
    requireDevice(device);
    at(value) = static_cast<int>(attributeOf(describe(gpuEvenIfFaulted()), attribute));
  });
}

}  // namespace ptxplus::runtime
