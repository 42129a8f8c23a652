// The way from the multiprocessors into L2, where a GPU does more than the simulator's options can say.
// The caches, the interconnect and DRAM that serve the requests stay the simulator's.
#pragma once

#include "device.h"
#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

void connectSlices(const wire::Machine& machine);

// The channel and the slice of an address.
addrdec_t placeOf(new_addr_type address);

// Has L2 read the sectors that it lacks, on behalf of a stream.
void prefetch(Range range, uint64_t stream);

// Empties what each half of L2 keeps of the other.
void forgetFarCopies();

// Whether no request is held on its way into a slice.
bool slicesAreIdle();

}  // namespace ptxplus::timing
