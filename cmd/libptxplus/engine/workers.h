// The threads that help to execute a grid. They start when they are first called, and never end.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace ptxplus {

class Workers {
 public:
  // `threads` includes the caller's own, which is number 0.
  explicit Workers(unsigned threads) : threads(threads) {}

  const unsigned threads;

  // Has each helper call work(its number), unless it comes too late. The work must last until dismiss returns.
  void call(const std::function<void(unsigned)>& work);
  // Waits for those that have come.
  void dismiss();

 private:
  void serve(unsigned number);

  bool started_ = false;
  std::mutex mutex_;
  std::condition_variable called_;
  std::condition_variable left_;
  const std::function<void(unsigned)>* work_ = nullptr;
  std::atomic<uint64_t> calls_{0};
  std::atomic<unsigned> working_{0};
};

}  // namespace ptxplus
