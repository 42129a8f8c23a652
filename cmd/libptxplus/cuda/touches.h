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
  // Looks at what was touched since the last call. It holds once one page has been touched before each of several.
  bool areRepeated(const std::vector<Range>& sharedPages);
  // We have used the memory ourselves.
  void forget();

 private:
  std::vector<uint64_t> mappedPages(const std::vector<Range>& sharedPages) const;

  const int pageMap_;
  bool isCleared_ = false;
  // The pages that each of the last looks found, not counting those that found none.
  std::vector<uint64_t> constant_;
  unsigned looks_ = 0;
};

}  // namespace ptxplus::runtime
