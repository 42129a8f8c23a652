#include "engine/standstill.h"

#include <algorithm>
#include <sstream>
#include <tuple>
#include <utility>

#include "wire/connection.h"

namespace ptxplus {
namespace {

// A warp with more states than this is taken to be getting somewhere.
constexpr size_t kMostStates = 128;
constexpr unsigned kRepeats = 512;

std::string activityOf(std::optional<uint64_t> barrier) {
  if (!barrier) return " looping";
  std::ostringstream text;
  text << " waiting for the mbarrier 0x" << std::hex << *barrier;
  return text.str();
}

}  // namespace

void StandstillWatch::add(const std::shared_ptr<Grid>& grid) {
  look(false);
  grids_.push_back({grid, grid->observer});
  vainLooks_ = 0;
}

void StandstillWatch::look(bool looks) {
  grids_.remove_if([](const Watched& watched) { return watched.grid.expired(); });
  since_ = Clock::now();
  checks_ = 0;
  if (looks == isLooking_) return;
  isLooking_ = looks;
  for (const Watched& watched : grids_) watched.grid.lock()->observer = looks ? this : watched.observer;
  loops_.clear();
  blocks_.clear();
  awaited_.clear();
}

Observer* StandstillWatch::observerOf(const Grid& grid) const {
  const auto isIt = [&grid](const Watched& watched) { return watched.grid.lock().get() == &grid; };
  return std::find_if(grids_.begin(), grids_.end(), isIt)->observer;
}

void StandstillWatch::issued(const Warp& warp, const Issue& issue) {
  constexpr size_t kMostAddresses = 64;
  if (Observer* own = observerOf(warp.block.grid)) own->issued(warp, issue);
  blocks_.insert(&warp.block);
  Loop& loop = loops_[&warp];
  if (loop.states.insert(warp.fingerprint()).second) novelties_++;
  loop.repeats = loop.novelty == novelties_ ? loop.repeats + 1 : 0;
  loop.novelty = novelties_;
  if (loop.repeats == 0) {
    loop.accesses = false;
    loop.barrier.reset();
  }
  if (issue.wait && issue.wait->kind == WaitKind::phase && !issue.accesses.empty()) {
    loop.barrier = issue.accesses[0].addresses[firstOf(issue.accesses[0].lanes)];
  }
  if (!issue.accesses.empty() || !loop.accesses) loop.place = issue.slot;
  for (const Access& access : issue.accesses) {
    loop.accesses = true;
    if (access.space != Space::global || access.lanes == 0 || awaited_.size() == kMostAddresses) continue;
    awaited_.insert(access.addresses[firstOf(access.lanes)]);
  }
  if (loop.states.size() <= kMostStates) return;
  vainLooks_++;
  look(false);
}

void StandstillWatch::finished(const Block& block) {
  if (Observer* own = observerOf(block.grid)) own->finished(block);
  look(false);
}

bool StandstillWatch::allRepeat() const {
  uint64_t resident = 0;
  for (const Watched& watched : grids_) {
    const std::shared_ptr<Grid> grid = watched.grid.lock();
    resident += grid->startedBlocks - grid->finishedBlocks;
  }
  // A block that has exited before the others of its cluster still counts as resident.
  std::set<const Block*> known = blocks_;
  for (const Block* block : blocks_) {
    for (const std::unique_ptr<Block>& other : block->cluster.blocks) known.insert(other.get());
  }
  if (resident == 0 || known.size() != resident) return false;
  for (const Block* block : known) {
    for (const Warp& warp : block->warps) {
      const auto loop = loops_.find(&warp);
      const bool repeats =
          loop != loops_.end() && loop->second.novelty == novelties_ && loop->second.repeats >= kRepeats;
      if (warp.next() != nullptr && !repeats) return false;
    }
  }
  return true;
}

std::string StandstillWatch::describeWarps() const {
  struct Group {
    const Warp* first = nullptr;
    unsigned warps = 0;
  };
  // By launch, whether they wait at a barrier, and address.
  std::map<std::tuple<uint64_t, bool, uint32_t>, Group> groups;
  for (const Block* block : blocks_) {
    for (const Warp& warp : block->warps) {
      if (warp.done()) continue;
      const bool waits = warp.next() == nullptr;
      const Slot* place = waits ? warp.lastSlot() : loops_.at(&warp).place;
      Group& group = groups[{block->grid.launch.id, waits, place->address()}];
      if (group.warps++ == 0 || block->number < group.first->block.number) group.first = &warp;
    }
  }
  constexpr size_t kMostGroups = 8;
  std::string text;
  size_t shown = 0;
  for (const auto& [key, group] : groups) {
    if (shown++ == kMostGroups) return text + "; and others";
    const auto& [launch, waits, address] = key;
    const Block& block = group.first->block;
    text += (text.empty() ? "in kernel " : "; in kernel ") + block.grid.kernel.name + ", warp " +
            std::to_string(group.first->number) + " of block " + describe(block.index);
    if (group.warps > 1) text += " and " + std::to_string(group.warps - 1) + " more";
    text += waits ? " waiting" : activityOf(loops_.at(group.first).barrier);
    text += ask<wire::Text>(wire::DescribePlace{block.grid.kernel.id, address, 0}).text;
  }
  return text;
}

std::optional<Standstill> StandstillWatch::check() {
  constexpr std::chrono::milliseconds kFirstWait{250};
  constexpr uint64_t kFirstChecks = 16;
  constexpr unsigned kMostDoublings = 8;
  uint64_t finishedBlocks = 0;
  bool oneHasEnded = false;
  for (const Watched& watched : grids_) {
    const std::shared_ptr<Grid> grid = watched.grid.lock();
    oneHasEnded = oneHasEnded || !grid;
    finishedBlocks += grid ? grid->finishedBlocks : 0;
  }
  if (std::exchange(finishedBlocks_, finishedBlocks) != finishedBlocks || oneHasEnded) look(false);
  if (!isLooking_) {
    const unsigned factor = 1U << std::min(vainLooks_, kMostDoublings);
    if (++checks_ >= kFirstChecks * factor && Clock::now() - since_ >= kFirstWait * factor) look(true);
    return std::nullopt;
  }
  if (!allRepeat()) return std::nullopt;
  Standstill standstill{describeWarps(), {awaited_.begin(), awaited_.end()}};
  novelties_++;
  return standstill;
}

}  // namespace ptxplus
