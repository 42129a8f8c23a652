// An mbarrier: 64 bits of shared memory, in the layouts that ptxas's own code initializes and tests. The highest bit is
// the phase.
#pragma once

#include "machine/cluster.h"

namespace ptxplus {

// Counts arrivals, and adds to the bytes that the barrier expects. It returns what the barrier held before.
uint64_t arriveAt(Cluster& cluster, uint8_t* barrier, const wire::Modifiers& how, uint64_t arrivals, uint64_t bytes);

// Tells the barriers of a copy that its bytes have come.
void complete(Cluster& cluster, const BulkCopy& copy);

}  // namespace ptxplus
