// Choosing, configuring and resetting the one device.
#include <cstdio>

#include "cuda/api/declarations.h"
#include "cuda/context.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

void setDeviceFlags(unsigned flags) {
  constexpr unsigned kSyncMemops = 0x80;
  requireFlags(flags, cudaDeviceScheduleMask | cudaDeviceMapHost | cudaDeviceLmemResizeToMax | kSyncMemops);
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  require(schedule <= cudaDeviceScheduleYield || schedule == cudaDeviceScheduleBlockingSync);
  deviceFlags() = flags;
}

size_t& limitOf(cudaLimit limit) {
  Context& context = gpu();
  const auto found = context.resources.limits.find(limit);
  const bool gone = limit == cudaLimitDevRuntimeSyncDepth && !context.properties.syncDepthLimit;
  require(found != context.resources.limits.end() && !gone, cudaErrorUnsupportedLimit);
  return found->second;
}

void setLimit(cudaLimit limit, size_t value) {
  constexpr size_t kMaxLocalBytes = 512 << 10;
  constexpr size_t kMaxFetchBytes = 128;
  Context& context = gpu();
  limitOf(limit);
  // Whether a kernel has used the heap or printed is known only once it has run.
  context.streams.requireNoStrictCapture();
  context.synchronize();
  switch (limit) {
    case cudaLimitStackSize:
      require(value <= kMaxLocalBytes);
      value = occupancy::roundUp(value, 16);
      break;
    case cudaLimitPrintfFifoSize:
      require(!context.resources.printed);
      break;
    case cudaLimitMallocHeapSize:
      require(!context.resources.heap);
      require(value <= context.memory.freeBytes(), cudaErrorMemoryAllocation);
      break;
    case cudaLimitMaxL2FetchGranularity:
      require(value <= kMaxFetchBytes);
      break;
    case cudaLimitPersistingL2CacheSize:
      value = 0;  // clamped to persistingL2CacheMaxSize
      break;
    default:
      break;
  }
  limitOf(limit) = value;
}

}  // namespace

EXPORT cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] { at(count) = 1; });
}

EXPORT cudaError_t cudaGetDevice(int* device) {
  return call([&] { at(device) = 0; });
}

EXPORT cudaError_t cudaSetDevice(int device) {
  return call([&] {
    requireDevice(device);
    bindPrimaryContext();
  });
}

EXPORT cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return call([&] {
    requireDevice(device);
    requireFlags(flags, cudaInitDeviceFlagsAreValid);
    if (flags != 0) setDeviceFlags(deviceFlags);
  });
}

EXPORT cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return call([&] {
    require(wanted != nullptr);
    at(device) = 0;
  });
}

EXPORT cudaError_t cudaSetValidDevices(int* devices, int count) {
  return call([&] {
    require(count == 0 || (count == 1 && devices != nullptr));
    if (count == 1) requireDevice(devices[0]);
  });
}

EXPORT cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&] { setDeviceFlags(flags); });
}

EXPORT cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&] { at(flags) = owningContextFlags(); });
}

EXPORT cudaError_t cudaDeviceSynchronize() {
  return call([] {
    if (gpuIfOpen() == nullptr) return;
    Context& context = gpuEvenIfFaulted();
    context.streams.requireNoCapture();
    context.synchronize();
  });
}

EXPORT cudaError_t cudaDeviceReset() {
  return call([] {
    if (gpuIfOpen() != nullptr && gpuIfOpen()->queue.fault() == lastError()) lastError() = cudaSuccess;
    resetOwningContext();
  });
}

EXPORT cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call([&] { setLimit(limit, value); });
}

EXPORT cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call([&] { at(value) = limitOf(limit); });
}

EXPORT cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return call([&] {
    require(static_cast<unsigned>(config) <= cudaFuncCachePreferEqual);
    gpu().resources.cacheConfig = config;
  });
}

EXPORT cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return call([&] { at(config) = gpu().resources.cacheConfig; });
}

EXPORT cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return call([&] { require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte); });
}

EXPORT cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return call([&] { at(config) = cudaSharedMemBankSizeFourByte; });
}

EXPORT cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&] {
    if (least != nullptr) *least = kLeastPriority;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

// No line of L2 is ever persisting.
EXPORT cudaError_t cudaCtxResetPersistingL2Cache() {
  return call([] { gpu(); });
}

EXPORT cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return call([&] {
    requireDevice(device);
    require(text != nullptr && length > 0);
    std::snprintf(text, length, "0000:%02x:00.0", kPciBus);
  });
}

EXPORT cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return call([&] {
    require(device != nullptr && text != nullptr);
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned number = 0;
    if (std::sscanf(text, "%x:%x:%x", &domain, &bus, &number) != 3) {
      domain = 0;
      require(std::sscanf(text, "%x:%x", &bus, &number) == 2);
    }
    require(domain == 0 && bus == kPciBus && number == 0, cudaErrorInvalidDevice);
    *device = 0;
  });
}

// A device is not its own peer, and there is no other.

EXPORT cudaError_t cudaDeviceCanAccessPeer(int* possible, int device, int peer) {
  return call([&] {
    requireDevice(device);
    requireDevice(peer);
    at(possible) = 0;
  });
}

EXPORT cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned flags) {
  return call([&] {
    requireFlags(flags, 0);
    throw Error{cudaErrorInvalidDevice};
  });
}

EXPORT cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call([&] {
    requireDevice(peer);
    throw Error{cudaErrorPeerAccessNotEnabled};
  });
}

EXPORT cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr /*attribute*/, int /*from*/, int /*to*/) {
  return call([&] { throw Error{value != nullptr ? cudaErrorInvalidDevice : cudaErrorInvalidValue}; });
}

// The functions that set markers for NVIDIA's profilers do nothing when none is attached.

EXPORT cudaError_t cudaProfilerStart() { return cudaSuccess; }

EXPORT cudaError_t cudaProfilerStop() { return cudaSuccess; }

EXPORT cudaError_t cudaRuntimeGetVersion(int* version) { return runtimeVersion(version, CUDART_VERSION); }

// Asking for a version does not start the runtime.
cudaError_t runtimeVersion(int* version, int release) {
  if (version == nullptr) return call([] { throw Error{cudaErrorInvalidValue}; });
  *version = release;
  return cudaSuccess;
}

// A program that writes PTX goes by this, and the user's ptxas has to accept what it writes.
EXPORT cudaError_t cudaDriverGetVersion(int* version) {
  static const int release = compilersRelease();
  return runtimeVersion(version, release != 0 ? release : CUDART_VERSION);
}

}  // namespace ptxplus::runtime
