#include "gpgpusim/timing/l2.h"

#include <algorithm>

#include "gpgpusim/simulator.h"
#include "gpgpusim/timing/slices.h"
#include "src/gpgpu-sim/l2cache.h"

namespace ptxplus::timing {

// The simulator's perf_memcpy_to_gpu cuts addresses to 32 bits.
void passThroughL2(Range range) {
  const memory_config& config = *gpu().m_memory_config;
  if (!config.m_perf_sim_memcpy || config.m_L2_config.disabled()) return;
  // The end of a long copy evicts all of its beginning.
  constexpr uint64_t kTimesTheCache = 4;
  const uint64_t cacheBytes = uint64_t{config.m_L2_config.get_total_size_inKB()} * 1024 * config.m_n_mem_sub_partition;
  const uint64_t end = range.start + range.size;
  const uint64_t start = end - std::min(range.size, kTimesTheCache * cacheBytes);
  for (uint64_t sector = start - start % SECTOR_SIZE; sector < end; sector += SECTOR_SIZE) {
    const addrdec_t place = placeOf(sector);
    mem_access_sector_mask_t mask;
    mask.set(sector / SECTOR_SIZE % SECTOR_CHUNCK_SIZE);
    const unsigned channel = place.sub_partition / config.m_n_sub_partition_per_memory_channel;
    gpu().m_memory_partition_unit[channel]->handle_memcpy_to_gpu(sector, place.sub_partition, mask);
  }
}

void emptyL2() {
  const memory_config& config = *gpu().m_memory_config;
  if (config.m_L2_config.disabled()) return;
  forgetFarCopies();
  for (unsigned slice = 0; slice < config.m_n_mem_sub_partition; ++slice) {
    l2_cache& cache = *gpu().m_memory_sub_partition[slice]->m_L2cache;
    // The simulator passes over a cache that it thinks unused, as it does after copies or its own flush.
    cache.m_tag_array->is_used = true;
    cache.invalidate();
  }
}

}  // namespace ptxplus::timing
