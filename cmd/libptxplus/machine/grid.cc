#include "machine/grid.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "arithmetic/format.h"
#include "machine/executor.h"
#include "occupancy.h"

namespace ptxplus {
namespace {

using occupancy::roundUp;

// Shared memory is handed out in pieces of this size, so a GPU does not notice a smaller overrun.
constexpr uint32_t kSharedGranule = 256;
constexpr uint32_t kStackAlignment = 16;

const Slot& entryOf(const ProgramKernel& kernel) {
  const Slot* first = kernel.functionAt(kernel.address).slotAt(kernel.address, kernel.program.table.instructionBytes);
  if (first == nullptr) fail("kernel " + kernel.name + " has no instruction at its start");
  return *first;
}

// The code multiplies a block's index by it and rounds down, so it must not be too small.
uint32_t reciprocalOf(uint32_t size) {
  float reciprocal = 1.0F / static_cast<float>(size);
  if (double{reciprocal} * size < 1) reciprocal = std::nextafter(reciprocal, 1.0F);
  return arithmetic::bitCast<uint32_t>(reciprocal);
}

}  // namespace

Dim3 indexIn(Dim3 shape, uint64_t number) {
  return {static_cast<uint32_t>(number % shape.x), static_cast<uint32_t>(number / shape.x % shape.y),
          static_cast<uint32_t>(number / shape.x / shape.y)};
}

std::string describe(Dim3 index) {
  return "[" + std::to_string(index.x) + "," + std::to_string(index.y) + "," + std::to_string(index.z) + "]";
}

Grid::Grid(Launch launched, Host& host, const Properties& properties)
    : launch(std::move(launched)),
      kernel(static_cast<const ProgramKernel&>(*launch.kernel)),
      properties(properties),
      entry(entryOf(kernel)),
      warpsInBlock(roundUp(launch.block.count(), kLanes) / kLanes),
      sharedBytes(roundUp(kernel.sharedBytes + launch.dynamicSharedBytes, kSharedGranule) +
                  kernel.program.table.reservedShared),
      sharedOffsetMask(launch.cluster.count() > 1 ? kWindowBytes - 1 : UINT32_MAX),
      stackBytes(roundUp(std::max(kernel.localBytes, launch.stackBytes), kStackAlignment)),
      sharesMemory(host.sharesMemory()),
      threadIndexes(warpsInBlock),
      executors(1),
      host_(host),
      bank0_(kernel.bank0Bytes) {
  for (const wire::DriverWord& word : kernel.program.table.driverWords) {
    const uint32_t value = (driverValue(word) + word.addend) >> word.shift;
    if (word.offset + sizeof value <= kernel.parameterBase) std::memcpy(&bank0_[word.offset], &value, sizeof value);
  }
  std::copy(launch.parameters.begin(), launch.parameters.end(), bank0_.begin() + kernel.parameterBase);
  for (unsigned thread = 0; thread < warpsInBlock * kLanes; thread++) {
    const Dim3 index = indexIn(launch.block, thread);
    std::array<Row, 3>& rows = threadIndexes[thread / kLanes];
    rows[0][thread % kLanes] = index.x;
    rows[1][thread % kLanes] = index.y;
    rows[2][thread % kLanes] = index.z;
  }
}

Grid::~Grid() {
  for (const uint64_t address : borrowed) host_.heapFree(address);
}

Executor& Grid::executor(unsigned thread) {
  if (!executors[thread]) executors[thread] = std::make_unique<Executor>(*this);
  return *executors[thread];
}

uint64_t Grid::driverValue(const wire::DriverWord& word) const {
  using Value = wire::DriverValue;
  switch (word.value) {
    case Value::zero:
      break;
    case Value::blockX:
      return launch.block.x;
    case Value::blockY:
      return launch.block.y;
    case Value::blockZ:
      return launch.block.z;
    case Value::gridX:
      return launch.grid.x;
    case Value::gridY:
      return launch.grid.y;
    case Value::gridZ:
      return launch.grid.z;
    case Value::launch:
      return launch.id;
    case Value::multiprocessors:
      return properties.multiprocessors;
    case Value::stackBytes:
      return stackBytes;
    case Value::dynamicShared:
      return launch.dynamicSharedBytes;
    case Value::reservedSharedStart:
      return kernel.sharedBase > 0 ? 0 : sharedBytes - kernel.program.table.reservedShared;
    case Value::gridWorkspace:
      return launch.gridWorkspace;
    case Value::bank0:
      return bank(0).start;
    case Value::bank0Size:
      return bank(0).size;
    case Value::bank0End:
      return bank(0).start + bank(0).size;
    case Value::bank3:
      return bank(3).start;
    case Value::parameters:
      return bank(0).start + kernel.parameterBase;
    case Value::isExplicitCluster:
      return launch.hasExplicitCluster ? 1 : 0;
    case Value::clusterBlocks:
      return launch.cluster.count();
    case Value::cluster:
      return launch.cluster.along(word.axis);
    case Value::perCluster:
      return reciprocalOf(launch.cluster.along(word.axis));
    case Value::clusters:
      return launch.grid.along(word.axis) / launch.cluster.along(word.axis);
  }
  return 0;
}

void Grid::raise(Fault fault) {
  fault_ = std::move(fault);
  faulted_.store(true, std::memory_order_release);
}

// Bank 0 has an address that no memory of the host's can have, and that is the same in every run.
Range Grid::bank(unsigned index) const {
  // It lies below all device memory, because with -G, ptxas 12.8 checks only half of an address against its start.
  constexpr uint64_t kBank0Address = uint64_t{1} << 40;
  return index == 0 ? Range{kBank0Address, bank0_.size()} : kernel.bankRanges[index];
}

uint8_t* Grid::bankBytes(unsigned index) { return index == 0 ? bank0_.data() : bytesAt(bank(index).start); }

}  // namespace ptxplus
