// Memory whose addresses and whose storage the program manages apart, as PyTorch's expandable segments do. All storage
// lies in one file, so that a piece can have several addresses.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

constexpr uint64_t kGranule = Memory::kPageBytes;

int storageFile() {
  static const int file = memfd_create("gpu", MFD_CLOEXEC);
  return file;
}

class Storage {
 public:
  Storage(uint64_t bytes, const CUmemAllocationProp& properties)
      : bytes(bytes), offset(fileBytes_), properties(properties) {
    require(bytes <= gpu().memory.freeBytes() && ftruncate(storageFile(), static_cast<off_t>(offset + bytes)) == 0,
            cudaErrorMemoryAllocation);
    fileBytes_ += bytes;
    gpu().memory.charge(static_cast<int64_t>(bytes));
  }
  ~Storage() {
    fallocate(storageFile(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(bytes));
    gpuIfOpen()->memory.charge(-static_cast<int64_t>(bytes));
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  const uint64_t bytes;
  const uint64_t offset;
  const CUmemAllocationProp properties;
  // How many times the program has yet to release it. A mapping keeps it beyond that.
  unsigned handles = 1;

 private:
  static inline uint64_t fileBytes_ = 0;
};

struct VirtualMemory {
  Handles<Storage, void*, cudaErrorInvalidValue> storage;
  std::map<uint64_t, uint64_t> reservations;              // sizes, by start
  std::map<uint64_t, std::shared_ptr<Storage>> mappings;  // by start
  RangeSet mapped;
  // Only cuMemGetAccess looks at this, since a kernel may write whatever it may read.
  RangeSet readOnly;
};

VirtualMemory& virtualMemory() {
  static auto* const instance = new VirtualMemory;
  return *instance;
}

void requireGranules(uint64_t address, uint64_t bytes) { require(bytes != 0 && (address | bytes) % kGranule == 0); }

bool isReserved(Range range) {
  const auto& reservations = virtualMemory().reservations;
  for (uint64_t address = range.start; address < endOf(range);) {
    const auto next = reservations.upper_bound(address);
    if (next == reservations.begin()) return false;
    const auto [start, bytes] = *std::prev(next);
    if (start + bytes <= address) return false;
    address = start + bytes;
  }
  return true;
}

bool hasMapping(Range range) {
  const VirtualMemory& all = virtualMemory();
  const auto next = all.mappings.lower_bound(range.start);
  return all.mapped.holds({range.start, 1}) || (next != all.mappings.end() && next->first < endOf(range));
}

void requireOwnDevice(const CUmemLocation& location) {
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) unsupported("virtual memory that is not the GPU's");
  requireDevice(location.id);
}

void setAccess(Range range, CUmemAccess_flags flags) {
  require(flags == CU_MEM_ACCESS_FLAGS_PROT_NONE || flags == CU_MEM_ACCESS_FLAGS_PROT_READ ||
          flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  // Work that a GPU would have done by now may still be queued.
  if (flags == CU_MEM_ACCESS_FLAGS_PROT_NONE) gpu().queue.waitForAll();
  gpu().memory.setAccessible(range, flags != CU_MEM_ACCESS_FLAGS_PROT_NONE);
  virtualMemory().readOnly.remove(range);
  if (flags != CU_MEM_ACCESS_FLAGS_PROT_READ) return;
  warnOnce("virtual memory is not protected against writing");
  virtualMemory().readOnly.add(range);
}

CUmemAccess_flags accessAt(uint64_t address) {
  if (gpu().memory.find(address) == nullptr) return CU_MEM_ACCESS_FLAGS_PROT_NONE;
  const bool isReadOnly = virtualMemory().readOnly.holds({address, 1});
  return isReadOnly ? CU_MEM_ACCESS_FLAGS_PROT_READ : CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
}

}  // namespace

EXPORT CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                              CUmemAllocationGranularity_flags /*which*/) {
  return callAfterInit([&] {
    requireOwnDevice(at(properties).location);
    at(bytes) = kGranule;
  });
}

EXPORT CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr hint,
                                    unsigned long long flags) {
  return callAfterInit([&] {
    require(address != nullptr && flags == 0 && (alignment & (alignment - 1)) == 0);
    requireGranules(0, bytes);
    *address = gpu().memory.reserve(bytes, std::max(alignment, kGranule), hint);
    virtualMemory().reservations[*address] = bytes;
  });
}

EXPORT CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return callAfterInit([&] {
    auto& reservations = virtualMemory().reservations;
    require(reservations.count(address) != 0 && reservations[address] == bytes && !hasMapping({address, bytes}));
    reservations.erase(address);
    gpu().memory.unreserve({address, bytes});
  });
}

EXPORT CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                            unsigned long long flags) {
  return callAfterInit([&] {
    require(handle != nullptr && flags == 0);
    requireGranules(0, bytes);
    requireOwnDevice(at(properties).location);
    // Programs ask for this to learn whether several GPUs can share memory, and ask again without it.
    constexpr unsigned kFabricHandle = 8;
    require((properties->requestedHandleTypes & kFabricHandle) == 0, cudaErrorNotSupported);
    *handle = addressOf(virtualMemory().storage.add(std::make_shared<Storage>(bytes, *properties)));
  });
}

EXPORT CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return callAfterInit([&] {
    Storage& storage = virtualMemory().storage[pointerTo(handle)];
    storage.handles--;
    if (storage.handles == 0) virtualMemory().storage.remove(&storage);
  });
}

EXPORT CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return callAfterInit([&] {
    VirtualMemory& all = virtualMemory();
    require(handle != nullptr && all.mapped.holds({addressOf(address), 1}));
    const std::shared_ptr<Storage>& storage = std::prev(all.mappings.upper_bound(addressOf(address)))->second;
    storage->handles++;
    *handle = addressOf(all.storage.add(storage));
  });
}

EXPORT CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                       CUmemGenericAllocationHandle handle) {
  return callAfterInit([&] { at(properties) = virtualMemory().storage[pointerTo(handle)].properties; });
}

EXPORT CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                         unsigned long long flags) {
  return callAfterInit([&] {
    VirtualMemory& all = virtualMemory();
    const std::shared_ptr<Storage>& storage = all.storage.share(pointerTo(handle));
    requireGranules(address, bytes);
    require(flags == 0 && offset == 0 && bytes <= storage->bytes && isReserved({address, bytes}) &&
            !hasMapping({address, bytes}));
    const void* mapped = mmap(pointerTo(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
                              storageFile(), static_cast<off_t>(storage->offset));
    require(mapped == pointerTo(address), cudaErrorMemoryAllocation);
    all.mappings[address] = storage;
    all.mapped.add({address, bytes});
  });
}

EXPORT CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return callAfterInit([&] {
    // Work that a GPU would have done by now may still be queued.
    gpu().queue.waitForAll();
    VirtualMemory& all = virtualMemory();
    const uint64_t end = address + bytes;
    const bool endsWhole = all.mappings.count(end) != 0 || !all.mapped.holds({end, 1});
    require(all.mappings.count(address) != 0 && all.mapped.holds({address, bytes}) && endsWhole);
    gpu().memory.setAccessible({address, bytes}, false);
    munmap(pointerTo(address), bytes);
    all.mappings.erase(all.mappings.find(address), all.mappings.lower_bound(end));
    all.mapped.remove({address, bytes});
    all.readOnly.remove({address, bytes});
  });
}

EXPORT CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access, size_t count) {
  return callAfterInit([&] {
    requireGranules(address, bytes);
    require(access != nullptr && count != 0 && virtualMemory().mapped.holds({address, bytes}));
    for (size_t i = 0; i < count; i++) {
      requireOwnDevice(access[i].location);
      setAccess({address, bytes}, access[i].flags);
    }
  });
}

EXPORT CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return callAfterInit([&] {
    requireOwnDevice(at(location));
    require(virtualMemory().mapped.holds({address, 1}));
    at(flags) = accessAt(address);
  });
}

}  // namespace ptxplus::runtime
