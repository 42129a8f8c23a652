// What a `.unit` line of the PTXPlus means on the configured GPU.
#pragma once

#include "engine/issue/pipes.h"
#include "gpgpusim/parts.h"
#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

// A unit with what the simulator is told of it.
struct UnitTiming : wire::Unit {
  unsigned pipelineLatency = 1;
  unsigned pipelineInterval = 1;
  // The fewest cycles by which the simulator has written back one of this unit's results later than it was due.
  mutable Cycle lateness = kNever;
};

// Fits a unit to the configuration's pipes, and under the scoreboard to its latencies too.
UnitTiming resolve(const wire::Unit& unit, TimingMode mode);

Pipes::Layout pipeLayout();

}  // namespace ptxplus::timing
