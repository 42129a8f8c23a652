#include "gpgpusim/timing/placement.h"

#include <algorithm>
#include <utility>

#include "linkage/redirect.h"

namespace ptxplus::timing {
namespace placement {
namespace {

Launches* launches = nullptr;

kernel_info_t* (*simulatorSelectKernel)(gpgpu_sim*);
bool prioritiesMatter = false;

// The simulator stays with the kernel that it chose last, and cannot come back to one by itself.
kernel_info_t* selectKernel(gpgpu_sim* simulator) {
  const TimedLaunch* first = nullptr;
  for (const TimedLaunch& launch : *launches) {
    prioritiesMatter = prioritiesMatter || launch.priority != launches->front().priority;
    if (launch.canPlaceBlock() && (first == nullptr || launch.priority < first->priority)) first = &launch;
  }
  if (prioritiesMatter && first != nullptr) {
    const std::vector<kernel_info_t*>& kernels = simulator->m_running_kernels;
    simulator->m_last_issued_kernel = std::find(kernels.begin(), kernels.end(), first->kernel) - kernels.begin();
  }
  return simulatorSelectKernel(simulator);
}

unsigned (*simulatorPlaceBlock)(simt_core_cluster*);

// The most that the GPU starts in a cycle, or 0, and how many it has started in the latest cycle.
unsigned blocksInCycle = 0;
Cycle latestCycle = 0;
unsigned blocksInLatest = 0;

unsigned placeBlock(simt_core_cluster* cluster) {
  const Cycle now = cycleOf(*cluster->m_gpu);
  if (std::exchange(latestCycle, now) != now) blocksInLatest = 0;
  if (blocksInCycle != 0 && blocksInLatest >= blocksInCycle) return 0;
  // A core that has one kernel at a time would take that kernel's blocks for as long as there are any.
  for (unsigned i = 0; launches->size() > 1 && i < cluster->m_config->n_simt_cores_per_cluster; ++i) {
    kernel_info_t*& own = cluster->m_core[i]->m_kernel;
    const auto goesFirst = [&own](const TimedLaunch& other) {
      return other.canPlaceBlock() && other.priority < launches->of(*own).priority;
    };
    if (own != nullptr && std::any_of(launches->begin(), launches->end(), goesFirst)) own = nullptr;
  }
  const unsigned placed = simulatorPlaceBlock(cluster);
  blocksInLatest += placed;
  return placed;
}

}  // namespace
}  // namespace placement

void connectPlacement(Launches& launches, unsigned blocksInCycle) {
  using namespace placement;
  placement::blocksInCycle = blocksInCycle;
  placement::launches = &launches;
  simulatorSelectKernel = redirect("_ZN9gpgpu_sim13select_kernelEv", &selectKernel);
  simulatorPlaceBlock = redirect("_ZN17simt_core_cluster16issue_block2coreEv", &placeBlock);
}

}  // namespace ptxplus::timing
