// Tells whether the host keeps reading a page, without getting in its way. A shared mapping keeps its contents when its
// pages are taken out of the page table, and Linux says which of them have come back.
#pragma once

#include <vector>

#include "device.h"

namespace ptxplus::runtime {

class Touches {
 public:
  Touches();

  bool canBeSeen() const { return pageMap_ >= 0; }
  // Looks at what was touched since the last call, and says whether several looks in a row have found the same page.
  bool areRepeated(const std::vector<Range>& sharedPages);
  // Starts afresh, for when we may have used the memory ourselves.
  void forget();

 private:
  std::vector<uint64_t> mappedPages(const std::vector<Range>& sharedPages) const;

  const int pageMap_;
  bool isCleared_ = false;
  // The pages that each of the last looks found, not counting those that found none.
  std::vector<uint64_t> repeated_;
  unsigned looks_ = 0;
};

}  // namespace ptxplus::runtime
