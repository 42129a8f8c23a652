// How a warp's access to shared memory is cut into passes through the banks.
#pragma once

#include "machine/issue.h"

namespace ptxplus::timing {

inline bool sharesAddressWith(const Access& access, unsigned distance) {
  for (const unsigned lane : LanesOf{access.lanes}) {
    const unsigned other = lane ^ distance;
    if ((access.lanes >> other & 1) != 0 && access.addresses[lane] != access.addresses[other]) return false;
  }
  return true;
}

// Shared memory moves a word for each lane in a pass, so a wider access takes the warp in parts. A load takes twice as
// many lanes at once if they come in pairs with one address.
inline unsigned lanesInAPass(const Access& access) {
  if (access.bytes <= sizeof(uint32_t)) return kLanes;
  const bool paired = access.kind == AccessKind::load && (sharesAddressWith(access, 1) || sharesAddressWith(access, 2));
  return kLanes * sizeof(uint32_t) / access.bytes * (paired ? 2 : 1);
}

}  // namespace ptxplus::timing
