// The SASS side of one of the simulator's cores: its resident warps, and the issue of their instructions.
#pragma once

#include <memory>
#include <vector>

#include "engine/issue/front_caches.h"
#include "engine/issue/pipes.h"
#include "engine/issue/schedule.h"
#include "gpgpusim/timing/copy_engine.h"
#include "gpgpusim/timing/decoder.h"
#include "gpgpusim/timing/launch.h"
#include "gpgpusim/timing/requests.h"

namespace ptxplus::timing {

// A warp is named by its place in the core.
class Core {
 public:
  // With `showsAddresses`, a memory instruction has its addresses from when it is a warp's next until it ends.
  Core(shader_core_ctx& core, Decoder& decoder, bool showsAddresses, const wire::Extras& extras);

  void placeBlock(TimedLaunch& launch, unsigned firstWarp);
  unsigned blocksOf(const TimedLaunch& launch) const;
  // Lets the warps of abandoned launches leave.
  void evictAbandoned();
  bool hasSleeper() const;
  void dropCode() { frontCaches_.dropCode(); }

  CopyEngine& copyEngine() { return copyEngine_; }
  // Moves the bulk copies on, and wakes the warps whose barriers have changed their phase.
  void cycleAsynchronously();

  // The front end.
  const warp_inst_t* fetch(unsigned warp, address_type pc);
  // Null for a place without a running warp.
  Warp* warpIn(unsigned warp) const { return warps_[warp].warp; }
  kernel_info_t* kernelOf(unsigned warp) const { return warps_[warp].launch->kernel; }
  Schedule& schedule(unsigned warp) { return warps_[warp].schedule; }

  // Whether the warp's next instruction may issue, leaving the scoreboard and the pipes aside.
  bool isReady(unsigned warp) {
    Resident& resident = warps_[warp];
    if (resident.schedule.fenceIsOpen()) closeFence(warp);
    if (now() >= resident.schedule.readyAt() && !resident.schedule.isLookedUp()) {
      resident.schedule.arrivesAt(
          frontCaches_.arrival(*resident.schedule.next(), resident.launch->grid->hasWarmCode, now()));
      resident.launch->result.timing.codeMissCycles += frontCaches_.takeCodeMissCycles();
    }
    return now() >= resident.schedule.readyAt() && !resident.launch->abandoned;
  }
  // A scheduler has found the warp ready. If its pipe is busy, the pipe's port seems full until openPort.
  void offer(unsigned warp);
  void openPort() {
    for (warp_inst_t* blocked : blocked_) blocked->m_empty = true;
    blocked_.clear();
  }
  std::optional<Stall> stall(unsigned warp);

  // The two halves of an issue, between which the simulator does its own bookkeeping.
  void execute(warp_inst_t& instruction);
  void finishIssue(warp_inst_t& instruction);

  void enteredPipe(const warp_inst_t& instruction);
  // A memory instruction has entered the load/store unit.
  void dispatchedToMemory(const warp_inst_t& instruction);
  // It has made its last pass through shared memory.
  void leftBanks(const warp_inst_t& instruction);
  // Returns false for an instruction that had ended already.
  bool end(const warp_inst_t& instruction);

  Cycle now() const { return cycleOf(simulator_); }

  // What the shortcuts ask.

  // It grows with each issue, each end of an instruction, each warp that comes or goes, and each cycle in which a
  // scheduler may empty a buffer.
  uint64_t changes() const { return changes_ + std::min(now(), misfetchedUntil_); }
  // The first cycle in which a scheduler could do anything, unless there is a change.
  Cycle attentionAt(unsigned scheduler) const;
  bool needsAttention(unsigned warp) const { return now() <= misfetchedUntil_ || warpsAttentionAt(warp) <= now(); }
  bool hasLeavingWarps() const { return core_.m_active_warps != runningWarps_; }
  // Whether an instruction is between issue and its pipe, and whether one is bound for any pipe but memory's or in it.
  bool isCollecting() const { return collecting_ != 0; }
  bool isComputing() const { return computing_ != 0; }
  // Whether an instruction is bound for a pipe or in it. The pipe is named by its index in the simulator's m_fu.
  bool mayUse(size_t pipe) const { return *usersOf_[pipe] != 0; }
  void leftCollector() { --collecting_; }

 private:
  struct ResidentBlock {
    std::shared_ptr<Cluster> cluster;
    Block& block;
    // The warps that wait at a barrier.
    std::vector<unsigned> parked;
  };

  struct Resident {
    TimedLaunch* launch = nullptr;
    Schedule schedule;
    // Both are null once the warp has exited.
    Warp* warp = nullptr;
    std::shared_ptr<ResidentBlock> block;
  };

  // A warp that is suspended until an mbarrier, or the cluster's barrier, changes its phase.
  struct Watcher {
    unsigned warp;
    const uint8_t* phase;
    uint8_t seen;
    Cycle givesUpAt;
  };

  const Decoded* decode(const Resident& resident, const Slot* slot);
  const Decoded& nextOf(unsigned warp) const { return static_cast<const Decoded&>(*warps_[warp].schedule.next()); }
  Windows windowsOf(unsigned warp) const;
  const warp_inst_t* buffer(unsigned warp, unsigned entry, const Decoded& decoded);
  void showAddresses(unsigned warp);
  void proceed(unsigned warp, const Slot& next);
  void goTo(unsigned warp, const Slot* next);
  void accessMemory(warp_inst_t& instruction, const Issue& issue, SlotCounters& counters);
  void startCopy(const warp_inst_t& instruction, const BulkCopy& copy, SlotCounters& counters);
  void beginWait(const warp_inst_t& instruction, const Wait& wait);
  void closeFence(unsigned warp);
  void passBarrier(unsigned warp);
  void releaseParked(ResidentBlock& block);
  void steerFetch(unsigned warp);
  void noteExits(unsigned warp);
  void retire(unsigned warp);
  Cycle warpsAttentionAt(size_t warp) const {
    const Resident& resident = warps_[warp];
    if (resident.warp == nullptr) return kNever;
    return resident.schedule.fenceIsOpen() ? 0 : resident.schedule.readyAt();
  }
  unsigned& users(unsigned port, unsigned scheduler);

  shader_core_ctx& core_;
  const gpgpu_sim& simulator_;
  const shader_core_config& config_;
  Decoder& decoder_;
  std::vector<Resident> warps_;
  Pipes pipes_;
  FrontCaches frontCaches_;
  CopyEngine copyEngine_;
  std::vector<Watcher> watchers_;
  // The number of the launch whose block came last.
  uint64_t latestLaunch_ = 0;
  // The empty registers of a port that `offer` has made to look full.
  std::vector<warp_inst_t*> blocked_;
  // Each warp's own copies of the two instructions in its buffer, if addresses are shown.
  std::vector<std::array<warp_inst_t, 2>> shownInstructions_;

  uint64_t changes_ = 0;
  unsigned runningWarps_ = 0;
  unsigned collecting_ = 0;
  unsigned computing_ = 0;
  // The instructions in flight, by the port that they issued to and by scheduler, and each pipe's entry there.
  std::vector<unsigned> users_;
  std::vector<const unsigned*> usersOf_;
  // Until this cycle, a warp may have other instructions in its buffer than its next.
  Cycle misfetchedUntil_ = 0;
};

}  // namespace ptxplus::timing
