// The address space that host and device share. As on a GPU, memory is mapped in pages of 2 MiB, so a kernel that
// runs a little past a buffer does not fault. Addresses depend only on the order of the calls.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "cuda/base.h"
#include "cuda/range_set.h"

namespace ptxplus::runtime {

enum class MemoryKind {
  device,
  pooled,    // belongs to a pool or a graph
  internal,  // arrays, the device's heap and other memory that the program cannot free by its address
  module,    // variables, constants and the driver's own data, which a reset does not free
  managedVariable,
  managed,
  pinned,
  registered,
  virtualPages,  // a run of those that cuMemSetAccess has made accessible
};

struct Allocation {
  Range range;
  MemoryKind kind;
  unsigned flags = 0;  // as given to cudaHostAlloc or cudaHostRegister
  uint64_t id = 0;
  // The context whose end frees it, if the program allocated or registered it.
  const void* owner = nullptr;

  bool managed() const { return kind == MemoryKind::managed || kind == MemoryKind::managedVariable; }
  bool pageLocked() const { return kind == MemoryKind::pinned || kind == MemoryKind::registered; }
  bool hostCanReach() const { return managed() || pageLocked(); }
};

class Memory {
 public:
  static constexpr uint64_t kAlignment = 512;
  static constexpr uint64_t kPageBytes = 2 << 20;

  explicit Memory(Range addresses);

  // The memory is zeroed. It throws cudaErrorMemoryAllocation.
  uint64_t allocate(uint64_t bytes, MemoryKind kind, unsigned flags = 0);
  void registerHost(Range range, unsigned flags);
  void markManaged(Range variable);
  void setOwner(uint64_t address, const void* context) { allocations_.at(address).owner = context; }
  std::vector<uint64_t> ownedBy(const void* context) const;
  // Frees or unregisters. The pages stay mapped until unmapSpare, since queued work may have looked them up.
  void release(uint64_t address);
  void unmapSpare();
  // Releases all but the memory of modules and pools.
  void reset();

  // For virtual memory, where the program reserves addresses, takes memory and grants access in separate steps.
  uint64_t reserve(uint64_t bytes, uint64_t alignment, uint64_t hint);
  void unreserve(Range range) { unmapped_.add(range); }
  void charge(int64_t bytes) { usedBytes_ += bytes; }
  void setAccessible(Range range, bool isAccessible);

  // The allocation that holds an address, or null.
  const Allocation* find(uint64_t address) const;
  // Whether an address is one that only an allocation can make valid.
  bool inDeviceSpace(uint64_t address) const { return addresses_.holds(address, 1); }
  bool reachesRegistered() const { return endOf(addresses_) > UINT32_MAX + 1ULL; }
  Range mapping(uint64_t address) const;

  uint64_t totalBytes() const { return totalBytes_; }
  uint64_t freeBytes() const { return totalBytes_ - usedBytes_; }
  // Whether the host can see what a kernel does without calling us.
  bool sharedWithHost() const { return sharedWithHost_; }

  // The pages of pinned and managed memory and of variables. They are mapped as shared, which Touches relies on.
  std::vector<Range> sharedPages() const { return shared_.ranges(); }
  bool hasRegistered() const { return registered_ != 0; }

  // Sets bytes to a value. Whole pages of zeros cost no memory.
  void fill(Range range, uint8_t value) const;

 private:
  RangeSet& spareFor(MemoryKind kind);
  bool discard(Range pages) const;
  void mapPages(uint64_t bytes, RangeSet& spare);

  const Range addresses_;
  const uint64_t totalBytes_;
  uint64_t usedBytes_ = 0;
  uint64_t allocationCount_ = 0;
  uint64_t registered_ = 0;
  bool sharedWithHost_ = false;
  RangeSet unmapped_;
  RangeSet mapped_;
  RangeSet shared_;
  RangeSet virtual_;
  // Mapped but not allocated. Device, module and host memory have separate pages, so that an overrun stays in its own.
  std::array<RangeSet, 3> spare_;
  std::vector<std::pair<RangeSet*, uint64_t>> released_;
  std::map<uint64_t, Allocation> allocations_;
  std::map<uint64_t, Allocation> managedVariables_;
};

// malloc and free in kernels.
class Heap {
 public:
  explicit Heap(Range range) { free_.add(range); }
  uint64_t allocate(uint64_t bytes);
  bool release(uint64_t address);

 private:
  RangeSet free_;
  std::map<uint64_t, uint64_t> sizes_;
};

}  // namespace ptxplus::runtime
