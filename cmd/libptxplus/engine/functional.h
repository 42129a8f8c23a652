// Runs grids without timing, on all cores.
//
// A grid runs in rounds. It has a place for each block that the GPU would hold at once, and in a round the block of
// each place has one turn, until it ends, waits for another block, or has had its share. New blocks then fill the
// places that are free. The blocks of a cluster have one place, and take their turn together. None of that depends on
// the number of cores, and machine/order.h makes blocks that run at once act as if they took their turns in order.
#pragma once

#include <list>
#include <memory>
#include <vector>

#include "engine/workers.h"
#include "machine/cluster.h"

namespace ptxplus {

class FunctionalScheduler {
 public:
  explicit FunctionalScheduler(unsigned cores) : workers_(cores) {}

  void start(std::shared_ptr<Grid> grid);
  // Runs a round of each grid, and returns those that have ended, which may be none.
  std::vector<std::shared_ptr<Grid>> advance();
  // Drops every grid.
  void stop() { running_.clear(); }
  // The clock that kernels read. It gains a cycle with each instruction of a warp.
  uint64_t cycles() const { return cycles_; }

 private:
  struct Place {
    // Of the cluster in the grid.
    uint64_t number = 0;
    // Null until the cluster's first turn, and after its last.
    std::unique_ptr<Cluster> cluster;
  };
  // What one thread keeps of a grid.
  struct alignas(64) Share {
    std::vector<std::unique_ptr<Cluster>> spareClusters;
    // In this round.
    uint64_t cycles = 0;
    uint64_t instructions = 0;
    uint64_t finishedBlocks = 0;
  };
  struct Running {
    std::shared_ptr<Grid> grid;
    std::vector<Place> places;
    std::vector<Share> shares;
    // How many turns a thread takes at once.
    uint32_t batch = 1;
    // In the rounds before this one.
    uint64_t instructions = 0;
  };

  void runRound(Running& running);
  void takeTurns(Running& running, unsigned thread);
  void takeTurn(Running& running, uint32_t place, Share& share, Executor& executor) const;
  void callHelpers();

  Workers workers_;
  std::list<Running> running_;
  uint64_t cycles_ = 0;

  // The places of this round's turns, and the first turn that no thread has taken.
  std::vector<uint32_t> turns_;
  alignas(64) std::atomic<uint32_t> nextTurn_{0};
  Order order_;
  // What helpers are to do, if they may be called and have not been.
  const std::function<void(unsigned)>* help_ = nullptr;
  bool lastRoundWasLong_ = false;
};

}  // namespace ptxplus
