#include "gpgpusim/timing/slices.h"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "gpgpusim/timing/launch.h"
#include "linkage/redirect.h"
#include "src/gpgpu-sim/l2cache.h"

namespace ptxplus::timing {
namespace slices {
namespace {

wire::Machine machine;

struct Slice {
  // By the cycle in which they arrive.
  std::multimap<Cycle, mem_fetch*> delayed;
  std::deque<mem_fetch*> prefetches;
  // The sectors that are on their way to the cache.
  std::unordered_multiset<new_addr_type> asked;
};
std::vector<Slice> all;
size_t heldRequests = 0;

// The channels.

void (*simulatorDecode)(const linear_to_raw_address_translation*, new_addr_type, addrdec_t*);

// The simulator's hashes need a power of two. Turning each round of the channels by its own amount does not.
void decodeAddress(const linear_to_raw_address_translation* mapping, new_addr_type address, addrdec_t* place) {
  simulatorDecode(mapping, address, place);
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const unsigned inChannel = mapping->m_n_sub_partition_in_channel;
  const uint64_t round = (address >> mapping->ADDR_CHIP_S) / mapping->m_n_channel / inChannel;
  const unsigned turn = (round * kGoldenRatio >> 32) % mapping->m_n_channel;
  place->chip = (place->chip + turn) % mapping->m_n_channel;
  place->sub_partition = place->chip * inChannel + place->sub_partition % inChannel;
}

// The two halves. Each keeps copies of what its multiprocessors have read from the other.

struct FarCopy {
  new_addr_type line = 0;
  mem_access_sector_mask_t sectors;
};
std::array<std::vector<FarCopy>, 2> farCopies;

FarCopy& copyOf(unsigned half, new_addr_type line) { return farCopies[half][line % farCopies[half].size()]; }

bool goesFar(const mem_fetch& request) {
  const unsigned home = request.get_tlx_addr().chip % 2;
  const bool isFar = request.get_sid() % 2 != home;
  const new_addr_type line = request.get_addr() / kLineBytes;
  const mem_access_sector_mask_t sectors = request.get_access_sector_mask();
  FarCopy& copy = copyOf(1 - home, line);
  if (request.get_is_write() || request.isatomic()) {
    if (copy.line == line) copy.sectors &= ~sectors;
    return isFar;
  }
  if (!isFar) return false;
  if (copy.line != line) copy = {line, {}};
  const bool isCopied = (copy.sectors & sectors) == sectors;
  copy.sectors |= sectors;
  return !isCopied;
}

// Prefetches.

void addPrefetch(new_addr_type sector, const mem_fetch& cause) {
  // L2 answers no one for a read of this kind.
  const mem_access_t access(L2_WR_ALLOC_R, sector, SECTOR_SIZE, false, {}, {}, sectorOf(sector), &context());
  auto* request = new mem_fetch(access, nullptr, cause.m_streamID, READ_PACKET_SIZE, cause.get_wid(), cause.get_sid(),
                                cause.get_tpc(), gpu().m_memory_config, cycleOf(gpu()));
  request->m_inst.pc = cause.m_inst.pc;
  all[request->get_sub_partition_id()].prefetches.push_back(request);
  ++heldRequests;
}

bool lacks(l2_cache& cache, new_addr_type sector) {
  unsigned line = 0;
  const cache_request_status status =
      cache.m_tag_array->probe(cache.m_config.block_addr(sector), line, sectorOf(sector), false, true);
  return status == MISS || status == SECTOR_MISS;
}

void startPrefetch(memory_sub_partition& partition, Slice& slice, Cycle now) {
  mem_fetch* request = slice.prefetches.front();
  l2_cache& cache = *partition.m_L2cache;
  if (lacks(cache, request->get_addr())) {
    std::list<cache_event> events;
    const auto time = static_cast<unsigned>(now + partition.m_memcpy_cycle_offset);
    if (cache.access(request->get_addr(), request, time, events) == RESERVATION_FAIL) return;
    partition.m_request_tracker.insert(request);
  } else {
    delete request;
  }
  slice.prefetches.pop_front();
  --heldRequests;
}

cache_request_status (*simulatorAccess)(l2_cache*, new_addr_type, mem_fetch*, unsigned, std::list<cache_event>&);

// A miss brings in the sectors beside it too.
cache_request_status access(l2_cache* cache, new_addr_type address, mem_fetch* request, unsigned time,
                            std::list<cache_event>& events) {
  const cache_request_status status = simulatorAccess(cache, address, request, time, events);
  if (status == RESERVATION_FAIL || request->get_access_type() == L2_WR_ALLOC_R) return status;
  std::unordered_multiset<new_addr_type>& asked = all[request->get_sub_partition_id()].asked;
  if (const auto found = asked.find(address); found != asked.end()) asked.erase(found);
  if (!was_read_sent(events)) return status;
  const new_addr_type first = address - address % machine.fetchBytes;
  for (new_addr_type sector = first; sector < first + machine.fetchBytes; sector += SECTOR_SIZE) {
    if (asked.count(sector) == 0 && lacks(*cache, sector)) addPrefetch(sector, *request);
  }
  return status;
}

// The way in.

Cycle delayOf(const mem_fetch& request) {
  Cycle delay = machine.farLatency != 0 && goesFar(request) ? machine.farLatency : 0;
  if (request.m_inst.empty()) return delay;
  if (request.m_inst.cache_op == CACHE_GLOBAL) delay += machine.uncachedLatency;
  return delay + (request.isatomic() ? machine.atomicLatency : 0);
}

void (*simulatorEnter)(memory_sub_partition*, mem_fetch*, unsigned long long);

// The simulator calls this in each of L2's cycles in which the slice has room, with or without a request.
void enter(memory_sub_partition* partition, mem_fetch* request, unsigned long long now) {
  if (request == nullptr && heldRequests == 0) return simulatorEnter(partition, request, now);
  Slice& slice = all[partition->get_id()];
  if (request != nullptr) {
    if (machine.fetchBytes > SECTOR_SIZE && request->get_data_size() == SECTOR_SIZE) {
      slice.asked.insert(request->get_addr());
    }
    slice.delayed.emplace(now + delayOf(*request), request);
    ++heldRequests;
  }
  mem_fetch* arrived = nullptr;
  if (!slice.delayed.empty() && slice.delayed.begin()->first <= now) {
    arrived = slice.delayed.extract(slice.delayed.begin()).mapped();
    --heldRequests;
  }
  simulatorEnter(partition, arrived, now);
  if (!slice.prefetches.empty()) startPrefetch(*partition, slice, now);
}

// The way back. The simulator takes one reply in each cycle.

void (*simulatorEject)(simt_core_cluster*);

void eject(simt_core_cluster* cluster) {
  simulatorEject(cluster);
  for (unsigned round = 1; round < machine.repliesInCycle && !cluster->m_response_fifo.empty(); ++round) {
    simulatorEject(cluster);
  }
}

void (*simulatorMemoryCycle)(ldst_unit*);

// In the further rounds the unit is shown no instruction and no pipeline, so that only its replies move.
void memoryCycle(ldst_unit* unit) {
  simulatorMemoryCycle(unit);
  static auto* const nothing = new warp_inst_t(unit->m_config);
  unsigned& l1Latency = unit->m_config->m_L1D_config.l1_latency;
  for (unsigned round = 1; round < machine.repliesInCycle && !unit->m_response_fifo.empty(); ++round) {
    // The replies of one cycle share a write to the registers.
    std::fill(std::begin(unit->m_next_wb.arch_reg.dst), std::end(unit->m_next_wb.arch_reg.dst), -1);
    const auto usual = std::tuple(unit->m_dispatch_reg, unit->m_pipeline_depth, l1Latency);
    std::tie(unit->m_dispatch_reg, unit->m_pipeline_depth, l1Latency) = std::tuple(nothing, 1, 0);
    simulatorMemoryCycle(unit);
    std::tie(unit->m_dispatch_reg, unit->m_pipeline_depth, l1Latency) = usual;
  }
}

bool canPrefetch() {
  const l2_cache_config& l2 = gpu().m_memory_config->m_L2_config;
  return !l2.disabled() && l2.m_cache_type == SECTOR && l2.m_write_alloc_policy != FETCH_ON_WRITE &&
         l2.m_alloc_policy == ON_MISS && !gpu().m_memory_config->m_L2_texure_only;
}

}  // namespace
}  // namespace slices

void connectSlices(const wire::Machine& machine) {
  using namespace slices;
  slices::machine = machine;
  const memory_config& config = *gpu().m_memory_config;
  if (machine.hashChannels != 0 && config.m_address_mapping.memory_partition_indexing == CONSECUTIVE) {
    simulatorDecode = redirect("_ZNK33linear_to_raw_address_translation11addrdec_tlxEyP9addrdec_t", &decodeAddress);
  }
  if (config.m_L2_config.disabled()) slices::machine.farLatency = 0;
  if (slices::machine.farLatency != 0) {
    const size_t lines = size_t{config.m_L2_config.get_num_lines()} * config.m_n_mem_sub_partition;
    farCopies.fill(std::vector<FarCopy>(std::max<size_t>(lines / 2, 1)));
  }
  if (machine.fetchBytes > SECTOR_SIZE && !canPrefetch()) {
    reportNotice("this L2 cannot prefetch, so it reads one sector for each miss");
    slices::machine.fetchBytes = 0;
  }
  if (slices::machine.fetchBytes > SECTOR_SIZE) {
    simulatorAccess =
        redirect("_ZN8l2_cache6accessEyP9mem_fetchjRNSt7__cxx114listI11cache_eventSaIS4_EEE", &slices::access);
  }
  all.resize(config.m_n_mem_sub_partition);
  simulatorEnter = redirect("_ZN20memory_sub_partition4pushEP9mem_fetchy", &enter);
  if (machine.repliesInCycle > 1) {
    simulatorEject = redirect("_ZN17simt_core_cluster10icnt_cycleEv", &eject);
    simulatorMemoryCycle = redirect("_ZN9ldst_unit5cycleEv", &memoryCycle);
  }
}

// Our own calls of the simulator's functions are not redirected.
addrdec_t placeOf(new_addr_type address) {
  const linear_to_raw_address_translation& mapping = gpu().m_memory_config->m_address_mapping;
  addrdec_t place{};
  if (slices::simulatorDecode != nullptr) {
    slices::decodeAddress(&mapping, address, &place);
  } else {
    mapping.addrdec_tlx(address, &place);
  }
  return place;
}

void warmFarCopy(const WarmLine& line) {
  if (slices::machine.farLatency == 0) return;
  const unsigned far = 1 - placeOf(line.address).chip % 2;
  const new_addr_type number = line.address / kLineBytes;
  slices::FarCopy& copy = slices::copyOf(far, number);
  if ((line.readers >> far & 1) != 0) {
    copy = {number, line.touched};
  } else if (copy.line == number && line.written != 0) {
    copy = {};
  }
}

void forgetFarCopies() {
  for (auto& copies : slices::farCopies) std::fill(copies.begin(), copies.end(), slices::FarCopy{});
}

bool slicesAreIdle() { return slices::heldRequests == 0; }

}  // namespace ptxplus::timing
