#include "gpgpusim/timing/seam.h"

#include <algorithm>

#include "gpgpusim/timing/pipelines.h"
#include "linkage/redirect.h"

namespace ptxplus::timing {
namespace seam {
namespace {

Core* cores = nullptr;

Core& coreOf(const shader_core_ctx* core) { return cores[core->m_sid]; }

// The front end.

const warp_inst_t* nextInstruction(shader_core_ctx* core, unsigned warp, address_type pc) {
  return coreOf(core).fetch(warp, pc);
}

// Issue.

bool (*simulatorCollides)(const Scoreboard*, unsigned, const inst_t*);

// A scheduler may also ask about an instruction that is not the next.
bool mustWait(const Scoreboard* scoreboard, unsigned warp, const inst_t* instruction) {
  Core& core = cores[scoreboard->m_sid];
  Schedule& schedule = core.schedule(warp);
  if (schedule.next() == nullptr) return true;
  const bool followsControlBits = schedule.next()->followsControlBits;
  if (instruction->pc != schedule.nextPc()) {
    if (!followsControlBits) return simulatorCollides(scoreboard, warp, instruction);
    return std::any_of(instruction->in, instruction->in + instruction->incount,
                       [&schedule](unsigned name) { return schedule.awaitsResult(name); });
  }
  if (!core.isReady(warp)) return true;
  if (followsControlBits || !simulatorCollides(scoreboard, warp, instruction)) return false;
  schedule.collided(core.now());
  return true;
}

bool awaitsLongLoad(Scoreboard* scoreboard, unsigned warp, unsigned name) {
  return cores[scoreboard->m_sid].schedule(warp).awaitsLongLoad(name);
}

const active_mask_t& (*simulatorActiveMask)(shader_core_ctx*, unsigned, const warp_inst_t*);

// A scheduler asks for this when it has found a warp ready, and before it looks at the pipe.
const active_mask_t& activeMask(shader_core_ctx* core, unsigned warp, const warp_inst_t* instruction) {
  if (coreOf(core).isReady(warp)) coreOf(core).offer(warp);
  return simulatorActiveMask(core, warp, instruction);
}

void (*simulatorSchedule)(scheduler_unit*);

void runScheduler(scheduler_unit* scheduler) {
  simulatorSchedule(scheduler);
  coreOf(scheduler->m_shader).openPort();
}

void execute(shader_core_ctx* core, warp_inst_t& instruction) { coreOf(core).execute(instruction); }

void (*simulatorIssue)(shader_core_ctx*, register_set&, const warp_inst_t*, const active_mask_t&, unsigned, unsigned);

void issue(shader_core_ctx* core, register_set& port, const warp_inst_t* next, const active_mask_t& active,
           unsigned warp, unsigned scheduler) {
  warp_inst_t& issued = **port.get_free(core->m_config->sub_core_model, scheduler);
  simulatorIssue(core, port, next, active, warp, scheduler);
  coreOf(core).finishIssue(issued);
}

// The back end.

void (*simulatorEnterPipe)(pipelined_simd_unit*, register_set&);

void enterPipe(pipelined_simd_unit* pipe, register_set& port) {
  simulatorEnterPipe(pipe, port);
  coreOf(pipe->m_core).leftCollector();
  if (pipe == pipe->m_core->m_ldst_unit) return;
  fitPipeline(*pipe, *pipe->m_dispatch_reg);
  coreOf(pipe->m_core).enteredPipe(*pipe->m_dispatch_reg);
}

void (*simulatorDispatchToMemory)(ldst_unit*, register_set&);

void dispatchToMemory(ldst_unit* unit, register_set& port) {
  simulatorDispatchToMemory(unit, port);
  coreOf(unit->m_core).dispatchedToMemory(*unit->m_dispatch_reg);
}

bool (*simulatorPassBanks)(ldst_unit*, warp_inst_t&, mem_stage_stall_type&, mem_stage_access_type&);

bool passBanks(ldst_unit* unit, warp_inst_t& instruction, mem_stage_stall_type& stall, mem_stage_access_type& access) {
  const bool done = simulatorPassBanks(unit, instruction, stall, access);
  if (done && !instruction.empty() && instruction.space.get_type() == shared_space) {
    coreOf(unit->m_core).leftBanks(instruction);
  }
  return done;
}

bool (*simulatorSendRequests)(ldst_unit*, warp_inst_t&, mem_stage_stall_type&, mem_stage_access_type&);

// A GPU sends every request through L1's tag stage, cached or not. The simulator takes one for each of L1's banks in a
// cycle, but only one that bypasses L1.
bool sendRequests(ldst_unit* unit, warp_inst_t& instruction, mem_stage_stall_type& stall,
                  mem_stage_access_type& access) {
  const unsigned rounds = instruction.cache_op == CACHE_GLOBAL ? unit->m_config->m_L1D_config.l1_banks : 1;
  const mem_stage_stall_type before = stall;
  bool done = simulatorSendRequests(unit, instruction, stall, access);
  for (unsigned round = 1; round < rounds && !done && stall == COAL_STALL; ++round) {
    stall = before;
    done = simulatorSendRequests(unit, instruction, stall, access);
  }
  return done;
}

bool (*simulatorCannotMerge)(const mshr_table*, new_addr_type);

// A line can be filled and evicted while its MSHR still hands out replies. The simulator lets a new miss join that MSHR
// and reserve a line, which nothing fills; once a set has no other, the core hangs. Such a miss must try again.
bool cannotMerge(const mshr_table* table, new_addr_type address) {
  if (simulatorCannotMerge(table, address)) return true;
  const std::list<new_addr_type>& answered = table->m_current_response;
  return table->probe(address) && std::find(answered.begin(), answered.end(), address) != answered.end();
}

void (*simulatorAcceptReply)(shader_core_ctx*, mem_fetch*);

void acceptReply(shader_core_ctx* core, mem_fetch* reply) {
  CopyEngine& engine = coreOf(core).copyEngine();
  if (engine.idle() || !engine.accept(reply)) simulatorAcceptReply(core, reply);
}

void (*simulatorComplete)(shader_core_ctx*, const warp_inst_t&);

// The simulator completes a load that hits in L1 once for each register that it writes.
void complete(shader_core_ctx* core, const warp_inst_t& instruction) {
  if (coreOf(core).end(instruction)) simulatorComplete(core, instruction);
}

void doNothing() {}

constexpr std::array kNotForSass = {
    // Warps diverge as the SASS says.
    "_ZN6core_t15updateSIMTStackEjP11warp_inst_t",
    // Barriers count as the SASS says.
    "_ZN13barrier_set_t20warp_reaches_barrierEjjP11warp_inst_t",
    // An atomic has taken effect when it issues, and only its result is waited for.
    "_ZN15shader_core_ctx22decrement_atomic_countEjj",
    // These count by lines of PTX.
    "_ZN9ptx_stats31ptx_file_line_stats_add_latencyEjj",
    "_ZN9ptx_stats36ptx_file_line_stats_add_dram_trafficEjj",
    "_ZN9ptx_stats40ptx_file_line_stats_add_uncoalesced_gmemEjj",
    "_ZN9ptx_stats42ptx_file_line_stats_add_smem_bank_conflictEjj",
    "_ZN9ptx_stats30ptx_file_line_stats_write_fileEv",
    // This looks for a directory of checkpoints, at the start of every block.
    "_ZN10checkpointC1Ev",
};

}  // namespace
}  // namespace seam

void connectCores(std::vector<Core>& cores) {
  using namespace seam;
  seam::cores = cores.data();

  redirect("_ZN20exec_shader_core_ctx13get_next_instEjy", &nextInstruction);

  simulatorCollides = redirect("_ZNK10Scoreboard14checkCollisionEjPK6inst_t", &mustWait);
  redirect("_ZN10Scoreboard8islongopEjj", &awaitsLongLoad);
  simulatorActiveMask = redirect("_ZN20exec_shader_core_ctx15get_active_maskEjPK11warp_inst_t", &activeMask);
  simulatorSchedule = redirect("_ZN14scheduler_unit5cycleEv", &runScheduler);
  redirect("_ZN20exec_shader_core_ctx14func_exec_instER11warp_inst_t", &execute);
  simulatorIssue =
      redirect("_ZN15shader_core_ctx10issue_warpER12register_setPK11warp_inst_tRKSt6bitsetILm32EEjj", &seam::issue);

  simulatorEnterPipe = redirect("_ZN19pipelined_simd_unit5issueER12register_set", &enterPipe);
  simulatorDispatchToMemory = redirect("_ZN9ldst_unit5issueER12register_set", &dispatchToMemory);
  simulatorPassBanks =
      redirect("_ZN9ldst_unit12shared_cycleER11warp_inst_tR20mem_stage_stall_typeR21mem_stage_access_type", &passBanks);
  simulatorSendRequests = redirect(
      "_ZN9ldst_unit12memory_cycleER11warp_inst_tR20mem_stage_stall_typeR21mem_stage_access_type", &sendRequests);
  simulatorCannotMerge = redirect("_ZNK10mshr_table4fullEy", &cannotMerge);
  simulatorAcceptReply = redirect("_ZN15shader_core_ctx25accept_ldst_unit_responseEP9mem_fetch", &acceptReply);
  simulatorComplete = redirect("_ZN15shader_core_ctx18warp_inst_completeERK11warp_inst_t", &complete);

  for (const char* name : kNotForSass) redirect(name, &doNothing);
}

}  // namespace ptxplus::timing
