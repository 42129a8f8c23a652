#include "engine/report.h"

#include "linkage/confine.h"
#include "wire/connection.h"

namespace ptxplus {

void reportLaunch(const Launch& launch, Job& job, TimedResult* timed, bool withSlots) {
  wire::LaunchFigures figures;
  figures.launch = launch.id;
  figures.kernel = launch.kernel->id;
  figures.grid = {launch.grid.x, launch.grid.y, launch.grid.z};
  figures.block = {launch.block.x, launch.block.y, launch.block.z};
  figures.sharedBytes = launch.kernel->sharedBytes + launch.dynamicSharedBytes;
  figures.stream = launch.stream;
  std::unordered_map<const Slot*, SlotCounters> slots;
  if (timed != nullptr) {
    figures.timed = true;
    figures.timing = timed->timing;
    slots = std::move(timed->slots);
  }
  job.count(figures, withSlots ? &slots : nullptr);
  if (withSlots) {
    for (const auto& [slot, counters] : slots) figures.slots.emplace_back(counters).address = slot->address();
  }
  flushLog();
  tell(std::move(figures));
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
