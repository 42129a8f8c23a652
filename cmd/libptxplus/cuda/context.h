// The simulated GPU with all that the program has made on it, and the way in for every exported function.
#pragma once

#include "cuda/arrays.h"
#include "cuda/pools.h"
#include "cuda/registry.h"

namespace ptxplus::runtime {

// The newest release whose functions we have.
constexpr int kNewestRelease = 13020;
constexpr int kPciBus = 1;

// Hints about managed memory. They change nothing, since it never moves, but the program can read them back.
struct Advice {
  RangeSet readMostly;
  // By device, where the host is cudaCpuDeviceId.
  std::map<int, RangeSet> preferred;
  std::map<int, RangeSet> accessedBy;
  std::map<int, RangeSet> prefetched;
};

// What cudaDeviceReset discards, besides memory and streams.
struct Resources {
  Handles<Event, cudaEvent_t> events;
  Handles<Array, cudaArray_t> arrays;
  Handles<MipmappedArray, cudaMipmappedArray_t> mipmaps;
  Handles<Graph, cudaGraph_t, cudaErrorInvalidValue> graphs;
  Handles<Executable, cudaGraphExec_t, cudaErrorInvalidValue> executables;
  std::map<const void*, std::weak_ptr<UserObject>> userObjects;
  Handles<UserObject, cudaUserObject_t, cudaErrorInvalidValue> heldUserObjects;
  std::map<uint64_t, ImageObject> images;
  std::vector<uint64_t> freedImageHandles;
  std::map<cudaLimit, size_t> limits = {{cudaLimitStackSize, 1024},
                                        {cudaLimitPrintfFifoSize, 1 << 20},
                                        {cudaLimitMallocHeapSize, 8 << 20},
                                        {cudaLimitDevRuntimeSyncDepth, 2},
                                        {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                        {cudaLimitMaxL2FetchGranularity, 64},
                                        {cudaLimitPersistingL2CacheSize, 0}};
  std::optional<Heap> heap;  // once a kernel has used it
  bool printed = false;
  cudaFuncCache cacheConfig = cudaFuncCachePreferNone;
  Advice advice;
};

class Context final : public Host {
 public:
  Context(const void* image, Lock& lock);

  Device& device;
  const Properties properties;
  Memory memory;
  Queue queue;
  Streams streams;
  Pools pools;
  Resources resources;

  // Gives null if the binary has no code for this GPU.
  Module* load(Binary& binary);
  // These end the run if the program's own code cannot be run.
  const Kernel& kernel(Function& function);
  Range variable(const void* symbol);

  // Follows each wait that the program asked for, which is when pools give memory back.
  void afterWait();
  void synchronize();
  // Frees memory, once nothing can be using it.
  void release(uint64_t address);
  void reset();
  // For the end of one context among several, which share all but their memory.
  void discardMemoryOf(const void* context);
  // Gives the variables and kernels that nvcc's code has registered their first state.
  void resetRegisteredCode();

  Range mapping(uint64_t address) override { return memory.mapping(address); }
  bool sharesMemory() override { return memory.sharedWithHost(); }
  uint64_t allocateStatic(uint64_t bytes) override;
  uint64_t heapAllocate(uint64_t bytes) override;
  bool heapFree(uint64_t address) override;
  void print(const std::string& text) override;
  void printError(const std::string& text) override;
  const Image* image(uint32_t handle) override;
};

// The rest may be used only inside `call`.

// Opens the GPU, for `image` if this is the first need of it. It throws the error of an earlier fault.
Context& gpu(const void* image = nullptr);
// The same for what still works after a fault.
Context& gpuEvenIfFaulted(const void* image = nullptr);
// Null until something has needed the GPU.
Context* gpuIfOpen();
// It throws if the symbol is not a kernel's.
Function& functionOf(const void* symbol);
// The calling thread's context, which is the primary one unless the driver API has made another current.
const void* owningContext();
unsigned owningContextFlags();
void bindPrimaryContext();
// As cudaDeviceReset does, which leaves a context from cuCtxCreate its memory.
void resetOwningContext();
// As set by cudaSetDeviceFlags.
unsigned& deviceFlags();

// Whether the program has called the runtime API, which starts the driver.
bool runtimeStarted();
// Whether this thread has called it since it last asked. That makes the primary context current, if none is.
bool takeRuntimeUse();
// The calling thread's error for cudaGetLastError.
cudaError_t& lastError();
cudaError_t stickyError();

cudaError_t enter(void (*body)(void*), void* closure);

// Runs the body of an exported function under the runtime's lock, and gives the error that it threw.
template <class Body>
cudaError_t call(Body body) {
  return enter([](void* closure) { (*static_cast<Body*>(closure))(); }, &body);
}

// While one exists, the runtime API is serving the driver API, and leaves no trace of its own.
class ForDriver {
 public:
  ForDriver();
  ~ForDriver();
  ForDriver(const ForDriver&) = delete;
  ForDriver& operator=(const ForDriver&) = delete;
};

}  // namespace ptxplus::runtime
