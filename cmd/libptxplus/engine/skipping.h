// A run in which some launches of machine code are not timed. They still warm the caches, and under -sample they are
// replayed on the timing model as far as `run` asks.
#pragma once

#include <set>

#include "engine/history.h"
#include "engine/report.h"

namespace ptxplus {

class Skipping {
 public:
  Skipping(Host& host, TimedScheduler& timed, const wire::Settings& settings)
      : host_(host), timed_(timed), settings_(settings), history_(settings.gpu.l2Bytes) {}

  // Tells a grid what to record. It must not have executed anything yet.
  void prepare(Grid& grid, bool isTimed, bool isSampled);
  // Takes in a grid that has run to its end. Returns the estimate of its cycles if it is sampled, or else 0.
  uint64_t finish(Grid& grid, bool overlapped, Progress& progress);
  void transferred(Range range);
  // Brings L2 up to date, for a launch that is about to be timed.
  void warmL2();

 private:
  // Both return the estimate of the launch's cycles.
  uint64_t sample(const Grid& grid, const Footprint& footprint, bool overlapped, Progress& progress);
  // Runs a launch again, from its snapshot, until `run` has seen enough of it.
  uint64_t replay(const Grid& original, wire::Plan plan, Progress& progress);

  Host& host_;
  TimedScheduler& timed_;
  const wire::Settings& settings_;
  History history_;
  std::set<const Kernel*> launched_;
};

}  // namespace ptxplus
