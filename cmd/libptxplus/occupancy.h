// How many blocks of a kernel a multiprocessor holds. The capacities come from the configuration, and the units in
// which they are handed out from the architecture.
#pragma once

#include <algorithm>
#include <cstdint>

#include "device.h"

namespace ptxplus::occupancy {

constexpr uint32_t kWarpThreads = 32;
constexpr uint32_t kMaxBlockThreads = 1024;

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

// The shared memory that a block may have without asking for more.
inline uint32_t defaultSharedLimit(const Properties& gpu) {
  return std::min(48U * 1024, gpu.sharedPerMultiprocessor - std::min(gpu.sharedPerMultiprocessor, gpu.reservedShared));
}

// The most that it can ask for.
inline uint32_t optInSharedLimit(const Properties& gpu) {
  if (!gpu.sharedOptIn || gpu.sharedPerMultiprocessor < gpu.reservedShared) return defaultSharedLimit(gpu);
  return gpu.sharedPerMultiprocessor - gpu.reservedShared;
}

// What a block takes, given the static and dynamic shared memory that it uses.
inline uint64_t allocatedShared(const Properties& gpu, uint64_t bytes) {
  return roundUp(bytes + gpu.reservedShared, gpu.sharedGranule);
}

inline uint32_t registersPerWarp(const Kernel& kernel) {
  return roundUp(uint64_t{std::max(kernel.registers, 1U)} * kWarpThreads, 256);
}

// A warp's registers all lie in one scheduler's part of the register file.
inline uint32_t warpsThatFit(uint32_t registers, uint32_t parts, const Kernel& kernel) {
  return registers / parts / registersPerWarp(kernel) * parts;
}

// The largest block that the registers allow. sm_60 has two schedulers, but accepts only what would fit on four.
inline uint32_t threadsByRegisters(const Properties& gpu, const Kernel& kernel) {
  return warpsThatFit(std::min(gpu.registersPerBlock, gpu.registersPerMultiprocessor), 4, kernel) * kWarpThreads;
}

inline uint32_t maxBlockThreads(const Properties& gpu) {
  return std::min(kMaxBlockThreads, gpu.threadsPerMultiprocessor);
}

inline uint32_t maxBlockThreads(const Properties& gpu, const Kernel& kernel) {
  const uint32_t threads = std::min(maxBlockThreads(gpu), threadsByRegisters(gpu, kernel));
  return kernel.maxThreads != 0 ? std::min(threads, kernel.maxThreads) : threads;
}

// The shared memory of a multiprocessor for a kernel that prefers a percentage of the most. It holds at least a block.
inline std::optional<uint32_t> carveOut(const Properties& gpu, const Kernel& kernel, uint64_t dynamicShared,
                                        int percentage) {
  if (percentage < 0) return std::nullopt;
  const uint64_t wanted = std::max(uint64_t{gpu.sharedPerMultiprocessor} * percentage / 100,
                                   allocatedShared(gpu, kernel.sharedBytes + dynamicShared));
  const auto size = std::lower_bound(gpu.carveOuts.begin(), gpu.carveOuts.end(), wanted);
  return size != gpu.carveOuts.end() ? std::optional(*size) : std::nullopt;
}

// It gives 0 for a block that does not fit.
inline uint32_t blocksPerMultiprocessor(const Properties& gpu, const Kernel& kernel, uint64_t threads,
                                        uint64_t dynamicShared, std::optional<uint32_t> carveOut) {
  if (threads == 0 || threads > maxBlockThreads(gpu) || threads > threadsByRegisters(gpu, kernel)) return 0;
  const uint32_t sharedLimit = optInSharedLimit(gpu);
  if (dynamicShared > sharedLimit || kernel.sharedBytes + dynamicShared > sharedLimit) return 0;

  const uint32_t warps = roundUp(threads, kWarpThreads) / kWarpThreads;
  uint64_t blocks = std::min({gpu.blocksPerMultiprocessor, gpu.threadsPerMultiprocessor / kWarpThreads / warps,
                              warpsThatFit(gpu.registersPerMultiprocessor, gpu.registerParts, kernel) / warps});
  const uint64_t shared = allocatedShared(gpu, kernel.sharedBytes + dynamicShared);
  if (shared != 0) blocks = std::min(blocks, carveOut.value_or(gpu.sharedPerMultiprocessor) / shared);
  return blocks;
}

}  // namespace ptxplus::occupancy
