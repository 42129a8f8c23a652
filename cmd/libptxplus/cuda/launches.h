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

// The arguments are in `kernelParams`, or packed in `extra` as the driver API allows.
KernelCall makeKernelCall(const cudaKernelNodeParams& request);
void makeCooperative(KernelCall& call);
void applyAttribute(KernelCall& call, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);
void applyAttributes(KernelCall& call, const cudaLaunchAttribute* attributes, unsigned count);
// Submits the call that `make` returns. If that throws, the user is told which kernel did not run.
void submitKernel(const void* symbol, cudaStream_t stream, const std::function<KernelCall()>& make);

}  // namespace ptxplus::runtime
