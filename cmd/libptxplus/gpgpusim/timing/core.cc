#include "gpgpusim/timing/core.h"

#include <algorithm>
#include <stdexcept>

namespace ptxplus::timing {
namespace {

// The load/store unit follows a load by the register that it writes. This is one that no SASS names.
unsigned tokenOf(const warp_inst_t& instruction) { return instruction.get_uid() | 1U << 31; }

bool copiesAsynchronously(const Issue& issue) {
  return std::any_of(issue.accesses.begin(), issue.accesses.end(),
                     [](const Access& access) { return access.asynchronous; });
}

bool isRemote(const Issue& issue) {
  return std::any_of(issue.accesses.begin(), issue.accesses.end(), std::mem_fn(&Access::isRemote));
}

}  // namespace

Core::Core(shader_core_ctx& core, Decoder& decoder, bool showsAddresses, const wire::Extras& extras)
    : core_(core),
      simulator_(gpu()),
      config_(*core.get_config()),
      decoder_(decoder),
      warps_(config_.max_warps_per_shader),
      pipes_(pipeLayout()),
      frontCaches_(extras.fetchLatency, extras.constantLatency),
      copyEngine_(core),
      shownInstructions_(showsAddresses ? warps_.size() : 0),
      users_(core.m_pipeline_reg.size() * config_.gpgpu_num_sched_per_core) {
  static constexpr unsigned kAlways = 1;
  for (size_t i = 0; i < core.m_fu.size(); ++i) {
    simd_function_unit* pipe = core.m_fu[i];
    usersOf_.push_back(pipe == core.m_ldst_unit ? &kAlways : &users(core.m_dispatch_port[i], pipe->get_issue_reg_id()));
  }
}

unsigned& Core::users(unsigned port, unsigned scheduler) {
  const unsigned schedulers = config_.gpgpu_num_sched_per_core;
  return users_[port * schedulers + (config_.sub_core_model ? scheduler % schedulers : 0)];
}

Cycle Core::attentionAt(unsigned scheduler) const {
  if (now() <= misfetchedUntil_) return 0;
  Cycle first = kNever;
  for (size_t warp = scheduler; warp < warps_.size(); warp += config_.gpgpu_num_sched_per_core) {
    first = std::min(first, warpsAttentionAt(warp));
  }
  return first;
}

const Decoded* Core::decode(const Resident& resident, const Slot* slot) {
  return slot != nullptr ? &decoder_.decode(resident.launch->grid->kernel.program, *slot) : nullptr;
}

// The simulator's stack of a warp's paths has just the running one.
void Core::goTo(unsigned warp, const Slot* next) {
  Resident& resident = warps_[warp];
  resident.schedule.proceedTo(decode(resident, next));
  auto& top = core_.m_simt_stack[warp]->m_stack.back();
  top.m_pc = resident.schedule.nextPc();
  top.m_active_mask = resident.warp->paths.active();
}

void Core::proceed(unsigned warp, const Slot& next) {
  goTo(warp, &next);
  if (!shownInstructions_.empty()) showAddresses(warp);
}

Windows Core::windowsOf(unsigned warp) const {
  const Grid& grid = *warps_[warp].launch->grid;
  return timing::windowsOf(uint64_t{core_.get_sid()} * warps_.size() + warp, grid.stackBytes, grid.kernel.address);
}

const warp_inst_t* Core::buffer(unsigned warp, unsigned entry, const Decoded& decoded) {
  if (shownInstructions_.empty() || decoded.unit->pipe != Pipe::memory) return &decoded.instruction;
  warp_inst_t& copy = shownInstructions_[warp][entry];
  copy = decoded.instruction;
  copy.m_warp_id = warp;
  copy.set_addr(0, 0);
  if (entry == 0) showAddresses(warp);
  return &copy;
}

void Core::showAddresses(unsigned warp) {
  Resident& resident = warps_[warp];
  if (resident.warp->next() == nullptr) return;
  for (warp_inst_t& copy : shownInstructions_[warp]) {
    if (copy.pc != nextOf(warp).pc) continue;
    const std::optional<Access> access = resident.warp->peek(resident.launch->grid->executor(0));
    if (!access) return;
    describeAccess(copy, *access);
    setAddresses(copy, *access, windowsOf(warp));
    copy.m_warp_active_mask = access->lanes;
  }
}

void Core::placeBlock(TimedLaunch& launch, unsigned firstWarp) {
  Grid& grid = *launch.grid;
  const uint64_t rank = grid.startedBlocks % grid.launch.cluster.count();
  if (rank == 0) {
    launch.newestCluster = std::make_shared<Cluster>(grid);
    launch.newestCluster->start(grid.startedBlocks / grid.launch.cluster.count());
  }
  grid.startedBlocks++;
  const auto block =
      std::make_shared<ResidentBlock>(ResidentBlock{launch.newestCluster, *launch.newestCluster->blocks[rank], {}});
  block->block.multiprocessor = core_.get_sid();
  block->block.firstWarp = firstWarp;
  launch.kernel->increment_cta_id();
  if (std::exchange(latestLaunch_, launch.result.launch) != launch.result.launch) frontCaches_.dropConstants();
  for (Warp& warp : block->block.warps) {
    const unsigned place = firstWarp + warp.number;
    Resident& resident = warps_[place];
    resident.launch = &launch;
    resident.warp = &warp;
    resident.block = block;
    resident.schedule.begin(now());
    ++runningWarps_;
    ++changes_;
    proceed(place, grid.entry);
    core_.m_warp[place]->set_next_pc(resident.schedule.nextPc());
  }
}

unsigned Core::blocksOf(const TimedLaunch& launch) const {
  std::bitset<MAX_CTA_PER_SHADER> blocks;
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    const shd_warp_t& simulated = *core_.m_warp[warp];
    if (!simulated.done_exit() && warps_[warp].launch == &launch) blocks.set(simulated.get_cta_id());
  }
  return blocks.count();
}

// The simulator asks for the instruction at the warp's pc, and then for the one after it.
const warp_inst_t* Core::fetch(unsigned warp, address_type pc) {
  Resident& resident = warps_[warp];
  const auto* next = static_cast<const Decoded*>(resident.schedule.next());
  if (next == nullptr) return nullptr;
  if (next->pc == pc) {
    resident.schedule.fetched(now());
    return buffer(warp, 0, *next);
  }
  // The two instructions of a pair must be in the buffer together.
  const Decoded* following = decode(resident, next->slot->next);
  if (following == nullptr || following->pc != pc || following->beginsPair()) return nullptr;
  return buffer(warp, 1, *following);
}

// A GPU issues an instruction only when its pipe is free, where the simulator would queue it. To the scheduler that is
// a stall of the pipeline.
void Core::offer(unsigned warp) {
  openPort();
  warps_[warp].schedule.offered();
  const Decoded& next = nextOf(warp);
  if (pipes_.accepts(next, warp, now())) return;
  const std::vector<warp_inst_t*>& port = core_.m_pipeline_reg[next.port].regs;
  for (size_t i = 0; i < port.size(); ++i) {
    const bool isOwn = !config_.sub_core_model || i == warp % config_.gpgpu_num_sched_per_core;
    if (!isOwn || !port[i]->empty()) continue;
    port[i]->m_empty = false;
    blocked_.push_back(port[i]);
  }
}

std::optional<Stall> Core::stall(unsigned warp) {
  if (const std::optional<Stall> reason = warps_[warp].schedule.stall(now())) return reason;
  if (core_.m_warp[warp]->ibuffer_empty()) return Stall::fetch;
  return pipes_.accepts(nextOf(warp), warp, now()) ? std::nullopt : std::optional(Stall::unit);
}

void Core::accessMemory(warp_inst_t& instruction, const Issue& issue, SlotCounters& counters) {
  const unsigned warp = instruction.warp_id();
  TimedLaunch& launch = *warps_[warp].launch;
  makeRequests(instruction, issue, windowsOf(warp), counters);
  // Every request would carry a copy of the lanes' addresses, which only a user's own code reads.
  if (shownInstructions_.empty()) {
    instruction.m_per_scalar_thread.clear();
    instruction.m_per_scalar_thread_valid = false;
  }
  // The simulator writes every destination with each reply from a cache, though a reply fills less than one.
  if (!instruction.accessq_empty()) std::fill(instruction.arch_reg.dst + 1, std::end(instruction.arch_reg.dst), -1);
  launch.requesters[instruction.pc] = &counters;
  if (instruction.is_load() && instruction.outcount == 0) {
    instruction.out[instruction.outcount++] = tokenOf(instruction);
  }
}

void Core::execute(warp_inst_t& instruction) {
  const unsigned warp = instruction.warp_id();
  Resident& resident = warps_[warp];
  TimedResult& result = resident.launch->result;
  const Instruction& decoded = *resident.schedule.next();
  Grid& grid = *resident.launch->grid;
  const Issue& issue = resident.warp->step(grid.executor(0));
  const Block& block = resident.block->block;
  if (block.finished() && block.cluster.finished()) grid.finishedBlocks += block.cluster.blocks.size();

  const unsigned threads = countOf(issue.active);
  SlotCounters& counters = result.slots[decoded.slot];
  counters.divergences += issue.diverged ? 1 : 0;
  result.timing.distorted |= !decoded.facts->scheduled || decoded.facts->mistimed;
  // The scoreboard knows nothing of work that goes on after its instruction.
  result.timing.distorted |= !decoded.followsControlBits && (decoded.isWarpgroups() || issue.copy);

  instruction.m_warp_active_mask = issue.passed;
  if (decoded.followsControlBits) {
    // The scoreboard would hold these, and allows only one instruction in flight to write a register.
    std::fill(std::begin(instruction.out), std::end(instruction.out), 0);
    instruction.outcount = 0;
  }
  // The operand collector reads these.
  std::fill_n(instruction.arch_reg.src, std::min<size_t>(decoded.facts->sources.size(), MAX_REG_OPERANDS), -1);
  unsigned sources = 0;
  pipes_.readRegisters(decoded, warp, [&](int number) {
    if (sources < MAX_REG_OPERANDS) instruction.arch_reg.src[sources++] = number;
  });
  if (decoded.unit->pipe == Pipe::memory) {
    accessMemory(instruction, issue, counters);
  } else {
    // Any pipe can read constants, through a cache of its own that the simulator does not have.
    for (const Access& access : issue.accesses) {
      if (access.space == Space::constant) continue;
      throw std::runtime_error(decoded.facts->sass + " accesses memory, but its unit is " + decoded.unit->name);
    }
  }

  const bool isLong = instruction.is_load() && !instruction.accessq_empty();
  const Schedule::InFlight flight{instruction.get_uid(),
                                  &decoded,
                                  &counters,
                                  now(),
                                  threads,
                                  copiesAsynchronously(issue),
                                  isLong,
                                  isRemote(issue) ? grid.kernel.program.table.remoteLatency : 0};
  resident.schedule.issued(flight, issue.wait, pipes_.occupy(decoded, warp, now()));
  if (issue.copy) startCopy(instruction, *issue.copy, counters);
  if (issue.wait) beginWait(instruction, *issue.wait);
}

void Core::startCopy(const warp_inst_t& instruction, const BulkCopy& copy, SlotCounters& counters) {
  const Resident& resident = warps_[instruction.warp_id()];
  const wire::Module& module = resident.launch->grid->kernel.program.table;
  resident.launch->requesters[instruction.pc] = &counters;
  const Cycle latency = module.units[resident.schedule.last().facts->unit].latency;
  counters.globalTransactions +=
      copyEngine_.add(copy, instruction, resident.block->cluster, latency, module.remoteLatency);
}

void Core::cycleAsynchronously() {
  if (!copyEngine_.idle()) copyEngine_.cycle(now());
  const auto stopsWatching = [this](const Watcher& watcher) {
    if (warps_[watcher.warp].warp == nullptr || now() >= watcher.givesUpAt) return true;
    if (((*watcher.phase ^ watcher.seen) & kPhaseBit) == 0) return false;
    schedule(watcher.warp).waitAtBarrier(now());
    ++changes_;
    return true;
  };
  watchers_.erase(std::remove_if(watchers_.begin(), watchers_.end(), stopsWatching), watchers_.end());
}

void Core::beginWait(const warp_inst_t& instruction, const Wait& wait) {
  // A GPU limits the time too. A warp that keeps coming back to test lets StandstillWatch see a deadlock.
  constexpr Cycle kLongestSuspension = 1024;
  const unsigned warp = instruction.warp_id();
  Schedule& schedule = warps_[warp].schedule;
  if (wait.kind == WaitKind::fence) {
    schedule.waitAtFence(kNever);
  } else if (wait.kind == WaitKind::sleep) {
    constexpr double kNanosecond = 1e-9;
    schedule.waitAtFence(now() + static_cast<Cycle>(wait.amount * kNanosecond * simulator_.m_config.core_freq));
  } else if (wait.kind == WaitKind::phase) {
    schedule.waitAtBarrier(now() + kLongestSuspension);
    watchers_.push_back({warp, wait.phase, *wait.phase, now() + kLongestSuspension});
  } else if (wait.kind == WaitKind::commitBulk) {
    copyEngine_.afterStores(warp, [this, &schedule, id = instruction.get_uid()] {
      schedule.bulkStoresEnded(id, now());
      ++changes_;
    });
  } else if (wait.kind == WaitKind::invalidate && !config_.m_L1D_config.disabled()) {
    core_.cache_invalidate();
  }
}

// A fence waits for the warp's accesses. Beyond the block it also waits for its stores' acknowledgements, and then
// for a trip to L2.
void Core::closeFence(unsigned warp) {
  Schedule& schedule = warps_[warp].schedule;
  const bool beyondBlock = schedule.wait()->amount > 0;
  if (schedule.hasMemoryInFlight() || (beyondBlock && !core_.m_warp[warp]->stores_done())) return;
  schedule.waitAtFence(now() + (beyondBlock ? simulator_.m_memory_config->rop_latency : 0));
}

bool Core::hasSleeper() const {
  return std::any_of(warps_.begin(), warps_.end(), [](const Resident& resident) {
    const std::optional<Wait>& wait = resident.schedule.wait();
    return resident.warp != nullptr && wait && wait->kind == WaitKind::sleep;
  });
}

void Core::finishIssue(warp_inst_t& instruction) {
  const unsigned warp = instruction.warp_id();
  Resident& resident = warps_[warp];
  const Instruction& issued = resident.schedule.last();
  const std::shared_ptr<ResidentBlock> block = resident.block;

  // Schedule makes a warp wait at a fence, so the simulator must not.
  core_.m_warp[warp]->clear_membar();
  ++changes_;
  if (isSimulators(issued.unit->pipe)) {
    ++collecting_;
    if (issued.unit->pipe != Pipe::memory) {
      ++computing_;
      ++users(static_cast<const Decoded&>(issued).port, instruction.get_schd_id());
    }
  } else {
    warp_inst_t* executed = &instruction;
    core_.incexecstat(executed);
    core_.m_scoreboard->releaseRegisters(executed);
    core_.m_warp[warp]->dec_inst_in_pipeline();
    // Our own direct call is not redirected, so the meter does not see it.
    core_.warp_inst_complete(instruction);
    resident.launch->result.timing.simulatorInstructions += instruction.active_count();
    instruction.clear();
  }

  if (resident.launch->grid->faulted()) {
    resident.launch->abandon();
    retire(warp);
    return;
  }
  if (resident.warp->done()) {
    retire(warp);
  } else if (const Slot* next = resident.warp->next()) {
    noteExits(warp);
    proceed(warp, *next);
    if (issued.unit->pipe == Pipe::barrier) passBarrier(warp);
    steerFetch(warp);
  } else {
    goTo(warp, issued.slot->next);
    resident.schedule.waitAtBarrier(kNever);
    core_.m_barriers.m_warp_at_barrier.set(warp);
    block->parked.push_back(warp);
  }
  releaseParked(*block);
}

void Core::passBarrier(unsigned warp) {
  Schedule& schedule = warps_[warp].schedule;
  schedule.waitAtBarrier(pipes_.barrierPassedAt(schedule.last(), now()));
}

void Core::releaseParked(ResidentBlock& block) {
  const auto released = [this](unsigned warp) {
    Resident& resident = warps_[warp];
    const Slot* next = resident.warp->next();
    if (next == nullptr) return false;
    core_.m_barriers.m_warp_at_barrier.reset(warp);
    proceed(warp, *next);
    passBarrier(warp);
    misfetchedUntil_ = now() + 2;
    return true;
  };
  block.parked.erase(std::remove_if(block.parked.begin(), block.parked.end(), released), block.parked.end());
}

// The scheduler would notice a taken branch too, but only in a cycle in which it looks at the warp.
void Core::steerFetch(unsigned warp) {
  shd_warp_t& simulated = *core_.m_warp[warp];
  const address_type pc = warps_[warp].schedule.nextPc();
  if (simulated.get_pc() == pc && simulated.m_ibuffer[1].m_inst != nullptr) return;
  simulated.set_next_pc(pc);
  simulated.ibuffer_flush();
}

void Core::noteExits(unsigned warp) {
  shd_warp_t& simulated = *core_.m_warp[warp];
  const Mask exited = simulated.m_active_threads.to_ulong() & ~warps_[warp].warp->paths.live();
  for (const unsigned lane : LanesOf{exited}) simulated.set_completed(lane);
}

void Core::retire(unsigned warp) {
  shd_warp_t& simulated = *core_.m_warp[warp];
  for (const unsigned lane : LanesOf{static_cast<Mask>(simulated.m_active_threads.to_ulong())})
    simulated.set_completed(lane);
  simulated.ibuffer_flush();
  core_.m_barriers.m_warp_at_barrier.reset(warp);
  core_.m_barriers.m_warp_active.reset(warp);
  Resident& resident = warps_[warp];
  resident.schedule.proceedTo(nullptr);
  resident.warp = nullptr;
  --runningWarps_;
  ++changes_;
  resident.block.reset();
}

// A warp whose instructions are on their way stays until they have come.
void Core::evictAbandoned() {
  const ifetch_buffer_t& fetched = core_.m_inst_fetch_buffer;
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    if (warps_[warp].warp == nullptr || !warps_[warp].launch->abandoned) continue;
    if (!core_.m_warp[warp]->imiss_pending() && !(fetched.m_valid && fetched.m_warp_id == warp)) retire(warp);
  }
}

void Core::enteredPipe(const warp_inst_t& instruction) {
  Schedule& waiting = schedule(instruction.warp_id());
  Schedule::InFlight* flight = waiting.inFlight(instruction.get_uid());
  if (flight == nullptr) return;
  const UnitTiming& unit = static_cast<const Decoded*>(flight->instruction)->timing();
  flight->due = now() + instruction.latency + kStagesAfterPipe;
  const unsigned lengthened = instruction.latency - std::min(instruction.latency, unit.pipelineLatency);
  waiting.enteredPipe(flight->id, now(), lengthened + (unit.lateness != kNever ? unit.lateness : 0));
}

void Core::dispatchedToMemory(const warp_inst_t& instruction) {
  pipes_.dispatchedToMemory(instruction.warp_id());
  schedule(instruction.warp_id()).sourcesRead(instruction.get_uid(), now());
}

// -gpgpu_smem_latency is measured from issue to use, so the simulator's stages before the banks are part of it.
void Core::leftBanks(const warp_inst_t& instruction) {
  const unsigned spent = std::min(config_.smem_latency, kStagesBeforePipe + 1);
  Schedule& waiting = schedule(instruction.warp_id());
  const Schedule::InFlight* flight = waiting.inFlight(instruction.get_uid());
  const Cycle latency = std::max<Cycle>(config_.smem_latency, flight != nullptr ? flight->remoteLatency : 0);
  waiting.resultReady(instruction.get_uid(), now() + latency - spent);
}

bool Core::end(const warp_inst_t& instruction) {
  // The scoreboard never forgets that a register was a load's, and each token is new.
  if (instruction.is_load()) core_.m_scoreboard->longopregs[instruction.warp_id()].erase(tokenOf(instruction));
  const Schedule::InFlight* flight = schedule(instruction.warp_id()).inFlight(instruction.get_uid());
  ++changes_;
  if (flight != nullptr && flight->due != kNever) {
    const auto& decoded = static_cast<const Decoded&>(*flight->instruction);
    --computing_;
    --users(decoded.port, instruction.get_schd_id());
    Cycle& lateness = decoded.timing().lateness;
    lateness = std::min(lateness, now() - std::min(now(), flight->due));
  }
  return schedule(instruction.warp_id()).ended(instruction.get_uid(), now());
}

}  // namespace ptxplus::timing
