#include "machine/code.h"

#include <algorithm>

#include "machine/operations/operations.h"

namespace ptxplus {
namespace {

#define PTXPLUS_ADDRESS_OF(name) &operations::name,
constexpr Handler* kHandlers[] = {PTXPLUS_EACH_OP(PTXPLUS_ADDRESS_OF)};

}  // namespace

Function::Function(wire::Function decoded, unsigned number)
    : table(std::move(decoded)), number(number), slots(table.slots.size()) {
  operations.reserve(table.operations.size());
  for (const wire::Operation& from : std::exchange(table.operations, {})) {
    operations.push_back({kHandlers[static_cast<size_t>(from.op)], &table.modifiers[from.modifiers], from.immediate,
                          from.guard, static_cast<int8_t>(from.allLanes ? -1 : 0), from.operands});
  }
  const Operation* end = operations.data() + operations.size();
  for (size_t index = slots.size(); index-- > 0;) {
    Slot& slot = slots[index];
    slot.function = this;
    slot.index = index;
    slot.end = end;
    slot.first = end - table.slots[index].operations;
    slot.next = index + 1 < slots.size() ? &slots[index + 1] : nullptr;
    slot.run = table.slots[index].run;
    slot.runEnd = slots[index + slot.run - 1].end;
    slot.afterRun = slots[index + slot.run - 1].next;
    end = slot.first;
  }
}

const Slot* Function::slotAt(uint32_t address, uint32_t gap) const {
  const uint32_t offset = address - table.address;
  const auto isBefore = [offset](const wire::Slot& slot) { return slot.offset < offset; };
  const auto found = std::partition_point(table.slots.begin(), table.slots.end(), isBefore);
  return found != table.slots.end() && found->offset - offset <= gap ? &slots[found - table.slots.begin()] : nullptr;
}

const Slot& Function::slotOf(const Operation& operation) const {
  return *std::partition_point(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.end <= &operation; });
}

}  // namespace ptxplus
