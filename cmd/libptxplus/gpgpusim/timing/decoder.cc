#include "gpgpusim/timing/decoder.h"

#include <algorithm>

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
  instruction.const_cache_operand = facts.readsConstant;
  instruction.num_regs = facts.sources.size() + facts.results.size();
  instruction.num_operands = instruction.num_regs + (facts.readsConstant ? 1 : 0);

  std::fill(std::begin(instruction.in), std::end(instruction.in), 0);
  std::fill(std::begin(instruction.out), std::end(instruction.out), 0);
  instruction.incount = 0;
  instruction.outcount = 0;
  instruction.pred = 0;
  instruction.ar1 = 0;
  instruction.ar2 = 0;
  if (decoded.followsControlBits) {
    // The two-level scheduler asks of each input whether it comes from memory. This one stands for the counters.
    instruction.in[0] = facts.control.waitMask;
  } else {
    instruction.incount = fillFrom(facts.reads, instruction.in);
    instruction.outcount = fillFrom(facts.writes, instruction.out);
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
  instruction.op = unit.operation;
  instruction.sp_op = unit.power;
  instruction.oprnd_type = unit.operands;
  instruction.latency = unit.pipelineLatency;
  instruction.initiation_interval = unit.pipelineInterval;
  instruction.memory_op = no_memory_op;
  instruction.data_size = 0;
  describeRegisters(decoded);
  return slots_.emplace(&slot, std::move(decoded)).first->second;
}

}  // namespace ptxplus::timing
