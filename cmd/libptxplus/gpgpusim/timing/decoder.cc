#include "gpgpusim/timing/decoder.h"

#include <algorithm>

#include "gpgpusim/timing/requests.h"
#include "occupancy.h"

namespace ptxplus::timing {
namespace {

// Copies as many values as fit, and returns how many that is.
template <typename Value, typename Element, size_t kSize>
unsigned fillFrom(const std::vector<Value>& values, Element (&array)[kSize]) {
  const size_t count = std::min(values.size(), kSize);
  std::copy_n(values.begin(), count, array);
  return count;
}

void describeRegisters(Decoded& decoded) {
  const wire::SlotTiming& facts = *decoded.facts;
  warp_inst_t& instruction = decoded.instruction;
  fillFrom(facts.results, instruction.arch_reg.dst);
  for (size_t i = 0; i < facts.sources.size() && i < MAX_REG_OPERANDS; ++i) {
    instruction.arch_reg.src[i] = facts.sources[i].number;
  }
  instruction.const_cache_operand = facts.constantLine != 0;
  instruction.num_regs = facts.sources.size() + facts.results.size();
  instruction.num_operands = instruction.num_regs + (instruction.const_cache_operand ? 1 : 0);

  std::fill(std::begin(instruction.in), std::end(instruction.in), 0);
  std::fill(std::begin(instruction.out), std::end(instruction.out), 0);
  instruction.incount = fillFrom(facts.reads, instruction.in);
  instruction.outcount = fillFrom(facts.writes, instruction.out);
  instruction.pred = 0;
  instruction.ar1 = 0;
  instruction.ar2 = 0;
}

op_type operationOf(const wire::SlotTiming& facts, Pipe pipe) {
  using wire::Kind;
  switch (pipe) {
    case Pipe::integer:
      return INTP_OP;
    case Pipe::single:
      return SP_OP;
    case Pipe::wide:
    case Pipe::sharedWide:
      return DP_OP;
    case Pipe::special:
      return SFU_OP;
    case Pipe::tensor:
      return TENSOR_CORE_OP;
    case Pipe::memory:
      if (facts.kind == Kind::fence) return MEMORY_BARRIER_OP;
      return facts.access.kind == AccessKind::store ? STORE_OP : LOAD_OP;
    default:
      // In the order of wire::Kind.
      return std::array{
          ALU_OP, ALU_OP, BRANCH_OP, CALL_OPS, RET_OPS, EXIT_OPS, BARRIER_OP, ALU_OP}[static_cast<size_t>(facts.kind)];
  }
}

// As the simulator's schedulers choose it.
pipeline_stage_name_t portOf(op_type operation) {
  const shader_core_config& config = *gpu().m_shader_config;
  switch (operation) {
    case LOAD_OP:
    case STORE_OP:
    case MEMORY_BARRIER_OP:
      return ID_OC_MEM;
    case SP_OP:
      return ID_OC_SP;
    case DP_OP:
      return config.gpgpu_num_dp_units > 0 ? ID_OC_DP : ID_OC_SFU;
    case SFU_OP:
      return ID_OC_SFU;
    case TENSOR_CORE_OP:
      return ID_OC_TENSOR_CORE;
    default:
      return config.gpgpu_num_int_units > 0 ? ID_OC_INT : ID_OC_SP;
  }
}

void describeKind(Decoded& decoded) {
  // In the order of wire::Power.
  constexpr std::array kPowers = {OTHER_OP,   INT__OP,  INT_MUL_OP, FP__OP,    FP_MUL_OP,  DP___OP, DP_MUL_OP,
                                  FP_SQRT_OP, FP_LG_OP, FP_SIN_OP,  FP_EXP_OP, TENSOR__OP, TEX__OP};
  const wire::SlotTiming& facts = *decoded.facts;
  warp_inst_t& instruction = decoded.instruction;
  instruction.op = operationOf(facts, decoded.unit->pipe);
  decoded.port = portOf(instruction.op);
  instruction.sp_op = kPowers[static_cast<size_t>(facts.power)];
  if (facts.power != wire::Power::other) {
    instruction.oprnd_type = facts.power <= wire::Power::integerMultiply ? INT_OP : FP_OP;
  }
  instruction.memory_op = no_memory_op;
  instruction.data_size = 0;
  if (facts.kind == wire::Kind::access && decoded.unit->pipe == Pipe::memory) describeAccess(instruction, facts.access);
  if (facts.kind == wire::Kind::barrier) {
    const barrier_type waiting = facts.arrival.tally != wire::Tally::none ? RED : SYNC;
    instruction.bar_type = facts.arrival.waits ? waiting : ARRIVE;
  }
}

}  // namespace

const UnitTiming& Decoder::timingOf(const wire::Unit& unit) {
  auto found = units_.find(&unit);
  if (found == units_.end()) found = units_.emplace(&unit, resolve(unit, mode_)).first;
  return found->second;
}

address_type Decoder::codeBase(const Program& program) {
  constexpr uint64_t kModuleAlignment = 1 << 16;
  const auto [found, isNew] = codeBases_.emplace(&program, codeEnd_);
  if (isNew) codeEnd_ += occupancy::roundUp(program.table.codeBytes, kModuleAlignment);
  return found->second;
}

const Decoded& Decoder::decode(const Program& program, const Slot& slot) {
  const auto found = slots_.find(&slot);
  if (found != slots_.end()) return found->second;

  Decoded decoded;
  decoded.slot = &slot;
  decoded.facts = &slot.function->table.timings[slot.index];
  const UnitTiming& unit = timingOf(program.table.units[decoded.facts->unit]);
  decoded.unit = &unit;
  decoded.pc = codeBase(program) + slot.address();
  decoded.followsControlBits = mode_ == TimingMode::controlBits && decoded.facts->scheduled;

  warp_inst_t& instruction = decoded.instruction;
  instruction = warp_inst_t(gpu().m_shader_config);
  instruction.m_decoded = true;
  instruction.pc = decoded.pc;
  instruction.isize = decoded.facts->bytes;
  instruction.latency = unit.pipelineLatency;
  instruction.initiation_interval = unit.pipelineInterval;
  describeKind(decoded);
  describeRegisters(decoded);
  const Decoded& kept = slots_.emplace(&slot, std::move(decoded)).first->second;
  byPc_[kept.pc] = &kept;
  return kept;
}

const Decoded* Decoder::at(address_type pc) const {
  const auto found = byPc_.find(pc);
  return found != byPc_.end() ? found->second : nullptr;
}

}  // namespace ptxplus::timing
