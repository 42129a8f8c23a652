// What the engine needs of GPGPU-Sim. gpgpusim/ provides it, in a library of its own that only some runs load.
#pragma once

#include <memory>
#include <vector>

#include "device.h"
#include "engine/figures.h"
#include "engine/history.h"

class kernel_info_t;

namespace ptxplus {

class Grid;
class Runner;

// Runs launches on the simulator's timing model. Its functions throw std::runtime_error if that cannot go on.
class TimedScheduler {
 public:
  virtual ~TimedScheduler() = default;

  // It is always true while the scheduler is idle.
  virtual bool canStart() const = 0;
  // Sets the grid's clock. If the grid faults, its launch ends as any other does.
  virtual void start(std::shared_ptr<Grid> grid) = 0;
  // For PTX. The kernel stays the caller's, and must live until its result has been returned.
  virtual void start(const Launch& launch, kernel_info_t& kernel) = 0;
  // Runs for a short while, and returns the launches that have ended, which may be none. The simulator prints its
  // report of each.
  virtual std::vector<TimedResult> advance() = 0;
  virtual bool idle() const = 0;
  // Drops every launch, and leaves the GPU ready for more.
  virtual void stop() = 0;
  virtual uint64_t cycles() const = 0;
  // The simulator has reached a limit such as -gpgpu_max_insn. The launches that were running have been returned as
  // cut short, and no more can run.
  virtual bool limitReached() const = 0;
  // Whether copies and fills leave their bytes in L2, as -gpgpu_perf_sim_memcpy says.
  virtual bool transfersFillL2() const = 0;
  virtual void transferred(Range range) = 0;
  // Puts lines in L2 as if they had just been used, in this order.
  virtual void warm(const std::vector<WarmLine>& lines) = 0;
  // The figures so far of the only launch.
  virtual TimedResult figuresSoFar() = 0;
};

struct Simulator {
  // Null if no launch is timed.
  std::unique_ptr<TimedScheduler> timed;
  // Null unless PTX is to run.
  std::unique_ptr<Runner> ptx;
};

// Loads the library that the settings name. The simulator has the last word on their GPU's properties.
Simulator loadSimulator(Host& host, wire::Settings& settings);

}  // namespace ptxplus

// That library's entry point.
extern "C" [[gnu::visibility("default")]] void ptxplusStartSimulator(ptxplus::Host& host,
                                                                     ptxplus::wire::Settings& settings,
                                                                     ptxplus::Simulator& simulator);
