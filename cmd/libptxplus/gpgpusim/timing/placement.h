// Which launch's block goes onto a core next, and how soon.
#pragma once

#include "gpgpusim/timing/launch.h"

namespace ptxplus::timing {

// Lets the blocks of a launch go before those of launches with a lower priority, and no more than `blocksInCycle` start
// in one cycle, unless that is 0. `launches` must live as long as the simulator runs.
void connectPlacement(Launches& launches, unsigned blocksInCycle);

}  // namespace ptxplus::timing
