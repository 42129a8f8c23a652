// A warp's registers and local memory, and the execution of its instructions.
#pragma once

#include <memory>
#include <vector>

#include "machine/convergence.h"
#include "machine/executor.h"
#include "machine/issue.h"

namespace ptxplus {

class Block;

class Warp {
 public:
  Warp(Block& block, unsigned number) : block(block), number(number) {}
  // Readies it for its block's start.
  void start();

  // Every lane has exited, or the grid has a fault.
  bool done() const;
  // The instruction that would execute next. It is null while the warp waits at a barrier, and once it is done.
  const Slot* next() const;
  // Executes that instruction, and records what it did. The result holds until the executor's next step.
  const Issue& step(Executor& with);
  // Executes instructions until the warp waits or rests, or at least so many have run. It must have a next one.
  void run(Executor& with, unsigned instructions);
  // In its last run, it seemed to wait for another warp or for the host.
  bool rests() const { return rests_; }

  // What its next instruction would access, if that can be told without executing it. It needs a timed run.
  std::optional<Access> peek(Executor& with);
  // Null if its code does not use the register. It needs a timed run.
  const Row* generalRegister(unsigned which) const;
  // A hash of its registers and of where it is.
  size_t fingerprint() const;
  const Slot* lastSlot() const { return last_; }

  // The rest is for operations.

  Row* rows() { return rows_.data(); }
  // kFirstPoolRow rows before the pool, so that an operand's number is an index from here.
  uintptr_t poolOrigin = 0;
  // The lanes that the operation is for.
  Mask lanes = 0;
  // Null unless the instruction is being recorded.
  Issue* issue = nullptr;
  Executor* executor = nullptr;
  Block& block;
  // Counts the block's warps.
  const unsigned number;
  // Its instructions, as far as they ran without timing.
  uint64_t executed = 0;
  // What the last bar.red gave.
  uint32_t barrierResult = 0;
  // The lanes that have arrived at the cluster's barrier since it last opened.
  Mask atClusterBarrier = 0;
  Convergence paths;

  const Function& function() const { return bound_->function; }
  void rest() { rests_ = true; }
  // Notes what an access that other blocks can affect has read. A warp that keeps reading the same is waiting.
  void polled(const uint8_t* place, uint32_t value);

  // Local memory. The lanes' words are interleaved, so that one offset in every lane is a row.
  uint8_t* stack() { return reinterpret_cast<uint8_t*>(stack_.get()); }
  // Clears the stack down to an offset, as far as it is still unused. It returns the lowest offset that is ready.
  uint32_t growStack(uint32_t offset);

  std::array<Mask, wire::kMaskCount> masks;

 private:
  struct Poll {
    const uint8_t* place;
    uint32_t value;
  };

  void enter(const Function& function);
  void begin(const Slot& first, unsigned slots, const Slot* after);
  void execute(const Operation& operation, Mask active);
  void runToBranch();
  void settle(const Slot& last, Mask active);
  void raise(const LaneFault& fault, const Slot& slot);

  Executor::Bound* bound_ = nullptr;
  std::vector<Row> rows_;
  size_t clearedRows_ = 0;
  std::unique_ptr<Row[]> stack_;
  uint32_t stackBottom_ = 0;
  // The last instruction that it executed, and the last before it entered its function.
  const Slot* last_ = nullptr;
  const Slot* caller_ = nullptr;
  bool rests_ = false;
  unsigned futilePolls_ = 0;
  unsigned polls_ = 0;
  std::array<Poll, 4> recentPolls_{};
};

}  // namespace ptxplus
