// Memory that is allocated and freed in a stream's order: by pools, and by graphs.
#pragma once

#include "cuda/streams.h"

namespace ptxplus::runtime {

// A number of bytes, and the most that it has been.
struct Gauge {
  uint64_t current = 0;
  uint64_t high = 0;
  void add(uint64_t bytes) {
    current += bytes;
    high = std::max(high, current);
  }
};

struct Pool {
  // A block that the program has freed. The stream that freed it may have it again before `freed` is done.
  struct Spare {
    uint64_t address;
    Ticket freed;
  };

  uint64_t maxBytes = 0;  // or 0 for no limit
  uint64_t releaseThreshold = 0;
  std::map<cudaMemPoolAttr, int> reusePolicies = {{cudaMemPoolReuseFollowEventDependencies, 1},
                                                  {cudaMemPoolReuseAllowOpportunistic, 1},
                                                  {cudaMemPoolReuseAllowInternalDependencies, 1}};
  Gauge used;
  Gauge reserved;
  std::multimap<std::pair<uint64_t, uint64_t>, Spare> spares;  // by stream and size
  // A trim leaves the spare blocks that queued work still uses, so the next one waits for twice as many spare bytes.
  uint64_t spareAfterTrim = 0;

  uint64_t spareBytes() const { return reserved.current - used.current; }
};

// It throws unless the properties ask for the device's own memory, for this process alone.
void requireOnDevice(const cudaMemPoolProps& properties);

class Pools {
 public:
  Pools(Memory& memory, Queue& queue);

  Handles<Pool, cudaMemPool_t, cudaErrorInvalidValue> handles;
  cudaMemPool_t standard = nullptr;
  cudaMemPool_t current = nullptr;

  uint64_t allocate(const std::shared_ptr<Pool>& pool, uint64_t bytes, const Stream& stream);
  // Frees memory of a pool or a graph once `freed` is done, or returns false if the address is not such memory.
  bool release(uint64_t address, uint64_t stream, const Ticket& freed);
  void destroy(cudaMemPool_t handle);
  // Gives back spare blocks that nothing uses, until the pool has no more than `keep` bytes.
  void trim(Pool& pool, uint64_t keep);
  void trimToThresholds();
  // Allocates device memory, and if there is none, waits for the pools' spare blocks and takes those.
  uint64_t allocateReclaiming(uint64_t bytes, MemoryKind kind);

  std::shared_ptr<GraphMemory> reserveForGraph(const cudaMemAllocNodeParams& parameters);
  // It throws unless a graph's node has the address.
  std::shared_ptr<GraphMemory> graphMemoryAt(uint64_t address);
  // The memory that a graph has allocated and nothing has freed.
  std::map<uint64_t, std::shared_ptr<GraphMemory>> liveGraphMemory;
  Gauge graphBytes;

  // Gives back all that is spare. What the program has not freed outlives a reset of the device.
  void trimAll();

 private:
  struct Block {
    std::shared_ptr<Pool> pool;
    uint64_t bytes;
  };
  // Gives back the memory that no graph has any more. A launch keeps its graph until it ends.
  void releaseAbandoned();

  Memory& memory_;
  Queue& queue_;
  std::map<uint64_t, Block> blocks_;
  std::vector<std::shared_ptr<Pool>> pools_;
  std::map<uint64_t, std::shared_ptr<GraphMemory>> graphMemory_;
};

}  // namespace ptxplus::runtime
