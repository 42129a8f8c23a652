#include "gpgpusim/timing/units.h"

#include <algorithm>
#include <stdexcept>

#include "gpgpusim/timing/launch.h"

namespace ptxplus::timing {
namespace {

// The simulator's result buses can be reserved no further ahead.
constexpr unsigned kLongestInPipeline = 511;

// A kind of work, as the power model and the -ptx_opcode options tell them apart.
struct Work {
  special_ops power;
  types_of_operands operands;
  char* cuda_sim::*latencies;
  char* cuda_sim::*intervals;
  // The place in those options' lists.
  unsigned column;
};

constexpr unsigned kAddColumn = 0;
constexpr unsigned kMultiplyAddColumn = 3;

// In the order of wire::Work.
constexpr std::array<Work, 8> kWorks = {{
    {OTHER_OP, UN_OP, &cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kAddColumn},
    {INT__OP, INT_OP, &cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kAddColumn},
    {INT_MUL_OP, INT_OP, &cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kMultiplyAddColumn},
    {FP_MUL_OP, FP_OP, &cuda_sim::opcode_latency_fp, &cuda_sim::opcode_initiation_fp, kMultiplyAddColumn},
    {DP_MUL_OP, FP_OP, &cuda_sim::opcode_latency_dp, &cuda_sim::opcode_initiation_dp, kMultiplyAddColumn},
    {FP_SQRT_OP, FP_OP, &cuda_sim::opcode_latency_sfu, &cuda_sim::opcode_initiation_sfu, 0},
    {TENSOR__OP, FP_OP, &cuda_sim::opcode_latency_tensor, &cuda_sim::opcode_initiation_tensor, 0},
    {TEX__OP, FP_OP, &cuda_sim::opcode_latency_int, &cuda_sim::opcode_initiation_int, kAddColumn},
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

// An instruction for a pipeline that the simulator lacks leaves again as soon as it has issued. It goes by the SFU's
// port, which is the most often free.
op_type operationFor(Pipe pipe) {
  switch (pipe) {
    case Pipe::integer:
      return INTP_OP;
    case Pipe::single:
      return SP_OP;
    case Pipe::wide:
      return DP_OP;
    case Pipe::tensor:
      return TENSOR_CORE_OP;
    case Pipe::memory:
      return LOAD_OP;
    default:
      return pipelineCount(Pipe::special) > 0 ? SFU_OP : SP_OP;
  }
}

struct Stages {
  pipeline_stage_name_t port;
  unsigned allocated;
};

Stages stagesOf(Pipe pipe) {
  const shader_core_config& config = *gpu().m_shader_config;
  switch (pipe) {
    case Pipe::integer:
      return {OC_EX_INT, config.max_int_latency};
    case Pipe::single:
      return {OC_EX_SP, config.max_sp_latency};
    case Pipe::wide:
      return {OC_EX_DP, config.max_dp_latency};
    case Pipe::special:
      return {OC_EX_SFU, config.max_sfu_latency};
    default:
      return {OC_EX_TENSOR_CORE, config.max_tensor_core_latency};
  }
}

std::vector<pipelined_simd_unit*> pipelinesOf(Pipe pipe) {
  const pipeline_stage_name_t port = stagesOf(pipe).port;
  std::vector<pipelined_simd_unit*> pipelines;
  for (shader_core_ctx* core : simulatorCores()) {
    for (size_t i = 0; i < core->m_fu.size(); ++i) {
      if (core->m_issue_port[i] == port) pipelines.push_back(static_cast<pipelined_simd_unit*>(core->m_fu[i]));
    }
  }
  return pipelines;
}

// Makes a pipeline deep enough for a latency, or as deep as it can be, and returns the latency that it then gives.
unsigned fitPipeline(Pipe pipe, unsigned latency, unsigned interval) {
  const unsigned stages = std::min(std::max(latency, interval) - interval + 1, stagesOf(pipe).allocated);
  for (pipelined_simd_unit* pipeline : pipelinesOf(pipe)) {
    pipeline->m_pipeline_depth = std::max(pipeline->m_pipeline_depth, stages);
  }
  return std::min(interval + stages - 1, kLongestInPipeline);
}

}  // namespace

Pipes::Layout pipeLayout() {
  const shader_core_config& config = *gpu().m_shader_config;
  Pipes::Layout layout{config.gpgpu_num_sched_per_core, {}, config.sub_core_model};
  for (unsigned pipe = 0; pipe < wire::kPipes; ++pipe) layout.counts[pipe] = pipelineCount(static_cast<Pipe>(pipe));
  return layout;
}

void shortenPipelines() {
  for (const Pipe pipe : {Pipe::integer, Pipe::single, Pipe::wide, Pipe::special, Pipe::tensor}) {
    for (pipelined_simd_unit* pipeline : pipelinesOf(pipe)) pipeline->m_pipeline_depth = 1;
  }
}

UnitTiming resolve(const wire::Unit& unit, TimingMode mode) {
  const Work& work = kWorks[static_cast<size_t>(unit.work)];
  UnitTiming timing{unit};
  timing.power = work.power;
  timing.operands = work.operands;

  unsigned inPipeline = timing.latency - std::min(timing.latency, kStagesBeforeUnit + kStagesAfterUnit);
  if (mode == TimingMode::scoreboard && timing.pipe != Pipe::memory) {
    if (!isSimulators(timing.pipe)) timing.pipe = timing.pipe == Pipe::sharedWide ? Pipe::wide : Pipe::integer;
    timing.latency = configuredCycles(context().func_sim->*work.latencies, work.column);
    timing.interval = configuredCycles(context().func_sim->*work.intervals, work.column);
    inPipeline = timing.latency;
  }
  timing.pipe = presentPipe(timing.pipe);
  timing.operation = operationFor(timing.pipe);
  if (timing.pipe < Pipe::memory) {
    timing.pipelineInterval = std::min(timing.interval, kLongestInPipeline);
    timing.pipelineLatency = fitPipeline(timing.pipe, inPipeline, timing.pipelineInterval);
  }
  return timing;
}

}  // namespace ptxplus::timing
