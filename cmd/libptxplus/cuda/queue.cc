#include "cuda/queue.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "cuda/nvtx.h"

namespace ptxplus::runtime {
namespace {

constexpr size_t kLongQueue = 4096;
// A program may ask about work that cannot end yet, such as a kernel that waits for the host.
constexpr unsigned kPollsBeforeRunning = 8;
constexpr unsigned kStepsForPoll = 64;
// How long simulated time stands still for a host function, or for a host that may be waiting unseen.
constexpr std::chrono::milliseconds kPatience{5000};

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
    case FaultKind::illegalInstruction:
      return cudaErrorIllegalInstruction;
    case FaultKind::trap:
      return cudaErrorLaunchFailure;
    case FaultKind::assertion:
      return cudaErrorAssert;
    case FaultKind::unsupported:
      break;
  }
  fail(fault.message);
}

void noteHostSpeed(const std::string& cause) {
  static auto* const noted = new std::set<std::string>;
  if (!noted->insert(cause).second) return;
  reportNotice(cause + ", so which kernels overlap, and their cycles, can differ from run to run");
}

bool isKernel(const Ticket& operation) { return std::holds_alternative<KernelCall>(operation->work); }

size_t programsThreads() {
  size_t count = 0;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    std::string name;
    std::getline(std::ifstream(thread.path() / "comm"), name);
    count += name != kOwnThreadName ? 1 : 0;
  }
  return count;
}

}  // namespace

bool inHostCall() { return hostCallThread; }

Ticket Queue::add(Work work, const std::vector<Ticket>& before, uint64_t stream, int priority) {
  if (runningUnasked_ && std::holds_alternative<KernelCall>(work)) catchUp(before);
  activity_++;
  standstills_ = 0;
  auto operation = std::make_shared<Operation>();
  operation->work = std::move(work);
  operation->number = ++operationCount_;
  operation->priority = priority;
  if (auto* call = std::get_if<KernelCall>(&operation->work)) {
    call->launch.id = ++launchCount_;
    call->launch.stream = stream;
    call->launch.ranges = openRanges();
    operation->priority = call->attributes.priority.value_or(priority);
    call->launch.priority = operation->priority;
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

// The host has seen what it was waiting for. The work that has started meanwhile ends first, so that it does not matter
// how soon the host went on.
void Queue::catchUp(const std::vector<Ticket>& before) {
  const bool followsAll = std::all_of(pending_.begin(), pending_.end(), [&before](const auto& entry) {
    return !entry.second->after.empty() || std::count(before.begin(), before.end(), entry.second) != 0;
  });
  if (followsAll) return;
  standstills_ = 0;
  while (standstills_ == 0 && step()) continue;
}

// Marks a kernel whose start depends on how fast the host has been.
void Queue::checkRepeatable(const Ticket& operation, const std::vector<Ticket>& before) {
  size_t followed = 0;
  for (const Ticket& earlier : before) followed += ranEarly_.erase(earlier);
  if (auto* call = std::get_if<KernelCall>(&operation->work)) {
    const bool besideWait = waitingThreads_ != 0 && !running_.empty();
    if (!ranEarly_.empty()) noteHostSpeed("queued kernels ran while the host paused between its launches");
    if (besideWait) noteHostSpeed("one thread launched while another waited");
    call->launch.dependsOnHost = besideWait || !ranEarly_.empty();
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
    } else if (isKernel(operation)) {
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
  if (call.attributes.cooperative) {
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
  if (!completions.empty()) {
    standstills_ = 0;
    return;
  }
  if (const std::optional<Standstill> standstill = device_.standstill()) noteStandstill(*standstill);
  // A long kernel may be waiting for what another of the host's threads is about to ask of us.
  lock_.letOthersIn();
}

// It acts on the second in a row, since the first may be from before the host last wrote to memory.
void Queue::noteStandstill(const Standstill& standstill) {
  constexpr unsigned kBeyondDoubt = 2;
  if (++standstills_ != kBeyondDoubt || phase_ != Phase::open) return;
  const bool isBlocked = waitingThreads_ != 0 && isDone(lastHostCall_) && programsThreads() == 1;
  // Another process may have mapped memory that this one has registered.
  const auto isOurs = [this](uint64_t address) { return memory_.inDeviceSpace(address); };
  const std::vector<uint64_t>& awaited = standstill.awaited;
  if (awaited.empty() || (isBlocked && std::all_of(awaited.begin(), awaited.end(), isOurs))) {
    fail("a deadlock: " + standstill.description);
  }
  reportNotice(
      "the GPU waits for the host to change its memory, so the cycles depend on the host's speed; if the "
      "host never does, this is a deadlock: " +
      standstill.description);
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
  activity_++;
  if (!isDone(lastHostCall_) && Clock::now() < hostCallDeadline_) {
    changed_.wait_until(lock_, hostCallDeadline_);
    return true;
  }
  if (!readyHostCalls_.empty()) {
    callHost(readyHostCalls_.extract(readyHostCalls_.begin()).mapped());
    return true;
  }
  if (!isDone(lastHostCall_) && !(readyKernels_.empty() && running_.empty())) {
    noteHostSpeed("kernels went on while a slow host function ran");
  }
  if (startKernel()) return true;
  if (running_.empty()) return false;
  simulate();
  return true;
}

void Queue::runUntil(const std::function<bool()>& done) {
  standstills_ = 0;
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
  for (unsigned steps = 0; steps < kStepsForPoll; steps++) {
    if (done() || !step()) return;
  }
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
    return reportNotice("the program exited while a thread waited for kernels, which have no figures");
  }
  standstills_ = 0;
  while (step()) {
    if (standstills_ > 1) return reportNotice("the program exited with kernels that never end, which have no figures");
  }
  phase_ = Phase::closed;
}

size_t Queue::unfinishedKernels() const {
  return std::count_if(pending_.begin(), pending_.end(), [](const auto& entry) { return isKernel(entry.second); });
}

void Queue::runUnasked(bool isGuess) {
  if (isGuess && unfinishedKernels() != 0) {
    for (const auto& [number, operation] : pending_) {
      if (operation->after.empty()) ranEarly_.insert(operation);
    }
  }
  const uint64_t last = operationCount_;
  runningUnasked_ = true;
  while (phase_ == Phase::open && !pending_.empty() && pending_.begin()->first <= last && step()) continue;
  runningUnasked_ = false;
}

// The host may wait without telling us. If it keeps reading memory that kernels can write, that can be seen. If it may
// be waiting for a host function, or on memory that it has registered, only its silence can.
void Queue::watchHost() {
  using std::chrono::milliseconds;
  pthread_setname_np(pthread_self(), kOwnThreadName);
  Touches touches;
  // Both get shorter for a program that has been waiting in that way.
  milliseconds firstPause{32};
  milliseconds patience = kPatience;
  milliseconds silence{0};
  std::unique_lock lock(lock_);
  while (phase_ == Phase::open) {
    const uint64_t activity = activity_;
    const milliseconds pause = std::clamp(silence / 2, std::min(firstPause, patience), milliseconds{500});
    lock.unlock();
    std::this_thread::sleep_for(pause);
    lock.lock();
    if (activity_ != activity || pending_.empty()) {
      touches.forget();
      silence = {};
      continue;
    }
    silence += pause;
    const auto isHostCall = [](const auto& entry) { return std::holds_alternative<HostCall>(entry.second->work); };
    const bool mayWaitUnseen =
        memory_.hasRegistered() || !touches.canBeSeen() || std::any_of(pending_.begin(), pending_.end(), isHostCall);
    if (touches.areRepeated(memory_.sharedPages())) {
      firstPause = milliseconds{1};
      runUnasked(false);
    } else if (mayWaitUnseen && (silence >= patience || unfinishedKernels() == 0)) {
      patience = std::max(patience / 4, milliseconds{4});
      runUnasked(true);
    } else {
      continue;
    }
    touches.forget();
    silence = {};
  }
}

}  // namespace ptxplus::runtime
