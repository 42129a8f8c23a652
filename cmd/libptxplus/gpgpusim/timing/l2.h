// What happens to L2 between launches.
#pragma once

#include "engine/history.h"

namespace ptxplus::timing {

// For a copy or a fill, which takes no simulated time.
void passThroughL2(Range range);

void emptyL2();

void warmL2(const std::vector<WarmLine>& lines);

}  // namespace ptxplus::timing
