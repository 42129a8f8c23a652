#include "engine/issue/schedule.h"

namespace ptxplus::timing {

using Until = DependenceCounters::Until;

void Schedule::begin(Cycle now) {
  *this = Schedule();
  last_.issued = now;
}

std::optional<Stall> Schedule::stall(Cycle now) const {
  if (now < barrierEnd_) return Stall::barrier;
  if (now < fenceEnd_) return Stall::fence;
  if (now < stallEnd_) return Stall::dependency;
  if (now < operandsEnd_.memory) return Stall::memory;
  if (now < operandsEnd_.other) return Stall::dependency;
  if (now < arrival_) return Stall::fetch;
  return std::nullopt;
}

bool Schedule::awaitsResult(uint32_t name) const {
  return std::any_of(inFlight_.begin(), inFlight_.end(),
                     [name](const InFlight& flight) { return flight.instruction->writes(name); });
}

bool Schedule::awaitsLongLoad(uint32_t name) const {
  return std::any_of(inFlight_.begin(), inFlight_.end(),
                     [name](const InFlight& flight) { return flight.isLong && flight.instruction->writes(name); });
}

bool Schedule::hasMemoryInFlight() const {
  return std::any_of(inFlight_.begin(), inFlight_.end(),
                     [](const InFlight& flight) { return flight.instruction->unit->pipe == Pipe::memory; });
}

void Schedule::collided(Cycle now) {
  const bool onMemory = std::any_of(inFlight_.begin(), inFlight_.end(), [this](const InFlight& flight) {
    return flight.instruction->unit->pipe == Pipe::memory && next_->dependsOn(*flight.instruction);
  });
  (onMemory ? operandsEnd_.memory : operandsEnd_.other) = now + 1;
}

// Each cycle since the last issue goes to the first reason that still held in it.
void Schedule::chargeStalls(SlotCounters& waiting, Cycle now) {
  Cycle charged = last_.issued + 1;
  const auto charge = [&charged, now](SlotCounters* counters, Stall reason, Cycle end) -> uint64_t {
    end = std::min(end, now);
    if (end <= charged) return 0;
    const uint64_t cycles = end - charged;
    counters->stalls[static_cast<size_t>(reason)] += cycles;
    charged = end;
    return cycles;
  };
  if (last_.counters != nullptr) {
    const uint64_t held = charge(last_.counters, Stall::barrier, barrierEnd_);
    const uint64_t fenced = charge(last_.counters, Stall::fence, fenceEnd_);
    last_.counters->latency += (held + fenced) * last_.threads;
  }
  charge(&waiting, Stall::dependency, stallEnd_);
  charge(&waiting, Stall::memory, operandsEnd_.memory);
  charge(&waiting, Stall::dependency, operandsEnd_.other);
  charge(&waiting, Stall::fetch, std::max(fetchedAt_, arrival_));
  charge(&waiting, Stall::unit, charged + std::max(offers_, 1U) - 1);
  charge(&waiting, Stall::notSelected, now);
}

void Schedule::raiseCounters(const InFlight& flight, Cycle start) {
  const Control& control = flight.instruction->control();
  const wire::Unit& unit = *flight.instruction->unit;
  const Cycle result = start + unit.latency;
  if (wait_ && wait_->kind == WaitKind::commitGroup) {
    counters_.raise({flight.id, control.writeCounter, Until::copied, true, start, kNever});
    endCopyGroups(start);
  } else if (wait_ && wait_->kind == WaitKind::commitBulk) {
    counters_.raise({flight.id, control.readCounter, Until::stored, true, start, kNever});
    counters_.raise({flight.id, control.writeCounter, Until::stored, true, start, kNever});
  } else if (wait_ && wait_->kind == WaitKind::commitProducts) {
    const Cycle end = result + flight.instruction->interval();
    counters_.raise({flight.id, wire::kProductCounter, Until::written, false, end, end});
  } else if (flight.instruction->followsControlBits && unit.pipe == Pipe::memory) {
    counters_.raise({flight.id, control.readCounter, Until::read, true, start, kNever});
    counters_.raise({flight.id, control.writeCounter, Until::written, true, result, kNever});
  } else if (flight.instruction->followsControlBits && !unit.ignoresCounters) {
    const Cycle read = std::min(result, start + kStagesBeforePipe);
    counters_.raise({flight.id, control.readCounter, Until::read, false, read, read});
    counters_.raise({flight.id, control.writeCounter, Until::written, false, result, result});
  }
}

void Schedule::issued(const InFlight& flight, const std::optional<Wait>& wait, Cycle start) {
  const Cycle now = flight.issued;
  chargeStalls(*flight.counters, now);
  last_ = flight;
  wait_ = wait;
  inFlight_.push_back(flight);
  counters_.forgetEnded(now);
  raiseCounters(flight, start);

  const Control& control = flight.instruction->control();
  const auto hasCome = [now](const Result& result) {
    return result.lateness != kNever && result.start + result.instruction->unit->latency + result.lateness <= now;
  };
  results_.erase(std::remove_if(results_.begin(), results_.end(), hasCome), results_.end());
  if (flight.instruction->followsControlBits && flight.instruction->unit->pipe < Pipe::memory &&
      !flight.instruction->isWarpgroups()) {
    results_.push_back({flight.id, flight.instruction, start, scheduled_, kNever});
  }
  scheduled_ += control.stall;

  // A warp that yields does not issue in the next cycle.
  stallEnd_ =
      flight.instruction->followsControlBits ? now + std::max<unsigned>(control.stall, control.yield ? 2 : 0) : 0;
  barrierEnd_ = 0;
  fenceEnd_ = 0;
  operandsEnd_ = {};
  offers_ = 0;
}

void Schedule::proceedTo(const Instruction* next) {
  next_ = next;
  arrival_ = 0;
  if (next != nullptr) nextPc_ = next->pc;
  update();
}

void Schedule::enteredPipe(unsigned id, Cycle cycle, unsigned extraLatency) {
  const auto result =
      std::find_if(results_.begin(), results_.end(), [id](const Result& each) { return each.id == id; });
  if (result == results_.end()) return;
  result->lateness = cycle - std::min(cycle, result->start + kStagesBeforePipe) + extraLatency;
  if (result->lateness == 0) results_.erase(result);
  update();
}

Cycle Schedule::lateResultsEnd() const {
  Cycle end = 0;
  for (const Result& result : results_) {
    const Instruction& producer = *result.instruction;
    if (!next_->dependsOn(producer)) continue;
    if (result.lateness == kNever) return kNever;
    // The compiler knows of forwarding, by which a result may come sooner than its unit's latency.
    const Cycle latency = producer.hasFixedLatency()
                              ? std::min<Cycle>(producer.unit->latency, scheduled_ - result.scheduled)
                              : producer.unit->latency;
    end = std::max(end, result.start + latency + result.lateness);
  }
  return end;
}

void Schedule::sourcesRead(unsigned id, Cycle cycle) {
  counters_.lower(Until::read, id, id, cycle);
  update();
}

void Schedule::resultReady(unsigned id, Cycle cycle) {
  counters_.lower(Until::written, id, id, cycle);
  update();
}

void Schedule::bulkStoresEnded(unsigned id, Cycle cycle) {
  counters_.lower(Until::stored, id, id, cycle);
  update();
}

// The groups that were closed before the oldest copy in flight have ended. Identifiers wrap around.
void Schedule::endCopyGroups(Cycle cycle) {
  const auto oldest =
      std::find_if(inFlight_.begin(), inFlight_.end(), [](const InFlight& flight) { return flight.isAsyncCopy; });
  const unsigned last = oldest != inFlight_.end() ? oldest->id : last_.id;
  counters_.lower(Until::copied, last - INT32_MAX, last, cycle);
}

Schedule::InFlight* Schedule::inFlight(unsigned id) {
  const auto found =
      std::find_if(inFlight_.begin(), inFlight_.end(), [id](const InFlight& flight) { return flight.id == id; });
  return found != inFlight_.end() ? &*found : nullptr;
}

bool Schedule::ended(unsigned id, Cycle cycle) {
  const InFlight* found = inFlight(id);
  if (found == nullptr) return false;
  const InFlight flight = *found;
  inFlight_.erase(inFlight_.begin() + (found - inFlight_.data()));
  flight.counters->latency += (cycle - flight.issued) * flight.threads;
  if (flight.instruction->unit->pipe == Pipe::memory) {
    if (flight.isAsyncCopy) endCopyGroups(cycle);
    resultReady(id, cycle);
  }
  return true;
}

void Schedule::arrivesAt(Cycle cycle) {
  arrival_ = cycle;
  readyAt_ = std::max(readyAt_, cycle);
}

void Schedule::waitAtBarrier(Cycle end) {
  barrierEnd_ = end;
  update();
}

void Schedule::waitAtFence(Cycle end) {
  fenceEnd_ = end;
  update();
}

void Schedule::update() {
  if (next_ == nullptr) {
    readyAt_ = kNever;
    return;
  }
  if (wait_ && wait_->kind == WaitKind::counter) {
    const DependenceCounters::Ends masked = counters_.zeroAt(wait_->mask);
    fenceEnd_ = std::max({counters_.atMostAt(wait_->counter, wait_->amount), masked.memory, masked.other});
  }
  if (next_->followsControlBits) {
    operandsEnd_ = counters_.zeroAt(next_->control().waitMask);
    operandsEnd_.other = std::max(operandsEnd_.other, lateResultsEnd());
  }
  readyAt_ = std::max({stallEnd_, barrierEnd_, fenceEnd_, operandsEnd_.memory, operandsEnd_.other, arrival_});
}

}  // namespace ptxplus::timing
