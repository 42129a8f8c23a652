// A block of a grid: its shared memory, its warps and its barriers. One object serves one block after another.
#pragma once

#include <array>
#include <vector>

#include "machine/grid.h"
#include "machine/warp.h"

namespace ptxplus {

class Cluster;

class Block {
 public:
  Block(Grid& grid, Cluster& cluster, unsigned rank);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // `inGrid` counts the grid's blocks in the order in which they start.
  void start(uint64_t inGrid, Dim3 ownIndex);

  Grid& grid;
  Cluster& cluster;
  const unsigned rank;
  uint64_t number = 0;
  Dim3 index;
  // Whoever runs it sets these. The second is its first warp's place on the multiprocessor.
  uint32_t multiprocessor = 0;
  uint32_t firstWarp = 0;
  std::vector<Warp> warps;

  uint8_t* shared() { return reinterpret_cast<uint8_t*>(shared_.data()); }
  bool finished() const { return liveWarps_ == 0; }

  // A whole warp has reached a barrier.
  void arrive(Warp& warp, const Arrival& arrival);
  void exited();
  // Every warp waits, and at more than one barrier.
  bool deadlocked() const { return liveWarps_ > 0 && waitingWarps_ == liveWarps_; }

 private:
  struct Barrier {
    unsigned expectedWarps = 0;  // 0 for all that have not exited
    unsigned arrivedWarps = 0;
    wire::Tally tally = wire::Tally::none;
    unsigned voters = 0;
    unsigned votes = 0;
    // A bit for each warp.
    Mask waiting = 0;
  };
  void releaseIfComplete(unsigned barrierNumber);

  std::vector<Row> shared_;
  // Those that the code names, and then one for each warpgroup.
  std::array<Barrier, kBlockBarriers + kLanes / kWarpsInGroup> barriers_;
  // A bit for each barrier that some warp has reached.
  Mask busyBarriers_ = 0;
  unsigned liveWarps_ = 0;
  unsigned waitingWarps_ = 0;
};

}  // namespace ptxplus
