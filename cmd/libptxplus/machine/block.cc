#include "machine/block.h"

#include <cstring>

#include "machine/cluster.h"

namespace ptxplus {

Block::Block(Grid& grid, Cluster& cluster, unsigned rank)
    : grid(grid), cluster(cluster), rank(rank), shared_((grid.sharedBytes + sizeof(Row) - 1) / sizeof(Row)) {
  warps.reserve(grid.warpsInBlock);
  for (unsigned i = 0; i < grid.warpsInBlock; i++) warps.emplace_back(*this, i);
}

// All that a kernel can read starts as zeros, so that no result depends on which block was here before.
void Block::start(uint64_t inGrid, Dim3 ownIndex) {
  number = inGrid;
  index = ownIndex;
  if (!shared_.empty()) std::memset(shared(), 0, grid.sharedBytes);
  for (const unsigned busy : LanesOf{busyBarriers_}) barriers_[busy] = {};
  busyBarriers_ = 0;
  liveWarps_ = warps.size();
  waitingWarps_ = 0;
  for (Warp& warp : warps) warp.start();
}

void Block::arrive(Warp& warp, const Arrival& arrival) {
  Barrier& barrier = barriers_[arrival.barrier];
  busyBarriers_ |= Mask{1} << arrival.barrier;
  barrier.expectedWarps = (arrival.threads + kLanes - 1) / kLanes;
  barrier.tally = arrival.tally;
  barrier.arrivedWarps++;
  barrier.voters += countOf(arrival.voters);
  barrier.votes += countOf(arrival.votes);
  if (arrival.waits) {
    barrier.waiting |= Mask{1} << warp.number;
    waitingWarps_++;
  } else {
    warp.paths.passBlockBarrier();
  }
  releaseIfComplete(arrival.barrier);
}

void Block::exited() {
  liveWarps_--;
  for (const unsigned busy : LanesOf{busyBarriers_}) releaseIfComplete(busy);
  if (grid.launch.hasExplicitCluster) cluster.openBarrierIfComplete();
  if (liveWarps_ == 0 && grid.observer != nullptr) grid.observer->finished(*this);
}

void Block::releaseIfComplete(unsigned barrierNumber) {
  Barrier& barrier = barriers_[barrierNumber];
  const unsigned waiting = countOf(barrier.waiting);
  const bool complete = barrier.expectedWarps == 0
                            ? barrier.arrivedWarps >= liveWarps_
                            : barrier.arrivedWarps >= barrier.expectedWarps || waiting == liveWarps_;
  if (!complete) return;
  uint32_t result = barrier.votes;
  if (barrier.tally == wire::Tally::all) result = barrier.votes == barrier.voters ? UINT32_MAX : 0;
  if (barrier.tally == wire::Tally::any) result = barrier.votes > 0 ? UINT32_MAX : 0;
  for (const unsigned warp : LanesOf{barrier.waiting}) {
    if (barrier.voters > 0) warps[warp].barrierResult = result;
    warps[warp].paths.passBlockBarrier();
  }
  waitingWarps_ -= waiting;
  busyBarriers_ &= ~(Mask{1} << barrierNumber);
  barrier = {};
}

}  // namespace ptxplus
