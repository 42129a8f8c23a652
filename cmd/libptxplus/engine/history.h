// The lines that copies, and launches that were not timed, would have brought into L2. The simulator's L2 gets only the
// most recent of them, and only when a launch is about to be timed.
#pragma once

#include <unordered_map>
#include <vector>

#include "device.h"
#include "machine/footprint.h"

namespace ptxplus {

struct WarmLine : LineUse {
  uint64_t address = 0;
};

class History {
 public:
  explicit History(uint64_t l2Bytes) : capacity_(l2Bytes / kLineBytes) {}

  void add(const Footprint& footprint);
  void add(Range copied);
  // Describes a launch that has not been added yet, in so many stretches of equal instructions.
  std::vector<wire::Stretch> stretches(const Footprint& footprint, uint64_t instructions, size_t count) const;
  // The lines that may be in L2 among those added since the last call, the least recently used first.
  std::vector<WarmLine> takeRecent();

 private:
  struct Line : LineUse {
    // How many lines had been added when it was last used.
    uint64_t position = 0;
  };
  struct Page {
    std::array<Line, kLinesInPage> lines;
    bool isRecent = false;
  };

  Page& recentPage(uint64_t number);
  bool mayBeCached(const Line& line, uint64_t position) const { return position - line.position <= capacity_; }

  // In lines.
  uint64_t capacity_;
  std::unordered_map<uint64_t, Page> pages_;
  // The pages that have changed since takeRecent.
  std::vector<uint64_t> recentPages_;
  // How many lines have been added by now, and how many at the last takeRecent.
  uint64_t position_ = 0;
  uint64_t taken_ = 0;
};

}  // namespace ptxplus
