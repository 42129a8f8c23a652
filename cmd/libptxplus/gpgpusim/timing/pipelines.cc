#include "gpgpusim/timing/pipelines.h"

#include <algorithm>

#include "gpgpusim/timing/launch.h"

namespace ptxplus::timing {
namespace {

// Room for a user's code that puts an instruction further back than its latency says.
unsigned spareStages = 0;

}  // namespace

void preparePipelines(bool areStock) {
  constexpr unsigned kSpareStages = 64;
  if (!areStock) {
    spareStages = kSpareStages;
    return;
  }
  for (shader_core_ctx* core : simulatorCores()) {
    for (simd_function_unit* pipe : core->m_fu) {
      if (pipe != core->m_ldst_unit) static_cast<pipelined_simd_unit*>(pipe)->m_pipeline_depth = 1;
    }
  }
}

void fitPipeline(pipelined_simd_unit& pipeline, const warp_inst_t& instruction) {
  const unsigned depth = instruction.latency - instruction.initiation_interval + 1 + spareStages;
  if (depth <= pipeline.m_pipeline_depth) return;
  auto** stages = new warp_inst_t*[depth];
  std::copy_n(pipeline.m_pipeline_reg, pipeline.m_pipeline_depth, stages);
  std::generate(stages + pipeline.m_pipeline_depth, stages + depth, [&] { return new warp_inst_t(pipeline.m_config); });
  delete[] std::exchange(pipeline.m_pipeline_reg, stages);
  pipeline.m_pipeline_depth = depth;
}

}  // namespace ptxplus::timing
