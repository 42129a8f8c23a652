#include "engine/report.h"

#include "linkage/confine.h"
#include "machine/executor.h"
#include "wire/connection.h"

namespace ptxplus {
namespace {

// `count` does for the launch what countInstructions does for a grid.
template <class Count>
wire::LaunchFigures gatherFigures(const Launch& launch, TimedResult* timed, bool withSlots, Count count) {
  wire::LaunchFigures figures;
  figures.launch = launch.id;
  figures.kernel = launch.kernel->id;
  figures.grid = {launch.grid.x, launch.grid.y, launch.grid.z};
  figures.block = {launch.block.x, launch.block.y, launch.block.z};
  figures.sharedBytes = launch.kernel->sharedBytes + launch.dynamicSharedBytes;
  figures.stream = launch.stream;
  CountersBySlot slots;
  if (timed != nullptr) {
    figures.timed = true;
    figures.timing = timed->timing;
    slots = std::move(timed->slots);
  }
  count(figures, withSlots ? &slots : nullptr);
  if (withSlots) {
    for (const auto& [slot, counters] : slots) figures.slots.emplace_back(counters).address = slot->address();
  }
  return figures;
}

}  // namespace

void countInstructions(const Grid& grid, wire::LaunchFigures& figures, CountersBySlot* slots) {
  for (const std::unique_ptr<Executor>& executor : grid.executors) {
    if (!executor) continue;
    figures.warpInstructions += static_cast<int64_t>(executor->instructions);
    executor->eachExecuted([&](const Slot& slot, int64_t threads) {
      figures.sassInstructions += threads;
      figures.ptxPlusInstructions += threads * slot.table().lines;
      if (slots != nullptr) (*slots)[&slot].threads += threads;
    });
  }
}

wire::LaunchFigures figuresOf(const Grid& grid, TimedResult* timed, bool withSlots) {
  const auto count = [&grid](auto& figures, auto* slots) { countInstructions(grid, figures, slots); };
  return gatherFigures(grid.launch, timed, withSlots, count);
}

void reportLaunch(const Launch& launch, Job& job, TimedResult* timed, bool withSlots) {
  flushLog();
  tell(gatherFigures(launch, timed, withSlots, [&job](auto& figures, auto* slots) { job.count(figures, slots); }));
}

void Progress::show(const Launch& launch, uint64_t finishedBlocks, uint64_t cycles, Clock::time_point started) {
  const double seconds = std::chrono::duration<double>(Clock::now() - started).count();
  flushLog();
  tell(wire::Progress{launch.id, launch.kernel->name, launch.grid.count(), finishedBlocks, cycles, seconds});
  next_ = Clock::now() + kInterval;
  shown_ = true;
}

void Progress::hide() {
  if (shown_) ask(wire::HideProgress{});
  shown_ = false;
}

}  // namespace ptxplus
