// What one executed SASS instruction did, as far as the timing model and traces need to know.
#pragma once

#include <optional>
#include <vector>

#include "device.h"
#include "machine/code.h"

namespace ptxplus {

using wire::AccessKind;
using wire::CachePolicy;
using wire::Space;
using wire::WaitKind;

// Its space is never generic: a generic instruction makes one access for each space that its lanes reach.
struct Access : wire::Access {
  Mask lanes = 0;
  // Some of them reach the shared memory of another block.
  bool isRemote = false;
  // Shared and local addresses count from the start of the block's or the thread's own memory. A constant one has its
  // bank in bits 16 and up.
  Values addresses{};
};

struct Wait {
  WaitKind kind = WaitKind::fence;
  uint32_t counter = 0;
  uint32_t amount = 0;
  uint32_t mask = 0;
  // The byte whose kPhaseBit is to change.
  const uint8_t* phase = nullptr;
};

constexpr uint8_t kPhaseBit = 0x80;

// A copy whose bytes have moved, and whose barriers have yet to be told.
struct BulkCopy {
  wire::Route route = wire::Route::load;
  bool reduces = false;
  // What it has touched of global memory.
  std::vector<Range> ranges;
  std::vector<uint8_t*> barriers;
  uint32_t bytes = 0;
};

struct Issue {
  const Slot* slot = nullptr;
  Mask active = 0;
  // The active lanes that passed the guard.
  Mask passed = 0;
  bool diverged = false;
  std::vector<Access> accesses;
  std::optional<Wait> wait;
  std::optional<BulkCopy> copy;

  // Keeps the room for accesses.
  void restart(const Slot& next, Mask lanes) {
    slot = &next;
    active = lanes;
    passed = 0;
    diverged = false;
    accesses.clear();
    wait.reset();
    copy.reset();
  }
};

// Thrown by an operation. The warp adds where it happened.
struct LaneFault {
  FaultKind kind;
  unsigned lane;
  std::string what;
};

}  // namespace ptxplus
