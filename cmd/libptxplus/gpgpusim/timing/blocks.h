// How blocks get onto the simulator's cores.
#pragma once

#include <vector>

#include "gpgpusim/timing/core.h"

namespace ptxplus::timing {

// Makes the blocks that the simulator places run SASS, each core with the L1 that its own kernel leaves it.
// The arguments must live as long as the simulator runs.
void connectBlocks(std::vector<Core>& cores, Launches& launches);

}  // namespace ptxplus::timing
