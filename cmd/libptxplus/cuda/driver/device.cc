// Starting the driver, its errors, and what it says about the device.
#include <atomic>
#include <cstdio>

#include "cuda/driver/driver.h"
#include "cuda/generated.h"

namespace ptxplus::runtime {
namespace {

std::atomic<bool> initCalled{false};

CUresult describeError(CUresult error, const char** result, const char* ErrorText::*field) {
  if (result == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const ErrorText* text = errorText(error);
  *result = text != nullptr && text->driverName != nullptr ? text->*field : nullptr;
  return *result != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

template <class Use>
CUresult withProperties(CUdevice device, const void* result, Use use) {
  return afterInit([&] {
    cudaDeviceProp properties;
    const cudaError_t status =
        result != nullptr ? cudaGetDeviceProperties_v2(&properties, device) : cudaErrorInvalidValue;
    if (status == cudaSuccess) use(properties);
    return status;
  });
}

}  // namespace

bool driverStarted() { return initCalled || runtimeStarted(); }

CUresult asDriverError(cudaError_t error) {
  if (error == cudaSuccess) return CUDA_SUCCESS;
  if (error == cudaErrorInvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
  if (error == cudaErrorInvalidSymbol) return CUDA_ERROR_NOT_FOUND;
  const ErrorText* text = errorText(error);
  return text != nullptr && text->driverName != nullptr ? static_cast<CUresult>(error) : CUDA_ERROR_INVALID_VALUE;
}

EXPORT CUresult cuInit(unsigned flags) {
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  initCalled = true;
  // It fails in a process that was forked after its parent began to use the GPU.
  return callAfterInit([] {});
}

EXPORT CUresult cuDriverGetVersion(int* version) {
  const ForDriver scope;
  return asDriverError(cudaDriverGetVersion(version));
}

EXPORT CUresult cuGetErrorName(CUresult error, const char** name) {
  return describeError(error, name, &ErrorText::driverName);
}

EXPORT CUresult cuGetErrorString(CUresult error, const char** description) {
  return describeError(error, description, &ErrorText::description);
}

EXPORT CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return callAfterInit([&] {
    requireDevice(ordinal);
    at(device) = 0;
  });
}

EXPORT CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return withProperties(device, length > 0 ? name : nullptr,
                        [&](const cudaDeviceProp& p) { std::snprintf(name, length, "%s", p.name); });
}

EXPORT CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return withProperties(device, uuid, [&](const cudaDeviceProp& p) { *uuid = p.uuid; });
}

EXPORT CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return withProperties(device, bytes, [&](const cudaDeviceProp& p) { *bytes = p.totalGlobalMem; });
}

EXPORT CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return withProperties(device, minor != nullptr ? major : nullptr, [&](const cudaDeviceProp& p) {
    *major = p.major;
    *minor = p.minor;
  });
}

EXPORT CUresult cuDeviceGetExecAffinitySupport(int* supported, CUexecAffinityType /*type*/, CUdevice device) {
  return callAfterInit([&] {
    requireDevice(device);
    at(supported) = 0;
  });
}

}  // namespace ptxplus::runtime
