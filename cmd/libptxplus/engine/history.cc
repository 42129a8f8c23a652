#include "engine/history.h"

#include <algorithm>
#include <utility>

namespace ptxplus {
namespace {

// The sets of a cache fill unevenly, so some keep lines that are older than its size would say.
constexpr uint64_t kTimesTheCache = 2;

template <class Use>
void eachLine(const Footprint& footprint, Use use) {
  for (const auto& [number, page] : footprint.pages) {
    for (unsigned i = 0; i < kLinesInPage; i++) {
      if (page.lines[i].touched != 0) use(number, i, page.lines[i]);
    }
  }
}

// For each time, how many lines have had their first use by then, or their last, as `time` chooses.
std::vector<uint64_t> linesUpTo(const Footprint& footprint, Footprint::Tick Footprint::Line::*time) {
  std::vector<uint64_t> lines(1);
  eachLine(footprint, [&](uint64_t, unsigned, const Footprint::Line& line) {
    if (line.*time >= lines.size()) lines.resize(size_t{line.*time} + 1);
    ++lines[line.*time];
  });
  for (size_t tick = 1; tick < lines.size(); tick++) lines[tick] += lines[tick - 1];
  return lines;
}

}  // namespace

History::Page& History::recentPage(uint64_t number) {
  Page& page = pages_[number];
  if (!std::exchange(page.isRecent, true)) recentPages_.push_back(number);
  return page;
}

void History::add(const Footprint& footprint) {
  if (footprint.pages.empty()) return;
  const std::vector<uint64_t> ended = linesUpTo(footprint, &Footprint::Line::last);
  for (const auto& [number, used] : footprint.pages) {
    Page& page = recentPage(number);
    for (unsigned i = 0; i < kLinesInPage; i++) {
      const Footprint::Line& now = used.lines[i];
      if (now.touched == 0) continue;
      Line& line = page.lines[i];
      const uint64_t position = position_ + ended[now.last];
      if (!mayBeCached(line, position)) line = {};
      line.touched |= now.touched;
      line.written |= now.written;
      line.words |= now.words;
      line.readers = now.written != 0 ? 0 : line.readers | now.readers;
      line.position = position;
    }
  }
  position_ += ended.back();
}

void History::add(Range copied) {
  if (copied.size == 0) return;
  constexpr unsigned kSectorsInLine = kLineBytes / kSectorBytes;
  const uint64_t end = copied.start + copied.size;
  const uint64_t start = end - std::min(copied.size, kTimesTheCache * capacity_ * kLineBytes);
  Page* page = nullptr;
  for (uint64_t sector = start / kSectorBytes; sector * kSectorBytes < end; sector++) {
    const uint64_t number = sector / kSectorsInLine;
    const bool startsLine = page == nullptr || sector % kSectorsInLine == 0;
    if (page == nullptr || (startsLine && number % kLinesInPage == 0)) page = &recentPage(number / kLinesInPage);
    Line& line = page->lines[number % kLinesInPage];
    if (!mayBeCached(line, position_)) line = {};
    const uint8_t bit = 1U << sector % kSectorsInLine;
    line.touched |= bit;
    line.written &= ~bit;
    line.words |= kWholeSector << sector % kSectorsInLine * kWordsInSector;
    line.readers = 0;
    if (startsLine) line.position = ++position_;
  }
}

std::vector<wire::Stretch> History::stretches(const Footprint& footprint, uint64_t instructions, size_t count) const {
  std::vector<wire::Stretch> all(count);
  const auto at = [&](uint64_t tick) -> wire::Stretch& {
    return all[std::min<uint64_t>(tick * Footprint::kTickInstructions * count / (instructions + 1), count - 1)];
  };
  for (size_t tick = 0; tick < footprint.requests.size(); tick++) at(tick).requests += footprint.requests[tick];
  const std::vector<uint64_t> begun = linesUpTo(footprint, &Footprint::Line::first);
  static const Page unknown;
  uint64_t pageNumber = 0;
  const Page* page = &unknown;
  eachLine(footprint, [&](uint64_t number, unsigned i, const Footprint::Line& line) {
    if (std::exchange(pageNumber, number) != number) {
      const auto found = pages_.find(number);
      page = found != pages_.end() ? &found->second : &unknown;
    }
    const Line& before = page->lines[i];
    const unsigned cached = mayBeCached(before, position_ + begun[line.first]) ? before.touched : 0;
    at(line.first).sectors += __builtin_popcount(line.touched);
    at(line.first).coldSectors += __builtin_popcount(line.touched & ~cached);
  });
  return all;
}

std::vector<WarmLine> History::takeRecent() {
  std::vector<std::pair<uint64_t, WarmLine>> lines;
  for (const uint64_t number : std::exchange(recentPages_, {})) {
    Page& page = pages_[number];
    page.isRecent = false;
    for (unsigned i = 0; i < kLinesInPage; i++) {
      const Line& line = page.lines[i];
      if (line.position > taken_) lines.push_back({line.position, {line, (number * kLinesInPage + i) * kLineBytes}});
    }
  }
  taken_ = position_;
  const auto isEarlier = [](const auto& a, const auto& b) {
    return std::pair(a.first, a.second.address) < std::pair(b.first, b.second.address);
  };
  const auto first = lines.end() - static_cast<ptrdiff_t>(std::min<uint64_t>(lines.size(), kTimesTheCache * capacity_));
  std::nth_element(lines.begin(), first, lines.end(), isEarlier);
  std::sort(first, lines.end(), isEarlier);
  std::vector<WarmLine> recent;
  for (auto line = first; line != lines.end(); ++line) recent.push_back(line->second);
  return recent;
}

}  // namespace ptxplus
