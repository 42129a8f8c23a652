// What a timed launch measured.
#pragma once

#include <unordered_map>

#include "machine/code.h"

namespace ptxplus {

using wire::SlotCounters;
using wire::Stall;
using wire::Traffic;

using CountersBySlot = std::unordered_map<const Slot*, SlotCounters>;

struct TimedResult {
  uint64_t launch = 0;  // Launch::id
  wire::Timing timing;
  // They lack the counts of threads, which the grid's executors keep. There are none for PTX.
  CountersBySlot slots;
};

}  // namespace ptxplus
