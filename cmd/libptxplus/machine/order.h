// Keeps a run the same on any number of cores.
//
// The blocks of a grid execute side by side, in turns that are numbered. Whatever one block does that another could
// notice, such as an atomic, a volatile access or a printf, waits until all earlier turns have ended. So it is as if
// the turns ran one after another. An atomic whose result is not used need not wait: it is put off until then.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "machine/reduction.h"

namespace ptxplus {

// Spins for some microseconds, which is far less than going to sleep takes. It returns whether `ready` came to hold.
template <class Ready>
bool spinUntil(Ready ready) {
  constexpr unsigned kSpins = 1 << 15;
  for (unsigned spin = 0; spin < kSpins; spin++) {
    if (ready()) return true;
  }
  return false;
}

class Order {
 public:
  // Starts again from turn 0. Every turn must have ended.
  void restart() { current_.store(0, std::memory_order_relaxed); }

  // Whether all turns before one have ended.
  bool hasReached(uint32_t turn) const { return current_.load(std::memory_order_acquire) == turn; }
  void await(uint32_t turn);
  // Ends the turns from `first` up to `end`, and takes what they have put off.
  void finish(uint32_t first, uint32_t end, Deferred& deferred);

 private:
  struct Finished {
    uint32_t end;
    Deferred deferred;
  };

  alignas(64) std::atomic<uint32_t> current_{0};
  alignas(64) std::mutex mutex_;
  std::condition_variable advanced_;
  // Those that have ended before an earlier one, by their first turn.
  std::map<uint32_t, Finished> early_;
};

}  // namespace ptxplus
