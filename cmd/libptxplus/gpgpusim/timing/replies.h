// The way back from L2. The simulator's multiprocessors take one reply in each cycle, and a GPU's may take more.
#pragma once

namespace ptxplus::timing {

void takeRepliesInCycle(unsigned count);

}  // namespace ptxplus::timing
