// A multiprocessor's caches of instructions and of constant operands. Only their first misses are modelled, because
// they are large beside most kernels.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/issue/instruction.h"

namespace ptxplus::timing {

class FrontCaches {
 public:
  FrontCaches(unsigned codeLatency, unsigned constantLatency)
      : codeLatency_(codeLatency), constantLatency_(constantLatency) {}

  // The first cycle in which an instruction and its constant are there, if a warp wants them now.
  Cycle arrival(const Instruction& instruction, bool hasWarmCode, Cycle now) {
    if (codeLatency_ == 0 && constantLatency_ == 0) return now;
    const uint64_t line = instruction.pc / kCodeLineBytes;
    const auto [code, isNew] = code_.try_emplace(line, now);
    // The line after each one is prefetched.
    if (isNew && !hasWarmCode && code_.count(line - 1) == 0) {
      code->second += codeLatency_;
      codeMissCycles_ += codeLatency_;
    }
    const Cycle fetched = std::max(now, code->second);
    const uint32_t constantLine = instruction.facts->constantLine;
    if (constantLine == 0) return fetched;
    return std::max(fetched, constants_.try_emplace(constantLine, fetched + constantLatency_).first->second);
  }

  // What misses of code have cost since the last call.
  unsigned takeCodeMissCycles() { return std::exchange(codeMissCycles_, 0); }

  // Each launch has constants of its own.
  void dropConstants() { constants_.clear(); }
  void dropCode() { code_.clear(); }

 private:
  static constexpr unsigned kCodeLineBytes = 128;

  unsigned codeLatency_;
  unsigned constantLatency_;
  unsigned codeMissCycles_ = 0;
  // When each line arrives.
  std::unordered_map<uint64_t, Cycle> code_;
  std::unordered_map<uint32_t, Cycle> constants_;
};

}  // namespace ptxplus::timing
