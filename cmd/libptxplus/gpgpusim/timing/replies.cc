#include "gpgpusim/timing/replies.h"

#include <algorithm>
#include <tuple>

#include "gpgpusim/simulator.h"
#include "linkage/redirect.h"

namespace ptxplus::timing {
namespace replies {
namespace {

unsigned repliesInCycle = 1;

void (*simulatorEject)(simt_core_cluster*);

void eject(simt_core_cluster* cluster) {
  simulatorEject(cluster);
  for (unsigned round = 1; round < repliesInCycle && !cluster->m_response_fifo.empty(); ++round) {
    simulatorEject(cluster);
  }
}

void (*simulatorMemoryCycle)(ldst_unit*);

// In the further rounds the load/store unit is shown no instruction and no stages, so that only its replies move.
void memoryCycle(ldst_unit* unit) {
  simulatorMemoryCycle(unit);
  static auto* const nothing = new warp_inst_t(unit->m_config);
  unsigned& l1Latency = unit->m_config->m_L1D_config.l1_latency;
  for (unsigned round = 1; round < repliesInCycle && !unit->m_response_fifo.empty(); ++round) {
    // The replies of one cycle share a write to the registers.
    std::fill(std::begin(unit->m_next_wb.arch_reg.dst), std::end(unit->m_next_wb.arch_reg.dst), -1);
    const auto usual = std::tuple(unit->m_dispatch_reg, unit->m_pipeline_depth, l1Latency);
    std::tie(unit->m_dispatch_reg, unit->m_pipeline_depth, l1Latency) = std::tuple(nothing, 1, 0);
    simulatorMemoryCycle(unit);
    std::tie(unit->m_dispatch_reg, unit->m_pipeline_depth, l1Latency) = usual;
  }
}

}  // namespace
}  // namespace replies

void takeRepliesInCycle(unsigned count) {
  using namespace replies;
  if (count <= 1) return;
  repliesInCycle = count;
  simulatorEject = redirect("_ZN17simt_core_cluster10icnt_cycleEv", &eject);
  simulatorMemoryCycle = redirect("_ZN9ldst_unit5cycleEv", &memoryCycle);
}

}  // namespace ptxplus::timing
