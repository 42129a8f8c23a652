// A launch while the timing model runs it.
#pragma once

#include <list>
#include <memory>
#include <unordered_map>

#include "engine/figures.h"
#include "engine/issue/instruction.h"
#include "gpgpusim/simulator.h"
#include "machine/cluster.h"

namespace ptxplus::timing {

inline Cycle cycleOf(const gpgpu_sim& simulator) { return simulator.gpu_tot_sim_cycle + simulator.gpu_sim_cycle; }

// A sum of the power model's samples.
struct PowerSamples {
  double watts = 0;
  uint64_t count = 0;
};

// What the simulator changes in L1's configuration for a kernel.
struct L1Shape {
  unsigned ways = 0;
  allocation_policy_t allocation = ON_MISS;
};

struct TimedLaunch {
  kernel_info_t* kernel = nullptr;
  TimedResult result;
  // No more of its instructions issue, and its warps are leaving the cores.
  bool abandoned = false;

  // Occupancy is the ratio of these two. Both count only the cores that have some of its warps.
  uint64_t residentWarpCycles = 0;
  uint64_t possibleWarpCycles = 0;
  PowerSamples powerAtStart;
  // The lower number goes first.
  int priority = 0;
  // What the user's own code in the simulator has counted.
  std::map<std::string, double, std::less<>> counters;

  // The rest is for SASS alone.
  std::shared_ptr<Grid> grid;
  // The cluster whose blocks are being placed.
  std::shared_ptr<Cluster> newestCluster;
  std::unique_ptr<function_info> ownFunction;
  std::unique_ptr<kernel_info_t> ownKernel;
  // The most blocks on a core and its share of L1, once the simulator has worked those out.
  unsigned blocksOnCore = 0;
  L1Shape l1;
  // A request to memory knows only the pc of its instruction.
  std::unordered_map<address_type, SlotCounters*> requesters;
  // The instruction that last wrote each line that is dirty in L2.
  std::unordered_map<new_addr_type, SlotCounters*> writers;

  bool canPlaceBlock() const { return kernel->m_kernel_TB_latency == 0 && !kernel->no_more_ctas_to_run(); }
  // It also leaves the simulator no more blocks to place.
  void abandon() {
    abandoned = true;
    kernel->m_next_cta.z = kernel->m_grid_dim.z;
  }
};

// The launches that are running. There are few, and each has a stream of its own in the simulator.
class Launches : public std::list<TimedLaunch> {
 public:
  TimedLaunch* inStream(uint64_t stream) {
    for (TimedLaunch& launch : *this) {
      if (launch.kernel->get_streamID() == stream) return &launch;
    }
    return nullptr;
  }
  TimedLaunch& of(const kernel_info_t& kernel) { return *inStream(kernel.get_streamID()); }
};

// Every core of the GPU, in the order of their numbers.
inline std::vector<shader_core_ctx*> simulatorCores() {
  const shader_core_config& config = *gpu().m_shader_config;
  std::vector<shader_core_ctx*> cores;
  for (unsigned core = 0; core < config.num_shader(); ++core) {
    cores.push_back(gpu().m_cluster[config.sid_to_cluster(core)]->m_core[config.sid_to_cid(core)]);
  }
  return cores;
}

}  // namespace ptxplus::timing
