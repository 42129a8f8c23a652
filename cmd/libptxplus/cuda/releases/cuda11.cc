// The functions whose arguments differ in CUDA 11. They are linked into libcudart.so.11.0 alone, where a program of
// that release finds them before the runtime's own.
#include <cstddef>
#include <cstring>

#include "cuda/api/synonyms.h"

namespace ptxplus::runtime {
namespace {

constexpr int kRelease = 11080;
// These structures ended sooner.
constexpr size_t kFunctionAttributeBytes = offsetof(cudaFuncAttributes, clusterDimMustBeSet);
constexpr size_t kSamplingBytes = offsetof(cudaTextureDesc, seamlessCubemap);

cudaError_t version(int* version) { return runtimeVersion(version, kRelease); }

cudaError_t shortAttributes(void* attributes, const void* function) {
  cudaFuncAttributes all;
  const cudaError_t status = functionAttributes(attributes != nullptr ? &all : nullptr, function);
  if (status == cudaSuccess && attributes != nullptr) std::memcpy(attributes, &all, kFunctionAttributeBytes);
  return status;
}

cudaError_t createFromShort(cudaTextureObject_t* texture, const cudaResourceDesc* resource, const void* sampling,
                            const cudaResourceViewDesc* view) {
  cudaTextureDesc all = {};
  if (sampling != nullptr) std::memcpy(&all, sampling, kSamplingBytes);
  return createTexture(texture, resource, sampling != nullptr ? &all : nullptr, view);
}

cudaError_t shortSampling(void* sampling, cudaTextureObject_t texture) {
  cudaTextureDesc all;
  const cudaError_t status = textureSampling(sampling != nullptr ? &all : nullptr, texture);
  if (status == cudaSuccess && sampling != nullptr) std::memcpy(sampling, &all, kSamplingBytes);
  return status;
}

cudaError_t driverEntryPoint(const char* name, void** function, unsigned long long flags) {
  return cudaGetDriverEntryPointByVersion(name, function, kRelease, flags, nullptr);
}

}  // namespace

// clang-format off
SYNONYM(cudaRuntimeGetVersion, version, 1)
// As in CUDA 12, but a reference without a version would otherwise find CUDA 13's.
SYNONYM(cudaGetDeviceProperties, shortProperties, 2)
SYNONYM(cudaFuncGetAttributes, shortAttributes, 2)
SYNONYM(cudaCreateTextureObject, createFromShort, 4)
SYNONYM(cudaGetTextureObjectTextureDesc, shortSampling, 2)
SYNONYM(cudaGraphInstantiate, instantiate, 5)
SYNONYM(cudaGraphExecUpdate, updateExecutable, 4)
SYNONYM(cudaGetDriverEntryPoint, driverEntryPoint, 3)
PER_THREAD(cudaGetDriverEntryPoint_ptsz, driverEntryPoint, 3)
// clang-format on

}  // namespace ptxplus::runtime
