// What a `.unit` line of the PTXPlus means on the configured GPU.
#pragma once

#include "engine/issue/pipes.h"
#include "gpgpusim/parts.h"
#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

// A unit with what the simulator is told of it.
struct UnitTiming : wire::Unit {
  op_type operation = ALU_OP;
  unsigned pipelineLatency = 1;
  unsigned pipelineInterval = 1;
  special_ops power = OTHER_OP;
  types_of_operands operands = UN_OP;
};

UnitTiming resolve(const wire::Unit& unit, TimingMode mode);

Pipes::Layout pipeLayout();

// The simulator moves every stage of a busy pipeline in every cycle, and makes some hundreds of stages deep for the
// sake of PTX's division. This cuts them to one stage, and `resolve` gives back those that a unit needs.
void shortenPipelines();

}  // namespace ptxplus::timing
