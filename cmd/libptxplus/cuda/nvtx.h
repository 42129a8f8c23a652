// NVTX's named ranges, by which `run -ranges` chooses launches.
#pragma once

#include <string>
#include <vector>

namespace ptxplus::runtime {

// Those of all threads, since a framework may launch the work of a range from a thread of its own.
std::vector<std::string> openRanges();

}  // namespace ptxplus::runtime
