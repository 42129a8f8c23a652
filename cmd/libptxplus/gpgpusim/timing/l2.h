// What happens to L2 between launches.
#pragma once

#include "engine/history.h"

namespace ptxplus::timing {

// For a copy or a fill, which takes no simulated time.
void passThroughL2(Range range);

void emptyL2();

// Puts lines in L2 as if they had just been used, in this order.
void warmL2(const std::vector<WarmLine>& lines);

}  // namespace ptxplus::timing
