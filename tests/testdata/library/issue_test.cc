// The rules are those of "Analyzing Modern NVIDIA GPU cores" (Huerta and others, 2025), as docs/timing.md has them.
#include "engine/issue/banks.h"
#include "engine/issue/pipes.h"
#include "engine/issue/schedule.h"
#include "unit/unit.h"

using namespace ptxplus;
using namespace ptxplus::timing;

namespace {

const wire::Unit kAdder{"adder", Pipe::single, wire::Work::other, 4, 2, false};
const wire::Unit kEstimator{"estimator", Pipe::special, wire::Work::other, 20, 8, false};
const wire::Unit kMemory{"memory", Pipe::memory, wire::Work::other, 5, 2, false};
const wire::Unit kBarrier{"barrier", Pipe::barrier, wire::Work::other, 20, 2, false};

struct Written : Instruction {
  explicit Written(const wire::Unit& its, uint8_t stall = 1) {
    own.control = {stall, false, kNoCounter, kNoCounter, 0};
    facts = &own;
    unit = &its;
    followsControlBits = true;
  }
  wire::SlotTiming own;
};

// One warp, whose instructions are numbered from 1 as they issue, from cycle 100 on.
struct OneWarp : Schedule {
  OneWarp() { begin(99); }
  void issue(const Instruction& instruction, Cycle now, std::optional<Wait> wait = {}, bool copies = false) {
    proceedTo(&instruction);
    issued({++count, &instruction, &counters, now, kLanes, copies, false}, wait, now);
  }
  Cycle readyFor(const Instruction& instruction) {
    proceedTo(&instruction);
    return readyAt();
  }
  int64_t stalled(Stall reason) const { return counters.stalls[static_cast<size_t>(reason)]; }
  unsigned count = 0;
  SlotCounters counters;
};

Pipes fourSchedulers() {
  Pipes::Layout layout{4, {}, true};
  layout.counts.fill(4);
  layout.counts[static_cast<size_t>(Pipe::memory)] = 1;
  layout.counts[static_cast<size_t>(Pipe::barrier)] = 1;
  return Pipes(layout);
}

}  // namespace

TEST(aStallCountHoldsTheWarp) {
  OneWarp warp;
  const Written first(kAdder, 6);
  warp.issue(first, 100);
  EQUAL(warp.readyFor(Written(kAdder)), 106);
}

TEST(aYieldSkipsACycle) {
  OneWarp warp;
  Written first(kAdder);
  first.own.control.yield = true;
  warp.issue(first, 100);
  EQUAL(warp.readyFor(Written(kAdder)), 102);
}

TEST(onlyTheMaskedCountersAreAwaited) {
  OneWarp warp;
  Written producer(kEstimator);
  producer.own.control.writeCounter = 2;
  warp.issue(producer, 100);
  Written consumer(kAdder);
  consumer.own.control.waitMask = 0b111011;
  EQUAL(warp.readyFor(consumer), 101);
  consumer.own.control.waitMask = 0b000100;
  EQUAL(warp.readyFor(consumer), 120);
}

TEST(aLoadFreesItsSourcesBeforeItsResult) {
  OneWarp warp;
  Written load(kMemory);
  load.own.control.readCounter = 0;
  load.own.control.writeCounter = 1;
  Written overwriter(kAdder);
  overwriter.own.control.waitMask = 0b01;
  Written consumer(kAdder);
  consumer.own.control.waitMask = 0b10;
  warp.issue(load, 100);
  EQUAL(warp.readyFor(overwriter), kNever);
  warp.sourcesRead(1, 110);
  EQUAL(warp.readyAt(), 110);
  EQUAL(warp.readyFor(consumer), kNever);
  TRUE(warp.ended(1, 400));
  EQUAL(warp.readyAt(), 400);
  EQUAL(warp.counters.latency, 300 * kLanes);
  warp.issue(consumer, 403);
  EQUAL(warp.stalled(Stall::memory), 299);
  EQUAL(warp.stalled(Stall::notSelected), 3);
}

TEST(aCounterWaitLeavesTheLatestCopiesInFlight) {
  OneWarp warp;
  const Written copy(kMemory);
  Written commit(kAdder);
  commit.own.control.writeCounter = 0;
  const Written other(kAdder);
  for (const Cycle now : {100, 110}) {
    warp.issue(copy, now, {}, true);
    warp.issue(commit, now + 1, Wait{WaitKind::commitGroup});
  }
  warp.issue(other, 120, Wait{WaitKind::counter, 0, 1});
  EQUAL(warp.readyFor(other), kNever);
  warp.ended(1, 500);
  EQUAL(warp.readyAt(), 500);
}

TEST(eachSchedulerHasItsOwnPipe) {
  Pipes pipes = fourSchedulers();
  const Written add(kAdder);
  EQUAL(pipes.occupy(add, 0, 100), 100);
  TRUE(!pipes.accepts(add, 4, 101));
  TRUE(pipes.accepts(add, 1, 101));
  TRUE(pipes.accepts(add, 4, 102));
}

TEST(oneInstructionOfVariableLatencyMayQueue) {
  Pipes pipes = fourSchedulers();
  Written estimate(kEstimator);
  estimate.own.control.writeCounter = 0;
  pipes.occupy(estimate, 0, 100);
  TRUE(pipes.accepts(estimate, 4, 101));
  EQUAL(pipes.occupy(estimate, 4, 101), 108);
  TRUE(!pipes.accepts(estimate, 8, 102));
}

TEST(aSchedulersMemoryQueueFills) {
  Pipes pipes = fourSchedulers();
  const Written load(kMemory);
  pipes.occupy(load, 0, 100);
  pipes.occupy(load, 4, 101);
  TRUE(!pipes.accepts(load, 0, 200));
  TRUE(pipes.accepts(load, 1, 200));
  pipes.dispatchedToMemory(0);
  TRUE(pipes.accepts(load, 0, 200));
}

TEST(aBarrierOpensAfterItsLastArrival) {
  Pipes pipes = fourSchedulers();
  const Written barrier(kBarrier);
  for (unsigned warp = 0; warp < 4; warp++) pipes.occupy(barrier, warp, 100);
  EQUAL(pipes.barrierPassedAt(barrier, 100), 100 + 3 * 2 + 20);
}

TEST(theReuseCacheServesOnlyTheSameWarp) {
  Pipes pipes = fourSchedulers();
  Written add(kAdder);
  add.own.sources = {{4, 4}, {6, 6}};
  add.own.kept = {4};
  const auto reads = [&](unsigned warp) {
    unsigned registers = 0;
    pipes.readRegisters(add, warp, [&](int number) { registers |= 1U << number; });
    return registers;
  };
  EQUAL(reads(0), 1 << 4 | 1 << 6);
  EQUAL(reads(0), 1 << 6);
  EQUAL(reads(4), 1 << 4 | 1 << 6);
}

TEST(wideAccessesTakeTheBanksInParts) {
  Access access;
  access.kind = AccessKind::load;
  access.lanes = kAllLanes;
  for (unsigned lane = 0; lane < kLanes; lane++) access.addresses[lane] = 16 * lane;
  for (const unsigned bytes : {4, 8, 16}) {
    access.bytes = bytes;
    EQUAL(lanesInAPass(access), 128 / bytes);
  }
  for (unsigned lane = 0; lane < kLanes; lane++) access.addresses[lane] = 16 * (lane / 2);
  EQUAL(lanesInAPass(access), 16);
}
