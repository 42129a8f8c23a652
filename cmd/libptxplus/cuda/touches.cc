#include "cuda/touches.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "cuda/base.h"

namespace ptxplus::runtime {

Touches::Touches() : pageMap_(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)) {}

void Touches::forget() {
  isCleared_ = false;
  repeated_.clear();
}

std::vector<uint64_t> Touches::mappedPages(const std::vector<Range>& sharedPages) const {
  constexpr unsigned kPresentBit = 63;
  const uint64_t pageBytes = getpagesize();
  std::vector<uint64_t> pages;
  std::vector<uint64_t> entries;
  for (const Range range : sharedPages) {
    const uint64_t first = range.start / pageBytes;
    entries.assign(range.size / pageBytes, 0);
    const auto offset = static_cast<off_t>(first * sizeof(uint64_t));
    if (pread(pageMap_, entries.data(), entries.size() * sizeof(uint64_t), offset) < 0) continue;
    for (size_t i = 0; i < entries.size(); i++) {
      if (entries[i] >> kPresentBit != 0) pages.push_back(first + i);
    }
  }
  return pages;
}

bool Touches::areRepeated(const std::vector<Range>& sharedPages) {
  // A host that works through a buffer may be in one page at two looks.
  constexpr unsigned kLooks = 3;
  if (!canBeSeen()) return false;
  const std::vector<uint64_t> touched = isCleared_ ? mappedPages(sharedPages) : std::vector<uint64_t>{};
  if (isCleared_ && touched.empty()) return false;
  for (const Range range : sharedPages) madvise(pointerTo(range.start), range.size, MADV_DONTNEED);
  isCleared_ = true;

  std::vector<uint64_t> again;
  std::set_intersection(repeated_.begin(), repeated_.end(), touched.begin(), touched.end(), std::back_inserter(again));
  looks_ = again.empty() ? 1 : looks_ + 1;
  repeated_ = again.empty() ? touched : again;
  return looks_ >= kLooks;
}

}  // namespace ptxplus::runtime
