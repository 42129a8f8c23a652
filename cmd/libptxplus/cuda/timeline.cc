#include "cuda/timeline.h"

#include <algorithm>
#include <cmath>

namespace ptxplus::runtime {
namespace {

// What a copy or a fill reads from DRAM and writes to it.
uint64_t dramBytes(const Work& work) {
  if (const auto* copy = std::get_if<Copy>(&work)) {
    const unsigned sides = (onHost(copy->toPlace) ? 0 : 1) + (onHost(copy->fromPlace) ? 0 : 1);
    return sides * copy->extent.width * copy->extent.height * copy->extent.depth;
  }
  const auto* fill = std::get_if<Fill>(&work);
  return fill != nullptr ? fill->slice.width * fill->slice.elementSize * fill->slice.height * fill->depth : 0;
}

// The bus moves data twice in each of its cycles.
double peakBytesPerCycle(const Properties& gpu) {
  return 2.0 * gpu.memoryClockKHz * gpu.memoryBusBits / 8 / gpu.clockKHz;
}

}  // namespace

void Timeline::reach(uint64_t time) {
  if (time > now()) lead_ = time - device_.cycles();
}

uint64_t Timeline::endOfTransfer(const Work& work, uint64_t ready) {
  const uint64_t bytes = dramBytes(work);
  if (bytes == 0) return ready;
  const auto* copy = std::get_if<Copy>(&work);
  if (copy != nullptr && onHost(copy->toPlace) != onHost(copy->fromPlace)) linkCopies_++;
  const double cycles = std::ceil(static_cast<double>(bytes) / peakBytesPerCycle(device_.properties()));
  transfersEnd_ = std::max(ready, transfersEnd_) + static_cast<uint64_t>(cycles);
  return transfersEnd_;
}

}  // namespace ptxplus::runtime
