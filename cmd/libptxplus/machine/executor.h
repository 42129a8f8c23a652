// What one of the host's threads keeps while it executes blocks of a grid. No other thread touches it meanwhile.
#pragma once

#include <memory>
#include <vector>

#include "machine/footprint.h"
#include "machine/grid.h"
#include "machine/order.h"

namespace ptxplus {

struct Image;

class alignas(64) Executor {
 public:
  // A function with the constants of this launch.
  struct Bound {
    const Function& function;
    std::vector<Row> pool;
    // How many more threads have executed each slot than the one before it.
    std::vector<int64_t> threadSteps;
  };

  explicit Executor(Grid& grid) : grid(grid) {
    if (grid.leavesFootprints) footprint = std::make_unique<Footprint>(grid.snapshot.get());
  }

  Grid& grid;
  // Counted once for each warp.
  uint64_t instructions = 0;
  // The clock that kernels read, unless the grid has one: cycles gain one with each instruction, and some with a sleep.
  uint64_t cycles() const { return clockOffset + instructions; }
  uint64_t clockOffset = 0;
  // What the last step did.
  Issue issue;
  // Null unless the grid leaves footprints.
  std::unique_ptr<Footprint> footprint;

  Bound& bind(const Function& function);
  // Calls use(slot, threads) for each slot that it has executed.
  template <class Use>
  void eachExecuted(Use use) const {
    for (const std::unique_ptr<Bound>& bound : bound_) {
      if (!bound) continue;
      int64_t threads = 0;
      for (const Slot& slot : bound->function.slots) {
        threads += bound->threadSteps[slot.index];
        if (threads != 0) use(slot, threads);
      }
    }
  }
  // It throws, for a lane, if no instruction is there.
  const Slot& slotAt(uint32_t address, unsigned lane);

  // The mapped range around an address, or an empty one.
  Range mapping(uint64_t address) { return mapping_.holds(address, 1) ? mapping_ : findMapping(address); }
  // Null if there is no such texture or surface object.
  const Image* image(uint32_t handle);

  // Without these two calls around its work, it always has the turn. See order.h.
  void beginTurns(Order& order, uint32_t first);
  void endTurns(uint32_t end);
  // It throws if an earlier turn has ended the grid.
  void awaitTurn() {
    if (!hasTurn_) takeTurn();
  }
  // Applies the updates of an atomic whose result is not used, now or in its turn.
  void reduce(const wire::Modifiers& how, Update* updates, size_t count);
  // Covers the words that deferred updates will change. The block must not read or write those before its turn.
  Range deferredReach() const { return deferred_.reach(); }
  // Whether it has ever had to wait for its turn.
  bool hasWaited = false;

 private:
  uint32_t valueOf(const wire::PoolRow& row);
  Range findMapping(uint64_t address);
  void takeTurn();

  Range mapping_;
  Range otherMapping_;
  bool hasTurn_ = true;
  Deferred deferred_;
  Order* order_ = nullptr;
  uint32_t turn_ = 0;
  // By the functions' numbers, and null for a function that it has not entered.
  std::vector<std::unique_ptr<Bound>> bound_;
  const Image* image_ = nullptr;
  uint32_t imageHandle_ = 0;
};

}  // namespace ptxplus
