#include "machine/executor.h"

#include <algorithm>
#include <cstring>

namespace ptxplus {

uint32_t Executor::valueOf(const wire::PoolRow& row) {
  uint64_t value = row.offset;
  if (row.source == wire::Source::bank) {
    std::memcpy(&value, grid.bankBytes(row.index) + row.offset, sizeof(uint32_t));
  } else if (row.source == wire::Source::section) {
    value = grid.kernel.program.sections[row.index].start + static_cast<int32_t>(row.offset);
  }
  return (row.shift < 64 ? value >> row.shift & row.keep : 0) ^ row.flip;
}

Executor::Bound& Executor::bind(const Function& function) {
  if (function.number >= bound_.size()) bound_.resize(function.number + 1);
  std::unique_ptr<Bound>& bound = bound_[function.number];
  if (bound) return *bound;
  bound.reset(new Bound{function, {}, std::vector<int64_t>(function.slots.size() + 1)});
  bound->pool.reserve(function.table.pool.size());
  for (const wire::PoolRow& row : function.table.pool) bound->pool.push_back(filled(valueOf(row)));
  return *bound;
}

const Slot& Executor::slotAt(uint32_t address, unsigned lane) {
  const auto known = std::find_if(bound_.begin(), bound_.end(), [address](const std::unique_ptr<Bound>& bound) {
    return bound && address >= bound->function.table.address && address < bound->function.table.end;
  });
  const Function& function = known != bound_.end() ? (*known)->function : grid.kernel.functionAt(address);
  if (!function.table.refusal.empty()) {
    throw LaneFault{FaultKind::unsupported, lane,
                    "cannot translate " + function.table.name + ": " + function.table.refusal};
  }
  // The address may be that of a scheduling word, which lies in the gap before its instruction.
  const Slot* slot = function.slotAt(address, grid.kernel.program.table.instructionBytes);
  if (slot == nullptr) throw LaneFault{FaultKind::invalidPc, lane, "a jump to an address that has no instruction"};
  return *slot;
}

Range Executor::findMapping(uint64_t address) {
  std::swap(mapping_, otherMapping_);
  if (!mapping_.holds(address, 1)) mapping_ = grid.withHost([address](Host& host) { return host.mapping(address); });
  return mapping_;
}

const Image* Executor::image(uint32_t handle) {
  if (image_ == nullptr || handle != imageHandle_) {
    image_ = grid.withHost([handle](Host& host) { return host.image(handle); });
    imageHandle_ = handle;
  }
  return image_;
}

void Executor::beginTurns(Order& order, uint32_t first) {
  order_ = &order;
  turn_ = first;
  hasTurn_ = false;
  // The program may have destroyed the object since.
  image_ = nullptr;
}

void Executor::endTurns(uint32_t end) { order_->finish(turn_, end, deferred_); }

void Executor::takeTurn() {
  if (!order_->hasReached(turn_)) {
    hasWaited = true;
    order_->await(turn_);
  }
  hasTurn_ = true;
  deferred_.apply();
  if (grid.faulted()) throw LaneFault{FaultKind::unsupported, 0, "the fault of an earlier block"};
}

void Executor::reduce(const wire::Modifiers& how, Update* updates, size_t count) {
  constexpr size_t kMostDeferred = 1 << 20;
  if (!hasTurn_ && (order_->hasReached(turn_) || deferred_.size() >= kMostDeferred)) takeTurn();
  if (hasTurn_) {
    applyUpdates(how, updates, count, grid.sharesMemory);
  } else {
    deferred_.add(how, updates, count, grid.sharesMemory);
  }
}

}  // namespace ptxplus
