// A SASS instruction as the issue model sees it. Nothing in this directory needs the simulator.
#pragma once

#include <algorithm>

#include "machine/code.h"

namespace ptxplus::timing {

using Cycle = uint64_t;
constexpr Cycle kNever = UINT64_MAX;

using wire::Control;
using wire::kNoCounter;
using wire::Pipe;

// Whether the simulator has this pipe. The others exist only in this model.
constexpr bool isSimulators(Pipe pipe) { return pipe <= Pipe::memory; }

// The stages that the simulator puts between the issue of an instruction and its pipe, and after the pipe.
constexpr unsigned kStagesBeforePipe = 3;
constexpr unsigned kStagesAfterPipe = 2;

struct Instruction {
  const Slot* slot = nullptr;
  const wire::SlotTiming* facts = nullptr;
  // As the configured GPU has it.
  const wire::Unit* unit = nullptr;
  // Where it lies for the instruction cache.
  uint64_t pc = 0;
  // If not, the scoreboard decides when it issues.
  bool followsControlBits = false;

  const Control& control() const { return facts->control; }
  bool isWarpgroups() const { return facts->warpgroup.passes != 0; }
  // The cycles for which it occupies its pipeline.
  Cycle interval() const {
    const wire::WarpgroupWork& work = facts->warpgroup;
    return isWarpgroups() ? std::max(work.passes * unit->interval, work.sharedCycles) : unit->interval;
  }
  bool hasFixedLatency() const { return control().writeCounter == kNoCounter || unit->ignoresCounters; }
  bool writes(uint32_t name) const { return std::count(facts->writes.begin(), facts->writes.end(), name) != 0; }
  bool dependsOn(const Instruction& producer) const {
    return std::any_of(facts->reads.begin(), facts->reads.end(), [&](uint32_t name) { return producer.writes(name); });
  }
  // It is the first of two that issue in one cycle, on sm_5x and sm_6x.
  bool beginsPair() const { return followsControlBits && control().stall == 0 && !control().yield; }
};

}  // namespace ptxplus::timing
