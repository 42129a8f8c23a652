// Makes the simulator's cores run SASS. It replaces the functions through which they ask for an instruction and have
// it executed, which are those that Accel-Sim's trace-driven mode overrides, and listens to a few others.
#pragma once

#include <vector>

#include "gpgpusim/timing/core.h"

namespace ptxplus::timing {

// The cores must live as long as the simulator runs.
void connectCores(std::vector<Core>& cores);

}  // namespace ptxplus::timing
