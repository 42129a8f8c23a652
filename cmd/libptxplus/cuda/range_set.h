// A set of addresses, kept as ranges that do not touch.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "device.h"

namespace ptxplus::runtime {

inline uint64_t endOf(Range range) { return range.start + range.size; }

class RangeSet {
 public:
  void add(Range range) {
    const Range before = around(range.start - 1);
    const Range after = around(endOf(range));
    const uint64_t start = before.size != 0 ? before.start : range.start;
    const uint64_t end = std::max(endOf(range), endOf(after));
    remove({start, end - start});
    insert(start, end);
  }

  void remove(Range range) {
    const Range first = around(range.start);
    auto next = ends_.lower_bound(first.size != 0 ? first.start : range.start);
    while (next != ends_.end() && next->first < endOf(range)) {
      const auto [start, end] = *next;
      next = ends_.erase(next);
      bySize_.erase({end - start, start});
      insert(start, range.start);
      insert(endOf(range), end);
    }
  }

  // The range that holds an address, or an empty one.
  Range around(uint64_t address) const {
    auto found = ends_.upper_bound(address);
    if (found == ends_.begin()) return {};
    --found;
    return address < found->second ? Range{found->first, found->second - found->first} : Range{};
  }

  bool holds(Range range) const { return around(range.start).holds(range.start, range.size); }

  std::vector<Range> ranges() const {
    std::vector<Range> all;
    for (const auto& [start, end] : ends_) all.push_back({start, end - start});
    return all;
  }

  // Removes the first bytes of the smallest range that has enough, and gives their address.
  std::optional<uint64_t> take(uint64_t bytes) {
    const auto found = bySize_.lower_bound({bytes, 0});
    if (found == bySize_.end()) return std::nullopt;
    const uint64_t start = found->second;
    remove({start, bytes});
    return start;
  }

 private:
  void insert(uint64_t start, uint64_t end) {
    if (start >= end) return;
    ends_[start] = end;
    bySize_.insert({end - start, start});
  }

  std::map<uint64_t, uint64_t> ends_;               // by start
  std::set<std::pair<uint64_t, uint64_t>> bySize_;  // size and start
};

}  // namespace ptxplus::runtime
