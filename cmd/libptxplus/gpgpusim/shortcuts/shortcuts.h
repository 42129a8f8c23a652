// Saves the host's time on parts of the GPU in which nothing happens, and leaves every figure as it would have been.
// Each shortcut is taken only while the simulator's code for its part is the stock one.
#pragma once

#include <vector>

#include "gpgpusim/timing/core.h"

namespace ptxplus::shortcuts {

// The arguments of these must live as long as the simulator runs.
void connectKernelSearch(timing::Launches& launches);
void connectPlacement(timing::Launches& launches);
void connectCrossbar();
void connectDram();

void connectCores(std::vector<timing::Core>& cores);
// Brings the statistics of sleeping cores up to date.
void wakeCores();

// Passes over the cycles before the next launch starts, if the GPU has nothing else to do. It needs connectDram.
void skipLaunchLatency(timing::Launches& launches);

}  // namespace ptxplus::shortcuts
