#include "machine/warp.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "machine/block.h"
#include "machine/execution.h"
#include "machine/memory.h"
#include "wire/connection.h"

namespace ptxplus {

void Warp::start() {
  // False and true, the predicates, and the uniform ones. The others are written before they are read.
  constexpr unsigned kRegisterMasks = 32;
  for (unsigned i = 0; i < kRegisterMasks; i++) masks[i] = i % 2 == 0 ? 0 : kAllLanes;
  const uint64_t threadsLeft = block.grid.launch.block.count() - uint64_t{number} * kLanes;
  paths.start(threadsLeft >= kLanes ? kAllLanes : (Mask{1} << threadsLeft) - 1, block.grid.entry);
  bound_ = nullptr;
  clearedRows_ = 0;
  stackBottom_ = block.grid.stackBytes;
  barrierResult = 0;
  atClusterBarrier = 0;
  executed = 0;
  last_ = nullptr;
  futilePolls_ = 0;
  if (polls_ != 0) recentPolls_ = {};
  polls_ = 0;
}

bool Warp::done() const { return paths.live() == 0 || block.grid.faulted(); }

const Slot* Warp::next() const { return paths.runnable() && !block.grid.faulted() ? paths.slot() : nullptr; }

void Warp::enter(const Function& function) {
  if (last_ == nullptr || last_->function != &function) caller_ = last_;
  bound_ = &executor->bind(function);
  poolOrigin = reinterpret_cast<uintptr_t>(bound_->pool.data()) - wire::kFirstPoolRow * sizeof(Row);
  const size_t needed = function.table.rows;
  if (needed <= clearedRows_) return;
  if (needed > rows_.size()) rows_.resize(needed);
  std::memset(static_cast<void*>(rows() + clearedRows_), 0, (needed - clearedRows_) * sizeof(Row));
  clearedRows_ = needed;
}

// Counts some slots that the running path is about to execute.
inline void Warp::begin(const Slot& first, unsigned slots, const Slot* after) {
  if (bound_ == nullptr || &bound_->function != first.function) enter(*first.function);
  const unsigned threads = countOf(paths.active());
  int64_t* steps = &bound_->threadSteps[first.index];
  steps[0] += threads;
  steps[slots] -= threads;
  executor->instructions += slots;
  last_ = &first + (slots - 1);
  paths.fallThrough(after);
}

inline void Warp::execute(const Operation& operation, Mask active) {
  const Mask passing = active & masks[operation.guard];
  if (passing == 0) return;
  lanes = passing | static_cast<Mask>(operation.otherLanes);
  operation.run(Execution(operation, *this));
}

inline void Warp::runToBranch() {
  const Slot& first = *paths.slot();
  const Mask active = paths.active();
  begin(first, first.run, first.afterRun);
  const Operation* operation = first.first;
  try {
    for (const Operation* end = first.runEnd; operation != end; operation++) execute(*operation, active);
  } catch (const LaneFault& fault) {
    return raise(fault, first.function->slotOf(*operation));
  }
  if (paths.unsettled() || paths.slot() == nullptr) settle(*last_, active);
}

const Issue& Warp::step(Executor& with) {
  if (executor != &with) bound_ = nullptr;
  executor = &with;
  const Slot& slot = *paths.slot();
  const Mask active = paths.active();
  issue = &with.issue;
  issue->restart(slot, active);
  begin(slot, 1, slot.next);
  try {
    const Operation* operation = slot.first;
    for (const Operation* end = operation + slot.table().guardOperations; operation != end; operation++) {
      execute(*operation, active);
    }
    for (const uint8_t guard : slot.table().guards) issue->passed |= active & masks[guard];
    // A collective instruction that has to wait is executed again from its start.
    for (; operation != slot.end && paths.runnable(); operation++) execute(*operation, active);
  } catch (const LaneFault& fault) {
    issue->accesses.clear();
    raise(fault, slot);
    return *issue;
  }
  if (block.grid.observer != nullptr) block.grid.observer->issued(*this, *issue);
  settle(slot, active);
  return *issue;
}

std::optional<Access> Warp::peek(Executor& with) {
  const Slot& slot = *paths.slot();
  const wire::SlotTiming& facts = slot.function->table.timings[slot.index];
  if (!facts.hasAddress) return std::nullopt;
  executor = &with;
  enter(*slot.function);
  const Operation& accessing = slot.first[facts.addressOperation];
  try {
    for (const Operation* operation = slot.first; operation != &accessing; operation++) {
      execute(*operation, paths.active());
    }
  } catch (const LaneFault&) {
    return std::nullopt;
  }
  Access access{facts.access, paths.active() & masks[accessing.guard]};
  if (access.lanes == 0) return std::nullopt;
  const Addresses addresses = addressesAt(Execution(accessing, *this), facts.addressOperand);
  const bool isGeneric = access.space == Space::generic;
  if (isGeneric) access.space = spaceOf(block.grid, addresses.of(firstOf(access.lanes)));
  const wire::Module& module = block.grid.kernel.program.table;
  uint64_t window = 0;
  if (isGeneric && access.space == Space::shared) window = module.sharedWindow;
  if (isGeneric && access.space == Space::local) window = module.localWindow;
  for (const unsigned lane : LanesOf{access.lanes}) access.addresses[lane] = addresses.of(lane) - window;
  return access;
}

const Row* Warp::generalRegister(unsigned which) const {
  if (bound_ == nullptr) return nullptr;
  const std::vector<uint16_t>& places = function().table.generalRows;
  return which < places.size() && places[which] < clearedRows_ ? &rows_[places[which]] : nullptr;
}

size_t Warp::fingerprint() const {
  const auto hash = [](const void* bytes, size_t size) {
    return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
  };
  const std::array<size_t, 4> parts = {hash(rows_.data(), clearedRows_ * sizeof(Row)), hash(&masks, sizeof masks),
                                       reinterpret_cast<size_t>(last_), paths.active()};
  return hash(&parts, sizeof parts);
}

// It stops only where a run of slots does, so that the order of the warps is the same with a trace as without.
void Warp::run(Executor& with, unsigned instructions) {
  if (executor != &with) bound_ = nullptr;
  executor = &with;
  issue = nullptr;
  rests_ = false;
  const Grid& grid = block.grid;
  const bool observed = grid.observer != nullptr;
  const uint64_t end = with.instructions + instructions;
  bool mayStop = true;
  do {
    if (observed || paths.isCollective()) {
      mayStop = paths.slot()->run == 1;
      step(with);
      issue = nullptr;
    } else {
      mayStop = true;
      runToBranch();
    }
  } while (paths.runnable() && !grid.faulted() && !(mayStop && (rests_ || with.instructions >= end)));
}

void Warp::settle(const Slot& last, Mask active) {
  if (paths.unsettled()) {
    if (const std::optional<Arrival> arrival = paths.settle()) block.arrive(*this, *arrival);
    if (paths.live() == 0) block.exited();
  }
  const auto stop = [&](FaultKind kind, const char* what) { raise({kind, firstOf(active), what}, last); };
  // A path that would run off the code after a block's barrier faults at once too.
  if ((paths.runnable() || paths.atBlockBarrier()) && paths.slot() == nullptr) {
    stop(FaultKind::invalidPc, "a jump to an address that has no instruction");
  } else if (!paths.runnable() && paths.live() != 0 && !paths.atBlockBarrier()) {
    stop(FaultKind::unsupported, "a deadlock: the lanes of a warp wait for each other in different ways");
  } else if (block.deadlocked()) {
    stop(FaultKind::unsupported, "a deadlock: the warps of a block wait at different barriers");
  }
}

// Of several faults, the one that counts is the first in the order of the turns.
void Warp::raise(const LaneFault& fault, const Slot& slot) {
  Grid& grid = block.grid;
  try {
    executor->awaitTurn();
  } catch (const LaneFault&) {
    return;
  }
  if (grid.faulted()) return;
  const auto place =
      ask<wire::Text>(wire::DescribePlace{grid.kernel.id, slot.address(), caller_ ? caller_->address() : 0});
  const Dim3 thread = indexIn(grid.launch.block, number * kLanes + fault.lane);
  grid.raise({fault.kind, "kernel " + grid.kernel.name + " hit " + fault.what + place.text + ", in thread " +
                              describe(thread) + " of block " + describe(block.index)});
}

void Warp::polled(const uint8_t* place, uint32_t value) {
  constexpr unsigned kPollsBeforeResting = 16;
  const auto isSame = [=](const Poll& poll) { return poll.place == place && poll.value == value; };
  if (std::none_of(recentPolls_.begin(), recentPolls_.end(), isSame)) {
    recentPolls_[polls_++ % recentPolls_.size()] = {place, value};
    futilePolls_ = 0;
  } else if (++futilePolls_ >= kPollsBeforeResting) {
    rest();
  }
}

uint32_t Warp::growStack(uint32_t offset) {
  constexpr uint32_t kStep = 64;
  constexpr uint32_t kWordBytes = sizeof(uint32_t);
  if (offset >= stackBottom_) return stackBottom_;
  // Most of it is never touched, and so takes no memory.
  if (!stack_) stack_.reset(new Row[block.grid.stackBytes / kWordBytes]);
  const uint32_t bottom = offset / kStep * kStep;
  std::memset(static_cast<void*>(&stack_[bottom / kWordBytes]), 0, (stackBottom_ - bottom) / kWordBytes * sizeof(Row));
  stackBottom_ = bottom;
  return bottom;
}

}  // namespace ptxplus
