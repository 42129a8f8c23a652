// Measures each launch apart, where the simulator's report adds up all that overlap. Nothing here changes its course.
#pragma once

#include "gpgpusim/timing/launch.h"

namespace ptxplus::timing {

// Counts instructions and the traffic of the caches and DRAM. `launches` must live as long as the simulator runs.
void connectMeters(Launches& launches);

// Called once in each cycle of the cores.
void sampleOccupancy(const std::vector<shader_core_ctx*>& cores, Launches& launches);

void connectPowerMeter();
// All the samples so far. There are none if the configuration models no power.
PowerSamples powerSamples();

}  // namespace ptxplus::timing
