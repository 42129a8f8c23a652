// Turns what a memory instruction did into the simulator's requests.
#pragma once

#include "engine/figures.h"
#include "gpgpusim/simulator.h"
#include "machine/issue.h"

namespace ptxplus::timing {

// Where a warp's private memories lie in the address space of the caches.
struct Windows {
  uint64_t local = 0;
  uint64_t constant = 0;
};

// `warp` counts the places for warps in the whole GPU.
Windows windowsOf(uint64_t warp, uint32_t stackBytes, uint32_t kernelAddress);

// Gives an instruction an access's space, size and cache policy.
void describeAccess(warp_inst_t& instruction, const wire::Access& access);
// Gives it the lanes' addresses, from a byte of the access on.
void setAddresses(warp_inst_t& instruction, const Access& access, const Windows& windows, unsigned part = 0);

// Gives an issued instruction its space, its cache policy, and its requests or its passes through the banks of shared
// memory. Throws std::runtime_error for accesses that no one instruction of a GPU makes.
void makeRequests(warp_inst_t& instruction, const Issue& issue, const Windows& windows, SlotCounters& counters);

}  // namespace ptxplus::timing
