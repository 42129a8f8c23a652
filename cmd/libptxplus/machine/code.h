// A function's table from `run`, with its indexes turned into pointers. The Go package wire explains the fields.
#pragma once

#include <vector>

#include "machine/row.h"
#include "wire/messages.h"

namespace ptxplus {

class Execution;
using Handler = void(Execution);

struct alignas(64) Operation {
  Handler* run = nullptr;
  const wire::Modifiers* modifiers = nullptr;
  int32_t immediate = 0;
  uint8_t guard = 0;
  // All ones if it may write every lane, and else 0.
  int8_t otherLanes = 0;
  std::array<uint16_t, wire::kMaxOperands> operands{};
};

struct Function;

// One SASS instruction, which issues once.
struct Slot {
  const Function* function = nullptr;
  const Operation* first = nullptr;
  const Operation* end = nullptr;
  // The slot that follows in the text, or null.
  const Slot* next = nullptr;
  // The `end` and the `next` of the last slot of the run that starts here, and how many slots that run has.
  const Operation* runEnd = nullptr;
  const Slot* afterRun = nullptr;
  uint32_t run = 0;
  uint32_t index = 0;

  const wire::Slot& table() const;
  // In the module.
  uint32_t address() const;
};

// A kernel's code, or that of a device function that it calls.
struct Function {
  // `number` counts the functions that the kernel has reached.
  Function(wire::Function decoded, unsigned number);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  // Gives null if no instruction is at an address, or within a gap past it.
  const Slot* slotAt(uint32_t address, uint32_t gap) const;
  const Slot& slotOf(const Operation& operation) const;

  wire::Function table;
  const unsigned number;
  std::vector<Operation> operations;
  std::vector<Slot> slots;
};

inline const wire::Slot& Slot::table() const { return function->table.slots[index]; }
inline uint32_t Slot::address() const { return function->table.address + table().offset; }

}  // namespace ptxplus
