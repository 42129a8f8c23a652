#include "gpgpusim/timing/l2.h"

#include <algorithm>

#include "gpgpusim/timing/channels.h"
#include "gpgpusim/timing/halves.h"
#include "gpgpusim/timing/launch.h"
#include "gpgpusim/timing/slices.h"
#include "src/gpgpu-sim/l2cache.h"

namespace ptxplus::timing {
namespace {

// Puts a sector in L2 as the most recently used. Returns its line, or null if the set had no room.
cache_block_t* insert(uint64_t sector) {
  const memory_config& config = *gpu().m_memory_config;
  const addrdec_t place = placeOf(sector);
  const mem_access_sector_mask_t mask = sectorOf(sector);
  const unsigned channel = place.sub_partition / config.m_n_sub_partition_per_memory_channel;
  gpu().m_memory_partition_unit[channel]->handle_memcpy_to_gpu(sector, place.sub_partition, mask);
  const memory_sub_partition& slice = *gpu().m_memory_sub_partition[place.sub_partition];
  tag_array& tags = *slice.m_L2cache->m_tag_array;
  unsigned index = 0;
  if (tags.probe(sector, index, mask, false, true) != HIT) return nullptr;
  // The simulator leaves a line that was there already as old as it was.
  cache_block_t* line = tags.get_block(index);
  line->set_last_access_time(static_cast<unsigned>(cycleOf(gpu()) + slice.m_memcpy_cycle_offset), mask);
  return line;
}

// L2 has to fetch the rest of a sector that lacks some words before it can answer a read.
void makeDirty(uint64_t sector, uint32_t words, cache_block_t& line) {
  if (!line.is_modified_line()) {
    gpu().m_memory_sub_partition[placeOf(sector).sub_partition]->m_L2cache->m_tag_array->inc_dirty();
  }
  line.set_status(MODIFIED, sectorOf(sector));
  mem_access_byte_mask_t bytes;
  for (unsigned i = 0; i < SECTOR_SIZE; ++i) bytes[i] = (words >> i / 4 & 1) != 0;
  line.set_byte_mask(bytes << sector % MAX_MEMORY_ACCESS_SIZE);
  line.set_m_readable(words == kWholeSector, sectorOf(sector));
}

// The sectors that were touched, and those that came with the ones that were read.
unsigned fetchedSectors(const WarmLine& line) {
  const unsigned inFetch = std::max(l2FetchBytes() / SECTOR_SIZE, 1U);
  unsigned sectors = line.touched;
  for (unsigned first = 0; first < SECTOR_CHUNCK_SIZE; first += inFetch) {
    const unsigned together = ((1U << inFetch) - 1) << first;
    if ((line.touched & ~line.written & together) != 0) sectors |= together;
  }
  return sectors;
}

}  // namespace

// The simulator's perf_memcpy_to_gpu cuts addresses to 32 bits.
void passThroughL2(Range range) {
  const memory_config& config = *gpu().m_memory_config;
  if (!config.m_perf_sim_memcpy || config.m_L2_config.disabled()) return;
  // The end of a long copy evicts all of its beginning.
  constexpr uint64_t kTimesTheCache = 4;
  const uint64_t end = range.start + range.size;
  const uint64_t start = end - std::min(range.size, kTimesTheCache * l2Bytes());
  for (uint64_t sector = start - start % SECTOR_SIZE; sector < end; sector += SECTOR_SIZE) insert(sector);
}

void warmL2(const std::vector<WarmLine>& lines) {
  const l2_cache_config& config = gpu().m_memory_config->m_L2_config;
  if (config.disabled()) return;
  for (const WarmLine& warm : lines) {
    const unsigned sectors = fetchedSectors(warm);
    for (unsigned i = 0; i < SECTOR_CHUNCK_SIZE; ++i) {
      if ((sectors >> i & 1) == 0) continue;
      const uint64_t sector = warm.address + uint64_t{i} * SECTOR_SIZE;
      cache_block_t* line = insert(sector);
      const bool isDirty = (warm.written >> i & 1) != 0 && config.m_write_policy == WRITE_BACK;
      if (line != nullptr && isDirty) makeDirty(sector, warm.words >> i * kWordsInSector & kWholeSector, *line);
    }
    warmFarCopy(warm);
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
