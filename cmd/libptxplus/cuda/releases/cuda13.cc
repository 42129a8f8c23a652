// The functions whose arguments differ in CUDA 13. They are linked into libcudart.so.13 alone, where a program of that
// release finds them before the runtime's own.
#include <cstddef>
#include <cstring>

#include "cuda/api/synonyms.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

cudaError_t version(int* version) { return runtimeVersion(version, 13000); }

// Neighbouring fields of CUDA 12's cudaDeviceProp. Where they move, the first has the strictest alignment among them.
struct Fields {
  size_t start;
  size_t end;
  size_t alignment;
};
#define FIELDS(first, last)                                                                         \
  Fields {                                                                                          \
    offsetof(cudaDeviceProp, first), offsetof(cudaDeviceProp, last) + sizeof(cudaDeviceProp::last), \
        alignof(decltype(cudaDeviceProp::first))                                                    \
  }

// CUDA 13 dropped the eight fields between these.
constexpr Fields kKeptFields[] = {
    FIELDS(name, maxGridSize),
    FIELDS(totalConstMem, texturePitchAlignment),
    FIELDS(multiProcessorCount, multiProcessorCount),
    FIELDS(integrated, canMapHostMemory),
    FIELDS(maxTexture1D, maxTexture1DMipmap),
    FIELDS(maxTexture2D, maxSurfaceCubemapLayered),
    FIELDS(surfaceAlignment, unifiedAddressing),
    FIELDS(memoryBusWidth, localL1CacheSupported),
    FIELDS(sharedMemPerMultiprocessor, hostNativeAtomicSupported),
    FIELDS(pageableMemoryAccess, cooperativeLaunch),
    FIELDS(sharedMemPerBlockOptin, unifiedFunctionPointers),
};

// And it added these.
struct AddedFields {
  int deviceNumaConfig = 0;
  int deviceNumaId = -1;
  int mpsEnabled = 0;
  int hostNumaId = -1;
  int others[59] = {};
};

cudaError_t deviceProperties(char* properties, int device) {
  cudaDeviceProp old;
  const cudaError_t status = cudaGetDeviceProperties_v2(properties != nullptr ? &old : nullptr, device);
  if (status != cudaSuccess || properties == nullptr) return status;
  size_t offset = 0;
  for (const Fields& fields : kKeptFields) {
    offset = occupancy::roundUp(offset, fields.alignment);
    std::memcpy(properties + offset, reinterpret_cast<const char*>(&old) + fields.start, fields.end - fields.start);
    offset += fields.end - fields.start;
  }
  const AddedFields added;
  std::memcpy(properties + offset, &added, sizeof added);
  return cudaSuccess;
}

}  // namespace

// clang-format off
SYNONYM(cudaRuntimeGetVersion, version, 1)
// A driver is at least as new as the runtime.
SYNONYM(cudaDriverGetVersion, version, 1)
SYNONYM(cudaGetDeviceProperties, deviceProperties, 2)
SYNONYM(cudaGraphAddDependencies, cudaGraphAddDependencies_v2, 5)
SYNONYM(cudaGraphAddNode, cudaGraphAddNode_v2, 6)
SYNONYM(cudaGraphGetEdges, cudaGraphGetEdges_v2, 5)
SYNONYM(cudaGraphNodeGetDependencies, cudaGraphNodeGetDependencies_v2, 4)
SYNONYM(cudaGraphNodeGetDependentNodes, cudaGraphNodeGetDependentNodes_v2, 4)
SYNONYM(cudaGraphRemoveDependencies, cudaGraphRemoveDependencies_v2, 5)
SYNONYM(cudaMemAdvise, cudaMemAdvise_v2, 4)
SYNONYM(cudaMemPrefetchAsync, cudaMemPrefetchAsync_v2, 5)
SYNONYM(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v3, 7)
SYNONYM(cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies_v2, 5)
PER_THREAD(cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync_v2, 5)
PER_THREAD(cudaStreamGetCaptureInfo_ptsz, cudaStreamGetCaptureInfo_v3, 7)
PER_THREAD(cudaStreamUpdateCaptureDependencies_ptsz, cudaStreamUpdateCaptureDependencies_v2, 5)
// clang-format on

}  // namespace ptxplus::runtime
