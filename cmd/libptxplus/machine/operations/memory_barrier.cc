// Barriers that a warp tests until they have changed their phase: mbarriers, and the cluster's.
#include "machine/memory_barrier.h"

#include "machine/memory.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

void awaitPhase(Warp& warp, const uint8_t* phase) {
  warp.rest();
  if (warp.issue != nullptr) warp.issue->wait = Wait{WaitKind::phase, 0, 0, 0, phase};
}

}  // namespace

void arriveInMemory(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  eachSpan(e.warp, how.access, addressesAt(e, 2), e.lanes(), [&](const Span& span) {
    for (const unsigned lane : LanesOf{span.lanes}) {
      const uint64_t old = arriveAt(e.warp.block.cluster, span.at(lane), how, e.row(4)[lane], e.row(5)[lane]);
      e.result(0)[lane] = old;
      e.result(1)[lane] = old >> 32;
    }
  });
}

// The operand has the awaited phase in its highest bit, as the barrier's high word does.
void tryWait(Execution e) {
  Mask passed = 0;
  const uint8_t* awaited = nullptr;
  eachSpan(e.warp, e.modifiers().access, addressesAt(e, 1), e.lanes(), [&](const Span& span) {
    for (const unsigned lane : LanesOf{span.lanes}) {
      const uint8_t* phase = span.at(lane) + sizeof(uint64_t) - 1;
      if (((*phase ^ e.row(3)[lane] >> 24) & kPhaseBit) != 0) {
        passed |= Mask{1} << lane;
      } else {
        awaited = phase;
      }
    }
  });
  if (passed == 0) awaitPhase(e.warp, awaited);
  e.writeMask(0, passed);
}

void arriveInCluster(Execution e) {
  e.warp.atClusterBarrier |= e.lanes();
  e.warp.block.cluster.openBarrierIfComplete();
}

// Lanes that have to wait branch back to this instruction. The warp rests only once all of its lanes have arrived.
void awaitCluster(Execution e) {
  Warp& warp = e.warp;
  Cluster& cluster = warp.block.cluster;
  if ((e.lanes() & warp.atClusterBarrier) != 0) cluster.openBarrierIfComplete();
  if ((e.lanes() & warp.atClusterBarrier) == 0) return;
  branch(e);
  if ((warp.paths.live() & ~warp.atClusterBarrier) != 0) {
    warp.paths.yield();
  } else {
    awaitPhase(warp, &cluster.barrierPhase);
  }
}

}  // namespace ptxplus::operations
