// When one warp may issue its next instruction, and what kept it waiting.
#pragma once

#include <optional>
#include <vector>

#include "engine/figures.h"
#include "engine/issue/counters.h"
#include "engine/issue/instruction.h"
#include "machine/issue.h"

namespace ptxplus::timing {

class Schedule {
 public:
  // An instruction between its issue and its end.
  struct InFlight {
    unsigned id;  // warp_inst_t::get_uid
    const Instruction* instruction;
    SlotCounters* counters;
    Cycle issued;
    unsigned threads;
    bool isAsyncCopy;
    // It loads through a cache.
    bool isLong;
    // It reaches the shared memory of another block, which takes this long.
    Cycle remoteLatency = 0;
    // When it should end, once it has entered one of the simulator's pipelines.
    Cycle due = kNever;
  };

  void begin(Cycle now);

  // The instruction that issues next. While the warp waits at a barrier it is a guess, and may be null.
  const Instruction* next() const { return next_; }
  uint64_t nextPc() const { return nextPc_; }
  // The first cycle in which it may issue, as far as is known.
  Cycle readyAt() const { return readyAt_; }
  // Why it cannot issue now, if it cannot.
  std::optional<Stall> stall(Cycle now) const;
  // Whether an instruction in flight, or a load through a cache, writes a register.
  bool awaitsResult(uint32_t name) const;
  bool awaitsLongLoad(uint32_t name) const;
  bool hasMemoryInFlight() const;
  // Gives null for an instruction that has ended.
  InFlight* inFlight(unsigned id);

  // These tell why the next instruction has not issued yet.
  void fetched(Cycle now) { fetchedAt_ = now + 1; }
  // Whether the instruction has been looked up in the front caches, and when they have it.
  bool isLookedUp() const { return arrival_ != 0; }
  void arrivesAt(Cycle cycle);
  void collided(Cycle now);
  void offered() { ++offers_; }

  // The next instruction issues. Its pipe takes it in the cycle `start`.
  void issued(const InFlight& flight, const std::optional<Wait>& wait, Cycle start);
  void proceedTo(const Instruction* next);
  // An instruction has entered one of the simulator's pipelines, and will take so many cycles more than is nominal.
  void enteredPipe(unsigned id, Cycle cycle, unsigned extraLatency);
  void sourcesRead(unsigned id, Cycle cycle);
  void resultReady(unsigned id, Cycle cycle);
  void bulkStoresEnded(unsigned id, Cycle cycle);
  // Returns false for an instruction that had ended already.
  bool ended(unsigned id, Cycle cycle);

  // The last instruction makes the warp wait, until a cycle that may be kNever.
  void waitAtBarrier(Cycle end);
  void waitAtFence(Cycle end);
  const std::optional<Wait>& wait() const { return wait_; }
  bool fenceIsOpen() const { return wait_ && wait_->kind == WaitKind::fence && fenceEnd_ == kNever; }
  const Instruction& last() const { return *last_.instruction; }

 private:
  // The compiler has timed its code for a GPU's pipelines. If the simulator's are slower, a result is late, and what
  // reads it waits for that much longer.
  struct Result {
    unsigned id;
    const Instruction* instruction;
    Cycle start;
    // The stall counts of all earlier instructions, added up.
    Cycle scheduled;
    // It is kNever until the instruction has entered its pipe.
    Cycle lateness;
  };

  Cycle lateResultsEnd() const;
  void raiseCounters(const InFlight& flight, Cycle start);
  void endCopyGroups(Cycle cycle);
  void chargeStalls(SlotCounters& waiting, Cycle now);
  void update();

  // The schedulers read these in every cycle.
  Cycle readyAt_ = kNever;
  uint64_t nextPc_ = 0;
  const Instruction* next_ = nullptr;
  unsigned offers_ = 0;
  std::optional<Wait> wait_;

  InFlight last_{};
  std::vector<InFlight> inFlight_;
  DependenceCounters counters_;
  std::vector<Result> results_;
  Cycle scheduled_ = 0;

  // The first cycle after each kind of wait.
  Cycle stallEnd_ = 0;
  Cycle barrierEnd_ = 0;
  Cycle fenceEnd_ = 0;
  DependenceCounters::Ends operandsEnd_;
  Cycle fetchedAt_ = 0;
  Cycle arrival_ = 0;
};

}  // namespace ptxplus::timing
