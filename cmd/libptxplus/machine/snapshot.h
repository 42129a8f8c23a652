// Global memory as it was before a launch. With it, a launch that has run can be replayed on the timing model, and
// stopped at any point, without any effect on the program.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "machine/program.h"

namespace ptxplus {

class Snapshot {
 public:
  static constexpr unsigned kPageBytes = 4096;

  // Keeps a copy of a page, by its address over its size, unless it has one. Any thread may call it.
  void save(uint64_t number) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Page>& page = pages_[number];
    if (!page) page = std::make_unique<Page>(*reinterpret_cast<const Page*>(bytesAt(number * kPageBytes)));
  }

  // Where a replay finds a page. It writes only to copies.
  uintptr_t place(uint64_t number, bool writes) {
    if (writes) save(number);
    const auto found = pages_.find(number);
    return found != pages_.end() ? reinterpret_cast<uintptr_t>(found->second.get()) : number * kPageBytes;
  }

 private:
  // Loads of a whole warp rely on the alignment.
  struct alignas(128) Page {
    std::array<uint8_t, kPageBytes> bytes;
  };

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::unique_ptr<Page>> pages_;
};

}  // namespace ptxplus
