#include "gpgpusim/timing/units.h"

#include <algorithm>
#include <stdexcept>

#include "gpgpusim/timing/launch.h"

namespace ptxplus::timing {
namespace {

// The simulator's result buses can be reserved no further ahead.
constexpr unsigned kLongestInPipeline = 511;

// A kind of work, as the -ptx_opcode options tell them apart.
struct Work {
  char* cuda_sim::*latencies;
  char* cuda_sim::*intervals;
  // The place in those options' lists.
  unsigned column;
};

constexpr unsigned kAddColumn = 0;
constexpr unsigned kMultiplyAddColumn = 3;

// In the order of wire::Work.
constexpr std::array<Work, 8> kWorks = {{
    {&cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kAddColumn},
    {&cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kAddColumn},
    {&cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kMultiplyAddColumn},
    {&cuda_sim::opcode_latency_fp, &cuda_sim::opcode_initiation_fp, kMultiplyAddColumn},
    {&cuda_sim::opcode_latency_dp, &cuda_sim::opcode_initiation_dp, kMultiplyAddColumn},
    {&cuda_sim::opcode_latency_sfu, &cuda_sim::opcode_initiation_sfu, 0},
    {&cuda_sim::opcode_latency_tensor, &cuda_sim::opcode_initiation_tensor, 0},
    {&cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kAddColumn},
}};

// A number from an option such as "4,13,4,5,145".
unsigned configuredCycles(const char* list, unsigned column) {
  std::istringstream numbers(list);
  std::string number;
  for (unsigned i = 0; i <= column; ++i) std::getline(numbers, number, ',');
  return std::max(1UL, std::strtoul(number.c_str(), nullptr, 10));
}

// How many of a pipeline each multiprocessor has.
unsigned pipelineCount(Pipe pipe) {
  const shader_core_config& config = *gpu().m_shader_config;
  switch (pipe) {
    case Pipe::integer:
      return config.gpgpu_num_int_units;
    case Pipe::single:
      return config.gpgpu_num_sp_units;
    case Pipe::wide:
      return config.gpgpu_num_dp_units;
    case Pipe::special:
      return config.gpgpu_num_sfu_units;
    case Pipe::tensor:
      return config.gpgpu_tensor_core_avail ? config.gpgpu_num_tensor_core_units : 0;
    case Pipe::uniform:
    case Pipe::branch:
      return config.gpgpu_num_sched_per_core;
    default:
      return 1;
  }
}

// The pipeline that does a missing one's work, as in the simulator.
Pipe presentPipe(Pipe pipe) {
  if (pipelineCount(pipe) > 0) return pipe;
  if (pipe == Pipe::wide) return presentPipe(Pipe::special);
  if (pipe == Pipe::single) throw std::runtime_error("the configuration has no SP units");
  return presentPipe(Pipe::single);
}

}  // namespace

Pipes::Layout pipeLayout() {
  const shader_core_config& config = *gpu().m_shader_config;
  Pipes::Layout layout{config.gpgpu_num_sched_per_core, {}, config.sub_core_model};
  for (unsigned pipe = 0; pipe < wire::kPipes; ++pipe) layout.counts[pipe] = pipelineCount(static_cast<Pipe>(pipe));
  return layout;
}

UnitTiming resolve(const wire::Unit& unit, TimingMode mode) {
  const Work& work = kWorks[static_cast<size_t>(unit.work)];
  UnitTiming timing{unit};

  unsigned inPipeline = timing.latency - std::min(timing.latency, kStagesBeforePipe + kStagesAfterPipe);
  if (mode == TimingMode::scoreboard && timing.pipe != Pipe::memory) {
    if (!isSimulators(timing.pipe)) timing.pipe = timing.pipe == Pipe::sharedWide ? Pipe::wide : Pipe::integer;
    timing.latency = configuredCycles(context().func_sim->*work.latencies, work.column);
    timing.interval = configuredCycles(context().func_sim->*work.intervals, work.column);
    inPipeline = timing.latency;
  }
  timing.pipe = presentPipe(timing.pipe);
  if (timing.pipe < Pipe::memory) {
    timing.pipelineInterval = std::min(timing.interval, kLongestInPipeline);
    timing.pipelineLatency = std::clamp(inPipeline, timing.pipelineInterval, kLongestInPipeline);
  }
  return timing;
}

}  // namespace ptxplus::timing
