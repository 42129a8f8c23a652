// The work that streams and graphs have submitted, as operations that wait for one another.
//
// Kernels run when the host waits, on the thread that waits. What overlaps with what thus depends on the order of the
// program's calls and not on the host's speed, and cycle counts are the same in every run. A host that keeps reading
// memory that it shares with kernels counts as waiting. Where the queue cannot tell, it says so.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <set>

#include "cuda/lock.h"
#include "cuda/memory.h"
#include "cuda/timeline.h"
#include "cuda/touches.h"
#include "cuda/work.h"

namespace ptxplus::runtime {

struct Operation {
  Work work;
  uint64_t number = 0;
  int priority = 0;
  size_t unfinishedBefore = 0;
  std::vector<std::shared_ptr<Operation>> after;
  bool done = false;
  // On the timeline.
  uint64_t readyAt = 0;
  uint64_t doneAt = 0;
  uint64_t readyCycle = 0;  // on the simulator's clock
  uint64_t linkCopies = 0;  // the timeline's count when it was done
};

// Stands for an operation. A null one counts as done.
using Ticket = std::shared_ptr<Operation>;
inline bool isDone(const Ticket& ticket) { return !ticket || ticket->done; }
inline bool allDone(const std::vector<Ticket>& tickets) { return std::all_of(tickets.begin(), tickets.end(), isDone); }

// Whether this thread is one on which we call the program's host functions.
bool inHostCall();

// Every method is called with the lock held. Those that wait release it meanwhile.
class Queue {
 public:
  Queue(Device& device, Memory& memory, Lock& lock)
      : device_(device), memory_(memory), lock_(lock), timeline_(device) {}

  // Work that does not need the simulator is done at once if nothing is before it.
  Ticket add(Work work, const std::vector<Ticket>& before, uint64_t stream = 0, int priority = 0);

  // These throw the error of a kernel's fault.
  void wait(const std::vector<Ticket>& tickets);
  void waitForAll();
  // Whether the work is done. Asking again and again runs it, a stretch at a time.
  bool poll(const std::vector<Ticket>& tickets);
  // Counts as a poll of all that is queued, for a host that may be watching a kernel's progress in another way.
  void pollAll();
  // Waits, if so much is queued that it should not grow, or if nothing would run it later.
  void limitLength();

  // Waits for everything, even after a fault.
  void finishAll();
  // Finishes everything as the program exits, but without its host functions, since what they use may be gone.
  void close();

  bool empty() const { return pending_.empty(); }
  size_t unfinishedKernels() const;
  cudaError_t fault() const { return fault_; }
  void clearFault() { fault_ = cudaSuccess; }
  void requireNoFault() const { require(fault_ == cudaSuccess, fault_); }

 private:
  using Clock = std::chrono::steady_clock;

  enum class Phase { open, closing, closed };

  bool step();
  void runIfAskedOften(const std::function<bool()>& done);
  void observe(const std::vector<Ticket>& tickets);
  void runUnasked(bool isGuess);
  void catchUp(const std::vector<Ticket>& before);
  void noteStandstill(const Standstill& standstill);
  void checkRepeatable(const Ticket& operation, const std::vector<Ticket>& before);
  void runUntil(const std::function<bool()>& done);
  bool startKernel();
  void simulate();
  void callHost(const Ticket& operation);
  void dispatch(std::vector<Ticket> ready);
  void retire(const Ticket& operation, std::vector<Ticket>& ready);
  void finish(const Ticket& operation);
  void stopAt(const Fault& fault);
  void watchHost();

  Device& device_;
  Memory& memory_;
  Lock& lock_;
  Timeline timeline_;
  std::condition_variable_any changed_;

  uint64_t operationCount_ = 0;
  uint64_t launchCount_ = 0;
  uint64_t latestEnd_ = 0;
  std::map<uint64_t, Ticket> pending_;                       // by number
  std::map<std::pair<int, uint64_t>, Ticket> readyKernels_;  // by priority and number
  std::map<uint64_t, Ticket> readyHostCalls_;
  std::map<uint64_t, Ticket> running_;  // by launch
  Ticket lastHostCall_;
  Clock::time_point hostCallDeadline_;
  cudaError_t fault_ = cudaSuccess;
  Phase phase_ = Phase::open;
  unsigned waitingThreads_ = 0;

  unsigned unansweredPolls_ = 0;
  bool watching_ = false;
  // Counts the operations and the steps.
  uint64_t activity_ = 0;
  // The work is running for a host that has not asked for it.
  bool runningUnasked_ = false;
  // How often in a row the GPU has been found at a standstill, with no operation added and the same threads waiting.
  unsigned standstills_ = 0;
  // The ends of work that ran only because the host was silent for long, and that it has not waited for since.
  std::set<Ticket> ranEarly_;
};

}  // namespace ptxplus::runtime
