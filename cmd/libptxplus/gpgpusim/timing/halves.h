// An L2 in two halves, one with the even channels and multiprocessors and one with the odd. Each half keeps copies of
// what its multiprocessors have read from the other.
#pragma once

#include "engine/history.h"
#include "gpgpusim/simulator.h"

namespace ptxplus::timing {

void divideL2();

// Whether a request has to cross to the other half. It also updates the copies. L2 must have been divided.
bool goesFar(const mem_fetch& request);

// These two do nothing if L2 is whole.
void warmFarCopy(const WarmLine& line);
void forgetFarCopies();

}  // namespace ptxplus::timing
