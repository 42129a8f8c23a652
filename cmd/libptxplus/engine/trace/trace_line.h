// One instruction as a trace states it: PC MASK NDST [Rd] OPCODE NSRC [Rs...] WIDTH [MODE ADDRESSES] IMM.
#pragma once

#include <string>

#include "machine/issue.h"

namespace ptxplus {

// Accel-Sim tells by these which space a generic address is in. Shared memory has to be the lower.
constexpr uint64_t kTraceSharedBase = 0x7f00'0000'0000;
constexpr uint64_t kTraceLocalBase = 0x7f00'0100'0000;

void appendTraceLine(std::string& text, const Issue& issue, int64_t& committedGroups);

}  // namespace ptxplus
