// Spares the simulator searches whose answer is known. No figure of its report changes.
#pragma once

#include "gpgpusim/timing/launch.h"

namespace ptxplus::timing {

// `launches` must live as long as the simulator runs.
void connectShortcuts(Launches& launches);

}  // namespace ptxplus::timing
