// How blocks get onto the simulator's cores.
#pragma once

#include <vector>

#include "gpgpusim/timing/core.h"

namespace ptxplus::timing {

// The arguments of both must live as long as the simulator runs.

// Makes the blocks that the simulator places run SASS, each core with the L1 that its own kernel leaves it.
void connectBlocks(std::vector<Core>& cores, Launches& launches);

// Lets the blocks of a launch go before those of launches with a lower priority.
void connectPlacement(Launches& launches, unsigned blocksInCycle);

}  // namespace ptxplus::timing
