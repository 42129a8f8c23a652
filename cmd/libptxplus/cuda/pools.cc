#include "cuda/pools.h"

namespace ptxplus::runtime {

void requireOnDevice(const cudaMemPoolProps& properties) {
  constexpr int kNumaNode = 3;  // cudaMemLocationTypeHostNuma
  require(properties.allocType != cudaMemAllocationTypeInvalid);
  require(properties.location.type == cudaMemLocationTypeDevice || int{properties.location.type} == kNumaNode);
  if (properties.allocType != cudaMemAllocationTypePinned || properties.location.type != cudaMemLocationTypeDevice) {
    unsupported("a pool of other memory than the device's");
  }
  require(properties.location.id == 0);
  if (properties.handleTypes != cudaMemHandleTypeNone) unsupported("sharing a pool between processes");
}

Pools::Pools(Memory& memory, Queue& queue) : memory_(memory), queue_(queue) {
  standard = current = handles.add(std::make_shared<Pool>());
}

uint64_t Pools::allocate(const std::shared_ptr<Pool>& pool, uint64_t bytes, const Stream& stream) {
  if (std::find(pools_.begin(), pools_.end(), pool) == pools_.end()) pools_.push_back(pool);
  uint64_t address = 0;
  const auto spare = pool->spares.find({stream.id, bytes});
  if (spare != pool->spares.end()) {
    address = spare->second.address;
    pool->spares.erase(spare);
  } else {
    require(pool->maxBytes == 0 || bytes <= pool->maxBytes - pool->used.current, cudaErrorMemoryAllocation);
    // Spare blocks serve only their own size, so those of many sizes must not pile up.
    constexpr uint64_t kMostSpareBytes = 256 << 20;
    if (pool->spareBytes() > 2 * pool->spareAfterTrim) {
      trim(*pool, pool->used.current + kMostSpareBytes);
      pool->spareAfterTrim = pool->spareBytes();
    }
    pool->spareAfterTrim = std::min(pool->spareAfterTrim, pool->spareBytes());
    address = allocateReclaiming(bytes, MemoryKind::pooled);
    pool->reserved.add(bytes);
  }
  pool->used.add(bytes);
  blocks_[address] = {pool, bytes};
  return address;
}

bool Pools::release(uint64_t address, uint64_t stream, const Ticket& freed) {
  const auto found = blocks_.find(address);
  if (found == blocks_.end()) return liveGraphMemory.erase(address) != 0;
  const auto& [pool, bytes] = found->second;
  pool->used.current -= bytes;
  pool->spares.insert({{stream, bytes}, {address, freed}});
  blocks_.erase(found);
  return true;
}

void Pools::destroy(cudaMemPool_t handle) {
  require(handle != standard);
  handles[handle].releaseThreshold = 0;
  handles.remove(handle);
  if (current == handle) current = standard;
}

void Pools::trim(Pool& pool, uint64_t keep) {
  for (auto spare = pool.spares.begin(); spare != pool.spares.end() && pool.reserved.current > keep;) {
    const uint64_t bytes = spare->first.second;
    if (!isDone(spare->second.freed) || pool.reserved.current - bytes < keep) {
      ++spare;
      continue;
    }
    memory_.release(spare->second.address);
    pool.reserved.current -= bytes;
    spare = pool.spares.erase(spare);
  }
}

void Pools::trimToThresholds() {
  for (const auto& pool : pools_) {
    if (pool->reserved.current > pool->releaseThreshold) trim(*pool, pool->releaseThreshold);
  }
  const auto empty = [](const auto& pool) { return pool->reserved.current == 0; };
  pools_.erase(std::remove_if(pools_.begin(), pools_.end(), empty), pools_.end());
  releaseAbandoned();
}

uint64_t Pools::allocateReclaiming(uint64_t bytes, MemoryKind kind) {
  try {
    return memory_.allocate(bytes, kind);
  } catch (const Error&) {
    if (bytes > memory_.totalBytes()) throw;
  }
  queue_.waitForAll();
  trimAll();
  if (queue_.empty()) memory_.unmapSpare();
  return memory_.allocate(bytes, kind);
}

std::shared_ptr<GraphMemory> Pools::reserveForGraph(const cudaMemAllocNodeParams& parameters) {
  requireOnDevice(parameters.poolProps);
  require(parameters.bytesize != 0);
  const uint64_t address = allocateReclaiming(parameters.bytesize, MemoryKind::pooled);
  auto memory = std::make_shared<GraphMemory>();
  memory->parameters.poolProps = parameters.poolProps;
  memory->parameters.bytesize = parameters.bytesize;
  memory->parameters.dptr = pointerTo(address);
  graphBytes.add(parameters.bytesize);
  return graphMemory_[address] = memory;
}

std::shared_ptr<GraphMemory> Pools::graphMemoryAt(uint64_t address) {
  const auto found = graphMemory_.find(address);
  require(found != graphMemory_.end() && found->second.use_count() > 1);
  return found->second;
}

void Pools::releaseAbandoned() {
  for (auto entry = graphMemory_.begin(); entry != graphMemory_.end();) {
    if (entry->second.use_count() > 1) {
      ++entry;
      continue;
    }
    memory_.release(entry->first);
    graphBytes.current -= entry->second->parameters.bytesize;
    entry = graphMemory_.erase(entry);
  }
}

void Pools::trimAll() {
  for (const auto& pool : pools_) trim(*pool, 0);
  releaseAbandoned();
}

}  // namespace ptxplus::runtime
