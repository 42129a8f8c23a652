// The last error, and errors' names and descriptions.
#include "cuda/context.h"
#include "cuda/generated.h"

namespace ptxplus::runtime {
namespace {

constexpr const char* kUnrecognized = "unrecognized error code";

}  // namespace

int refuseMissing(const std::string& name, const std::string& advice) {
  warnOnce(name + " is not supported" + (advice.empty() ? "" : ": " + advice));
  if (name.rfind("cuda", 0) == 0) lastError() = cudaErrorNotSupported;
  return cudaErrorNotSupported;
}

EXPORT const char* cudaGetErrorName(cudaError_t error) {
  const ErrorText* text = errorText(error);
  return text != nullptr && text->name != nullptr ? text->name : kUnrecognized;
}

EXPORT const char* cudaGetErrorString(cudaError_t error) {
  const ErrorText* text = errorText(error);
  return text != nullptr && text->name != nullptr ? text->description : kUnrecognized;
}

EXPORT cudaError_t cudaPeekAtLastError() {
  const cudaError_t sticky = stickyError();
  return sticky != cudaSuccess ? sticky : lastError();
}

EXPORT cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  lastError() = cudaSuccess;
  return error;
}

}  // namespace ptxplus::runtime
