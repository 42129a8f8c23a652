// The depth of the simulator's arithmetic pipelines. It sets that by the -ptx_opcode options, which do not apply here.
#pragma once

#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

// The simulator moves every stage of a busy pipeline in every cycle, and makes some hundreds of stages deep for the
// sake of PTX's division. If that code is as it was, the pipelines start with one stage.
void preparePipelines(bool areStock);

// Makes a pipeline deep enough for the instruction that has just entered it.
void fitPipeline(pipelined_simd_unit& pipeline, const warp_inst_t& instruction);

}  // namespace ptxplus::timing
