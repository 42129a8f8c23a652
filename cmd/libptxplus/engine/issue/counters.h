// A warp's six dependence counters. An instruction raises one until it has read its sources or written its result.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/issue/instruction.h"

namespace ptxplus::timing {

class DependenceCounters {
 public:
  enum class Until : uint8_t {
    read,
    written,
    // Every earlier cp.async of the warp has ended.
    copied,
    // Every earlier bulk store of the warp has ended.
    stored,
  };

  struct Hold {
    unsigned instruction;  // warp_inst_t::get_uid
    uint8_t counter;
    Until until;
    // The memory system decides when it ends, though not before `earliest`.
    bool onMemory;
    Cycle earliest;
    Cycle end;
  };

  // When the counters of a mask are all 0. Either may be kNever.
  struct Ends {
    Cycle memory = 0;
    Cycle other = 0;
  };

  void clear() { holds_.clear(); }

  void raise(const Hold& hold) {
    if (hold.counter != kNoCounter) holds_.push_back(hold);
  }

  // Ends the holds of one kind that the instructions from `first` to `last` have.
  void lower(Until until, unsigned first, unsigned last, Cycle cycle) {
    for (Hold& hold : holds_) {
      const bool chosen = hold.instruction - first <= last - first;
      if (chosen && hold.until == until && hold.end == kNever) hold.end = std::max(cycle, hold.earliest);
    }
  }

  void forgetEnded(Cycle now) {
    const auto ended = [now](const Hold& hold) { return hold.end <= now; };
    holds_.erase(std::remove_if(holds_.begin(), holds_.end(), ended), holds_.end());
  }

  Ends zeroAt(unsigned mask) const {
    Ends ends;
    for (const Hold& hold : holds_) {
      if ((mask >> hold.counter & 1) == 0) continue;
      Cycle& end = hold.onMemory ? ends.memory : ends.other;
      end = std::max(end, hold.end);
    }
    return ends;
  }

  // When all but the latest `amount` holds of a counter have ended. A GPU ends them in order.
  Cycle atMostAt(unsigned counter, unsigned amount) const {
    Cycle end = 0;
    unsigned seen = 0;
    for (auto hold = holds_.rbegin(); hold != holds_.rend(); ++hold) {
      if (hold->counter == counter && ++seen > amount) end = std::max(end, hold->end);
    }
    return end;
  }

 private:
  std::vector<Hold> holds_;
};

}  // namespace ptxplus::timing
