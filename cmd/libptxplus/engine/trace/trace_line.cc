#include "engine/trace/trace_line.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace ptxplus {
namespace {

constexpr unsigned kWordBytes = 4;

template <typename Integer>
void appendInteger(std::string& text, Integer value, int base = 10, size_t width = 0) {
  std::array<char, 24> digits{};
  const size_t size = std::to_chars(digits.data(), digits.data() + digits.size(), value, base).ptr - digits.data();
  text.append(width - std::min(width, size), '0').append(digits.data(), size);
}

// Two or more adjacent lanes whose addresses have one stride are written as the first address and that stride.
std::optional<int32_t> commonStride(const Values& addresses, Mask lanes) {
  const unsigned first = firstOf(lanes);
  const unsigned count = countOf(lanes);
  if (count < 2 || uint64_t{lanes} >> first != (uint64_t{1} << count) - 1) return std::nullopt;
  const auto stride = static_cast<int32_t>(addresses[first + 1] - addresses[first]);
  for (unsigned lane = first + 1; lane < first + count; lane++) {
    if (static_cast<int64_t>(addresses[lane] - addresses[lane - 1]) != stride) return std::nullopt;
  }
  return stride;
}

void appendAddresses(std::string& text, const Values& addresses, Mask lanes) {
  if (lanes == 0) {
    text += "1 0x0 0 ";
    return;
  }
  const std::optional<int32_t> stride = commonStride(addresses, lanes);
  uint64_t previous = addresses[firstOf(lanes)];
  text += stride ? "1 0x" : "2 0x";
  appendInteger(text, previous, 16);
  text += ' ';
  if (stride) {
    appendInteger(text, *stride);
    text += ' ';
    return;
  }
  for (const unsigned lane : LanesOf{lanes & (lanes - 1)}) {
    appendInteger(text, static_cast<int64_t>(addresses[lane] - previous));
    text += ' ';
    previous = addresses[lane];
  }
}

// A lane that takes part but has no address of its own, as in LDSM, repeats another's, which adds no traffic.
Values tracedAddresses(const wire::TraceLine& line, const Issue& issue, Mask& lanes) {
  Values all{};
  Mask known = 0;
  bool local = false;
  for (const Access& access : issue.accesses) {
    if (access.asynchronous && access.space == Space::shared) continue;
    uint64_t base = 0;
    if (line.generic && access.space == Space::shared) base = kTraceSharedBase;
    if (line.generic && access.space == Space::local) base = kTraceLocalBase;
    for (const unsigned lane : LanesOf{access.lanes & ~known}) all[lane] = base + access.addresses[lane];
    local = local || access.space == Space::local;
    known |= access.lanes;
  }
  if (known == 0) lanes = 0;
  for (const unsigned lane : LanesOf{lanes & ~known}) all[lane] = all[firstOf(known)];
  // The format gives a signed byte the width of a word, and Accel-Sim stops at a local word that is not aligned.
  if (local && line.bytes >= kWordBytes) {
    for (uint64_t& address : all) address -= address % kWordBytes;
  }
  return all;
}

}  // namespace

void appendTraceLine(std::string& text, const Issue& issue, int64_t& committedGroups) {
  const wire::TraceLine& line = issue.slot->function->table.traceLines[issue.slot->index];
  Mask lanes = issue.passed;
  const Values accessed = line.bytes != 0 ? tracedAddresses(line, issue, lanes) : Values{};
  text += line.start;
  appendInteger(text, lanes, 16, 8);
  text += line.middle;
  if (line.bytes != 0) appendAddresses(text, accessed, lanes);
  committedGroups += line.commitsGroup ? 1 : 0;
  appendInteger(text, line.awaitsGroups ? std::min(line.immediate, committedGroups) : line.immediate);
  text += " \n";
}

}  // namespace ptxplus
