// Memory pools, and allocation in a stream's order.
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

void* allocateInOrder(size_t bytes, cudaMemPool_t handle, cudaStream_t streamHandle) {
  Context& context = gpu();
  const std::shared_ptr<Pool> pool = context.pools.handles.share(handle);
  Stream& stream = context.streams[streamHandle];
  if (bytes == 0) return nullptr;
  if (!stream.capture) return pointerTo(context.pools.allocate(pool, bytes, stream));
  cudaMemAllocNodeParams parameters = {};
  parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  parameters.poolProps.location.type = cudaMemLocationTypeDevice;
  parameters.bytesize = bytes;
  const std::shared_ptr<GraphMemory> memory = context.pools.reserveForGraph(parameters);
  context.streams.submit(stream, AllocateMemory{memory});
  return memory->parameters.dptr;
}

uint64_t& numberAt(void* value) { return at(static_cast<uint64_t*>(value)); }

// Setting a high-water mark, which only 0 may do, starts it again.
void restart(Gauge& gauge, void* value) {
  require(numberAt(value) == 0);
  gauge.high = gauge.current;
}

}  // namespace

EXPORT cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call([&] {
    at(pointer) = nullptr;
    *pointer = allocateInOrder(bytes, pool, stream);
  });
}

EXPORT cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call([&] {
    at(pointer) = nullptr;
    *pointer = allocateInOrder(bytes, gpu().pools.current, stream);
  });
}

EXPORT cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return call([&] {
    Context& context = gpu();
    Stream& stream = context.streams[handle];
    const uint64_t address = addressOf(pointer);
    if (address == 0) return;
    if (stream.capture) return context.streams.submit(stream, FreeMemory{context.pools.graphMemoryAt(address)});
    const Allocation& allocation = at(context.memory.find(address));
    if (allocation.kind == MemoryKind::device) return context.release(address);
    // Queued work keeps a graph's memory, which would otherwise be given back at once.
    const auto live = context.pools.liveGraphMemory.find(address);
    const Work marker = live != context.pools.liveGraphMemory.end() ? Work{FreeMemory{live->second}} : Work{Marker{}};
    require(context.pools.release(address, stream.id, context.streams.enqueue(stream, marker)));
  });
}

EXPORT cudaError_t cudaMemPoolCreate(cudaMemPool_t* handle, const cudaMemPoolProps* properties) {
  return call([&] {
    require(handle != nullptr);
    requireOnDevice(at(properties));
    auto pool = std::make_shared<Pool>();
#if CUDART_VERSION >= 12020
    pool->maxBytes = properties->maxSize;
#endif
    *handle = gpu().pools.handles.add(pool);
  });
}

EXPORT cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call([&] { gpu().pools.destroy(pool); });
}

EXPORT cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call([&] {
    requireDevice(device);
    at(pool) = gpu().pools.standard;
  });
}

EXPORT cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call([&] {
    requireDevice(device);
    at(pool) = gpu().pools.current;
  });
}

EXPORT cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call([&] {
    requireDevice(device);
    gpu().pools.handles[pool];
    gpu().pools.current = pool;
  });
}

EXPORT cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep) {
  return call([&] { gpu().pools.trim(gpu().pools.handles[pool], keep); });
}

EXPORT cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call([&] {
    Pool& pool = gpu().pools.handles[handle];
    switch (attribute) {
      case cudaMemPoolReuseFollowEventDependencies:
      case cudaMemPoolReuseAllowOpportunistic:
      case cudaMemPoolReuseAllowInternalDependencies:
        pool.reusePolicies[attribute] = at(static_cast<int*>(value));
        return;
      case cudaMemPoolAttrReleaseThreshold:
        pool.releaseThreshold = numberAt(value);
        return;
      case cudaMemPoolAttrReservedMemHigh:
        return restart(pool.reserved, value);
      case cudaMemPoolAttrUsedMemHigh:
        return restart(pool.used, value);
      default:
        throw Error{cudaErrorInvalidValue};
    }
  });
}

EXPORT cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call([&] {
    const Pool& pool = gpu().pools.handles[handle];
    const auto policy = pool.reusePolicies.find(attribute);
    if (policy != pool.reusePolicies.end()) {
      at(static_cast<int*>(value)) = policy->second;
      return;
    }
    const std::map<cudaMemPoolAttr, uint64_t> numbers = {{cudaMemPoolAttrReleaseThreshold, pool.releaseThreshold},
                                                         {cudaMemPoolAttrReservedMemCurrent, pool.reserved.current},
                                                         {cudaMemPoolAttrReservedMemHigh, pool.reserved.high},
                                                         {cudaMemPoolAttrUsedMemCurrent, pool.used.current},
                                                         {cudaMemPoolAttrUsedMemHigh, pool.used.high}};
    require(numbers.count(attribute) != 0);
    numberAt(value) = numbers.at(attribute);
  });
}

// A pool's own device can always read and write it.
EXPORT cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* accesses, size_t count) {
  return call([&] {
    gpu().pools.handles[pool];
    require(accesses != nullptr || count == 0);
    for (size_t i = 0; i < count; i++) {
      require(accesses[i].location.type == cudaMemLocationTypeDevice);
      requireDevice(accesses[i].location.id);
      require(accesses[i].flags == cudaMemAccessFlagsProtReadWrite, cudaErrorInvalidDevice);
    }
  });
}

EXPORT cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return call([&] {
    gpu().pools.handles[pool];
    require(at(location).type == cudaMemLocationTypeDevice);
    requireDevice(location->id);
    at(flags) = cudaMemAccessFlagsProtReadWrite;
  });
}

EXPORT cudaError_t cudaDeviceGraphMemTrim(int device) {
  return call([&] {
    requireDevice(device);
    gpu().afterWait();
  });
}

// A graph's memory is both used and reserved from when its node is made.
EXPORT cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return call([&] {
    requireDevice(device);
    require(static_cast<unsigned>(attribute) <= cudaGraphMemAttrReservedMemHigh);
    const bool high = attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    numberAt(value) = high ? gpu().pools.graphBytes.high : gpu().pools.graphBytes.current;
  });
}

EXPORT cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return call([&] {
    requireDevice(device);
    require(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh);
    restart(gpu().pools.graphBytes, value);
  });
}

}  // namespace ptxplus::runtime
