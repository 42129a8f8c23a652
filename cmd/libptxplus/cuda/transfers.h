// Turns the arguments of a copy or a memset into checked work, for streams and graphs alike.
#pragma once

#include "cuda/context.h"

namespace ptxplus::runtime {

constexpr uint64_t kMaxPitch = INT32_MAX;

// A count of bytes as one of the array's elements, if there is an array.
size_t inElements(size_t bytes, cudaArray_t array);
// An array's rows lie end to end, as the deprecated copies and the driver API's 1D copies take them.
uint8_t* arrayBytes(cudaArray_const_t handle, size_t x, size_t y, size_t bytes);

Copy makeCopy(const cudaMemcpy3DParms& request);
Copy makeCopy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
Copy makeCopyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind);
Copy makeCopyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind);
Fill makeFill(const cudaMemsetParams& slice, uint64_t depth = 1, uint64_t slicePitch = 0);

// Whether the function that asked has "Async" in its name. The others wait when CUDA says that they do.
enum class Async { no, yes };
void submitCopy(Copy copy, cudaStream_t stream, Async async);
void submitFill(const Fill& fill, cudaStream_t stream, Async async);

}  // namespace ptxplus::runtime
