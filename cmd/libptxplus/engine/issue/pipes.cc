#include "engine/issue/pipes.h"

#include <algorithm>

namespace ptxplus::timing {
namespace {

// A scheduler's memory instructions that may wait for the load/store unit. A third would take the scheduler's last
// operand collector, and block its arithmetic, which on a GPU goes on.
constexpr unsigned kMemoryQueue = 2;

}  // namespace

Pipes::Pipes(const Layout& layout) : partitioned_(layout.partitioned), schedulers_(layout.schedulers) {
  for (unsigned pipe = 0; pipe < wire::kPipes; ++pipe) freeAt_[pipe].resize(layout.counts[pipe]);
}

bool Pipes::Scheduler::keeps(unsigned warp, uint8_t operand) const {
  if (last == nullptr || lastWarp != warp || !last->followsControlBits) return false;
  const std::vector<uint8_t>& kept = last->facts->kept;
  return std::find(kept.begin(), kept.end(), operand) != kept.end();
}

Cycle& Pipes::freeAt(Pipe pipe, unsigned warp) {
  std::vector<Cycle>& each = freeAt_[static_cast<size_t>(pipe)];
  const bool isOwn = partitioned_ || !isSimulators(pipe);
  return isOwn ? each[warp % each.size()] : *std::min_element(each.begin(), each.end());
}

// A GPU issues an instruction of fixed latency only when its pipe is free, where the simulator would queue it. One of
// variable latency may wait behind one other, or for memory behind one from each scheduler, and any number of warps may
// arrive at a barrier. A warpgroup's products queue without holding up their warps.
bool Pipes::accepts(const Instruction& instruction, unsigned warp, Cycle now) {
  const wire::Unit& unit = *instruction.unit;
  if (!instruction.followsControlBits || unit.pipe == Pipe::barrier || instruction.isWarpgroups()) return true;
  if (unit.pipe == Pipe::memory) {
    return schedulerOf(warp).queuedForMemory < kMemoryQueue &&
           freeAt(unit.pipe, warp) <= now + schedulers_.size() * unit.interval;
  }
  if (unit.repeat != 0 && schedulerOf(warp).repeatAt > now) return false;
  return freeAt(unit.pipe, warp) <= now + (instruction.hasFixedLatency() ? 0 : unit.interval);
}

Cycle Pipes::occupy(const Instruction& instruction, unsigned warp, Cycle now) {
  const wire::Unit& unit = *instruction.unit;
  if (unit.pipe == Pipe::memory) ++schedulerOf(warp).queuedForMemory;
  if (!instruction.followsControlBits) return now;
  Cycle& free = freeAt(unit.pipe, warp);
  const Cycle start = std::max(now, free);
  free = start + instruction.interval();
  if (unit.repeat != 0) schedulerOf(warp).repeatAt = start + unit.repeat;
  if (unit.pipe == Pipe::barrier) lastBarrierArrival_ = start;
  return start;
}

Cycle Pipes::barrierPassedAt(const Instruction& barrier, Cycle now) const {
  return barrier.followsControlBits ? std::max(now, lastBarrierArrival_) + barrier.unit->latency : now + 1;
}

}  // namespace ptxplus::timing
