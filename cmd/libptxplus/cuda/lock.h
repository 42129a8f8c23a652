// The runtime's one lock.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace ptxplus::runtime {

class Lock {
 public:
  void lock() {
    waiting_++;
    mutex_.lock();
    waiting_--;
  }
  void unlock() { mutex_.unlock(); }

  // For a holder that would otherwise keep it for long. A mutex alone is not fair.
  void letOthersIn() {
    if (waiting_ == 0) return;
    unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    lock();
  }

 private:
  std::mutex mutex_;
  std::atomic<unsigned> waiting_{0};
};

}  // namespace ptxplus::runtime
