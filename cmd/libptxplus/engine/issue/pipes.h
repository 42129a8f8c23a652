// What the warps of one multiprocessor compete for when they issue: its pipelines, and each scheduler's reuse cache.
#pragma once

#include <array>
#include <vector>

#include "engine/issue/instruction.h"

namespace ptxplus::timing {

// A warp is named by its place in the multiprocessor.
class Pipes {
 public:
  struct Layout {
    unsigned schedulers = 1;
    // How many of each pipeline there are.
    std::array<unsigned, wire::kPipes> counts{};
    // Each scheduler has its own of the simulator's pipelines, too.
    bool partitioned = false;
  };

  explicit Pipes(const Layout& layout);

  bool accepts(const Instruction& instruction, unsigned warp, Cycle now);
  // Returns the cycle in which the pipeline takes the instruction.
  Cycle occupy(const Instruction& instruction, unsigned warp, Cycle now);
  // A memory instruction has entered the load/store unit.
  void dispatchedToMemory(unsigned warp) { --schedulerOf(warp).queuedForMemory; }
  // The barrier pipe counts arrivals one by one, and its latency runs from the last.
  Cycle barrierPassedAt(const Instruction& barrier, Cycle now) const;

  // Calls read(number) for each general register that an instruction does not find in the reuse cache.
  template <class Read>
  void readRegisters(const Instruction& instruction, unsigned warp, Read read) {
    Scheduler& scheduler = schedulerOf(warp);
    for (const wire::SourceRegister& source : instruction.facts->sources) {
      if (!scheduler.keeps(warp, source.operand)) read(source.number);
    }
    scheduler.last = &instruction;
    scheduler.lastWarp = warp;
  }

 private:
  struct Scheduler {
    // Memory instructions that have issued and not reached the load/store unit.
    unsigned queuedForMemory = 0;
    // When the next instruction whose unit has a `repeat` may issue.
    Cycle repeatAt = 0;
    // The last instruction, whose marked operands are in the reuse cache, and its warp.
    const Instruction* last = nullptr;
    unsigned lastWarp = 0;

    bool keeps(unsigned warp, uint8_t operand) const;
  };

  Scheduler& schedulerOf(unsigned warp) { return schedulers_[warp % schedulers_.size()]; }
  Cycle& freeAt(Pipe pipe, unsigned warp);

  const bool partitioned_;
  std::vector<Scheduler> schedulers_;
  // When each pipeline of each kind can take another instruction.
  std::array<std::vector<Cycle>, wire::kPipes> freeAt_;
  Cycle lastBarrierArrival_ = 0;
};

}  // namespace ptxplus::timing
