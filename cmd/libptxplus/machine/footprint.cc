#include "machine/footprint.h"

#include <algorithm>

namespace ptxplus {

void Footprint::beginTurn(uint64_t launchInstructions, uint64_t ownInstructions, uint64_t turns,
                          unsigned multiprocessor) {
  turnOrigin_ = launchInstructions - ownInstructions * turns;
  turns_ = turns;
  reader_ = 1U << multiprocessor % 2;
}

Footprint::Line& Footprint::touch(uint64_t sector, bool writes, Tick now) {
  constexpr unsigned kSectorsInLine = kLineBytes / kSectorBytes;
  const uint64_t number = sector / kSectorsInLine / kLinesInPage;
  auto& [recentNumber, page] = recent_[number % recent_.size()];
  if (recentNumber != number) {
    recentNumber = number;
    page = &pages[number];
  }
  Line& line = page->lines[sector / kSectorsInLine % kLinesInPage];
  line.first = line.touched != 0 ? std::min(line.first, now) : now;
  const uint8_t bit = 1U << sector % kSectorsInLine;
  line.touched |= bit;
  if (!writes) {
    line.readers |= reader_;
    line.words |= kWholeSector << sector % kSectorsInLine * kWordsInSector;
    return line;
  }
  line.written |= bit;
  if (snapshot_ != nullptr && !page->isSaved) snapshot_->save(number);
  page->isSaved = true;
  return line;
}

void Footprint::absorb(Footprint& other) {
  pages.merge(other.pages);
  // Those that are left are in both.
  for (const auto& [number, page] : other.pages) {
    std::array<Line, kLinesInPage>& lines = pages[number].lines;
    for (unsigned i = 0; i < kLinesInPage; i++) {
      const Line& theirs = page.lines[i];
      if (theirs.touched == 0) continue;
      Line& ours = lines[i];
      ours.first = ours.touched != 0 ? std::min(ours.first, theirs.first) : theirs.first;
      ours.last = std::max(ours.last, theirs.last);
      ours.touched |= theirs.touched;
      ours.written |= theirs.written;
      ours.words |= theirs.words;
      ours.readers |= theirs.readers;
    }
  }
  requests.resize(std::max(requests.size(), other.requests.size()));
  for (size_t tick = 0; tick < other.requests.size(); tick++) requests[tick] += other.requests[tick];
  longestWarp = std::max(longestWarp, other.longestWarp);
  polls = polls || other.polls;
}

}  // namespace ptxplus
