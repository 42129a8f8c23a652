// The functions that a driver links into a kernel. Each waits for its block's turn, so that what they print and the
// addresses that they give are the same in every run.
#include "machine/block.h"
#include "machine/memory.h"
#include "machine/operations/operations.h"
#include "machine/printf.h"

namespace ptxplus::operations {
namespace {

Grid& gridInTurn(Execution e) {
  e.warp.executor->awaitTurn();
  return e.warp.block.grid;
}

ReadByte readerOf(Execution e, unsigned lane) {
  return [e, lane](uint64_t address) { return *locate(e.warp, Space::generic, lane, address, 1); };
}

}  // namespace

// It gives the number of arguments, or -1 without a format.
void print(Execution e) {
  Grid& grid = gridInTurn(e);
  Row results = filled(UINT32_MAX);
  for (const unsigned lane : LanesOf{e.lanes()}) {
    if (e.wide(1, lane) == 0) continue;
    const Formatted formatted = formatMessage(readerOf(e, lane), e.wide(1, lane), e.wide(3, lane));
    if (!grid.isReplay) grid.withHost([&](Host& host) { host.print(formatted.text); });
    results[lane] = formatted.arguments;
  }
  e.write(0, results);
}

void failAssertion(Execution e) {
  Grid& grid = gridInTurn(e);
  for (const unsigned lane : LanesOf{e.lanes()}) {
    const auto text = [&](unsigned operand) { return readString(readerOf(e, lane), e.wide(operand, lane)); };
    const Dim3 thread = indexIn(grid.launch.block, e.warp.number * kLanes + lane);
    const std::string message = text(2) + ":" + std::to_string(e.wide(4, lane)) + ": " + text(6) +
                                ": block: " + describe(e.warp.block.index) + ", thread: " + describe(thread) +
                                " Assertion `" + text(0) + "` failed.\n";
    if (!grid.isReplay) grid.withHost([&](Host& host) { host.printError(message); });
  }
  throw LaneFault{FaultKind::assertion, firstOf(e.lanes()), "a failed assertion"};
}

void allocate(Execution e) {
  Grid& grid = gridInTurn(e);
  e.computeEachLane([&](unsigned lane) {
    const uint64_t address = grid.withHost([&](Host& host) { return host.heapAllocate(e.wide(2, lane)); });
    if (grid.isReplay && address != 0) grid.borrowed.push_back(address);
    return address;
  });
}

void release(Execution e) {
  Grid& grid = gridInTurn(e);
  if (grid.isReplay) return;
  for (const unsigned lane : LanesOf{e.lanes()}) {
    const uint64_t pointer = e.wide(0, lane);
    if (pointer != 0 && !grid.withHost([pointer](Host& host) { return host.heapFree(pointer); })) {
      throw LaneFault{FaultKind::illegalAddress, lane, "a free of what malloc did not give"};
    }
  }
}

}  // namespace ptxplus::operations
