#include "gpgpusim/timing/seam.h"

#include <algorithm>
#include <utility>

#include "linkage/redirect.h"

namespace ptxplus::timing {
namespace seam {
namespace {

Core* cores = nullptr;
Launches* launches = nullptr;

Core& coreOf(const shader_core_ctx* core) { return cores[core->m_sid]; }

// Blocks.

unsigned (*simulatorMaxBlocks)(const shader_core_config*, const kernel_info_t&);

// The simulator's own function also divides the L1 between cache and shared memory, the first time that it is asked.
unsigned maxBlocks(const shader_core_config* config, const kernel_info_t& kernel) {
  const Launch& launch = launches->of(kernel).grid->launch;
  if (!kernel.cache_config_set) {
    auto& limit = const_cast<shader_core_config*>(config)->max_cta_per_core;
    const unsigned configured = std::exchange(limit, launch.blocksPerMultiprocessor);
    simulatorMaxBlocks(config, kernel);
    limit = configured;
    kernel.cache_config_set = true;
  }
  const uint64_t evenShare = (launch.grid.count() + config->num_shader() - 1) / config->num_shader();
  return std::min<uint64_t>(launch.blocksPerMultiprocessor, evenShare);
}

bool (*simulatorHasRoom)(shader_core_ctx*, kernel_info_t&);

// When kernels share a core, the simulator adds up their resources and does not ask for maxBlocks.
bool hasRoom(shader_core_ctx* core, kernel_info_t& kernel) {
  if (!simulatorHasRoom(core, kernel)) return false;
  const TimedLaunch& launch = launches->of(kernel);
  return coreOf(core).blocksOf(launch) < launch.grid->launch.blocksPerMultiprocessor;
}

unsigned initThread(shader_core_ctx* /*core*/) { return 1; }

void (*simulatorInitWarps)(shader_core_ctx*, unsigned, unsigned, unsigned, unsigned, int, kernel_info_t&);

void initWarps(shader_core_ctx* core, unsigned place, unsigned firstThread, unsigned endThread, unsigned block,
               int threads, kernel_info_t& kernel) {
  simulatorInitWarps(core, place, firstThread, endThread, block, threads, kernel);
  coreOf(core).placeBlock(launches->of(kernel), firstThread / kLanes);
}

kernel_info_t* kernelOfWarp(const shd_warp_t* warp) { return coreOf(warp->m_shader).kernelOf(warp->get_warp_id()); }

// The front end.

const warp_inst_t* nextInstruction(shader_core_ctx* core, unsigned warp, address_type pc) {
  return coreOf(core).fetch(warp, pc);
}

void nextPc(shader_core_ctx* core, unsigned warp, const warp_inst_t* /*fetched*/, unsigned* pc, unsigned* rejoinPc) {
  *pc = coreOf(core).nextPc(warp);
  *rejoinPc = *pc;
}

const active_mask_t& activeMask(shader_core_ctx* core, unsigned warp) { return coreOf(core).activeMask(warp); }

// Issue.

bool (*simulatorCollides)(const Scoreboard*, unsigned, const inst_t*);

bool mustWait(const Scoreboard* scoreboard, unsigned warp, const inst_t* instruction) {
  Core& core = cores[scoreboard->m_sid];
  if (!core.isReady(warp)) return true;
  Schedule& schedule = core.schedule(warp);
  if (!schedule.next()->followsControlBits && simulatorCollides(scoreboard, warp, instruction)) {
    schedule.collided(core.now());
    return true;
  }
  schedule.offered();
  return !core.unitAccepts(warp);
}

bool (*simulatorAwaitsLongLoad)(Scoreboard*, unsigned, unsigned);

bool awaitsLongLoad(Scoreboard* scoreboard, unsigned warp, unsigned name) {
  const Schedule& schedule = cores[scoreboard->m_sid].schedule(warp);
  if (schedule.next() != nullptr && schedule.next()->followsControlBits) return schedule.awaitsLongLoad();
  return simulatorAwaitsLongLoad(scoreboard, warp, name);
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

void (*simulatorComplete)(shader_core_ctx*, const warp_inst_t&);

// The simulator completes a load that hits in L1 once for each register that it writes.
void complete(shader_core_ctx* core, const warp_inst_t& instruction) {
  if (coreOf(core).end(instruction)) simulatorComplete(core, instruction);
}

void doNothing() {}

constexpr std::array kNotForSass = {
    // Warps diverge as the SASS says.
    "_ZN6core_t15updateSIMTStackEjP11warp_inst_t",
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

void connectCores(std::vector<Core>& cores, Launches& launches) {
  using namespace seam;
  seam::cores = cores.data();
  seam::launches = &launches;

  simulatorMaxBlocks = redirect("_ZNK18shader_core_config7max_ctaERK13kernel_info_t", &maxBlocks);
  if (gpu().m_shader_config->gpgpu_concurrent_kernel_sm) {
    simulatorHasRoom = redirect("_ZN15shader_core_ctx16can_issue_1blockER13kernel_info_t", &hasRoom);
  }
  redirect("_ZN20exec_shader_core_ctx15sim_init_threadER13kernel_info_tPP15ptx_thread_infoijjjP6core_tjjP7gpgpu_t",
           &initThread);
  simulatorInitWarps = redirect("_ZN15shader_core_ctx10init_warpsEjjjjiR13kernel_info_t", &initWarps);
  redirect("_ZNK10shd_warp_t15get_kernel_infoEv", &kernelOfWarp);

  redirect("_ZN20exec_shader_core_ctx13get_next_instEjy", &nextInstruction);
  redirect("_ZN20exec_shader_core_ctx23get_pdom_stack_top_infoEjPK11warp_inst_tPjS3_", &nextPc);
  redirect("_ZN20exec_shader_core_ctx15get_active_maskEjPK11warp_inst_t", &activeMask);

  simulatorCollides = redirect("_ZNK10Scoreboard14checkCollisionEjPK6inst_t", &mustWait);
  simulatorAwaitsLongLoad = redirect("_ZN10Scoreboard8islongopEjj", &awaitsLongLoad);
  redirect("_ZN20exec_shader_core_ctx14func_exec_instER11warp_inst_t", &execute);
  simulatorIssue =
      redirect("_ZN15shader_core_ctx10issue_warpER12register_setPK11warp_inst_tRKSt6bitsetILm32EEjj", &seam::issue);

  simulatorDispatchToMemory = redirect("_ZN9ldst_unit5issueER12register_set", &dispatchToMemory);
  simulatorPassBanks =
      redirect("_ZN9ldst_unit12shared_cycleER11warp_inst_tR20mem_stage_stall_typeR21mem_stage_access_type", &passBanks);
  simulatorSendRequests = redirect(
      "_ZN9ldst_unit12memory_cycleER11warp_inst_tR20mem_stage_stall_typeR21mem_stage_access_type", &sendRequests);
  simulatorCannotMerge = redirect("_ZNK10mshr_table4fullEy", &cannotMerge);
  simulatorComplete = redirect("_ZN15shader_core_ctx18warp_inst_completeERK11warp_inst_t", &complete);

  for (const char* name : kNotForSass) redirect(name, &doNothing);
}

}  // namespace ptxplus::timing
