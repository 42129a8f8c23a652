// Instructions in which the lanes of a warp see each other's operands.
#include "machine/operations/operations.h"
#include "machine/reduction.h"

namespace ptxplus::operations {
namespace {

// Calls use(lanes, low, high) with what the lanes that have come together bring, unless some have yet to come.
template <class Use>
[[gnu::always_inline]] inline void exchange(Execution e, const Row& low, const Row& high, Use use) {
  Convergence& paths = e.warp.paths;
  if (!paths.isCollective()) return use(e.lanes(), low, high);
  // The instructions of a collective path are executed one at a time, and so are recorded.
  const std::optional<Exchange> all = paths.exchange(e.lanes(), low, high, *e.warp.issue->slot);
  if (all) use(all->lanes, all->low, all->high);
}

// As in the PTX manual: `bounds` has the last lane in its low byte, and a mask of the segment's bits above. It gives -1
// for a lane that is out of range.
Ints sourceLanes(wire::Shuffle mode, Ints lane, Ints operand, Ints bounds) {
  const Ints segment = bounds >> 8 & 31;
  const Ints first = lane & segment;
  const Ints limit = first | (bounds & 31 & ~segment);
  operand &= 31;
  if (mode == wire::Shuffle::up) return (lane - operand) | (lane - operand < limit);
  Ints source = first | (operand & ~segment);
  if (mode == wire::Shuffle::down) source = lane + operand;
  if (mode == wire::Shuffle::butterfly) source = lane ^ operand;
  return source | (source > limit);
}

// CUDA leaves undefined what a lane gets from one that takes no part, but NVIDIA's own reduction sample needs a 0.
[[gnu::always_inline]] inline Row gathered(const Row& values, Mask present, const Row& sources) {
  Row offered;
  assign(offered, chosen(present, values, filled(0)), kAllLanes);
  return mapRows([&](Words lanes) { return pickedFrom(offered.vectors, lanes); }, sources);
}

}  // namespace

void shuffle(Execution e) {
  exchange(e, e.row(3), e.row(4), [e](Mask present, const Row& low, const Row& high) {
    const auto mode = static_cast<wire::Shuffle>(e.immediate());
    const auto find = [mode](Words lane, Words operand, Words bounds) {
      return sourceLanes(mode, Ints(lane), Ints(operand), Ints(bounds));
    };
    const Row found = mapRows(find, laneNumbers(), e.row(5), e.row(6));
    const Row sources =
        mapRows([](Words source, Words lane) { return Ints(source) < 0 ? lane : source; }, found, laneNumbers());
    const Row result = gathered(low, present, sources);
    if (e.modifiers().access.wide) e.write(1, gathered(high, present, sources));
    e.write(0, result);
    e.writeMask(2, ~lanesWhere([](Words source) { return source; }, found));
  });
}

void vote(Execution e) {
  const Row votes = spread(e.mask(2));
  exchange(e, votes, votes, [e](Mask present, const Row& all, const Row&) {
    const auto mode = static_cast<wire::Vote>(e.immediate());
    const Mask ballot = present & lanesWhere([](Words holds) { return holds; }, all);
    const bool passes =
        mode == wire::Vote::any ? ballot != 0 : ballot == present || (mode == wire::Vote::uniform && ballot == 0);
    e.write(0, filled(ballot));
    e.writeMask(1, passes ? kAllLanes : 0);
  });
}

void match(Execution e) {
  exchange(e, e.row(2), e.row(3), [e](Mask present, const Row& low, const Row& high) {
    Row peers{};
    eachDistinct(low, present, [&](uint32_t, Mask sameLow) {
      eachDistinct(high, sameLow, [&](uint32_t, Mask same) { assign(peers, filled(same), same); });
    });
    const bool agree = peers[firstOf(e.lanes())] == present;
    e.write(0, e.immediate() != 0 && !agree ? Row{} : peers);
    e.writeMask(1, agree ? kAllLanes : 0);
  });
}

void reduceWarp(Execution e) {
  exchange(e, e.row(1), e.row(1), [e](Mask present, const Row& values, const Row&) {
    uint32_t total = values[firstOf(present)];
    std::array<Update, kLanes> updates;
    size_t count = 0;
    for (const unsigned lane : LanesOf{present & (present - 1)}) {
      updates[count++] = {reinterpret_cast<uint8_t*>(&total), values[lane]};
    }
    applyUpdates(e.modifiers(), updates.data(), count, false);
    e.write(0, filled(total));
  });
}

void elect(Execution e) {
  exchange(e, Row{}, Row{}, [e](Mask present, const Row&, const Row&) {
    e.write(0, filled(firstOf(present)));
    e.writeMask(1, Mask{1} << firstOf(present));
  });
}

}  // namespace ptxplus::operations
