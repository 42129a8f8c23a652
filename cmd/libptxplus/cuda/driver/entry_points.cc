// Finding the driver's functions by name, and refusing NVIDIA's private ones.
#include <dlfcn.h>

#include <cctype>
#include <cstring>

#include "cuda/driver/driver.h"
#include "cuda/generated.h"

namespace ptxplus::runtime {
namespace {

// The newest revision that a program of that release knows. We are preloaded, so the first definition is ours.
void* entryPoint(const std::string& name, int release, bool perThread) {
  if (name.size() < 3 || name.compare(0, 2, "cu") != 0 || std::isupper(name[2]) == 0) return nullptr;
  for (const char* revision : {"_v4", "_v3", "_v2", ""}) {
    const std::string symbol = name + revision;
    if (firstReleaseOf(symbol) > release) continue;
    for (const char* streams : {"_ptsz", "_ptds", ""}) {
      void* function = perThread || *streams == '\0' ? dlsym(RTLD_DEFAULT, (symbol + streams).c_str()) : nullptr;
      if (function != nullptr) return function;
    }
  }
  return nullptr;
}

// Some callers only look for an optional service. The others go on to fail, perhaps in a program that checks nothing.
void notePrivateCall(const void* caller) {
  Dl_info info = {};
  const std::string path = dladdr(caller, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "the program";
  const std::string name = path.substr(path.rfind('/') + 1);
  const auto is = [&name](const char* library) { return name.rfind(library, 0) == 0; };
  if (is("libnvrtc") || is("libnvJitLink") || is("libnvvm")) return;
  std::string advice =
      ". The static CUDA runtime does that where it cannot be replaced, as in a file without symbols: build with "
      "nvcc --cudart shared, or do not strip. So do NVIDIA's closed libraries, which cannot be used";
  if (is("libcurand")) advice = "; in place of cuRAND's host API, use its device API (curand_kernel.h)";
  for (const char* closed :
       {"libcublas", "libcudnn", "libcufft", "libcusparse", "libcusolver", "libcupti", "libnccl"}) {
    if (is(closed)) advice = "; of NVIDIA's closed libraries, only cuBLAS's products of real matrices are supplied";
  }
  reportFailure(name + " needs NVIDIA's private driver interface (cuGetExportTable), which cannot be simulated" +
                advice);
}

}  // namespace

EXPORT CUresult cuGetProcAddress_v2(const char* name, void** function, int release, cuuint64_t flags,
                                    CUdriverProcAddressQueryResult* outcome) {
  const bool valid = name != nullptr && function != nullptr && release <= kNewestRelease &&
                     flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  if (!valid) return CUDA_ERROR_INVALID_VALUE;
  *function = entryPoint(name, release, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  if (outcome != nullptr) {
    *outcome = *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return CUDA_SUCCESS;
}

// Before CUDA 12, an unknown name was an error.
#undef cuGetProcAddress
EXPORT CUresult cuGetProcAddress(const char* name, void** function, int release, cuuint64_t flags) {
  const CUresult status = cuGetProcAddress_v2(name, function, release, flags, nullptr);
  return status == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : status;
}

EXPORT cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned release,
                                                    unsigned long long flags,
                                                    cudaDriverEntryPointQueryResult* outcome) {
  if (flags == cudaEnableDefault && PerThreadDefault::active()) flags = cudaEnablePerThreadDefaultStream;
  const CUresult status = cuGetProcAddress_v2(name, function, static_cast<int>(release), flags,
                                              reinterpret_cast<CUdriverProcAddressQueryResult*>(outcome));
  return call([&] { require(status == CUDA_SUCCESS); });
}

EXPORT cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                           cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}

EXPORT CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
  notePrivateCall(__builtin_return_address(0));
  return CUDA_ERROR_NOT_SUPPORTED;
}

EXPORT cudaError_t cudaGetExportTable(const void** /*table*/, const cudaUUID_t* /*id*/) {
  notePrivateCall(__builtin_return_address(0));
  return cudaErrorNotSupported;
}

}  // namespace ptxplus::runtime
