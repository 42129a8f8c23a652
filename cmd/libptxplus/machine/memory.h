// Finds and checks the bytes that the lanes of a warp access, a whole vector of lanes at a time.
#pragma once

#include <algorithm>

#include "machine/cluster.h"
#include "machine/execution.h"

namespace ptxplus {

inline bool writes(const wire::Access& access) {
  return access.kind != AccessKind::load && access.kind != AccessKind::prefetch;
}

// The address of each lane: two rows, plus an offset.
struct Addresses {
  const Row& low;
  const Row& high;
  int32_t offset;
  bool wide;

  uint64_t of(unsigned lane) const {
    return wide ? (uint64_t{high[lane]} << 32 | low[lane]) + offset : static_cast<uint32_t>(low[lane] + offset);
  }
};

// The address among an operation's operands.
inline Addresses addressesAt(Execution execution, unsigned operand) {
  return {execution.row(operand), execution.row(operand + 1), execution.immediate(), execution.modifiers().access.wide};
}

// Lanes whose bytes all lie in one piece of the host's memory.
struct Span {
  // From the base, for each of its lanes.
  Row offsets;
  uint8_t* base;
  Mask lanes;
  Space space;

  uint8_t* at(unsigned lane) const { return base + offsets[lane]; }
};

// Fills a span with the first of some lanes, and all the others that are like it. It throws if the first would fault.
// It waits for the block's turn if the access needs that, and records the access if the instruction is recorded.
void findSpan(Warp& warp, const wire::Access& access, const Addresses& addresses, Mask lanes, Span& span);

// Does the same, faster, for the commonest access: a valid one to shared memory that is not being recorded.
[[gnu::always_inline]] inline bool findSharedSpan(Warp& warp, const wire::Access& access, const Addresses& addresses,
                                                  Mask lanes, Span& span) {
  if (access.space != Space::shared || addresses.wide || access.inCluster || warp.issue != nullptr) return false;
  const uint32_t size = warp.block.grid.sharedBytes;
  const uint32_t kept = warp.block.grid.sharedOffsetMask;
  const uint32_t misalignment = access.bytes - 1;
  const Row offsets = mapRows([&](Words x) { return (x + addresses.offset) & kept; }, addresses.low);
  const auto isValid = [=](Words offset) { return offset < size && (offset & misalignment) == 0; };
  if ((lanes & ~lanesWhere(isValid, offsets)) != 0) return false;
  assign(span.offsets, offsets, kAllLanes);
  span.base = warp.block.shared();
  span.lanes = lanes;
  span.space = Space::shared;
  return true;
}

// Calls use(span) until all the lanes have been in one. Usually one span has them all.
template <class Use>
[[gnu::always_inline]] inline void eachSpan(Warp& warp, const wire::Access& access, const Addresses& addresses,
                                            Mask lanes, Use use) {
  while (lanes != 0) {
    Span span;
    if (!findSharedSpan(warp, access, addresses, lanes, span)) findSpan(warp, access, addresses, lanes, span);
    use(span);
    lanes &= ~span.lanes;
  }
}

// The host's pointer to what one lane reads, without a record. Local memory has only a word in one piece.
const uint8_t* locate(Warp& warp, Space space, unsigned lane, uint64_t address, unsigned bytes);

// Where the host has the first bytes of a range of global memory, and how many of them lie together there. It adds
// those to the footprint.
Range hostPiece(Warp& warp, wire::Access access, unsigned lane, Range range);

// It throws unless the warp's cluster has such a block, and that is still running.
Block& blockOfRank(Warp& warp, uint64_t rank, unsigned lane);

// The space that a generic address is in.
Space spaceOf(const Grid& grid, uint64_t address);

[[noreturn]] void badAddress(FaultKind kind, unsigned lane, const char* what, uint64_t address);

// Adds some lanes to the footprint, and to the instruction's access of one space if that is being recorded.
template <class AddressOf>
void record(Warp& warp, const wire::Access& access, Space space, Mask lanes, AddressOf addressOf,
            bool isRemote = false) {
  Footprint* footprint = warp.executor->footprint.get();
  if (footprint != nullptr && space == Space::global) {
    footprint->note(warp.executor->instructions, writes(access), access.bytes, LanesOf{lanes}, addressOf);
    footprint->polls = footprint->polls || (access.ordered && !writes(access));
  }
  if (warp.issue == nullptr) return;
  std::vector<Access>& accesses = warp.issue->accesses;
  auto part = std::find_if(accesses.begin(), accesses.end(), [&](const Access& other) {
    return other.space == space && other.kind == access.kind && other.bytes == access.bytes &&
           (other.lanes & lanes) == 0;
  });
  if (part == accesses.end()) part = accesses.insert(part, Access{access});
  part->space = space;
  part->lanes |= lanes;
  part->isRemote = part->isRemote || isRemote;
  for (const unsigned lane : LanesOf{lanes}) part->addresses[lane] = addressOf(lane);
}

}  // namespace ptxplus
