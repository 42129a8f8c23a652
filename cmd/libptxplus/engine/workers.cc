#include "engine/workers.h"

#include <csignal>
#include <thread>
#include <utility>

#include "device.h"
#include "engine/inside.h"
#include "machine/order.h"

namespace ptxplus {
namespace {

// A signal that is sent to the program must find one of its own threads. A new thread inherits what is blocked.
template <class Body>
void startDeafThread(Body body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int crash : kCrashSignals) sigdelset(&blocked, crash);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  std::thread thread(body);
  pthread_setname_np(thread.native_handle(), kOwnThreadName);
  thread.detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void Workers::call(const std::function<void(unsigned)>& work) {
  {
    const std::lock_guard lock(mutex_);
    work_ = &work;
    calls_++;
  }
  called_.notify_all();
  if (std::exchange(started_, true)) return;
  for (unsigned number = 1; number < threads; number++) {
    startDeafThread([this, number] { inside([&] { serve(number); }); });
  }
}

void Workers::dismiss() {
  std::unique_lock lock(mutex_);
  work_ = nullptr;
  lock.unlock();
  const auto allLeft = [this] { return working_ == 0; };
  if (spinUntil(allLeft)) return;
  lock.lock();
  left_.wait(lock, allLeft);
}

void Workers::serve(unsigned number) {
  uint64_t answered = 0;
  const auto isCalled = [&] { return calls_ != answered; };
  while (true) {
    spinUntil(isCalled);
    std::unique_lock lock(mutex_);
    called_.wait(lock, isCalled);
    answered = calls_;
    const std::function<void(unsigned)>* work = work_;
    if (work == nullptr) continue;
    working_++;
    lock.unlock();
    (*work)(number);
    lock.lock();
    working_--;
    left_.notify_one();
  }
}

}  // namespace ptxplus
