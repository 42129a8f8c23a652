// The functions that nvcc's generated code calls. Registering only takes notes: code is loaded when it is needed.
#include "cuda/api/declarations.h"
#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

// What stands between <<< and >>>. An argument of the launch may itself launch, so they form a stack.
struct CallConfiguration {
  dim3 grid;
  dim3 block;
  size_t sharedBytes;
  cudaStream_t stream;
};
constexpr size_t kMaxNestedLaunches = 64;
// Not a vector, whose destructor would run before those of the program's statics, which may launch.
thread_local std::array<CallConfiguration, kMaxNestedLaunches> configurations;
thread_local size_t configurationCount = 0;

Binary& registered(void** handle) { return *reinterpret_cast<Binary*>(handle); }

}  // namespace

EXPORT void** __cudaRegisterFatBinary(void* fatbin) { return reinterpret_cast<void**>(&registry().addBinary(fatbin)); }

EXPORT void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

EXPORT void __cudaUnregisterFatBinary(void** handle) { registry().removeBinary(registered(handle)); }

EXPORT void __cudaRegisterFunction(void** handle, const char* symbol, char* /*deviceFunction*/, const char* name,
                                   int /*threadLimit*/, uint3*, uint3*, dim3*, dim3*, int*) {
  registry().addFunction(registered(handle), name, symbol);
}

EXPORT void __cudaRegisterVar(void** handle, char* symbol, char* /*deviceAddress*/, const char* name, int /*external*/,
                              size_t /*bytes*/, int /*constant*/, int /*global*/) {
  registry().addVariable(registered(handle), name, symbol);
}

EXPORT void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*deviceAddress*/, const char* name,
                                     int /*external*/, size_t /*bytes*/, int /*constant*/, int /*global*/) {
  registry().addVariable(registered(handle), name, pointer);
  registered(handle).managedPointers.emplace(name, pointer);
}

// What these register is of use only to functions that we do not provide, which say so.
EXPORT void __cudaRegisterTexture() {}
EXPORT void __cudaRegisterSurface() {}
EXPORT void __cudaRegisterHostVar() {}
EXPORT void __cudaRegisterUnifiedTable() {}

// Called before the host first touches a managed variable.
EXPORT char __cudaInitModule(void** handle) {
  Binary& binary = registered(handle);
  const cudaError_t status = call([&] {
    Context& context = gpuEvenIfFaulted(binary.image);
    if (context.load(binary) == nullptr) {
      fail("a managed variable has no machine code for sm_" + std::to_string(context.properties.arch));
    }
  });
  return status == cudaSuccess ? 1 : 0;
}

EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  if (configurationCount == kMaxNestedLaunches) fail("launches are nested too deeply in one another's arguments");
  configurations[configurationCount++] = {grid, block, sharedBytes, stream};
  return 0;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, cudaStream_t* stream) {
  if (configurationCount == 0) return lastError() = cudaErrorMissingConfiguration;
  const CallConfiguration& configuration = configurations[--configurationCount];
  *grid = configuration.grid;
  *block = configuration.block;
  *sharedBytes = configuration.sharedBytes;
  *stream = configuration.stream;
  return cudaSuccess;
}

EXPORT cudaError_t __cudaGetKernel(CUkern_st** kernel, const void* symbol) {
  *kernel = reinterpret_cast<CUkern_st*>(registry().function(symbol));
  return *kernel != nullptr ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

EXPORT cudaError_t __cudaLaunchKernel(CUkern_st* kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                      cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

}  // namespace ptxplus::runtime
