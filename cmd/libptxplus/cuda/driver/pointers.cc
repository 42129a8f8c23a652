// The allocations whose arguments differ from the runtime API's, and questions about pointers.
#include <cstring>

#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

// The attribute's value and its size in bytes.
std::pair<uint64_t, size_t> pointerAttribute(CUpointer_attribute attribute, CUdeviceptr address,
                                             const Allocation& allocation) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return {addressOf(allocation.owner != nullptr ? allocation.owner : currentContext()), sizeof(CUcontext)};
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return {allocation.pageLocked() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, sizeof(unsigned)};
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return {address, sizeof address};
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return {allocation.hostCanReach() ? address : 0, sizeof address};
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      return {allocation.id, sizeof(uint64_t)};
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return {allocation.managed() ? 1 : 0, sizeof(unsigned)};
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return {0, sizeof(int)};
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return {allocation.range.start, sizeof address};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return {allocation.range.size, sizeof(size_t)};
    default:
      unsupported("pointer attribute " + std::to_string(attribute));
  }
}

}  // namespace

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return inContext(
      [&] { return bytes != 0 ? cudaMalloc(reinterpret_cast<void**>(address), bytes) : cudaErrorInvalidValue; });
}

EXPORT CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                                   unsigned elementBytes) {
  const bool valid = width != 0 && height != 0 && (elementBytes == 4 || elementBytes == 8 || elementBytes == 16);
  return inContext([&] {
    return valid ? cudaMallocPitch(reinterpret_cast<void**>(address), pitch, width, height) : cudaErrorInvalidValue;
  });
}

EXPORT CUresult cuMemGetAddressRange_v2(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  return callInContext([&] {
    const Allocation* allocation = gpu().memory.find(address);
    if (allocation == nullptr) throw Error{cudaErrorSymbolNotFound};
    if (start != nullptr) *start = allocation->range.start;
    if (bytes != nullptr) *bytes = allocation->range.size;
  });
}

EXPORT CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return callAfterInit([&] {
    const auto [value, bytes] = pointerAttribute(attribute, address, at(gpu().memory.find(address)));
    require(data != nullptr && (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || value != 0));
    std::memcpy(data, &value, bytes);
  });
}

// Unlike cuPointerGetAttribute, it gives zeros for memory that is not CUDA's.
EXPORT CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                       CUdeviceptr address) {
  return callAfterInit([&] {
    require(attributes != nullptr && data != nullptr);
    const Allocation* allocation = gpu().memory.find(address);
    for (unsigned i = 0; i < count; i++) {
      auto [value, bytes] =
          pointerAttribute(attributes[i], address, allocation != nullptr ? *allocation : Allocation{});
      if (allocation == nullptr) value = 0;
      require(data[i] != nullptr);
      std::memcpy(data[i], &value, bytes);
    }
  });
}

}  // namespace ptxplus::runtime
