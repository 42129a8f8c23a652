// Turns the arguments of a launch into checked work, for streams and graphs alike.
#pragma once

#include "cuda/context.h"

namespace ptxplus::runtime {

constexpr Dim3 kMaxBlock = {1024, 1024, 64};
constexpr Dim3 kMaxGrid = {INT32_MAX, 65535, 65535};

// Opens the GPU for the function's code if need be.
const Kernel& kernelOf(Function& function);
// The most dynamic shared memory that a launch of the function may ask for.
uint32_t dynamicSharedLimit(Function& function);
// How many blocks a multiprocessor holds, which is 0 if none fits.
uint32_t activeBlocks(Function& function, uint64_t threads, uint64_t dynamicShared);

void changeAttribute(LaunchAttributes& attributes, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);
LaunchAttributes launchAttributes(const cudaLaunchAttribute* list, unsigned count);
// Replaces all of a call's attributes, and what follows from them. It changes nothing if it throws.
void setAttributes(KernelCall& call, const LaunchAttributes& attributes);

// The arguments are in `kernelParams`, or packed in `extra` as the driver API allows.
KernelCall makeKernelCall(const cudaKernelNodeParams& request, const LaunchAttributes& attributes = {});
// It throws if the kernel needs clusters and the call gives them no shape. A graph's node may get one until it runs.
void requireClusterShape(const KernelCall& call);
// Submits the call that `make` returns. If that throws, the user is told which kernel did not run.
void submitKernel(const void* symbol, cudaStream_t stream, const std::function<KernelCall()>& make);

}  // namespace ptxplus::runtime
