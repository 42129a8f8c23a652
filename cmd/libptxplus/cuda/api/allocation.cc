// Device, pinned, registered and managed memory.
#include "cuda/transfers.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

uint8_t* allocate(uint64_t bytes, MemoryKind kind, unsigned flags = 0) {
  Context& context = gpu();
  context.streams.requireNoStrictCapture();
  if (bytes == 0) return nullptr;
  const uint64_t address = kind == MemoryKind::device ? context.pools.allocateReclaiming(bytes, kind)
                                                      : context.memory.allocate(bytes, kind, flags);
  context.memory.setOwner(address, owningContext());
  return pointerTo(address);
}

cudaPitchedPtr allocatePitched(cudaExtent extent) {
  require(extent.width <= kMaxPitch, cudaErrorMemoryAllocation);
  const uint64_t pitch = occupancy::roundUp(extent.width, Memory::kAlignment);
  uint64_t bytes = 0;
  require(!__builtin_mul_overflow(pitch, extent.height, &bytes) && !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          cudaErrorMemoryAllocation);
  return {allocate(bytes, MemoryKind::device), pitch, extent.width, extent.height};
}

bool startsAllocation(const void* pointer, MemoryKind kind) {
  const Allocation* allocation = gpu().memory.find(addressOf(pointer));
  return allocation != nullptr && allocation->range.start == addressOf(pointer) && allocation->kind == kind;
}

const Allocation& pageLockedAt(const void* pointer) {
  const Allocation* allocation = gpu().memory.find(addressOf(pointer));
  require(at(allocation).pageLocked());
  return *allocation;
}

}  // namespace

EXPORT cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call([&] {
    at(pointer) = nullptr;
    *pointer = allocate(bytes, MemoryKind::device);
  });
}

EXPORT cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call([&] {
    require(pointer != nullptr && pitch != nullptr);
    const cudaPitchedPtr pitched = allocatePitched({width, height, 1});
    *pointer = pitched.ptr;
    *pitch = pitched.pitch;
  });
}

EXPORT cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return call([&] {
    require(pointer != nullptr);
    *pointer = allocatePitched(extent);
  });
}

EXPORT cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    at(pointer) = nullptr;
    require(bytes != 0 && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    *pointer = allocate(bytes, MemoryKind::managed);
  });
}

EXPORT cudaError_t cudaFree(void* pointer) {
  return call([&] {
    // Programs free null to start the runtime, maybe before their kernels are there to choose the GPU.
    if (pointer == nullptr && gpuIfOpen() == nullptr) return;
    Context& context = gpu();
    if (pointer == nullptr) return;
    if (startsAllocation(pointer, MemoryKind::device) || startsAllocation(pointer, MemoryKind::managed)) {
      return context.release(addressOf(pointer));
    }
    require(context.pools.release(addressOf(pointer), 0, nullptr));
  });
}

EXPORT cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    at(pointer) = nullptr;
    requireFlags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    *pointer = allocate(bytes, MemoryKind::pinned, flags);
  });
}

EXPORT cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

EXPORT cudaError_t cudaFreeHost(void* pointer) {
  return call([&] {
    if (pointer == nullptr) return;
    require(startsAllocation(pointer, MemoryKind::pinned));
    gpu().release(addressOf(pointer));
  });
}

EXPORT cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&] {
    const unsigned lacking = cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
    requireFlags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped | lacking);
    if ((flags & lacking) != 0) unsupported("cudaHostRegister of read-only or I/O memory");
    gpu().memory.registerHost({addressOf(pointer), bytes}, flags);
    gpu().memory.setOwner(addressOf(pointer), owningContext());
  });
}

EXPORT cudaError_t cudaHostUnregister(void* pointer) {
  return call([&] {
    require(pointer != nullptr);
    require(gpu().memory.find(addressOf(pointer)) != nullptr, cudaErrorHostMemoryNotRegistered);
    require(startsAllocation(pointer, MemoryKind::registered));
    gpu().release(addressOf(pointer));
  });
}

EXPORT cudaError_t cudaHostGetDevicePointer(void** devicePointer, void* pointer, unsigned flags) {
  return call([&] {
    requireFlags(flags, 0);
    if (pageLockedAt(pointer).kind == MemoryKind::registered && !gpu().memory.reachesRegistered()) {
      fail("with -ptx, kernels cannot reach memory that cudaHostRegister mapped; use cudaHostAlloc");
    }
    at(devicePointer) = pointer;
  });
}

// With unified addressing, all page-locked memory is mapped.
EXPORT cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call([&] { at(flags) = pageLockedAt(pointer).flags | cudaHostAllocMapped; });
}

EXPORT cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    const Memory& memory = gpu().memory;
    if (free != nullptr) *free = memory.freeBytes();
    if (total != nullptr) *total = memory.totalBytes();
  });
}

EXPORT cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&] {
    const Allocation* allocation = gpu().memory.find(addressOf(pointer));
    auto* same = const_cast<void*>(pointer);
    if (allocation == nullptr) {
      at(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    } else if (allocation->hostCanReach()) {
      at(attributes) = {allocation->managed() ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, same, same};
    } else {
      at(attributes) = {cudaMemoryTypeDevice, 0, same, nullptr};
    }
  });
}

EXPORT cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call([&] { at(pointer) = pointerTo(gpu().variable(symbol).start); });
}

EXPORT cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&] { at(bytes) = gpu().variable(symbol).size; });
}

}  // namespace ptxplus::runtime
