// What the booted simulator offers the engine. A process has at most one of each.
#pragma once

#include "engine/runner.h"

namespace ptxplus {

enum class TimingMode : uint8_t {
  // SASS issues as its control bits say, with the latencies and rates that the PTXPlus states.
  controlBits,
  // SASS issues as the simulator's scoreboard allows, with the configuration's latencies and rates.
  scoreboard,
  // The simulator runs PTX by itself, and is only watched.
  ptx,
};

std::unique_ptr<TimedScheduler> makeTimedScheduler(Host& host, const wire::Settings& settings);
// It is compiled only for a run that needs it.
[[gnu::weak]] std::unique_ptr<Runner> makePtxRunner(Host& host);

}  // namespace ptxplus
