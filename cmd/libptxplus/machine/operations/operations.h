// A function for each Op of the Go package wire, whose op.go lists the operands.
#pragma once

#include "machine/execution.h"

namespace ptxplus::operations {

#define PTXPLUS_DECLARE(name) Handler name;
PTXPLUS_EACH_OP(PTXPLUS_DECLARE)

}  // namespace ptxplus::operations
