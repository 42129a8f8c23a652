#include "engine/issue/schedule.h"

namespace ptxplus::timing {

using Until = DependenceCounters::Until;

void Schedule::begin(Cycle now) {
  *this = Schedule();
  last_.issued = now;
}

bool Schedule::awaitsLongLoad() const {
  if (operandsEnd_.memory != kNever) return false;
  return std::any_of(inFlight_.begin(), inFlight_.end(), [this](const InFlight& flight) {
    return flight.isLong && (next_->control().waitMask >> flight.instruction->control().writeCounter & 1) != 0;
  });
}

bool Schedule::hasMemoryInFlight() const {
  return std::any_of(inFlight_.begin(), inFlight_.end(),
                     [](const InFlight& flight) { return flight.instruction->unit->pipe == Pipe::memory; });
}

void Schedule::collided(Cycle now) {
  const std::vector<uint32_t>& reads = next_->facts->reads;
  const bool onMemory = std::any_of(inFlight_.begin(), inFlight_.end(), [&reads](const InFlight& flight) {
    const std::vector<uint32_t>& writes = flight.instruction->facts->writes;
    return flight.instruction->unit->pipe == Pipe::memory &&
           std::find_first_of(reads.begin(), reads.end(), writes.begin(), writes.end()) != reads.end();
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
  charge(&waiting, Stall::fetch, fetchedAt_);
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
  } else if (flight.instruction->followsControlBits && unit.pipe == Pipe::memory) {
    counters_.raise({flight.id, control.readCounter, Until::read, true, start, kNever});
    counters_.raise({flight.id, control.writeCounter, Until::written, true, result, kNever});
  } else if (flight.instruction->followsControlBits && !unit.ignoresCounters) {
    const Cycle read = std::min(result, start + kStagesBeforeUnit);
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

  // A warp that yields does not issue in the next cycle.
  const Control& control = flight.instruction->control();
  stallEnd_ =
      flight.instruction->followsControlBits ? now + std::max<unsigned>(control.stall, control.yield ? 2 : 0) : 0;
  barrierEnd_ = 0;
  fenceEnd_ = 0;
  operandsEnd_ = {};
  offers_ = 0;
}

void Schedule::proceedTo(const Instruction* next) {
  next_ = next;
  if (next != nullptr) nextPc_ = next->pc;
  update();
}

void Schedule::sourcesRead(unsigned id, Cycle cycle) {
  counters_.lower(Until::read, id, id, cycle);
  update();
}

void Schedule::resultReady(unsigned id, Cycle cycle) {
  counters_.lower(Until::written, id, id, cycle);
  update();
}

// The groups that were closed before the oldest copy in flight have ended. Identifiers wrap around.
void Schedule::endCopyGroups(Cycle cycle) {
  const auto oldest =
      std::find_if(inFlight_.begin(), inFlight_.end(), [](const InFlight& flight) { return flight.isAsyncCopy; });
  const unsigned last = oldest != inFlight_.end() ? oldest->id : last_.id;
  counters_.lower(Until::copied, last - INT32_MAX, last, cycle);
}

bool Schedule::ended(unsigned id, Cycle cycle) {
  const auto found =
      std::find_if(inFlight_.begin(), inFlight_.end(), [id](const InFlight& flight) { return flight.id == id; });
  if (found == inFlight_.end()) return false;
  const InFlight flight = *found;
  inFlight_.erase(found);
  flight.counters->latency += (cycle - flight.issued) * flight.threads;
  if (flight.instruction->unit->pipe == Pipe::memory) {
    if (flight.isAsyncCopy) endCopyGroups(cycle);
    resultReady(id, cycle);
  }
  return true;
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
  if (next_->followsControlBits) operandsEnd_ = counters_.zeroAt(next_->control().waitMask);
  readyAt_ = std::max({stallEnd_, barrierEnd_, fenceEnd_, operandsEnd_.memory, operandsEnd_.other});
}

}  // namespace ptxplus::timing
