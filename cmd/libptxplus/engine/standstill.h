// Finds out that no launch can get any further: every warp waits at a barrier, or keeps coming back to states that it
// has been in. It looks only once no block has ended for a while, and looking changes no result and no figure.
#pragma once

#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_set>

#include "machine/cluster.h"

namespace ptxplus {

class StandstillWatch : private Observer {
 public:
  // The grid has its own observer by now, if it is to have one.
  void add(const std::shared_ptr<Grid>& grid);
  // Called between stretches of execution.
  std::optional<Standstill> check();

 private:
  using Clock = std::chrono::steady_clock;

  struct Watched {
    std::weak_ptr<Grid> grid;
    Observer* observer;
  };
  struct Loop {
    std::unordered_set<size_t> states;
    // Its steps since any warp was last in a new state.
    unsigned repeats = 0;
    // The value of novelties_ at its last step.
    uint64_t novelty = 0;
    // Its last access to memory, or else its last instruction.
    const Slot* place = nullptr;
    bool accesses = false;
    // The offset of the mbarrier that it waits at.
    std::optional<uint64_t> barrier;
  };

  void issued(const Warp& warp, const Issue& issue) override;
  void finished(const Block& block) override;
  Observer* observerOf(const Grid& grid) const;
  // Starts or stops observing every instruction, and restarts the wait for the next look.
  void look(bool looks);
  bool allRepeat() const;
  std::string describeWarps() const;

  std::list<Watched> grids_;
  uint64_t finishedBlocks_ = 0;
  // Since the last sign of progress. Each look that finds some doubles the wait for the next.
  Clock::time_point since_;
  uint64_t checks_ = 0;
  unsigned vainLooks_ = 0;

  bool isLooking_ = false;
  // How many times a warp has been in a new state.
  uint64_t novelties_ = 0;
  std::map<const Warp*, Loop> loops_;
  std::set<const Block*> blocks_;
  // Some of the global addresses that the warps have accessed during the look.
  std::set<uint64_t> awaited_;
};

}  // namespace ptxplus
