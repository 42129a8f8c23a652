// A stage of a core that holds no instruction is passed over, and a core whose warps all wait sleeps.
#include <algorithm>

#include "gpgpusim/shortcuts/shortcuts.h"
#include "linkage/redirect.h"

namespace ptxplus::shortcuts {
namespace cores {
namespace {

using timing::Core;
using timing::Cycle;

// The places in shader_cycle_distro of a scheduler that has no instruction, and of one whose instructions all wait.
enum Idleness : unsigned { empty, waiting };

struct State {
  Core* core = nullptr;
  // The core's changes when the fetch stage last found nothing to do.
  uint64_t fetchedAll = UINT64_MAX;
  // It is 0 unless the core sleeps.
  Cycle wakeAt = 0;
  // The core's changes when it fell asleep, the cycles since, and how many schedulers have each Idleness.
  uint64_t changes = 0;
  uint64_t slept = 0;
  std::array<unsigned, 2> idleSchedulers{};
  // The pipes that have work, and their ports. They take the place of the core's own lists.
  std::vector<simd_function_unit*> pipes;
  std::vector<unsigned> ports;
};
std::vector<State> states;

bool hasInstruction(shd_warp_t* warp) { return !warp->done_exit() && !warp->ibuffer_empty() && !warp->waiting(); }

Idleness idlenessOf(const scheduler_unit& scheduler) {
  const std::vector<shd_warp_t*>& warps = scheduler.m_supervised_warps;
  return std::any_of(warps.begin(), warps.end(), hasInstruction) ? waiting : empty;
}

void (*simulatorSchedule)(scheduler_unit*);

void schedule(scheduler_unit* scheduler) {
  Core& core = *states[scheduler->m_shader->m_sid].core;
  if (core.attentionAt(scheduler->m_id) <= core.now()) return simulatorSchedule(scheduler);
  ++scheduler->m_stats->shader_cycle_distro[idlenessOf(*scheduler)];
}

void (*simulatorOrder)(scheduler_unit*);

// The scheduler is slow to find that a warp cannot issue, so the warps before the first that may are taken off its
// list.
void order(scheduler_unit* scheduler) {
  simulatorOrder(scheduler);
  const Core& core = *states[scheduler->m_shader->m_sid].core;
  std::vector<shd_warp_t*>& warps = scheduler->m_next_cycle_prioritized_warps;
  const auto needsAttention = [&](const shd_warp_t* warp) {
    return !warp->done_exit() && core.needsAttention(warp->get_warp_id());
  };
  const auto first = std::find_if(warps.begin(), warps.end(), needsAttention);
  // If it has no instruction, those before it decide how the cycle is counted.
  if (first != warps.end() && hasInstruction(*first)) warps.erase(warps.begin(), first);
}

void (*simulatorFetch)(shader_core_ctx*);

void fetch(shader_core_ctx* core) {
  State& state = states[core->m_sid];
  if (state.fetchedAll == state.core->changes() && !state.core->hasLeavingWarps()) return core->m_L1I->cycle();
  simulatorFetch(core);
  if (!core->m_inst_fetch_buffer.m_valid) state.fetchedAll = state.core->changes();
}

// The operand collector's arbiter moves on in idle cycles too.
void turnArbiter(shader_core_ctx& core, uint64_t cycles) {
  auto& arbiter = core.m_operand_collector.m_arbiter;
  arbiter.m_last_cu = (arbiter.m_last_cu + cycles * core.m_config->reg_file_port_throughput) % arbiter.m_num_collectors;
}

void (*simulatorReadOperands)(shader_core_ctx*);

void readOperands(shader_core_ctx* core) {
  if (states[core->m_sid].core->isCollecting()) return simulatorReadOperands(core);
  turnArbiter(*core, 1);
  core->m_operand_collector.process_banks();
}

void (*simulatorExecute)(shader_core_ctx*);

void execute(shader_core_ctx* core) {
  State& state = states[core->m_sid];
  if (!state.core->isCollecting() && !state.core->isComputing()) return core->m_ldst_unit->cycle();
  state.pipes.clear();
  state.ports.clear();
  for (size_t i = 0; i < core->m_fu.size(); ++i) {
    if (!state.core->mayUse(i)) continue;
    state.pipes.push_back(core->m_fu[i]);
    state.ports.push_back(core->m_issue_port[i]);
  }
  const auto swapLists = [&] {
    core->m_fu.swap(state.pipes);
    core->m_issue_port.swap(state.ports);
    core->m_num_function_units = core->m_fu.size();
  };
  swapLists();
  simulatorExecute(core);
  swapLists();
}

bool isIdle(const baseline_cache& cache) {
  return cache.m_miss_queue.empty() && !cache.access_ready() && cache.data_port_free() && cache.fill_port_free();
}

// One that only waits for replies counts as idle.
bool isIdle(const ldst_unit& unit) {
  if (!unit.m_response_fifo.empty() || !unit.m_dispatch_reg->empty() || !unit.m_next_wb.empty()) return false;
  if (unit.m_next_global != nullptr || (unit.m_L1D != nullptr && !isIdle(*unit.m_L1D))) return false;
  const auto isRequest = [](const mem_fetch* stage) { return stage != nullptr; };
  for (const auto& bank : unit.l1_latency_queue) {
    if (std::any_of(bank.begin(), bank.end(), isRequest)) return false;
  }
  const tex_cache& textures = *unit.m_L1T;
  return isIdle(*unit.m_L1C) && textures.m_fragment_fifo.empty() && textures.m_result_fifo.empty() &&
         textures.m_request_fifo.empty() &&
         std::all_of(unit.m_pipeline_reg, unit.m_pipeline_reg + unit.m_pipeline_depth,
                     [](const warp_inst_t* stage) { return stage->empty(); });
}

void sleepIfIdle(shader_core_ctx& core, State& state) {
  Core& ours = *state.core;
  if (ours.isCollecting() || ours.isComputing() || core.m_inst_fetch_buffer.m_valid) return;
  Cycle wakeAt = timing::kNever;
  for (const scheduler_unit* scheduler : core.schedulers) wakeAt = std::min(wakeAt, ours.attentionAt(scheduler->m_id));
  constexpr Cycle kWorthwhile = 4;
  if (wakeAt < ours.now() + kWorthwhile || !isIdle(*core.m_ldst_unit)) return;
  state.wakeAt = wakeAt;
  state.changes = ours.changes();
  state.idleSchedulers = {};
  for (const scheduler_unit* scheduler : core.schedulers) ++state.idleSchedulers[idlenessOf(*scheduler)];
}

// Adds what the simulator would have counted in the cycles that the core has slept.
void wake(shader_core_ctx& core, State& state) {
  state.wakeAt = 0;
  const uint64_t cycles = std::exchange(state.slept, 0);
  if (cycles == 0) return;
  core.m_stats->shader_cycles[core.m_sid] += cycles;
  for (const Idleness kind : {empty, waiting}) {
    core.m_stats->shader_cycle_distro[kind] += cycles * state.idleSchedulers[kind];
  }
  core.Issue_Prio = (core.Issue_Prio + cycles) % core.schedulers.size();
  turnArbiter(core, cycles);
  core.m_L1I->m_stats.m_cache_port_available_cycles += cycles * core.m_config->inst_fetch_throughput;
  ldst_unit& unit = *core.m_ldst_unit;
  unit.m_L1C->m_stats.m_cache_port_available_cycles += cycles;
  if (unit.m_L1D != nullptr) unit.m_L1D->m_stats.m_cache_port_available_cycles += cycles;
}

void (*simulatorCycle)(shader_core_ctx*);

void cycle(shader_core_ctx* core) {
  State& state = states[core->m_sid];
  Core& ours = *state.core;
  if (state.wakeAt != 0) {
    if (ours.now() < state.wakeAt && ours.changes() == state.changes && core->m_ldst_unit->m_response_fifo.empty()) {
      ++state.slept;
      return;
    }
    wake(*core, state);
  }
  const uint64_t changes = ours.changes();
  simulatorCycle(core);
  if (ours.changes() == changes && core->isactive()) sleepIfIdle(*core, state);
}

}  // namespace
}  // namespace cores

void connectCores(std::vector<timing::Core>& all) {
  using namespace cores;
  const shader_core_config& config = *gpu().m_shader_config;
  const std::string policy = config.gpgpu_scheduler_string;
  // The other schedulers change their lists in every cycle.
  if ((policy != "lrr" && policy != "gto") || !config.perfect_inst_const_cache || config.mem_unit_ports != 1) return;
  for (Core& core : all) states.emplace_back().core = &core;
  simulatorSchedule = redirect("_ZN14scheduler_unit5cycleEv", &schedule);
  simulatorOrder =
      redirect(policy == "lrr" ? "_ZN13lrr_scheduler11order_warpsEv" : "_ZN13gto_scheduler11order_warpsEv", &order);
  simulatorFetch = redirect("_ZN15shader_core_ctx5fetchEv", &fetch);
  simulatorReadOperands = redirect("_ZN15shader_core_ctx13read_operandsEv", &readOperands);
  simulatorExecute = redirect("_ZN15shader_core_ctx7executeEv", &execute);
  simulatorCycle = redirect("_ZN15shader_core_ctx5cycleEv", &cycle);
}

void wakeCores() {
  if (cores::states.empty()) return;
  for (shader_core_ctx* core : timing::simulatorCores()) cores::wake(*core, cores::states[core->m_sid]);
}

}  // namespace ptxplus::shortcuts
