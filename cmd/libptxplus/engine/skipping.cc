#include "engine/skipping.h"

#include <algorithm>

#include "linkage/confine.h"
#include "machine/executor.h"
#include "wire/connection.h"

namespace ptxplus {

void Skipping::prepare(Grid& grid, bool isTimed, bool isSampled) {
  const bool isFirstLaunch = launched_.insert(&grid.kernel).second;
  grid.hasWarmCode = !isFirstLaunch && !settings_.cold;
  grid.leavesFootprints = isSampled || (!isTimed && !settings_.cold);
  if (isSampled) grid.snapshot = std::make_shared<Snapshot>();
}

void Skipping::transferred(Range range) {
  if (!settings_.cold && timed_.transfersFillL2()) history_.add(range);
}

void Skipping::warmL2() { timed_.warm(history_.takeRecent()); }

uint64_t Skipping::finish(Grid& grid, bool overlapped, Progress& progress) {
  if (!grid.leavesFootprints) return 0;
  Footprint footprint(nullptr);
  for (const std::unique_ptr<Executor>& executor : grid.executors) {
    if (executor) footprint.absorb(*executor->footprint);
  }
  const uint64_t cycles = grid.snapshot ? sample(grid, footprint, overlapped, progress) : 0;
  if (!settings_.cold) history_.add(footprint);
  return cycles;
}

uint64_t Skipping::sample(const Grid& grid, const Footprint& footprint, bool overlapped, Progress& progress) {
  constexpr uint64_t kMostStretches = 256;
  constexpr uint64_t kShortestStretch = 16 * Footprint::kTickInstructions;
  wire::LaunchProfile profile;
  profile.figures = figuresOf(grid, nullptr, settings_.profile);
  profile.figures.timing.distorted = overlapped;
  const uint64_t instructions = profile.figures.warpInstructions;
  const size_t stretches = std::clamp<uint64_t>(instructions / kShortestStretch, 1, kMostStretches);
  profile.stretches = history_.stretches(footprint, instructions, stretches);
  profile.longestWarp = static_cast<int64_t>(footprint.longestWarp);
  profile.blocksPerMultiprocessor = grid.launch.blocksPerMultiprocessor;
  profile.polls = footprint.polls;
  profile.hasWarmCode = grid.hasWarmCode;
  const auto plan = ask<wire::Plan>(std::move(profile));
  return plan.timeUntil != 0 ? replay(grid, plan, progress) : plan.cycles;
}

uint64_t Skipping::replay(const Grid& original, wire::Plan plan, Progress& progress) {
  const auto started = Progress::Clock::now();
  const auto grid = std::make_shared<Grid>(original.launch, host_, settings_.gpu);
  grid->isReplay = true;
  grid->snapshot = original.snapshot;
  grid->hasWarmCode = original.hasWarmCode;
  warmL2();
  const uint64_t startCycle = timed_.cycles();
  timed_.start(grid);
  while (plan.timeUntil != 0) {
    std::vector<TimedResult> ended = timed_.advance();
    if (const std::optional<Fault> fault = grid->fault()) {
      fail("this launch ran without timing, but not on the timing model, so try it without -sample: " + fault->message);
    }
    if (progress.due()) progress.show(grid->launch, grid->finishedBlocks, timed_.cycles() - startCycle, started);
    if (ended.empty() && grid->executor(0).instructions < static_cast<uint64_t>(plan.timeUntil)) continue;
    TimedResult result = ended.empty() ? timed_.figuresSoFar() : std::move(ended.front());
    flushLog();
    plan = ask<wire::Plan>(wire::Checkpoint{figuresOf(*grid, &result, settings_.profile), !ended.empty()});
  }
  timed_.stop();
  return plan.cycles;
}

}  // namespace ptxplus
