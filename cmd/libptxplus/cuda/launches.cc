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

void changeAttribute(LaunchAttributes& attributes, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  // By number, since the toolkit may be older than the program.
  constexpr int kPreferredClusterDimension = 11;
  constexpr int kPreferredCarveOut = 14;
  switch (static_cast<int>(id)) {
    case cudaLaunchAttributeCooperative:
      attributes.cooperative = value.cooperative != 0;
      return;
    case cudaLaunchAttributePriority:
      attributes.priority = std::clamp(value.priority, kGreatestPriority, kLeastPriority);
      return;
    case cudaLaunchAttributeClusterDimension:
      attributes.cluster = Dim3{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
      if ((value.clusterDim.x | value.clusterDim.y | value.clusterDim.z) == 0) attributes.cluster.reset();
      return;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      attributes.mayStartEarly = value.programmaticStreamSerializationAllowed != 0;
      return;
    case kPreferredCarveOut: {
      int percentage = 0;
      std::memcpy(&percentage, &value, sizeof percentage);
      require(percentage >= cudaSharedmemCarveoutDefault && percentage <= cudaSharedmemCarveoutMaxShared);
      attributes.carveOut = percentage;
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

LaunchAttributes launchAttributes(const cudaLaunchAttribute* list, unsigned count) {
  require(list != nullptr || count == 0);
  LaunchAttributes attributes;
  for (unsigned i = 0; i < count; i++) changeAttribute(attributes, list[i].id, list[i].val);
  return attributes;
}

void setAttributes(KernelCall& call, const LaunchAttributes& attributes) {
  const Properties& properties = gpu().properties;
  Function& function = functionOf(call.symbol);
  Launch& launch = call.launch;
  const bool hasCarveOut = attributes.carveOut != cudaSharedmemCarveoutDefault;
  const int percentage = hasCarveOut ? attributes.carveOut : preferredCarveOut(function.settings);
  const std::optional<uint32_t> carveOut =
      occupancy::carveOut(properties, *launch.kernel, launch.dynamicSharedBytes, percentage);
  const uint32_t blocks = occupancy::blocksPerMultiprocessor(properties, *launch.kernel, launch.block.count(),
                                                             launch.dynamicSharedBytes, carveOut);
  require(blocks != 0, cudaErrorLaunchOutOfResources);
  const std::optional<Dim3> cluster = checkedCluster(function, attributes.cluster, launch.grid, blocks);
  const bool isAllResident = launch.grid.count() <= uint64_t{blocks} * properties.multiprocessors;
  require(isAllResident || !attributes.cooperative, cudaErrorCooperativeLaunchTooLarge);

  launch.carveOut = carveOut;
  launch.blocksPerMultiprocessor = blocks;
  launch.cluster = cluster.value_or(Dim3{});
  launch.hasExplicitCluster = cluster.has_value();
  launch.mayStartEarly = attributes.mayStartEarly;
  call.attributes = attributes;
}

KernelCall makeKernelCall(const cudaKernelNodeParams& request, const LaunchAttributes& attributes) {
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
  const std::array<uint32_t, 3> block = {launch.block.x, launch.block.y, launch.block.z};
  require(kernel.block[0] == 0 || block == kernel.block, cudaErrorInvalidConfiguration);
  require(request.sharedMemBytes <= dynamicSharedLimit(function));
  launch.dynamicSharedBytes = request.sharedMemBytes;
  setAttributes(call, attributes);
  launch.stackBytes = context.resources.limits[cudaLimitStackSize];
  launch.parameters = parameterBytes(kernel, request);
  return call;
}

void requireClusterShape(const KernelCall& call) {
  require(call.launch.hasExplicitCluster || !call.launch.kernel->needsCluster, cudaErrorInvalidClusterSize);
}

void submitKernel(const void* symbol, cudaStream_t stream, const std::function<KernelCall()>& make) {
  KernelCall call;
  Stream* target = nullptr;
  try {
    call = make();
    requireClusterShape(call);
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
