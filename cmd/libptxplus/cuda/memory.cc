#include "cuda/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

using occupancy::roundUp;

// The simulator's configuration gives no size.
constexpr uint64_t kDeviceBytes = 16ULL << 30;

Range wholePagesIn(Range range, uint64_t pageBytes) {
  const uint64_t start = roundUp(range.start, pageBytes);
  const uint64_t end = endOf(range) / pageBytes * pageBytes;
  return start < end ? Range{start, end - start} : Range{};
}

bool takesDeviceMemory(MemoryKind kind) {
  return kind == MemoryKind::device || kind == MemoryKind::pooled || kind == MemoryKind::internal;
}

const Allocation* findIn(const std::map<uint64_t, Allocation>& allocations, uint64_t address) {
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  --found;
  return found->second.range.holds(address, 1) ? &found->second : nullptr;
}

// Whether the process has mapped all of a range for writing.
bool isWritable(Range range) {
  RangeSet writable;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    uint64_t start = 0;
    uint64_t end = 0;
    char write = '-';
    std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*c%c", &start, &end, &write);
    if (write == 'w') writable.add({start, end - start});
  }
  return writable.holds(range);
}

}  // namespace

Memory::Memory(Range addresses) : addresses_(addresses), totalBytes_(std::min(kDeviceBytes, addresses.size)) {
  unmapped_.add(wholePagesIn(addresses, kPageBytes));
  // Stencils often read a row before their first buffer, where a GPU has the driver's own data.
  RangeSet& spare = spareFor(MemoryKind::device);
  mapPages(kPageBytes, spare);
  spare.take(kPageBytes / 2);
}

RangeSet& Memory::spareFor(MemoryKind kind) {
  if (takesDeviceMemory(kind)) return spare_[0];
  return kind == MemoryKind::module ? spare_[1] : spare_[2];
}

void Memory::mapPages(uint64_t bytes, RangeSet& spare) {
  const std::optional<uint64_t> start = unmapped_.take(bytes);
  if (!start) throw Error{cudaErrorMemoryAllocation};
  const bool isShared = &spare != &spareFor(MemoryKind::device);
  const int flags = (isShared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  const void* mapped = mmap(pointerTo(*start), bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (mapped == MAP_FAILED && errno == ENOMEM) {
    unmapped_.add({*start, bytes});
    throw Error{cudaErrorMemoryAllocation};
  }
  if (mapped != pointerTo(*start)) fail("cannot map the GPU's memory: the program already uses its addresses");
  mapped_.add({*start, bytes});
  if (isShared) shared_.add({*start, bytes});
  spare.add({*start, bytes});
}

uint64_t Memory::allocate(uint64_t bytes, MemoryKind kind, unsigned flags) {
  require(bytes <= addresses_.size, cudaErrorMemoryAllocation);
  bytes = std::max<uint64_t>(bytes, 1);
  const uint64_t rounded = roundUp(bytes, kAlignment);
  require(!takesDeviceMemory(kind) || rounded <= freeBytes(), cudaErrorMemoryAllocation);

  RangeSet& spare = spareFor(kind);
  std::optional<uint64_t> start = spare.take(rounded);
  while (!start) {
    mapPages(roundUp(rounded, kPageBytes), spare);
    start = spare.take(rounded);
  }
  const Allocation allocation{{*start, bytes}, kind, flags, ++allocationCount_};
  allocations_[*start] = allocation;
  if (takesDeviceMemory(kind)) usedBytes_ += rounded;
  sharedWithHost_ |= allocation.hostCanReach();
  fill({*start, rounded}, 0);
  return *start;
}

void Memory::registerHost(Range range, unsigned flags) {
  require(range.start != 0 && range.size != 0 && endOf(range) > range.start);
  const auto next = allocations_.lower_bound(range.start);
  const Allocation* overlap = find(range.start);
  if (overlap == nullptr && next != allocations_.end() && next->first < endOf(range)) overlap = &next->second;
  if (overlap != nullptr && overlap->kind == MemoryKind::registered) throw Error{cudaErrorHostMemoryAlreadyRegistered};
  require(overlap == nullptr && !inDeviceSpace(range.start));
  require(isWritable(range));
  allocations_[range.start] = {range, MemoryKind::registered, flags, ++allocationCount_};
  registered_++;
  sharedWithHost_ = true;
}

void Memory::markManaged(Range variable) {
  managedVariables_[variable.start] = {variable, MemoryKind::managedVariable, 0, ++allocationCount_};
  sharedWithHost_ = true;
}

std::vector<uint64_t> Memory::ownedBy(const void* context) const {
  std::vector<uint64_t> addresses;
  for (const auto& [address, allocation] : allocations_) {
    if (allocation.owner == context) addresses.push_back(address);
  }
  return addresses;
}

void Memory::release(uint64_t address) {
  const Allocation allocation = allocations_.at(address);
  allocations_.erase(address);
  if (allocation.kind == MemoryKind::registered) {
    registered_--;
    return;
  }
  const uint64_t rounded = roundUp(allocation.range.size, kAlignment);
  if (takesDeviceMemory(allocation.kind)) usedBytes_ -= rounded;
  RangeSet& spare = spareFor(allocation.kind);
  spare.add({address, rounded});
  released_.emplace_back(&spare, endOf({address, rounded}) - 1);
}

void Memory::unmapSpare() {
  for (const auto& [spare, address] : released_) {
    const Range pages = wholePagesIn(spare->around(address), kPageBytes);
    if (pages.size == 0) continue;
    discard(pages);
    munmap(pointerTo(pages.start), pages.size);
    shared_.remove(pages);
    spare->remove(pages);
    mapped_.remove(pages);
    unmapped_.add(pages);
  }
  released_.clear();
}

void Memory::reset() {
  for (auto next = allocations_.begin(); next != allocations_.end();) {
    const Allocation allocation = (next++)->second;
    const bool stays = allocation.kind == MemoryKind::module || allocation.kind == MemoryKind::pooled ||
                       allocation.kind == MemoryKind::virtualPages;
    if (!stays) release(allocation.range.start);
  }
  unmapSpare();
}

uint64_t Memory::reserve(uint64_t bytes, uint64_t alignment, uint64_t hint) {
  require(std::max(bytes, alignment) <= addresses_.size, cudaErrorMemoryAllocation);
  if (hint % alignment != 0 || !unmapped_.holds({hint, bytes})) {
    const uint64_t padded = bytes + alignment - kPageBytes;
    const std::optional<uint64_t> start = unmapped_.take(padded);
    if (!start) throw Error{cudaErrorMemoryAllocation};
    unmapped_.add({*start, padded});
    hint = roundUp(*start, alignment);
  }
  unmapped_.remove({hint, bytes});
  return hint;
}

void Memory::setAccessible(Range range, bool isAccessible) {
  // The runs that touch the range are made anew, since a copy may span neighbouring mappings.
  virtual_.add(range);
  const Range run = virtual_.around(range.start);
  allocations_.erase(allocations_.lower_bound(run.start), allocations_.lower_bound(endOf(run)));
  if (isAccessible) {
    mapped_.add(range);
  } else {
    mapped_.remove(range);
    virtual_.remove(range);
  }
  for (const uint64_t address : {run.start, endOf(run) - 1}) {
    const Range part = virtual_.around(address);
    if (part.size != 0) allocations_[part.start] = {part, MemoryKind::virtualPages, 0, ++allocationCount_};
  }
}

const Allocation* Memory::find(uint64_t address) const {
  const Allocation* variable = findIn(managedVariables_, address);
  return variable != nullptr ? variable : findIn(allocations_, address);
}

Range Memory::mapping(uint64_t address) const {
  if (inDeviceSpace(address)) return mapped_.around(address);
  const Allocation* registered = findIn(allocations_, address);
  return registered != nullptr ? registered->range : Range{};
}

// Makes pages zeros that take no memory.
bool Memory::discard(Range pages) const {
  return madvise(pointerTo(pages.start), pages.size,
                 shared_.holds(pages) || virtual_.holds(pages) ? MADV_REMOVE : MADV_DONTNEED) == 0;
}

void Memory::fill(Range range, uint8_t value) const {
  const Range pages = wholePagesIn(range, getpagesize());
  const bool dropped = value == 0 && pages.size >= kPageBytes / 16 && inDeviceSpace(range.start) && discard(pages);
  if (!dropped) {
    std::memset(pointerTo(range.start), value, range.size);
    return;
  }
  std::memset(pointerTo(range.start), 0, pages.start - range.start);
  std::memset(pointerTo(endOf(pages)), 0, endOf(range) - endOf(pages));
}

uint64_t Heap::allocate(uint64_t bytes) {
  const uint64_t rounded = roundUp(std::max<uint64_t>(bytes, 1), 16);
  const std::optional<uint64_t> start = rounded >= bytes ? free_.take(rounded) : std::nullopt;
  if (!start) return 0;
  sizes_[*start] = rounded;
  return *start;
}

bool Heap::release(uint64_t address) {
  const auto found = sizes_.find(address);
  if (found == sizes_.end()) return address == 0;
  free_.add({address, found->second});
  sizes_.erase(found);
  return true;
}

}  // namespace ptxplus::runtime
