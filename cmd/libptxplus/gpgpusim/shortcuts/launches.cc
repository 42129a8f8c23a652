// In every cycle, the simulator searches all of its places for kernels, and offers each core a block. Both are left out
// when they would find nothing.
#include <algorithm>
#include <optional>

#include "gpgpusim/shortcuts/shortcuts.h"
#include "linkage/redirect.h"

namespace ptxplus::shortcuts {
namespace launches {
namespace {

using timing::TimedLaunch;

timing::Launches* running = nullptr;

bool hasBlocksLeft(const TimedLaunch& launch) { return !launch.kernel->no_more_ctas_to_run(); }

bool anyCanPlaceBlock() {
  return std::any_of(running->begin(), running->end(), std::mem_fn(&TimedLaunch::canPlaceBlock));
}

bool (*simulatorHasBlocksLeft)(const gpgpu_sim*);

bool anyHasBlocksLeft(const gpgpu_sim* simulator) {
  return std::any_of(running->begin(), running->end(), hasBlocksLeft) && simulatorHasBlocksLeft(simulator);
}

kernel_info_t* (*simulatorSelectKernel)(gpgpu_sim*);

kernel_info_t* selectKernel(gpgpu_sim* simulator) {
  return anyCanPlaceBlock() ? simulatorSelectKernel(simulator) : nullptr;
}

void (*simulatorPlaceBlocks)(gpgpu_sim*);
// The kernel, and the number of finished blocks, when a block of the only launch last found no room.
std::optional<std::pair<unsigned, unsigned>> fullAt;

void placeBlocks(gpgpu_sim* simulator) {
  if (!anyCanPlaceBlock()) return;
  if (running->size() > 1) {
    // The simulator counts finished blocks from 0 again when one of these launches ends.
    fullAt.reset();
    return simulatorPlaceBlocks(simulator);
  }
  const std::pair<unsigned, unsigned> state(running->front().kernel->get_uid(), simulator->gpu_completed_cta);
  if (state == fullAt) return;
  const unsigned before = simulator->m_total_cta_launched;
  simulatorPlaceBlocks(simulator);
  if (simulator->m_total_cta_launched == before) fullAt = state;
}

}  // namespace
}  // namespace launches

void connectKernelSearch(timing::Launches& running) {
  using namespace launches;
  launches::running = &running;
  simulatorHasBlocksLeft = redirect("_ZNK9gpgpu_sim17get_more_cta_leftEv", &anyHasBlocksLeft);
  simulatorSelectKernel = redirect("_ZN9gpgpu_sim13select_kernelEv", &selectKernel);
}

void connectPlacement(timing::Launches& running) {
  using namespace launches;
  launches::running = &running;
  simulatorPlaceBlocks = redirect("_ZN9gpgpu_sim16issue_block2coreEv", &placeBlocks);
}

}  // namespace ptxplus::shortcuts
