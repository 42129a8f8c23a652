// Hints about managed memory.
#include <unistd.h>

#include <cstring>

#include "cuda/api/declarations.h"
#include "cuda/context.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

// The kinds of cudaMemLocation, of which CUDA 12.0 names only the first two.
enum LocationType { kNowhere, kOnDevice, kOnHost, kOnNumaNode, kOnCurrentNumaNode };

int deviceAt(cudaMemLocation location) {
  const int type = location.type;
  require(type >= kOnDevice && type <= kOnCurrentNumaNode);
  if (type != kOnDevice) return cudaCpuDeviceId;
  requireDevice(location.id);
  return location.id;
}

cudaMemLocation locationOf(int device) {
  return {static_cast<cudaMemLocationType>(device == cudaCpuDeviceId ? kOnHost : kOnDevice), device};
}

// A hint applies to whole pages of the host's, as far as they belong to the allocation.
Range managedPages(const void* pointer, size_t bytes) {
  const Allocation& allocation = at(gpu().memory.find(addressOf(pointer)));
  require(allocation.managed() && bytes != 0 && allocation.range.holds(addressOf(pointer), bytes));
  const uint64_t page = getpagesize();
  const uint64_t start = std::max(allocation.range.start, addressOf(pointer) / page * page);
  const uint64_t end = std::min(endOf(allocation.range), occupancy::roundUp(addressOf(pointer) + bytes, page));
  return {start, end - start};
}

void removeFromAll(std::map<int, RangeSet>& byDevice, Range range) {
  for (auto& [device, ranges] : byDevice) ranges.remove(range);
}

void moveTo(std::map<int, RangeSet>& byDevice, int device, Range range) {
  removeFromAll(byDevice, range);
  byDevice[device].add(range);
}

std::vector<int> devicesWith(const std::map<int, RangeSet>& byDevice, Range range) {
  std::vector<int> devices;
  for (const auto& [device, ranges] : byDevice) {
    if (ranges.holds(range)) devices.push_back(device);
  }
  return devices;
}

int deviceWith(const std::map<int, RangeSet>& byDevice, Range range) {
  const std::vector<int> devices = devicesWith(byDevice, range);
  return devices.empty() ? cudaInvalidDeviceId : devices[0];
}

int locationTypeOf(int device) { return device == cudaInvalidDeviceId ? kNowhere : int{locationOf(device).type}; }

int singleAttribute(cudaMemRangeAttribute attribute, Range range) {
  enum { kPreferredType = 5, kPreferredId, kPrefetchedType, kPrefetchedId };
  const Advice& advice = gpu().resources.advice;
  switch (static_cast<int>(attribute)) {
    case cudaMemRangeAttributeReadMostly:
      return advice.readMostly.holds(range) ? 1 : 0;
    case cudaMemRangeAttributePreferredLocation:
    case kPreferredId:
      return deviceWith(advice.preferred, range);
    case cudaMemRangeAttributeLastPrefetchLocation:
    case kPrefetchedId:
      return deviceWith(advice.prefetched, range);
    case kPreferredType:
      return locationTypeOf(deviceWith(advice.preferred, range));
    case kPrefetchedType:
      return locationTypeOf(deviceWith(advice.prefetched, range));
    default:
      throw Error{cudaErrorInvalidValue};
  }
}

void readAttribute(void* data, size_t bytes, cudaMemRangeAttribute attribute, Range range) {
  require(data != nullptr && bytes != 0 && bytes % sizeof(int) == 0);
  std::vector<int> values;
  if (attribute == cudaMemRangeAttributeAccessedBy) {
    values = devicesWith(gpu().resources.advice.accessedBy, range);
    values.resize(bytes / sizeof(int), cudaInvalidDeviceId);
  } else {
    require(bytes == sizeof(int));
    values = {singleAttribute(attribute, range)};
  }
  std::memcpy(data, values.data(), bytes);
}

}  // namespace

EXPORT cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise hint,
                                    cudaMemLocation location) {
  return call([&] {
    const Range range = managedPages(pointer, bytes);
    Advice& advice = gpu().resources.advice;
    switch (hint) {
      case cudaMemAdviseSetReadMostly:
        return advice.readMostly.add(range);
      case cudaMemAdviseUnsetReadMostly:
        return advice.readMostly.remove(range);
      case cudaMemAdviseSetPreferredLocation:
        return moveTo(advice.preferred, deviceAt(location), range);
      case cudaMemAdviseUnsetPreferredLocation:
        return removeFromAll(advice.preferred, range);
      case cudaMemAdviseSetAccessedBy:
        require(int{location.type} <= kOnHost);
        return advice.accessedBy[deviceAt(location)].add(range);
      case cudaMemAdviseUnsetAccessedBy:
        return advice.accessedBy[deviceAt(location)].remove(range);
    }
    throw Error{cudaErrorInvalidValue};
  });
}

EXPORT cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise hint, int device) {
  return cudaMemAdvise_v2(pointer, bytes, hint, locationOf(device));
}

EXPORT cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                           cudaStream_t stream) {
  return call([&] {
    requireFlags(flags, 0);
    gpu().streams[stream];
    moveTo(gpu().resources.advice.prefetched, deviceAt(location), managedPages(pointer, bytes));
  });
}

EXPORT cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync_v2(pointer, bytes, locationOf(device), 0, stream);
}

EXPORT cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataBytes, cudaMemRangeAttribute* attributes,
                                             size_t count, const void* pointer, size_t bytes) {
  return call([&] {
    require(data != nullptr && dataBytes != nullptr && attributes != nullptr && count != 0);
    for (size_t i = 0; i < count; i++) {
      readAttribute(data[i], dataBytes[i], attributes[i], managedPages(pointer, bytes));
    }
  });
}

EXPORT cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataBytes, cudaMemRangeAttribute attribute,
                                            const void* pointer, size_t bytes) {
  return cudaMemRangeGetAttributes(&data, &dataBytes, &attribute, 1, pointer, bytes);
}

// The host and every stream may use managed memory at any time, so there is nothing to attach.
EXPORT cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    const Stream& stream = gpu().streams[handle];
    const Allocation& allocation = at(gpu().memory.find(addressOf(pointer)));
    require(allocation.managed() && allocation.range.start == addressOf(pointer));
    require(bytes == 0 || bytes == allocation.range.size);
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && !stream.legacy()));
  });
}

}  // namespace ptxplus::runtime
