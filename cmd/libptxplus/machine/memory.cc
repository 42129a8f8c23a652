#include "machine/memory.h"

#include <sstream>

#include "machine/block.h"

namespace ptxplus {
namespace {

// Addresses that are all valid, as the instruction gives them.
struct Window {
  Range range;
  Space space;
  // What to subtract to get an address within the space.
  uint64_t origin;
  // Where that space's address 0 is in the host's memory.
  uintptr_t host;
};

bool isAtomic(const wire::Access& access) {
  return access.kind == AccessKind::atomic || access.kind == AccessKind::reduction;
}

// Leaves out what the block's deferred atomics are still to change, or has those take effect first.
Range avoidingDeferred(Executor& executor, Range range, uint64_t address, unsigned bytes) {
  const Range deferred = executor.deferredReach();
  const uint64_t deferredEnd = deferred.start + deferred.size;
  const uint64_t end = range.start + range.size;
  if (address + bytes <= deferred.start) return {range.start, std::min(end, deferred.start) - range.start};
  if (address >= deferredEnd) return {std::max(range.start, deferredEnd), end - std::max(range.start, deferredEnd)};
  executor.awaitTurn();
  return range;
}

Window sharedWindow(Warp& warp, const wire::Access& access, uint64_t origin, unsigned lane, uint64_t address) {
  Block* block = &warp.block;
  if (block->cluster.blocks.size() > 1) {
    const uint64_t rank = (address - origin) >> kRankShift;
    origin += rank << kRankShift;
    if (access.inCluster || access.space == Space::generic) block = &blockOfRank(warp, rank, lane);
  }
  const Range range{origin, block->grid.sharedBytes};
  if (!range.holds(address, access.bytes)) {
    badAddress(FaultKind::illegalAddress, lane, "the illegal shared address", address - origin);
  }
  return {range, Space::shared, origin, reinterpret_cast<uintptr_t>(block->shared())};
}

Window localWindow(Warp& warp, const wire::Access& access, uint64_t origin, unsigned lane, uint64_t address) {
  if (isAtomic(access)) throw LaneFault{FaultKind::invalidAddressSpace, lane, "an atomic operation on local memory"};
  const uint32_t size = warp.block.grid.stackBytes;
  if (!Range{origin, size}.holds(address, access.bytes)) {
    badAddress(FaultKind::illegalAddress, lane, "a stack overflow or the illegal local address", address - origin);
  }
  const uint32_t bottom = warp.growStack(address - origin);
  return {{origin + bottom, size - bottom}, Space::local, origin, reinterpret_cast<uintptr_t>(warp.stack())};
}

// What a global or generic address reaches if that is not global memory.
Window otherWindow(Warp& warp, const wire::Access& access, unsigned lane, uint64_t address) {
  Grid& grid = warp.block.grid;
  const Program& program = grid.kernel.program;
  const Space space = spaceOf(grid, address);
  // The parameters have a generic address, and reading through it is a global load.
  if (space == Space::constant) {
    const Range bank = grid.bank(0);
    if (writes(access)) {
      badAddress(FaultKind::illegalAddress, lane, "a write to the parameter at", address - bank.start);
    }
    if (bank.holds(address, access.bytes)) {
      return {bank, space, bank.start, reinterpret_cast<uintptr_t>(grid.bankBytes(0))};
    }
  } else if (access.space == Space::generic && space == Space::shared) {
    return sharedWindow(warp, access, program.table.sharedWindow, lane, address);
  } else if (access.space == Space::generic && space == Space::local) {
    return localWindow(warp, access, program.table.localWindow, lane, address);
  }
  badAddress(FaultKind::illegalAddress, lane, "the illegal address", address);
}

Window replayWindow(Snapshot& snapshot, Range mapped, uint64_t address, bool isWrite) {
  const uint64_t page = address - address % Snapshot::kPageBytes;
  const uint64_t start = std::max(page, mapped.start);
  const uint64_t end = std::min(page + Snapshot::kPageBytes, mapped.start + mapped.size);
  return {{start, end - start}, Space::global, 0, snapshot.place(page / Snapshot::kPageBytes, isWrite) - page};
}

[[gnu::always_inline]] inline Window windowAround(Warp& warp, const wire::Access& access, unsigned lane,
                                                  uint64_t address) {
  if ((address & (access.bytes - 1)) != 0) {
    badAddress(FaultKind::misalignedAddress, lane, "the misaligned address", address);
  }
  if (access.space == Space::shared) return sharedWindow(warp, access, 0, lane, address);
  if (access.space == Space::local) return localWindow(warp, access, 0, lane, address);
  Executor& executor = *warp.executor;
  const bool isElsewhere = access.space == Space::generic && spaceOf(executor.grid, address) != Space::global;
  Range range = isElsewhere ? Range{} : executor.mapping(address);
  if (!range.holds(address, access.bytes)) return otherWindow(warp, access, lane, address);
  if (access.ordered) {
    executor.awaitTurn();
  } else if (executor.deferredReach().size != 0 && !isAtomic(access)) {
    range = avoidingDeferred(executor, range, address, access.bytes);
  }
  return executor.grid.isReplay ? replayWindow(*executor.grid.snapshot, range, address, writes(access))
                                : Window{range, Space::global, 0, 0};
}

// Where a lane's byte of local memory is. Each word of the stack is a row.
Words interleaved(Words offset, Words lane) { return offset / 4 * uint32_t{sizeof(Row)} + lane * 4 + offset % 4; }

}  // namespace

void badAddress(FaultKind kind, unsigned lane, const char* what, uint64_t address) {
  std::ostringstream message;
  message << what << " 0x" << std::hex << address;
  throw LaneFault{kind, lane, message.str()};
}

Space spaceOf(const Grid& grid, uint64_t address) {
  const Range blocks{grid.kernel.program.table.sharedWindow, kWindowBytes * grid.launch.cluster.count()};
  if (blocks.holds(address, 1)) return Space::shared;
  if (grid.kernel.program.localWindow().holds(address, 1)) return Space::local;
  return grid.bank(0).holds(address, 1) ? Space::constant : Space::global;
}

void findSpan(Warp& warp, const wire::Access& access, const Addresses& addresses, Mask lanes, Span& span) {
  const unsigned lane = firstOf(lanes);
  const uint64_t address = addresses.of(lane);
  const Window window = windowAround(warp, access, lane, address);

  // The part of the window that has the first lane's high word, so that 32 bits tell the rest.
  const uint32_t low = addresses.low[lane] + (addresses.wide ? 0 : addresses.offset);
  const uint64_t below = std::min<uint64_t>(address - window.range.start, low);
  const uint64_t above = std::min<uint64_t>(window.range.start + window.range.size - access.bytes - address, ~low);
  const uint32_t lowest = addresses.low[lane] - below;
  const uint32_t extent = below + above;
  const uint32_t high = addresses.high[lane];
  const uint32_t firstLow = addresses.low[lane];
  const uint32_t misalignment = access.bytes - 1;
  const auto isLikeFirst = [=](Words x, Words y) {
    return x - lowest <= extent && (((x - firstLow) & misalignment) | (y ^ high)) == 0;
  };
  span.lanes = lanes & lanesWhere(isLikeFirst, addresses.low, addresses.high);
  span.space = window.space;

  const uint64_t start = address - below - window.origin;
  const Row offsets = mapRows([lowest](Words x) { return x - lowest; }, addresses.low);
  if (window.space == Space::local) {
    const auto place = [start](Words offset, Words each) {
      return interleaved(offset + static_cast<uint32_t>(start), each);
    };
    assign(span.offsets, mapRows(place, offsets, laneNumbers()), kAllLanes);
    span.base = bytesAt(window.host);
  } else {
    assign(span.offsets, offsets, kAllLanes);
    span.base = bytesAt(window.host + start);
  }
  const bool isRemote = window.space == Space::shared && bytesAt(window.host) != warp.block.shared();
  const auto addressOf = [&](unsigned each) { return addresses.of(each) - window.origin; };
  record(warp, access, window.space, span.lanes, addressOf, isRemote);
}

Block& blockOfRank(Warp& warp, uint64_t rank, unsigned lane) {
  const auto& blocks = warp.block.cluster.blocks;
  if (rank < blocks.size() && !blocks[rank]->finished()) return *blocks[rank];
  const char* problem = rank < blocks.size() ? ", which has exited" : ", which the cluster does not have";
  throw LaneFault{FaultKind::illegalAddress, lane,
                  "the shared memory of the block of rank " + std::to_string(rank) + problem};
}

Range hostPiece(Warp& warp, wire::Access access, unsigned lane, Range range) {
  access.bytes = 1;
  const Window window = windowAround(warp, access, lane, range.start);
  const uint64_t end = std::min(range.start + range.size, window.range.start + window.range.size);
  if (Footprint* footprint = warp.executor->footprint.get()) {
    for (uint64_t sector = range.start - range.start % kSectorBytes; sector < end; sector += kSectorBytes) {
      footprint->note(warp.executor->instructions, writes(access), kSectorBytes, LanesOf{1},
                      [sector](unsigned) { return sector; });
    }
  }
  return {window.host + range.start - window.origin, end - range.start};
}

const uint8_t* locate(Warp& warp, Space space, unsigned lane, uint64_t address, unsigned bytes) {
  wire::Access access;
  access.space = space;
  access.bytes = bytes;
  const Window window = windowAround(warp, access, lane, address);
  const uint64_t place = address - window.origin;
  return bytesAt(window.host + (window.space == Space::local ? interleaved(splat(place), splat(lane))[0] : place));
}

}  // namespace ptxplus
