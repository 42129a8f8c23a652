// Turns the arguments of a copy, a memset or a launch into checked work, for streams and graphs alike.
#pragma once

#include "cuda/context.h"

namespace ptxplus::runtime {

constexpr uint64_t kMaxPitch = INT32_MAX;
constexpr Dim3 kMaxBlock = {1024, 1024, 64};
constexpr Dim3 kMaxGrid = {INT32_MAX, 65535, 65535};

Copy makeCopy(const cudaMemcpy3DParms& request);
// A count of bytes as one of the array's elements, if there is an array.
size_t inElements(size_t bytes, cudaArray_t array);
// An array's rows lie end to end, as the deprecated copies and the driver API's 1D copies take them.
uint8_t* arrayBytes(cudaArray_const_t handle, size_t x, size_t y, size_t bytes);
Copy makeCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
Copy makeCopyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind);
Copy makeCopyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind);
Fill makeFill(const cudaMemsetParams& slice, uint64_t depth = 1, uint64_t slicePitch = 0);

// The arguments are in `kernelParams`, or packed in `extra` as the driver API allows.
// It gives 0 if no block fits.
uint32_t activeBlocks(Function& function, uint64_t threads, uint64_t dynamicShared);
KernelCall makeKernelCall(const cudaKernelNodeParams& request);
void makeCooperative(KernelCall& call);
void applyAttribute(KernelCall& call, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);
void applyAttributes(KernelCall& call, const cudaLaunchAttribute* attributes, unsigned count);
// Submits the call that `make` returns. If that throws, the user is told which kernel did not run.
void submitKernel(const void* symbol, cudaStream_t stream, const std::function<KernelCall()>& make);

// The most dynamic shared memory that a launch of the function may ask for.
uint32_t dynamicSharedLimit(Function& function);
// Opens the GPU for the function's code if need be.
const Kernel& kernelOf(Function& function);

// Whether the function that asked has "Async" in its name. The others wait when CUDA says that they do.
enum class Async { no, yes };
void submitCopy(Copy copy, cudaStream_t stream, Async async);
void submitFill(const Fill& fill, cudaStream_t stream, Async async);

}  // namespace ptxplus::runtime
