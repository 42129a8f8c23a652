// Presents each SASS instruction to the timing model as one instruction of its own kind.
#pragma once

#include <unordered_map>

#include "gpgpusim/timing/units.h"
#include "machine/program.h"

namespace ptxplus::timing {

struct Decoded : Instruction {
  warp_inst_t instruction;
  // The register by which a scheduler issues it.
  pipeline_stage_name_t port = ID_OC_MEM;

  const UnitTiming& timing() const { return static_cast<const UnitTiming&>(*unit); }
};

class Decoder {
 public:
  explicit Decoder(TimingMode mode) : mode_(mode) {}
  // The result stays valid.
  const Decoded& decode(const Program& program, const Slot& slot);
  // Gives null if no instruction that has been fetched is there.
  const Decoded* at(address_type pc) const;

 private:
  const UnitTiming& timingOf(const wire::Unit& unit);
  address_type codeBase(const Program& program);

  const TimingMode mode_;
  std::unordered_map<const wire::Unit*, UnitTiming> units_;
  std::unordered_map<const Slot*, Decoded> slots_;
  std::unordered_map<address_type, const Decoded*> byPc_;
  // The modules lie end to end in the address space of the instruction cache.
  std::unordered_map<const Program*, address_type> codeBases_;
  address_type codeEnd_ = 0;
};

}  // namespace ptxplus::timing
