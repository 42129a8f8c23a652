// The SASS side of one of the simulator's cores: its resident warps, and the issue of their instructions.
#pragma once

#include <memory>
#include <vector>

#include "engine/issue/pipes.h"
#include "engine/issue/schedule.h"
#include "gpgpusim/timing/decoder.h"
#include "gpgpusim/timing/launch.h"
#include "gpgpusim/timing/requests.h"

namespace ptxplus::timing {

// A warp is named by its slot in the core.
class Core {
 public:
  // With `showsAddresses`, a memory instruction has its addresses from when it is a warp's next until it ends.
  Core(shader_core_ctx& core, Decoder& decoder, bool showsAddresses);

  void placeBlock(TimedLaunch& launch, unsigned firstWarp);
  unsigned blocksOf(const TimedLaunch& launch) const;
  // Lets the warps of abandoned launches leave.
  void evictAbandoned();
  bool hasSleeper() const;

  // The front end.
  const warp_inst_t* fetch(unsigned warp, address_type pc);
  // Null for a slot without a running warp.
  Warp* warpIn(unsigned warp) const { return warps_[warp].warp; }
  kernel_info_t* kernelOf(unsigned warp) const { return warps_[warp].launch->kernel; }
  Schedule& schedule(unsigned warp) { return warps_[warp].schedule; }

  // Whether the warp's next instruction may issue, leaving the scoreboard and the units aside.
  bool isReady(unsigned warp) {
    Resident& resident = warps_[warp];
    if (resident.schedule.fenceIsOpen()) closeFence(warp);
    return now() >= resident.schedule.readyAt() && !resident.launch->abandoned;
  }
  // A scheduler has found the warp ready. If its unit is busy, the unit's port seems full until openPort.
  void offer(unsigned warp);
  void openPort() {
    for (warp_inst_t* blocked : blocked_) blocked->m_empty = true;
    blocked_.clear();
  }
  std::optional<Stall> stall(unsigned warp);

  // The two halves of an issue, between which the simulator does its own bookkeeping.
  void execute(warp_inst_t& instruction);
  void finishIssue(warp_inst_t& instruction);

  void enteredUnit(const warp_inst_t& instruction);
  // A memory instruction has entered the load/store unit; one has made its last pass through shared memory.
  void dispatchedToMemory(const warp_inst_t& instruction);
  void leftBanks(const warp_inst_t& instruction);
  // Returns false for an instruction that had ended already.
  bool end(const warp_inst_t& instruction);

  Cycle now() const { return cycleOf(simulator_); }

 private:
  struct ResidentBlock {
    explicit ResidentBlock(Grid& grid) : block(grid) {}
    Block block;
    // The slots of the warps that wait at a barrier.
    std::vector<unsigned> parked;
  };

  struct Resident {
    TimedLaunch* launch = nullptr;
    Schedule schedule;
    // Both are null once the warp has exited.
    Warp* warp = nullptr;
    std::shared_ptr<ResidentBlock> block;
  };

  const Decoded* decode(const Resident& resident, const Slot* slot);
  const Decoded& nextOf(unsigned warp) const { return static_cast<const Decoded&>(*warps_[warp].schedule.next()); }
  Windows windowsOf(unsigned warp) const;
  const warp_inst_t* buffer(unsigned warp, unsigned place, const Decoded& decoded);
  void showAddresses(unsigned warp);
  void proceed(unsigned warp, const Slot& next);
  void goTo(unsigned warp, const Slot* next);
  void accessMemory(warp_inst_t& instruction, const Issue& issue, SlotCounters& counters);
  void beginWait(unsigned warp, const Wait& wait);
  void closeFence(unsigned warp);
  void passBarrier(unsigned warp);
  void releaseParked(ResidentBlock& block);
  void steerFetch(unsigned warp);
  void noteExits(unsigned warp);
  void retire(unsigned warp);

  shader_core_ctx& core_;
  const gpgpu_sim& simulator_;
  const shader_core_config& config_;
  Decoder& decoder_;
  std::vector<Resident> warps_;
  Pipes pipes_;
  std::vector<warp_inst_t*> blocked_;
  // Each warp's own copies of the two instructions in its buffer, if addresses are shown.
  std::vector<std::array<warp_inst_t, 2>> copies_;
};

}  // namespace ptxplus::timing
