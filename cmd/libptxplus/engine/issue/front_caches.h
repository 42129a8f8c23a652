// A multiprocessor's caches of instructions and of constant operands. Only their first misses are modelled: they are
// large beside most kernels, and the next level has what a launch needs.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "engine/issue/instruction.h"

namespace ptxplus::timing {

class FrontCaches {
 public:
  explicit FrontCaches(unsigned missLatency) : missLatency_(missLatency) {}

  // The first cycle in which an instruction and its constant are there, if a warp wants them now.
  Cycle arrival(const Instruction& instruction, bool hasWarmCode, Cycle now) {
    if (missLatency_ == 0) return now;
    const uint64_t line = instruction.pc / kCodeLineBytes;
    const auto [code, isNew] = code_.try_emplace(line, now);
    // The line after each one is prefetched.
    if (isNew && !hasWarmCode && code_.count(line - 1) == 0) code->second += missLatency_;
    const Cycle fetched = std::max(now, code->second);
    const uint32_t constantLine = instruction.facts->constantLine;
    if (constantLine == 0) return fetched;
    return std::max(fetched, constants_.try_emplace(constantLine, fetched + missLatency_).first->second);
  }

  // Each launch has constants of its own.
  void dropConstants() { constants_.clear(); }
  void dropCode() { code_.clear(); }

 private:
  static constexpr unsigned kCodeLineBytes = 128;

  unsigned missLatency_;
  // When each line arrives.
  std::unordered_map<uint64_t, Cycle> code_;
  std::unordered_map<uint32_t, Cycle> constants_;
};

}  // namespace ptxplus::timing
