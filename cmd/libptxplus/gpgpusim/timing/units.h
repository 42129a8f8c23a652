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
  // The fewest cycles by which the simulator has been late between a unit of this kind and the write-back.
  mutable Cycle lateness = kNever;
};

UnitTiming resolve(const wire::Unit& unit, TimingMode mode);

Pipes::Layout pipeLayout();

}  // namespace ptxplus::timing
