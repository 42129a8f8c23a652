#include "gpgpusim/timing/slices.h"

#include <deque>
#include <unordered_set>

#include "gpgpusim/timing/channels.h"
#include "gpgpusim/timing/halves.h"
#include "gpgpusim/timing/launch.h"
#include "linkage/redirect.h"
#include "src/gpgpu-sim/l2cache.h"

namespace ptxplus::timing {
namespace slices {
namespace {

wire::Extras options;

struct Slice {
  // Requests on their way in, by the cycle in which they arrive.
  std::multimap<Cycle, mem_fetch*> delayed;
  std::deque<mem_fetch*> prefetches;
  // The sectors of the requests that have not reached the cache. These need no prefetch.
  std::unordered_multiset<new_addr_type> asked;
};
std::vector<Slice> all;
// The delayed requests and the prefetches of all slices.
size_t heldRequests = 0;

// Prefetches.

void addPrefetch(new_addr_type sector, const mem_fetch& cause) {
  // L2 sends no reply to a read of this kind.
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
  const new_addr_type first = address - address % options.fetchBytes;
  for (new_addr_type sector = first; sector < first + options.fetchBytes; sector += SECTOR_SIZE) {
    if (asked.count(sector) == 0 && lacks(*cache, sector)) addPrefetch(sector, *request);
  }
  return status;
}

// The way in.

Cycle delayOf(const mem_fetch& request) {
  Cycle delay = options.farLatency != 0 && goesFar(request) ? options.farLatency : 0;
  if (request.m_inst.empty()) return delay;
  if (request.m_inst.cache_op == CACHE_GLOBAL) delay += options.uncachedLatency;
  return delay + (request.isatomic() ? options.atomicLatency : 0);
}

void (*simulatorEnter)(memory_sub_partition*, mem_fetch*, unsigned long long);

// The simulator calls this in each of L2's cycles in which the slice has room, with or without a request.
void enter(memory_sub_partition* partition, mem_fetch* request, unsigned long long now) {
  if (request == nullptr && heldRequests == 0) return simulatorEnter(partition, request, now);
  Slice& slice = all[partition->get_id()];
  if (request != nullptr) {
    if (options.fetchBytes > SECTOR_SIZE && request->get_data_size() == SECTOR_SIZE) {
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

bool canPrefetch() {
  const l2_cache_config& l2 = gpu().m_memory_config->m_L2_config;
  return !l2.disabled() && l2.m_cache_type == SECTOR && l2.m_write_alloc_policy != FETCH_ON_WRITE &&
         l2.m_alloc_policy == ON_MISS && !gpu().m_memory_config->m_L2_texure_only;
}

}  // namespace
}  // namespace slices

void connectSlices(const wire::Extras& given) {
  using namespace slices;
  const memory_config& config = *gpu().m_memory_config;
  options = given;
  if (config.m_L2_config.disabled()) options.farLatency = 0;
  if (options.farLatency != 0) divideL2();
  if (options.fetchBytes > SECTOR_SIZE && !canPrefetch()) {
    reportNotice("this L2 cannot prefetch, so it reads one sector for each miss");
    options.fetchBytes = 0;
  }
  if (options.fetchBytes > SECTOR_SIZE) {
    simulatorAccess =
        redirect("_ZN8l2_cache6accessEyP9mem_fetchjRNSt7__cxx114listI11cache_eventSaIS4_EEE", &slices::access);
  }
  all.resize(config.m_n_mem_sub_partition);
  simulatorEnter = redirect("_ZN20memory_sub_partition4pushEP9mem_fetchy", &enter);
}

unsigned l2FetchBytes() { return slices::options.fetchBytes; }

bool slicesAreIdle() { return slices::heldRequests == 0; }

}  // namespace ptxplus::timing
