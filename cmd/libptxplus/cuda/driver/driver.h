// The driver API is another way to ask for what the runtime API does. Its handles are the same objects, and all of its
// contexts are the one GPU.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "cuda/api/synonyms.h"
#include "cuda/context.h"

namespace ptxplus::runtime {

bool driverStarted();
// Null if the calling thread has none.
CUcontext currentContext();
CUresult asDriverError(cudaError_t error);

// Runs a body that returns the status of a function of the runtime API.
template <class Body>
CUresult afterInit(Body body) {
  if (!driverStarted()) return CUDA_ERROR_NOT_INITIALIZED;
  const ForDriver scope;
  return asDriverError(body());
}

// The same for what needs a current context.
template <class Body>
CUresult inContext(Body body) {
  return afterInit([&] { return currentContext() != nullptr ? body() : cudaErrorDeviceUninitialized; });
}

// These two run a body that throws its errors, as `call` does.
template <class Body>
CUresult callAfterInit(Body body) {
  return afterInit([&] { return call(body); });
}

template <class Body>
CUresult callInContext(Body body) {
  return inContext([&] { return call(body); });
}

inline cudaArray_t runtimeArray(CUarray array) { return reinterpret_cast<cudaArray_t>(array); }

}  // namespace ptxplus::runtime

// `name` is the driver API's name for the runtime API's `target`, whose arguments are laid out alike.
#define DRIVER(name, target, count) FORWARD(exported_##name, #name, afterInit, target, count)
#define DRIVER_IN_CONTEXT(name, target, count) FORWARD(exported_##name, #name, inContext, target, count)
