// The way from the multiprocessors into L2's slices, where a GPU has delays and prefetches that the simulator's options
// cannot state. The caches, the interconnect and DRAM that serve the requests stay the simulator's.
#pragma once

#include "device.h"

namespace ptxplus::timing {

void connectSlices(const wire::Extras& given);

// How much L2 reads for a miss, or 0 for just its sector.
unsigned l2FetchBytes();

// Whether no request is held on its way into a slice.
bool slicesAreIdle();

}  // namespace ptxplus::timing
