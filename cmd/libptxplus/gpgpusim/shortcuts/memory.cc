// Passes over DRAM channels that have no requests, and over the whole GPU while it waits for a launch to start.
#include <algorithm>

#include "gpgpusim/shortcuts/shortcuts.h"
#include "gpgpusim/timing/slices.h"
#include "linkage/redirect.h"
#include "src/gpgpu-sim/dram.h"
#include "src/gpgpu-sim/icnt_wrapper.h"
#include "src/gpgpu-sim/l2cache.h"
#include "src/gpgpu-sim/local_interconnect.h"

extern LocalInterconnect* g_localicnt_interface;
extern inct_config g_inct_config;

namespace ptxplus::shortcuts {
namespace memory {
namespace {

// A channel rests once it has had no request for so long that all its timers have run out.
struct Rest {
  // The channel's count of requests at its last cycle.
  uint64_t requests = 0;
  // How many more cycles the channel's timers may run. A new channel has none.
  unsigned settling = 0;
};
std::vector<Rest> rests;

bool isResting(const dram_t& dram) { return rests[dram.id].settling == 0 && rests[dram.id].requests == dram.n_req; }

void countIdle(dram_t& dram, uint64_t cycles) {
  dram.n_cmd += cycles;
  dram.n_cmd_partial += cycles;
  dram.n_nop += cycles;
  dram.n_nop_partial += cycles;
  dram.idle_bw += cycles;
  for (unsigned bank = 0; bank < dram.m_config->nbk; ++bank) dram.bk[bank]->n_idle += cycles;
}

void (*simulatorDramCycle)(dram_t*);

void dramCycle(dram_t* dram) {
  if (isResting(*dram)) return countIdle(*dram, 1);
  const uint64_t idleBefore = dram->idle_bw;
  simulatorDramCycle(dram);
  Rest& rest = rests[dram->id];
  const bool isBusy = dram->idle_bw == idleBefore || rest.requests != dram->n_req || dram->que_length() != 0 ||
                      dram->returnq->get_n_element() != 0;
  const memory_config& config = *dram->m_config;
  // No timer, and no way through the data bus, is longer than this.
  const unsigned longest = config.tRC + config.tRAS + config.tWTP + config.tRTW + config.tWTR + config.CL;
  rest = {dram->n_req, isBusy ? longest : rest.settling - 1};
}

bool isIdle(gpgpu_sim& simulator) {
  const memory_config& config = *simulator.m_memory_config;
  for (unsigned channel = 0; channel < config.m_n_mem; ++channel) {
    const memory_partition_unit& unit = *simulator.m_memory_partition_unit[channel];
    if (!isResting(*unit.m_dram) || !unit.m_dram_latency_queue.empty() || unit.busy()) return false;
  }
  for (unsigned slice = 0; slice < config.m_n_mem_sub_partition; ++slice) {
    const memory_sub_partition& partition = *simulator.m_memory_sub_partition[slice];
    if (!partition.L2_dram_queue_empty()) return false;
    if (!config.m_L2_config.disabled() && !partition.m_L2cache->m_miss_queue.empty()) return false;
  }
  return timing::slicesAreIdle() && !icnt_busy();
}

void passIdleCycles(gpgpu_sim& simulator, unsigned coreCycles) {
  // The bits of gpgpu_sim::next_clock_domain.
  enum Domain : unsigned { core, l2, dram, interconnect, domains };
  std::array<uint64_t, domains> cycles{};
  while (cycles[core] < coreCycles) {
    const unsigned edges = simulator.next_clock_domain();
    for (unsigned domain = 0; domain < domains; ++domain) cycles[domain] += edges >> domain & 1;
  }
  simulator.gpu_sim_cycle += coreCycles;
  const memory_config& config = *simulator.m_memory_config;
  for (unsigned channel = 0; channel < config.m_n_mem; ++channel) {
    countIdle(*simulator.m_memory_partition_unit[channel]->m_dram, cycles[dram]);
  }
  for (unsigned slice = 0; slice < config.m_n_mem_sub_partition && !config.m_L2_config.disabled(); ++slice) {
    simulator.m_memory_sub_partition[slice]->m_L2cache->m_stats.m_cache_port_available_cycles += cycles[l2];
  }
  for (xbar_router* router : g_localicnt_interface->net) router->cycles += cycles[interconnect];
}

}  // namespace
}  // namespace memory

void connectDram() {
  memory::rests.resize(gpu().m_memory_config->m_n_mem);
  memory::simulatorDramCycle = redirect("_ZN6dram_t5cycleEv", &memory::dramCycle);
}

void skipLaunchLatency(timing::Launches& launches) {
  gpgpu_sim& simulator = gpu();
  unsigned cycles = UINT_MAX;
  for (const timing::TimedLaunch& launch : launches) cycles = std::min(cycles, launch.kernel->m_kernel_TB_latency);
  // The simulator itself runs the last of those cycles. Under -gpgpu_max_cycle it runs them all, to stop at the limit.
  if (cycles <= 1 || simulator.m_config.gpu_max_cycle_opt != 0) return;
  // Other networks and arbiters change their state in idle cycles too.
  const bool isStateless = g_network_mode == LOCAL_XBAR && g_inct_config.arbiter_algo == iSLIP;
  if (!isStateless || !memory::isIdle(simulator)) return;
  memory::passIdleCycles(simulator, cycles - 1);
  for (timing::TimedLaunch& launch : launches) launch.kernel->m_kernel_TB_latency -= cycles - 1;
}

}  // namespace ptxplus::shortcuts
