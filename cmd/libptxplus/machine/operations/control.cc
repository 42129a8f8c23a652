// Branches, convergence and barriers.
#include "machine/block.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

void noteDivergence(Execution e, Mask lanes) {
  Issue* issue = e.warp.issue;
  if (issue != nullptr && lanes != issue->active) issue->diverged = true;
}

// The lanes may not run again until others have, so a bad target faults here, where its cause is.
[[gnu::noinline]] void branchIndirectly(Execution e) {
  eachDistinct(e.row(0), e.lanes(), [e](uint32_t address, Mask lanes) {
    const Slot& target = e.warp.executor->slotAt(address, firstOf(lanes));
    noteDivergence(e, lanes);
    e.warp.paths.jump(lanes, &target);
  });
}

bool isConverged(Execution e) {
  const Mask lanes = e.lanes();
  return (e.first(1) & e.warp.paths.live()) == lanes && (lanes & ~e.mask(2)) == 0;
}

}  // namespace

void branch(Execution e) {
  if (e.immediate() < 0) return branchIndirectly(e);
  noteDivergence(e, e.lanes());
  e.warp.paths.jump(e.lanes(), &e.warp.function().slots[e.immediate()]);
}

void branchIfConverged(Execution e) {
  if (isConverged(e)) branch(e);
}

void branchIfDiverged(Execution e) {
  if (!isConverged(e)) branch(e);
}

void exit(Execution e) { e.warp.paths.exit(e.lanes()); }

void noteMembers(Execution e) { e.write(0, filled(e.lanes())); }

void converge(Execution e) {
  Mask members = 0;
  eachDistinct(e.row(0), e.lanes(), [&members](Mask own, Mask) { members |= own; });
  e.warp.paths.converge(e.lanes(), e.immediate(), members);
}

void leave(Execution e) {
  const Mask leaving = e.lanes();
  assign(e.result(0), mapRows([leaving](Words members) { return members & ~leaving; }, e.row(0)), kAllLanes);
  e.warp.paths.leave(leaving, e.immediate());
}

void synchronize(Execution e) {
  const auto how = static_cast<wire::Synchronization>(e.immediate());
  eachDistinct(e.row(0), e.lanes(), [=](Mask members, Mask lanes) { e.warp.paths.synchronize(lanes, members, how); });
}

void endCollective(Execution e) { e.warp.paths.endCollective(); }

void yield(Execution e) { e.warp.paths.yield(); }

void sleep(Execution e) {
  constexpr uint32_t kLongestSleep = 1'000'000;
  const uint32_t nanoseconds = std::min(e.first(0), kLongestSleep);
  if (e.warp.issue != nullptr) e.warp.issue->wait = Wait{WaitKind::sleep, 0, nanoseconds};
  e.warp.executor->clockOffset += uint64_t{nanoseconds} * e.warp.block.grid.properties.clockKHz / 1'000'000;
  e.warp.rest();
  e.warp.paths.yield();
}

void push(Execution e) {
  const unsigned lane = firstOf(e.lanes());
  const Slot& target =
      e.immediate() < 0 ? e.warp.executor->slotAt(e.first(0), lane) : e.warp.function().slots[e.immediate()];
  if (!e.warp.paths.push(static_cast<wire::Token>(e.first(1)), &target)) {
    throw LaneFault{FaultKind::illegalAddress, lane, "an overflow of the warp's call stack"};
  }
}

void pop(Execution e) {
  noteDivergence(e, e.lanes());
  if (!e.warp.paths.pop(e.lanes(), static_cast<wire::Token>(e.immediate()))) {
    throw LaneFault{FaultKind::invalidPc, firstOf(e.lanes()), "a jump to a token that was never pushed"};
  }
}

void arrive(Execution e) {
  Arrival arrival{e.modifiers().arrival};
  arrival.barrier = arrival.inWarpgroup ? kBlockBarriers + e.warp.number / kWarpsInGroup : e.first(0) % kBlockBarriers;
  arrival.threads = e.first(1);
  arrival.voters = arrival.tally != wire::Tally::none ? e.lanes() : 0;
  arrival.votes = arrival.voters & e.mask(2);
  e.warp.paths.arrive(e.lanes(), arrival);
}

void trap(Execution e) { throw LaneFault{FaultKind::trap, firstOf(e.lanes()), "a trap"}; }

}  // namespace ptxplus::operations
