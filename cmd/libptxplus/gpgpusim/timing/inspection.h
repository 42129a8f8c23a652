// What the user's own code in the simulator can ask of a run: memory, and all that ptxplus.h declares.
#pragma once

#include <vector>

#include "gpgpusim/timing/core.h"

namespace ptxplus::timing {

// The arguments of both must live as long as the simulator runs.
void connectCounters(Launches& launches);
// Only for SASS.
void connectInspection(Host& host, std::vector<Core>& cores, const Decoder& decoder);

}  // namespace ptxplus::timing
