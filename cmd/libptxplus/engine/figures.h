// What a timed launch measured.
#pragma once

#include <unordered_map>

#include "machine/code.h"

namespace ptxplus {

using wire::SlotCounters;
using wire::Stall;
using wire::Traffic;

struct TimedResult {
  uint64_t launch = 0;  // Launch::id
  wire::Timing timing;
  // Without the instructions, which the grid's executors count. It is empty for PTX.
  std::unordered_map<const Slot*, SlotCounters> slots;
};

}  // namespace ptxplus
