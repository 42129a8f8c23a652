// One launch while it runs. Functional mode and the timing model both run a grid by starting its blocks and stepping
// their warps, in an order of their own.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device.h"
#include "machine/issue.h"
#include "machine/program.h"

namespace ptxplus {

class Block;
class Executor;
class Snapshot;
class Warp;

// The index of a block or a thread, from its number with x fastest.
Dim3 indexIn(Dim3 shape, uint64_t number);

// Such as [3,0,0].
std::string describe(Dim3 index);

// Sees every instruction of a launch, in either mode. One thread then executes all of its blocks.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void issued(const Warp& warp, const Issue& issue) = 0;
  virtual void finished(const Block& block) = 0;
};

class Grid {
 public:
  // The launch's kernel is a ProgramKernel.
  Grid(Launch launched, Host& host, const Properties& properties);
  ~Grid();

  const Launch launch;
  const ProgramKernel& kernel;
  const Properties& properties;
  const Slot& entry;
  const unsigned warpsInBlock;
  const uint32_t sharedBytes;
  // The bits of a shared address that are not the rank of a block.
  const uint32_t sharedOffsetMask;
  const uint32_t stackBytes;
  // The host's own threads may be working on the same words as its atomics.
  const bool sharesMemory;
  // x, y and z of the threads of each warp.
  std::vector<std::array<Row, 3>> threadIndexes;

  // Set by whoever runs the grid. Without a clock, each Executor counts instructions.
  std::function<uint64_t()> clock;
  // Added to the clock that kernels read: the time that launches have taken in the other mode, timed or not.
  uint64_t clockBase = 0;
  Observer* observer = nullptr;
  // Whether its executors keep footprints, and so fill the snapshot if there is one.
  bool leavesFootprints = false;
  std::shared_ptr<Snapshot> snapshot;
  // A replay works on the snapshot, and has no effect on the program.
  bool isReplay = false;
  // What a replay has taken from the heap, to be given back.
  std::vector<uint64_t> borrowed;
  // The kernel has run before without timing, so its code is in the caches.
  bool hasWarmCode = false;
  uint64_t startedBlocks = 0;
  uint64_t finishedBlocks = 0;
  // One for each of the host's threads that may execute it, which makes its own when it first does.
  std::vector<std::unique_ptr<Executor>> executors;
  Executor& executor(unsigned thread);

  // Once there is a fault, every warp of the grid is done.
  bool faulted() const { return faulted_.load(std::memory_order_acquire); }
  std::optional<Fault> fault() const { return faulted() ? fault_ : std::nullopt; }
  void raise(Fault fault);

  // A constant bank's addresses, and where its bytes are.
  Range bank(unsigned index) const;
  uint8_t* bankBytes(unsigned index);

  // Calls use(host), one thread at a time.
  template <class Use>
  auto withHost(Use use) {
    const std::lock_guard lock(hostMutex_);
    return use(host_);
  }

 private:
  uint64_t driverValue(const wire::DriverWord& word) const;

  Host& host_;
  std::mutex hostMutex_;
  std::vector<uint8_t> bank0_;
  std::atomic<bool> faulted_{false};
  std::optional<Fault> fault_;
};

}  // namespace ptxplus
