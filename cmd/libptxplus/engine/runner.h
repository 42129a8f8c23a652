// What differs between running machine code and running PTX.
#pragma once

#include <memory>
#include <vector>

#include "device.h"
#include "engine/simulator.h"

namespace ptxplus {

// A launch while it runs.
class Job {
 public:
  virtual ~Job() = default;
  virtual uint64_t finishedBlocks() const = 0;
  virtual std::optional<Fault> fault() const = 0;
  // Adds what it has executed to its figures, and with `slots`, to those of each instruction.
  virtual void count(wire::LaunchFigures& figures, CountersBySlot* slots) = 0;
  // Called if it has run to its end.
  virtual void complete() {}
  // Null for PTX.
  virtual Grid* machineGrid() { return nullptr; }
};

class Runner {
 public:
  virtual ~Runner() = default;
  virtual std::unique_ptr<Module> load(wire::Module table) = 0;
  // Starts a launch on the timed scheduler, or without timing if that is null. `chosen` is false for a launch that
  // -launches or -kernels leaves out. Its clock starts from `clockBase`.
  virtual std::unique_ptr<Job> start(const Launch& launch, TimedScheduler* timed, bool chosen, uint64_t clockBase) = 0;
  // Runs the launches that are not timed for a short while, and returns the numbers of those that have ended.
  virtual std::vector<uint64_t> advance() = 0;
  // Drops them.
  virtual void stop() = 0;
  // The time that they have taken, by a clock that only has to advance.
  virtual uint64_t cycles() const = 0;
  virtual std::optional<Standstill> standstill() { return std::nullopt; }
  virtual void uploaded(Range) {}
};

std::unique_ptr<Runner> makeSassRunner(Host& host, const wire::Settings& settings);

}  // namespace ptxplus
