#include "gpgpusim/timing/shortcuts.h"

#include <algorithm>

#include "linkage/redirect.h"

namespace ptxplus::timing {
namespace shortcuts {
namespace {

// In every cycle, each idle core has the simulator search all of its places for kernels, twice.

Launches* running = nullptr;

bool hasBlocksLeft(const TimedLaunch& launch) { return !launch.kernel->no_more_ctas_to_run(); }

bool (*simulatorHasBlocksLeft)(const gpgpu_sim*);

bool anyHasBlocksLeft(const gpgpu_sim* simulator) {
  return std::any_of(running->begin(), running->end(), hasBlocksLeft) && simulatorHasBlocksLeft(simulator);
}

kernel_info_t* (*simulatorSelectKernel)(gpgpu_sim*);

kernel_info_t* selectKernel(gpgpu_sim* simulator) {
  return std::any_of(running->begin(), running->end(), std::mem_fn(&TimedLaunch::canPlaceBlock))
             ? simulatorSelectKernel(simulator)
             : nullptr;
}

}  // namespace
}  // namespace shortcuts

void connectShortcuts(Launches& launches) {
  using namespace shortcuts;
  running = &launches;
  simulatorHasBlocksLeft = redirect("_ZNK9gpgpu_sim17get_more_cta_leftEv", &anyHasBlocksLeft);
  simulatorSelectKernel = redirect("_ZN9gpgpu_sim13select_kernelEv", &selectKernel);
}

}  // namespace ptxplus::timing
