#include "cuda/launches.h"

#include <cstdlib>
#include <cstring>

#include "cuda/clusters.h"
#include "cuda/generated.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

Dim3 checkedShape(dim3 shape, Dim3 most) {
  const Dim3 checked = {shape.x, shape.y, shape.z};
  require(checked.count() != 0 && shape.x <= most.x && shape.y <= most.y && shape.z <= most.z,
          cudaErrorInvalidConfiguration);
  return checked;
}

// Reads the list of keys and values that cuLaunchKernel takes in place of pointers to the arguments.
Range packedArguments(void* const* extra) {
  enum : uint64_t { kEnd, kBufferPointer, kBufferSize };
  Range packed;
  for (; addressOf(extra[0]) != kEnd; extra += 2) {
    if (addressOf(extra[0]) == kBufferPointer) {
      packed.start = addressOf(extra[1]);
    } else {
      require(addressOf(extra[0]) == kBufferSize);
      packed.size = at(static_cast<const size_t*>(extra[1]));
    }
  }
  return packed;
}

std::vector<uint8_t> parameterBytes(const Kernel& kernel, const cudaKernelNodeParams& request) {
  require(request.kernelParams == nullptr || request.extra == nullptr);
  size_t size = 0;
  for (const Parameter& parameter : kernel.parameters) size = std::max<size_t>(size, parameter.offset + parameter.size);
  std::vector<uint8_t> bytes(size);
  if (size == 0) return bytes;
  if (request.extra != nullptr) {
    const Range packed = packedArguments(request.extra);
    require(packed.start != 0 && packed.size >= size);
    std::memcpy(bytes.data(), pointerTo(packed.start), size);
    return bytes;
  }
  require(request.kernelParams != nullptr);
  for (size_t i = 0; i < kernel.parameters.size(); i++) {
    require(request.kernelParams[i] != nullptr);
    std::memcpy(bytes.data() + kernel.parameters[i].offset, request.kernelParams[i], kernel.parameters[i].size);
  }
  return bytes;
}

bool launchesAreBlocking() {
  static const char* const setting = std::getenv("CUDA_LAUNCH_BLOCKING");
  static const bool blocking = setting != nullptr && std::strcmp(setting, "1") == 0;
  return blocking;
}

// How much of the most shared memory a kernel prefers, as a percentage, or cudaSharedmemCarveoutDefault.
int preferredCarveOut(const FunctionSettings& settings) {
  if (settings.carveOut != cudaSharedmemCarveoutDefault) return settings.carveOut;
  // In the order of cudaFuncCache.
  constexpr std::array<int, 4> kPercentages = {cudaSharedmemCarveoutDefault, 100, 0, 50};
  const bool hasOwn = settings.cacheConfig != cudaFuncCachePreferNone;
  return kPercentages[hasOwn ? settings.cacheConfig : gpu().resources.cacheConfig];
}

void carveOut(Launch& launch, int percentage) {
  const Properties& properties = gpu().properties;
  launch.carveOut = occupancy::carveOut(properties, *launch.kernel, launch.dynamicSharedBytes, percentage);
  launch.blocksPerMultiprocessor = occupancy::blocksPerMultiprocessor(properties, *launch.kernel, launch.block.count(),
                                                                      launch.dynamicSharedBytes, launch.carveOut);
}

}  // namespace

const Kernel& kernelOf(Function& function) { return gpu(function.binary->image).kernel(function); }

uint32_t dynamicSharedLimit(Function& function) {
  const uint32_t staticBytes = kernelOf(function).sharedBytes;
  const uint32_t limit = occupancy::defaultSharedLimit(gpu().properties);
  return function.settings.dynamicSharedLimit.value_or(limit - std::min(limit, staticBytes));
}

uint32_t activeBlocks(Function& function, uint64_t threads, uint64_t dynamicShared) {
  const Kernel& kernel = kernelOf(function);
  const Properties& properties = gpu().properties;
  if (dynamicShared > dynamicSharedLimit(function)) return 0;
  const auto shared = occupancy::carveOut(properties, kernel, dynamicShared, preferredCarveOut(function.settings));
  return occupancy::blocksPerMultiprocessor(properties, kernel, threads, dynamicShared, shared);
}

KernelCall makeKernelCall(const cudaKernelNodeParams& request) {
  KernelCall call;
  call.symbol = request.func;
  Function& function = functionOf(request.func);
  const Kernel& kernel = kernelOf(function);
  Context& context = gpu();
  Launch& launch = call.launch;
  launch.kernel = &kernel;
  launch.grid = checkedShape(request.gridDim, kMaxGrid);
  launch.block = checkedShape(request.blockDim, kMaxBlock);

  const uint64_t threads = launch.block.count();
  require(threads <= occupancy::maxBlockThreads(context.properties), cudaErrorInvalidConfiguration);
  require(kernel.maxThreads == 0 || threads <= kernel.maxThreads, cudaErrorInvalidConfiguration);
  require(request.sharedMemBytes <= dynamicSharedLimit(function));
  launch.dynamicSharedBytes = request.sharedMemBytes;
  carveOut(launch, preferredCarveOut(function.settings));
  require(launch.blocksPerMultiprocessor != 0, cudaErrorLaunchOutOfResources);

  setCluster(call, std::nullopt);

  launch.stackBytes = context.resources.limits[cudaLimitStackSize];
  launch.parameters = parameterBytes(kernel, request);
  return call;
}

void makeCooperative(KernelCall& call) {
  const uint64_t resident = uint64_t{call.launch.blocksPerMultiprocessor} * gpu().properties.multiprocessors;
  require(call.launch.grid.count() <= resident, cudaErrorCooperativeLaunchTooLarge);
  call.cooperative = true;
}

void applyAttribute(KernelCall& call, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  // By number, since the toolkit may be older than the program.
  constexpr int kPreferredClusterDimension = 11;
  constexpr int kPreferredCarveOut = 14;
  switch (static_cast<int>(id)) {
    case cudaLaunchAttributeCooperative:
      call.cooperative = false;
      if (value.cooperative != 0) makeCooperative(call);
      return;
    case cudaLaunchAttributePriority:
      call.priority = std::clamp(value.priority, kGreatestPriority, kLeastPriority);
      return;
    case cudaLaunchAttributeClusterDimension:
      if ((value.clusterDim.x | value.clusterDim.y | value.clusterDim.z) == 0) return;
      return setCluster(call, Dim3{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z});
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      call.launch.mayStartEarly = value.programmaticStreamSerializationAllowed != 0;
      return;
    case kPreferredCarveOut: {
      int percentage = 0;
      std::memcpy(&percentage, &value, sizeof percentage);
      require(percentage >= cudaSharedmemCarveoutDefault && percentage <= cudaSharedmemCarveoutMaxShared);
      if (percentage != cudaSharedmemCarveoutDefault) carveOut(call.launch, percentage);
      return;
    }
    // These allow what we need not do, or are hints.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case kPreferredClusterDimension:
      return;
    case cudaLaunchAttributeSynchronizationPolicy:
      throw Error{cudaErrorInvalidValue};
    default:
      unsupported("launch attribute " + std::to_string(id));
  }
}

void applyAttributes(KernelCall& call, const cudaLaunchAttribute* attributes, unsigned count) {
  require(attributes != nullptr || count == 0);
  for (unsigned i = 0; i < count; i++) applyAttribute(call, attributes[i].id, attributes[i].val);
}

void submitKernel(const void* symbol, cudaStream_t stream, const std::function<KernelCall()>& make) {
  KernelCall call;
  Stream* target = nullptr;
  try {
    call = make();
    require(call.launch.hasExplicitCluster || !call.launch.kernel->needsCluster, cudaErrorInvalidClusterSize);
    target = &gpu().streams[stream];
  } catch (const Error& error) {
    // After a fault, which has been reported, every launch fails.
    const Function* function = registry().function(symbol);
    const bool isNews = gpuIfOpen() != nullptr && gpuIfOpen()->queue.fault() == cudaSuccess;
    if (isNews) reportRejectedLaunch(function != nullptr ? function->name : "", errorText(error.code)->name);
    throw;
  }
  if (launchesAreBlocking() && !target->capture) return gpu().streams.complete(*target, std::move(call));
  gpu().streams.submit(*target, std::move(call));
}

}  // namespace ptxplus::runtime
