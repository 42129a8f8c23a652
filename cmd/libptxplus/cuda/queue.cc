#include "cuda/queue.h"

#include <cstring>
#include <thread>
#include <utility>

namespace ptxplus::runtime {
namespace {

constexpr size_t kLongQueue = 4096;
// A program may ask about work that cannot end yet, such as a kernel that waits for the host.
constexpr unsigned kPollsBeforeRunning = 8;
constexpr unsigned kStepsForPoll = 64;
// How long simulated time stands still for a host function, or for a host that has stopped calling us.
constexpr std::chrono::milliseconds kPatience{1000};

thread_local bool hostCallThread = false;

cudaError_t errorOf(const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::illegalAddress:
      return cudaErrorIllegalAddress;
    case FaultKind::misalignedAddress:
      return cudaErrorMisalignedAddress;
    case FaultKind::invalidAddressSpace:
      return cudaErrorInvalidAddressSpace;
    case FaultKind::invalidPc:
      return cudaErrorInvalidPc;
    case FaultKind::trap:
      return cudaErrorLaunchFailure;
    case FaultKind::assertion:
      return cudaErrorAssert;
    case FaultKind::unsupported:
      break;
  }
  fail(fault.message);
}

void warnOfHostSpeed(const std::string& cause) {
  warnOnce(cause + ", so which kernels overlap, and their cycles, can differ from run to run");
}

}  // namespace

bool inHostCall() { return hostCallThread; }

Ticket Queue::add(Work work, const std::vector<Ticket>& before, uint64_t stream, int priority) {
  auto operation = std::make_shared<Operation>();
  operation->work = std::move(work);
  operation->number = ++operationCount_;
  operation->priority = priority;
  if (auto* call = std::get_if<KernelCall>(&operation->work)) {
    call->launch.id = ++launchCount_;
    call->launch.stream = stream;
    operation->priority = call->priority.value_or(priority);
  }
  checkRepeatable(operation, before);
  operation->readyAt = timeline_.now();
  for (const Ticket& earlier : before) {
    if (earlier) operation->readyAt = std::max(operation->readyAt, earlier->doneAt);
    if (isDone(earlier)) continue;
    earlier->after.push_back(operation);
    operation->unfinishedBefore++;
  }
  pending_[operation->number] = operation;
  if (!watching_ && (memory_.sharedWithHost() || std::holds_alternative<HostCall>(operation->work))) {
    std::thread(&Queue::watchHost, this).detach();
    watching_ = true;
  }
  if (operation->unfinishedBefore == 0) dispatch({operation});
  return operation;
}

// Warns of a kernel whose start depends on how fast the host has been.
void Queue::checkRepeatable(const Ticket& operation, const std::vector<Ticket>& before) {
  size_t followed = 0;
  for (const Ticket& earlier : before) followed += ranEarly_.erase(earlier);
  if (std::holds_alternative<KernelCall>(operation->work)) {
    if (!ranEarly_.empty()) warnOfHostSpeed("queued kernels ran while the host paused between its launches");
    if (waitingThreads_ != 0 && !running_.empty()) warnOfHostSpeed("one thread launched while another waited");
  }
  if (followed != 0) ranEarly_.insert(operation);
}

// Takes operations that have nothing left to wait for.
void Queue::dispatch(std::vector<Ticket> ready) {
  while (!ready.empty()) {
    const Ticket operation = std::move(ready.back());
    ready.pop_back();
    operation->readyCycle = device_.cycles();
    if (std::holds_alternative<HostCall>(operation->work)) {
      readyHostCalls_[operation->number] = operation;
    } else if (fault_ != cudaSuccess) {
      retire(operation, ready);
    } else if (std::holds_alternative<KernelCall>(operation->work)) {
      readyKernels_[{operation->priority, operation->number}] = operation;
    } else {
      performTransfer(operation->work, device_, memory_);
      retire(operation, ready);
    }
  }
}

void Queue::retire(const Ticket& operation, std::vector<Ticket>& ready) {
  if (const auto* call = std::get_if<KernelCall>(&operation->work)) {
    if (call->launch.gridWorkspace != 0) memory_.release(call->launch.gridWorkspace);
  }
  operation->done = true;
  const uint64_t simulated = device_.cycles() - operation->readyCycle;
  operation->doneAt = timeline_.endOfTransfer(operation->work, operation->readyAt) + simulated;
  operation->linkCopies = timeline_.linkCopies();
  latestEnd_ = std::max(latestEnd_, operation->doneAt);
  operation->work = Marker{};
  pending_.erase(operation->number);
  for (Ticket& later : std::exchange(operation->after, {})) {
    later->readyAt = std::max(later->readyAt, operation->doneAt);
    if (--later->unfinishedBefore == 0) ready.push_back(std::move(later));
  }
}

void Queue::finish(const Ticket& operation) {
  std::vector<Ticket> ready;
  retire(operation, ready);
  dispatch(std::move(ready));
  changed_.notify_all();
}

bool Queue::startKernel() {
  if (readyKernels_.empty()) return false;
  const Ticket operation = readyKernels_.begin()->second;
  auto& call = std::get<KernelCall>(operation->work);
  if (!device_.canStart(call.launch)) return false;
  if (call.cooperative) {
    // cooperative_groups reads the workspace's size from its first word, and keeps its barrier in the second.
    const uint32_t bytes = 2 * sizeof(uint32_t);
    call.launch.gridWorkspace = memory_.allocate(bytes, MemoryKind::module);
    std::memcpy(pointerTo(call.launch.gridWorkspace), &bytes, sizeof bytes);
  }
  readyKernels_.erase(readyKernels_.begin());
  running_[call.launch.id] = operation;
  device_.start(call.launch);
  return true;
}

void Queue::simulate() {
  const std::vector<Completion> completions = device_.advance();
  for (const Completion& completion : completions) {
    if (completion.fault) return stopAt(*completion.fault);
  }
  for (const Completion& completion : completions) finish(running_.extract(completion.launch).mapped());
  // A long kernel may be waiting for what another of the host's threads is about to ask of us.
  if (completions.empty()) lock_.letOthersIn();
}

// Drops the kernels that are running or ready. dispatch drops what comes after them.
void Queue::stopAt(const Fault& fault) {
  fault_ = errorOf(fault);
  reportFailure(fault.message);
  for (const auto& [launch, operation] : std::exchange(running_, {})) finish(operation);
  for (const auto& [order, operation] : std::exchange(readyKernels_, {})) finish(operation);
}

// A host function gets a thread of its own, since it may wait for any of the program's.
void Queue::callHost(const Ticket& operation) {
  const HostCall call = std::get<HostCall>(operation->work);
  if (phase_ == Phase::closing || (fault_ != cudaSuccess && !call.callback)) return finish(operation);
  lastHostCall_ = operation;
  hostCallDeadline_ = Clock::now() + kPatience;
  std::thread([this, operation, call, status = fault_] {
    hostCallThread = true;
    if (call.callback) {
      call.callback(status);
    } else {
      call.function.fn(call.function.userData);
    }
    const std::lock_guard lock(lock_);
    finish(operation);
  }).detach();
}

// Does the next thing, or returns false if nothing can be done until a host function returns.
bool Queue::step() {
  hostActivity_++;
  if (!isDone(lastHostCall_) && Clock::now() < hostCallDeadline_) {
    changed_.wait_until(lock_, hostCallDeadline_);
    return true;
  }
  if (!readyHostCalls_.empty()) {
    callHost(readyHostCalls_.extract(readyHostCalls_.begin()).mapped());
    return true;
  }
  if (!isDone(lastHostCall_) && !(readyKernels_.empty() && running_.empty())) {
    warnOfHostSpeed("kernels went on while a slow host function ran");
  }
  if (startKernel()) return true;
  if (running_.empty()) return false;
  simulate();
  return true;
}

void Queue::runUntil(const std::function<bool()>& done) {
  unaskedRuns_ = 0;
  waitingThreads_++;
  while (!done()) {
    unansweredPolls_ = 0;
    if (!step()) changed_.wait(lock_);
  }
  waitingThreads_--;
}

// Notes that the host knows these to be done.
void Queue::observe(const std::vector<Ticket>& tickets) {
  for (const Ticket& ticket : tickets) {
    if (ticket) timeline_.reach(ticket->doneAt);
    ranEarly_.erase(ticket);
  }
}

void Queue::wait(const std::vector<Ticket>& tickets) {
  runUntil([&] { return allDone(tickets); });
  observe(tickets);
  requireNoFault();
}

void Queue::waitForAll() {
  const uint64_t last = operationCount_;
  runUntil([&] { return pending_.empty() || pending_.begin()->first > last; });
  timeline_.reach(latestEnd_);
  ranEarly_.clear();
  requireNoFault();
}

void Queue::finishAll() {
  runUntil([&] { return pending_.empty(); });
  timeline_.reach(latestEnd_);
  ranEarly_.clear();
}

void Queue::limitLength() {
  if (phase_ == Phase::closed) {
    while (step()) continue;
  }
  if (pending_.size() >= kLongQueue) runUntil([&] { return pending_.size() <= kLongQueue / 2; });
}

void Queue::runIfAskedOften(const std::function<bool()>& done) {
  if (done() || ++unansweredPolls_ < kPollsBeforeRunning) return;
  unansweredPolls_ = 0;
  unsigned steps = 0;
  while (!done() && steps++ < kStepsForPoll && step()) continue;
}

bool Queue::poll(const std::vector<Ticket>& tickets) {
  runIfAskedOften([&] { return allDone(tickets); });
  requireNoFault();
  if (!allDone(tickets)) return false;
  observe(tickets);
  return true;
}

void Queue::pollAll() {
  runIfAskedOften([&] { return pending_.empty(); });
}

void Queue::close() {
  phase_ = Phase::closing;
  // The program may be exiting because it has given up on a kernel that another thread waits for.
  if (waitingThreads_ != 0 && !running_.empty()) {
    return warnOnce("the program exited while a thread waited for kernels, which have no figures");
  }
  while (step()) continue;
  phase_ = Phase::closed;
}

void Queue::noteEarlyRun() {
  const auto isKernel = [](const auto& entry) { return std::holds_alternative<KernelCall>(entry.second->work); };
  if (std::none_of(pending_.begin(), pending_.end(), isKernel)) return;
  for (const auto& [number, operation] : pending_) {
    if (operation->after.empty()) ranEarly_.insert(operation);
  }
}

// The host may wait without telling us: for a host function, or for a kernel's write to memory that they share.
// So the work runs once the host has been silent for a while, and sooner each time that this happens in a row.
void Queue::watchHost() {
  std::unique_lock lock(lock_);
  while (phase_ == Phase::open) {
    const uint64_t activity = hostActivity_;
    const auto pause = kPatience / (1 << std::min(unaskedRuns_, 7U));
    lock.unlock();
    std::this_thread::sleep_for(pause);
    lock.lock();
    if (hostActivity_ != activity || pending_.empty()) continue;
    unaskedRuns_++;
    noteEarlyRun();
    while (phase_ == Phase::open && step()) continue;
  }
}

}  // namespace ptxplus::runtime
