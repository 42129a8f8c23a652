// Where an address lies in the memory system.
#pragma once

#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

// Spreads strided addresses over the channels, unless the configuration has a hash of its own.
void hashChannels();

// The channel and the slice of an address.
addrdec_t placeOf(new_addr_type address);

inline mem_access_sector_mask_t sectorOf(new_addr_type address) {
  return mem_access_sector_mask_t().set(address / SECTOR_SIZE % SECTOR_CHUNCK_SIZE);
}

}  // namespace ptxplus::timing
