#include "machine/order.h"

#include <utility>

namespace ptxplus {

void Order::await(uint32_t turn) {
  const auto ready = [&] { return hasReached(turn); };
  if (spinUntil(ready)) return;
  std::unique_lock lock(mutex_);
  advanced_.wait(lock, ready);
}

void Order::finish(uint32_t first, uint32_t end, Deferred& deferred) {
  std::unique_lock lock(mutex_);
  if (!hasReached(first)) {
    early_.emplace(first, Finished{end, std::exchange(deferred, {})});
    return;
  }
  // Nobody else has the turn until it is passed on, so the lock can go while memory is updated.
  while (true) {
    if (!deferred.empty()) {
      lock.unlock();
      deferred.apply();
      lock.lock();
    }
    const auto next = early_.extract(end);
    if (next.empty()) break;
    end = next.mapped().end;
    deferred = std::move(next.mapped().deferred);
  }
  current_.store(end, std::memory_order_release);
  advanced_.notify_all();
}

}  // namespace ptxplus
