// The blocks that run together and can reach each other's shared memory. In most launches each block is a cluster of
// its own. One object serves one cluster after another.
#pragma once

#include <memory>
#include <vector>

#include "machine/block.h"

namespace ptxplus {

// A shared address has the rank of a block from this bit on.
constexpr unsigned kRankShift = 24;

class Cluster {
 public:
  explicit Cluster(Grid& grid);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // `inGrid` counts the grid's clusters, x fastest.
  void start(uint64_t inGrid);
  bool finished() const;

  // The barrier opens when every thread has arrived or exited.
  void openBarrierIfComplete();
  // Its kPhaseBit changes each time that the barrier opens, as an mbarrier's does.
  uint8_t barrierPhase = 0;
  // Counts the phases that this barrier and the mbarriers have ended.
  uint64_t endedPhases = 0;

  // By rank.
  std::vector<std::unique_ptr<Block>> blocks;
};

}  // namespace ptxplus
