#include "engine/functional.h"

#include <algorithm>
#include <utility>

namespace ptxplus {
namespace {

// These count instructions of warps, of which a core executes some hundreds in a microsecond.

// What a warp executes before the next one does. The warps of a block thus go roughly in step, as on a GPU.
constexpr unsigned kWarpShare = 256;
constexpr uint64_t kBlockShare = 1 << 18;
// Less than this is done sooner than another thread wakes up.
constexpr uint64_t kWorthHelping = 4096;
// A thread takes turns worth at least this at once, or it would spend its time on synchronizing with the others.
constexpr uint64_t kWorthTaking = 8192;

// Returns whether any warp seems to be getting somewhere.
bool runEachWarp(Cluster& cluster, Executor& executor) {
  const uint64_t passStart = executor.instructions;
  const uint64_t warps = cluster.blocks.size() * cluster.blocks[0]->warps.size();
  bool moving = false;
  for (const std::unique_ptr<Block>& block : cluster.blocks) {
    for (Warp& warp : block->warps) {
      if (warp.next() == nullptr) continue;
      const uint64_t before = executor.instructions;
      if (executor.footprint) executor.footprint->beginWarp(passStart, before, warps);
      warp.run(executor, kWarpShare);
      warp.executed += executor.instructions - before;
      moving = moving || !warp.rests();
    }
  }
  return moving;
}

void runCluster(Cluster& cluster, Executor& executor) {
  const uint64_t end = executor.instructions + kBlockShare;
  bool moving = true;
  while (moving && executor.instructions < end) {
    const uint64_t endedPhases = cluster.endedPhases;
    moving = runEachWarp(cluster, executor) || cluster.endedPhases != endedPhases;
  }
}

void noteLongestWarp(const Cluster& cluster, Footprint& footprint) {
  for (const std::unique_ptr<Block>& block : cluster.blocks) {
    for (const Warp& warp : block->warps) footprint.longestWarp = std::max(footprint.longestWarp, warp.executed);
  }
}

}  // namespace

void FunctionalScheduler::start(std::shared_ptr<Grid> grid) {
  Running& running = running_.emplace_back();
  const uint64_t capacity = uint64_t{grid->properties.multiprocessors} * grid->launch.blocksPerMultiprocessor;
  running.places.resize(std::min(capacity, grid->launch.grid.count()) / grid->launch.cluster.count());
  running.shares.resize(workers_.threads);
  grid->executors.resize(workers_.threads);
  running.grid = std::move(grid);
}

void FunctionalScheduler::takeTurn(Running& running, uint32_t place, Share& share, Executor& executor) const {
  Grid& grid = *running.grid;
  std::unique_ptr<Cluster>& cluster = running.places[place].cluster;
  if (!cluster) {
    if (share.spareClusters.empty()) share.spareClusters.push_back(std::make_unique<Cluster>(grid));
    cluster = std::move(share.spareClusters.back());
    share.spareClusters.pop_back();
    cluster->start(running.places[place].number);
    for (const std::unique_ptr<Block>& block : cluster->blocks) {
      const uint32_t resident = place * cluster->blocks.size() + block->rank;
      block->multiprocessor = resident % grid.properties.multiprocessors;
      block->firstWarp = resident / grid.properties.multiprocessors * grid.warpsInBlock;
    }
  }
  const uint64_t before = executor.instructions;
  executor.clockOffset = cycles_ - before;
  Footprint* footprint = executor.footprint.get();
  if (footprint != nullptr) {
    footprint->beginTurn(running.instructions, before, turns_.size(), cluster->blocks[0]->multiprocessor);
  }
  runCluster(*cluster, executor);
  share.instructions += executor.instructions - before;
  share.cycles += executor.cycles() - cycles_;
  if (!cluster->finished()) return;
  share.finishedBlocks += cluster->blocks.size();
  if (footprint != nullptr) noteLongestWarp(*cluster, *footprint);
  share.spareClusters.push_back(std::move(cluster));
}

void FunctionalScheduler::takeTurns(Running& running, unsigned thread) {
  Executor& executor = running.grid->executor(thread);
  Share& share = running.shares[thread];
  const auto turns = static_cast<uint32_t>(turns_.size());
  while (true) {
    const uint32_t first = nextTurn_.fetch_add(running.batch, std::memory_order_relaxed);
    if (first >= turns) return;
    const uint32_t end = std::min(first + running.batch, turns);
    executor.beginTurns(order_, first);
    for (uint32_t turn = first; turn < end && !running.grid->faulted(); turn++) {
      takeTurn(running, turns_[turn], share, executor);
    }
    executor.endTurns(end);
    if (thread == 0 && share.instructions >= kWorthHelping) callHelpers();
  }
}

void FunctionalScheduler::callHelpers() {
  if (help_ != nullptr) workers_.call(*std::exchange(help_, nullptr));
}

void FunctionalScheduler::runRound(Running& running) {
  Grid& grid = *running.grid;
  turns_.clear();
  for (uint32_t index = 0; index < running.places.size(); index++) {
    Place& place = running.places[index];
    if (!place.cluster) {
      if (grid.startedBlocks == grid.launch.grid.count()) continue;
      place.number = grid.startedBlocks / grid.launch.cluster.count();
      grid.startedBlocks += grid.launch.cluster.count();
    }
    turns_.push_back(index);
  }
  nextTurn_ = 0;
  order_.restart();

  const std::function<void(unsigned)> help = [&](unsigned thread) { takeTurns(running, thread); };
  help_ = workers_.threads > 1 && turns_.size() > 1 && grid.observer == nullptr ? &help : nullptr;
  if (lastRoundWasLong_) callHelpers();
  takeTurns(running, 0);
  workers_.dismiss();

  uint64_t instructions = 0;
  for (Share& share : running.shares) {
    cycles_ += std::exchange(share.cycles, 0);
    instructions += std::exchange(share.instructions, 0);
    grid.finishedBlocks += std::exchange(share.finishedBlocks, 0);
  }
  running.instructions += instructions;
  lastRoundWasLong_ = instructions >= kWorthHelping;
  // A block that waits for its turn would wait for the whole batch before its own.
  const bool waits =
      std::any_of(grid.executors.begin(), grid.executors.end(),
                  [](const std::unique_ptr<Executor>& executor) { return executor && executor->hasWaited; });
  const uint64_t worthTaking = kWorthTaking * turns_.size() / (instructions + 1);
  const uint64_t forEvenEnds = turns_.size() / (8 * workers_.threads);
  running.batch = waits ? 1 : std::max<uint64_t>(std::min(worthTaking, forEvenEnds), 1);
}

std::vector<std::shared_ptr<Grid>> FunctionalScheduler::advance() {
  std::vector<std::shared_ptr<Grid>> ended;
  for (auto running = running_.begin(); running != running_.end();) {
    runRound(*running);
    const Grid& grid = *running->grid;
    if (grid.faulted() || grid.finishedBlocks == grid.launch.grid.count()) {
      ended.push_back(running->grid);
      running = running_.erase(running);
    } else {
      ++running;
    }
  }
  return ended;
}

}  // namespace ptxplus
