// Connects the simulator's own PTX instructions to our runtime: its memory, printf and traps.
#pragma once

#include "device.h"

namespace ptxplus {

// The simulator cannot stop a kernel part of the way, so any fault ends the run.
void servePtx(Host& host);

}  // namespace ptxplus
