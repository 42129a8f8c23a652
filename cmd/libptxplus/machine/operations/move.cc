// Moves, special registers, and logic on masks.
#include "machine/block.h"
#include "machine/operations/operations.h"

namespace ptxplus::operations {
namespace {

uint64_t clockOf(const Warp& warp) {
  const Grid& grid = warp.block.grid;
  return grid.clockBase + (grid.clock ? grid.clock() : warp.executor->cycles());
}

uint64_t nanosecondsOf(const Warp& warp) {
  return static_cast<uint64_t>(__uint128_t{clockOf(warp)} * 1'000'000 / warp.block.grid.properties.clockKHz);
}

// The value of a special register that is the same in every lane.
uint32_t specialValue(const Warp& warp, wire::Special special) {
  using wire::Special;
  const Block& block = warp.block;
  switch (special) {
    case Special::blockX:
      return block.index.x;
    case Special::blockY:
      return block.index.y;
    case Special::blockZ:
      return block.index.z;
    case Special::warp:
      return block.firstWarp + warp.number;
    case Special::warps:
      return block.grid.properties.threadsPerMultiprocessor / kLanes;
    case Special::multiprocessor:
      return block.multiprocessor;
    case Special::multiprocessors:
      return block.grid.properties.multiprocessors;
    case Special::clockLow:
      return clockOf(warp);
    case Special::clockHigh:
      return clockOf(warp) >> 32;
    case Special::nanosecondsLow:
      return nanosecondsOf(warp);
    case Special::nanosecondsHigh:
      return nanosecondsOf(warp) >> 32;
    case Special::sharedBytes:
      return block.grid.sharedBytes;
    case Special::rank:
      return block.rank;
    default:
      return warp.barrierResult;
  }
}

}  // namespace

void move(Execution e) {
  e.compute<1>([](Words a) { return a; });
}

void broadcast(Execution e) { assign(e.result(0), filled(e.first(1)), kAllLanes); }

void select(Execution e) { e.write(0, chosen(e.mask(3), e.row(1), e.row(2))); }

void readSpecial(Execution e) {
  const auto special = static_cast<wire::Special>(e.immediate());
  if (special <= wire::Special::threadZ) {
    return e.write(0, e.warp.block.grid.threadIndexes[e.warp.number][e.immediate()]);
  }
  if (special == wire::Special::lane) return e.write(0, laneNumbers());
  e.write(0, filled(specialValue(e.warp, special)));
}

void maskAnd(Execution e) { e.writeMask(0, e.mask(1) & e.mask(2)); }

void maskXor(Execution e) { e.writeMask(0, e.mask(1) ^ e.mask(2)); }

void maskSelect(Execution e) { e.writeMask(0, (e.mask(1) & e.mask(3)) | (e.mask(2) & ~e.mask(3))); }

void maskBroadcast(Execution e) {
  const bool holds = (e.mask(1) >> firstOf(e.lanes()) & 1) != 0;
  e.warp.lanes = kAllLanes;
  e.writeMask(0, holds ? kAllLanes : 0);
}

}  // namespace ptxplus::operations
