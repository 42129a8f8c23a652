// The shapes of clusters that a launch may have.
#pragma once

#include "cuda/context.h"

namespace ptxplus::runtime {

// The shape that the kernel's code or cudaFuncSetAttribute asks for, if any.
std::optional<Dim3> requiredCluster(Function& function);
// The most blocks in a cluster of a launch that keeps so many on each multiprocessor.
uint32_t largestCluster(Function& function, uint32_t blocksPerMultiprocessor);
// The shape that a launch's attribute has, or else the required one. It throws if the launch cannot have that shape.
std::optional<Dim3> checkedCluster(Function& function, std::optional<Dim3> attribute, Dim3 grid,
                                   uint32_t blocksPerMultiprocessor);

}  // namespace ptxplus::runtime
