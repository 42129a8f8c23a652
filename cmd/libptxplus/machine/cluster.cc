#include "machine/cluster.h"

#include <algorithm>

namespace ptxplus {

Cluster::Cluster(Grid& grid) {
  for (unsigned rank = 0; rank < grid.launch.cluster.count(); rank++) {
    blocks.push_back(std::make_unique<Block>(grid, *this, rank));
  }
}

void Cluster::start(uint64_t inGrid) {
  const Launch& launch = blocks.front()->grid.launch;
  const Dim3 shape = launch.cluster;
  const Dim3 own = indexIn({launch.grid.x / shape.x, launch.grid.y / shape.y, launch.grid.z / shape.z}, inGrid);
  for (const std::unique_ptr<Block>& block : blocks) {
    const Dim3 within = block->rank == 0 ? Dim3{0, 0, 0} : indexIn(shape, block->rank);
    block->start(inGrid * blocks.size() + block->rank,
                 {own.x * shape.x + within.x, own.y * shape.y + within.y, own.z * shape.z + within.z});
  }
}

bool Cluster::finished() const {
  return std::all_of(blocks.begin(), blocks.end(), [](const auto& block) { return block->finished(); });
}

void Cluster::openBarrierIfComplete() {
  for (const std::unique_ptr<Block>& block : blocks) {
    const auto isMissing = [](const Warp& warp) { return (warp.paths.live() & ~warp.atClusterBarrier) != 0; };
    if (std::any_of(block->warps.begin(), block->warps.end(), isMissing)) return;
  }
  for (const std::unique_ptr<Block>& block : blocks) {
    for (Warp& warp : block->warps) warp.atClusterBarrier = 0;
  }
  barrierPhase ^= kPhaseBit;
  endedPhases++;
}

}  // namespace ptxplus
