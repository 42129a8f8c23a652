// The time that events measure, in cycles of the core clock.
//
// The simulator has no copy engine, so its clock stands still for copies and memsets. This one also counts the least
// that they could take: one at a time, at the peak bandwidth of the configuration's DRAM.
#pragma once

#include "cuda/work.h"

namespace ptxplus::runtime {

class Timeline {
 public:
  explicit Timeline(Device& device) : device_(device) {}

  // The host's time, before which nothing that it submits can start.
  uint64_t now() const { return device_.cycles() + lead_; }
  // Notes that the host has seen work end at this time.
  void reach(uint64_t time);
  // When a copy or a fill ends, which can start at `ready`. Other work ends at once.
  uint64_t endOfTransfer(const Work& work, uint64_t ready);
  // How many copies there have been between host and device, for whose link the configuration has no figure.
  uint64_t linkCopies() const { return linkCopies_; }

 private:
  Device& device_;
  uint64_t lead_ = 0;  // over the simulator's clock
  uint64_t transfersEnd_ = 0;
  uint64_t linkCopies_ = 0;
};

}  // namespace ptxplus::runtime
