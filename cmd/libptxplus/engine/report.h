// Tells `run` what launches are doing, and what they measured.
#pragma once

#include <chrono>
#include <cstdint>

#include "device.h"
#include "engine/runner.h"

namespace ptxplus {

// Adds what a grid has executed to its figures, and with `slots`, to those of each instruction.
void countInstructions(const Grid& grid, wire::LaunchFigures& figures, CountersBySlot* slots);

// Both take the counters out of `timed`, which is null for a launch that was not timed.
wire::LaunchFigures figuresOf(const Grid& grid, TimedResult* timed, bool withSlots);
void reportLaunch(const Launch& launch, Job& job, TimedResult* timed, bool withSlots);

class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  // It is true about once a second.
  bool due() const { return Clock::now() >= next_; }
  void show(const Launch& launch, uint64_t finishedBlocks, uint64_t cycles, Clock::time_point started);
  // Takes it off the terminal, before the program prints there.
  void hide();

 private:
  static constexpr std::chrono::seconds kInterval{1};
  Clock::time_point next_ = Clock::now() + kInterval;
  bool shown_ = false;
};

}  // namespace ptxplus
