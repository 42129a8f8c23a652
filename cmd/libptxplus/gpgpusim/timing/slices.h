// The way from the multiprocessors into L2, where a GPU does more than the simulator's options can say.
// The caches, the interconnect and DRAM that serve the requests stay the simulator's.
#pragma once

#include "engine/history.h"
#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

void connectSlices(const wire::Machine& machine);

// The channel and the slice of an address.
addrdec_t placeOf(new_addr_type address);

inline mem_access_sector_mask_t sectorOf(new_addr_type address) {
  return mem_access_sector_mask_t().set(address / SECTOR_SIZE % SECTOR_CHUNCK_SIZE);
}

void warmFarCopy(const WarmLine& line);
// Empties what each half of L2 keeps of the other.
void forgetFarCopies();

// Whether no request is held on its way into a slice.
bool slicesAreIdle();

}  // namespace ptxplus::timing
