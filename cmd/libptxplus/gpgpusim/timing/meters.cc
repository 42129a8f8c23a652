#include "gpgpusim/timing/meters.h"

#include <algorithm>

#include "linkage/redirect.h"
#include "src/gpgpu-sim/l2cache.h"

namespace ptxplus::timing {
namespace meters {
namespace {

Launches* measured = nullptr;

// Who is charged for a request. Either may be null.
struct Origin {
  TimedLaunch* launch = nullptr;
  SlotCounters* slot = nullptr;

  void add(int64_t Traffic::*counter, int64_t amount) const {
    if (launch != nullptr) launch->result.timing.traffic.*counter += amount;
    if (slot != nullptr) slot->traffic.*counter += amount;
  }
};

Origin originOf(mem_fetch& request) {
  TimedLaunch* launch = measured->inStream(request.get_streamID());
  if (launch == nullptr) return {};
  // A request that a cache made on another's behalf has no instruction.
  mem_fetch* cause = request.get_original_wr_mf() != nullptr ? request.get_original_wr_mf() : request.get_original_mf();
  const address_type pc = request.get_inst().empty() && cause != nullptr ? cause->get_pc() : request.m_inst.pc;
  const auto found = launch->requesters.find(pc);
  return {launch, found != launch->requesters.end() ? found->second : nullptr};
}

// The request that L2 is serving.
Origin servedByL2;

// A write-back belongs to the store that made the line dirty, or if that launch has ended, to what evicts the line.
Origin originOfWriteBack(mem_fetch& request) {
  for (TimedLaunch& launch : *measured) {
    const auto writer = launch.writers.extract(request.get_addr());
    if (!writer.empty()) return {&launch, writer.mapped()};
  }
  return servedByL2;
}

// A cache's answer does not tell a miss from a hit on a line that is on its way, but its statistics do.
int lastOutcome = RESERVATION_FAIL;
void (*simulatorCountOutcome)(cache_stats*, int, int, unsigned long long);

void countOutcome(cache_stats* statistics, int type, int outcome, unsigned long long stream) {
  lastOutcome = outcome;
  simulatorCountOutcome(statistics, type, outcome, stream);
}

bool missed() { return lastOutcome == MISS || lastOutcome == SECTOR_MISS; }

using CacheAccess = cache_request_status (*)(data_cache*, new_addr_type, mem_fetch*, unsigned, std::list<cache_event>&);
CacheAccess simulatorAccessL1;
CacheAccess simulatorAccessL2;

cache_request_status accessL1(data_cache* cache, new_addr_type address, mem_fetch* request, unsigned time,
                              std::list<cache_event>& events) {
  const cache_request_status status = simulatorAccessL1(cache, address, request, time, events);
  if (status == RESERVATION_FAIL) return status;
  const Origin origin = originOf(*request);
  origin.add(&Traffic::l1Accesses, 1);
  origin.add(&Traffic::l1Misses, missed() ? 1 : 0);
  return status;
}

cache_request_status accessL2(data_cache* cache, new_addr_type address, mem_fetch* request, unsigned time,
                              std::list<cache_event>& events) {
  const Origin origin = originOf(*request);
  servedByL2 = origin;
  const cache_request_status status = simulatorAccessL2(cache, address, request, time, events);
  if (status == RESERVATION_FAIL) return status;
  origin.add(&Traffic::l2Accesses, 1);
  origin.add(&Traffic::l2Misses, missed() ? 1 : 0);
  if (origin.launch != nullptr && (request->is_write() || request->isatomic())) {
    origin.launch->writers[cache->m_config.block_addr(address)] = origin.slot;
  }
  return status;
}

void countDramTraffic(const Origin& origin, mem_fetch& request) {
  const unsigned sectors = (request.get_data_size() + SECTOR_SIZE - 1) / SECTOR_SIZE;
  origin.add(request.is_write() ? &Traffic::dramWrites : &Traffic::dramReads, sectors);
  origin.add(&Traffic::dramBytes, request.get_data_size());
}

void (*simulatorSendWrite)(data_cache*, mem_fetch*, cache_event, unsigned, std::list<cache_event>&);

// A write-back counts when the line is evicted, because a launch does not wait for it to reach DRAM.
void sendWrite(data_cache* cache, mem_fetch* request, cache_event event, unsigned time,
               std::list<cache_event>& events) {
  if (request->get_access_type() == L2_WRBK_ACC) countDramTraffic(originOfWriteBack(*request), *request);
  simulatorSendWrite(cache, request, event, time, events);
}

void (*simulatorSendToDram)(memory_sub_partition*);

void sendToDram(memory_sub_partition* partition) {
  mem_fetch& request = *partition->L2_dram_queue_top();
  if (request.get_access_type() != L2_WRBK_ACC) countDramTraffic(originOf(request), request);
  simulatorSendToDram(partition);
}

void (*simulatorCountInstruction)(shader_core_ctx*, const warp_inst_t&);

void countInstruction(shader_core_ctx* core, const warp_inst_t& instruction) {
  simulatorCountInstruction(core, instruction);
  TimedLaunch* launch = measured->inStream(instruction.get_streamID());
  if (launch != nullptr) launch->result.timing.simulatorInstructions += instruction.active_count();
}

unsigned warpsOf(const TimedLaunch& launch, const shader_core_ctx& core) {
  return std::count_if(core.m_warp.begin(), core.m_warp.end(), [&launch](const shd_warp_t* warp) {
    return !warp->done_exit() && warp->get_streamID() == launch.kernel->get_streamID();
  });
}

}  // namespace
}  // namespace meters

void connectMeters(Launches& launches) {
  using namespace meters;
  measured = &launches;
  simulatorCountOutcome = redirect("_ZN11cache_stats9inc_statsEiiy", &countOutcome);
  simulatorAccessL1 = redirect("_ZN8l1_cache6accessEyP9mem_fetchjRNSt7__cxx114listI11cache_eventSaIS4_EEE", &accessL1);
  simulatorAccessL2 = redirect("_ZN8l2_cache6accessEyP9mem_fetchjRNSt7__cxx114listI11cache_eventSaIS4_EEE", &accessL2);
  simulatorSendWrite = redirect(
      "_ZN10data_cache18send_write_requestEP9mem_fetch11cache_eventjRNSt7__cxx114listIS2_SaIS2_EEE", &sendWrite);
  simulatorSendToDram = redirect("_ZN20memory_sub_partition17L2_dram_queue_popEv", &sendToDram);
  simulatorCountInstruction = redirect("_ZN15shader_core_ctx18warp_inst_completeERK11warp_inst_t", &countInstruction);
}

void sampleOccupancy(const std::vector<shader_core_ctx*>& cores, Launches& launches) {
  for (TimedLaunch& launch : launches) {
    if (!launch.kernel->running()) continue;
    for (const shader_core_ctx* core : cores) {
      if (core->m_active_warps == 0) continue;
      const unsigned warps = launches.size() == 1 ? core->m_active_warps : meters::warpsOf(launch, *core);
      launch.residentWarpCycles += warps;
      launch.possibleWarpCycles += warps > 0 ? core->m_warp.size() : 0;
    }
  }
}

}  // namespace ptxplus::timing
