// A block of a grid: its shared memory, its warps and its barriers. One object serves one block after another.
#pragma once

#include <array>
#include <vector>

#include "machine/grid.h"
#include "machine/warp.h"

namespace ptxplus {

class Block {
 public:
  explicit Block(Grid& grid);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // `inGrid` counts the grid's blocks, x fastest. `warpsBefore` is its first warp's place on the multiprocessor.
  void start(uint64_t inGrid, uint32_t onMultiprocessor, uint32_t warpsBefore);

  Grid& grid;
  uint64_t number = 0;
  Dim3 index;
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
  std::array<Barrier, kBlockBarriers> barriers_;
  // A bit for each barrier that some warp has reached.
  Mask busyBarriers_ = 0;
  unsigned liveWarps_ = 0;
  unsigned waitingWarps_ = 0;
};

}  // namespace ptxplus
