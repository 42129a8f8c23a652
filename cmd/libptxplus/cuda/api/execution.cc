// Launches, kernels' attributes and occupancy.
#include "cuda/api/declarations.h"
#include "cuda/clusters.h"
#include "cuda/launches.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

KernelCall kernelCall(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                      const LaunchAttributes& attributes = {}) {
  const auto clamped = static_cast<unsigned>(std::min<size_t>(sharedBytes, UINT32_MAX));
  return makeKernelCall({const_cast<void*>(function), grid, block, clamped, arguments, nullptr}, attributes);
}

void setAttribute(Function& function, cudaFuncAttribute attribute, int value) {
  const Kernel& kernel = kernelOf(function);
  switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
      require(value >= 0 && int64_t{value} + kernel.sharedBytes <= occupancy::optInSharedLimit(gpu().properties));
      function.settings.dynamicSharedLimit = value;
      return;
    case cudaFuncAttributePreferredSharedMemoryCarveout:
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
      function.settings.carveOut = value;
      return;
    case cudaFuncAttributeRequiredClusterWidth:
    case cudaFuncAttributeRequiredClusterHeight:
    case cudaFuncAttributeRequiredClusterDepth:
      require(value >= 0);
      require(kernel.cluster[0] == 0, cudaErrorNotPermitted);
      function.settings.cluster[attribute - cudaFuncAttributeRequiredClusterWidth] = value;
      return;
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
      function.settings.allowsLargeClusters = value != 0;
      return;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      function.settings.clusterPolicy = value;
      return;
    default:
      throw Error{cudaErrorInvalidValue};
  }
}

uint32_t residentBlocks(Function& function, const cudaLaunchConfig_t& config) {
  const dim3 block = config.blockDim;
  return activeBlocks(function, Dim3{block.x, block.y, block.z}.count(), config.dynamicSmemBytes);
}

}  // namespace

EXPORT cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                                    cudaStream_t stream) {
  return call([&] {
    submitKernel(function, stream, [&] { return kernelCall(function, grid, block, arguments, sharedBytes); });
  });
}

EXPORT cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                               size_t sharedBytes, cudaStream_t stream) {
  LaunchAttributes attributes;
  attributes.cooperative = true;
  return call([&] {
    submitKernel(function, stream,
                 [&] { return kernelCall(function, grid, block, arguments, sharedBytes, attributes); });
  });
}

EXPORT cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  return call([&] {
    require(config != nullptr);
    submitKernel(function, config->stream, [&] {
      return kernelCall(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                        launchAttributes(config->attrs, config->numAttrs));
    });
  });
}

cudaError_t functionAttributes(cudaFuncAttributes* attributes, const void* symbol) {
  return call([&] {
    require(attributes != nullptr);
    Function& function = functionOf(symbol);
    const Kernel& kernel = kernelOf(function);
    *attributes = {};
    attributes->sharedSizeBytes = kernel.sharedBytes;
    attributes->constSizeBytes = kernel.constantBytes;
    attributes->localSizeBytes = kernel.localBytes;
    attributes->maxThreadsPerBlock = static_cast<int>(occupancy::maxBlockThreads(gpu().properties, kernel));
    attributes->numRegs = static_cast<int>(kernel.registers);
    attributes->ptxVersion = kernel.virtualArch;
    attributes->binaryVersion = kernel.arch;
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(dynamicSharedLimit(function));
    attributes->preferredShmemCarveout = function.settings.carveOut;
    const Dim3 cluster = requiredCluster(function).value_or(Dim3{0, 0, 0});
    attributes->clusterDimMustBeSet = kernel.needsCluster ? 1 : 0;
    attributes->requiredClusterWidth = static_cast<int>(cluster.x);
    attributes->requiredClusterHeight = static_cast<int>(cluster.y);
    attributes->requiredClusterDepth = static_cast<int>(cluster.z);
    attributes->nonPortableClusterSizeAllowed = function.settings.allowsLargeClusters ? 1 : 0;
    attributes->clusterSchedulingPolicyPreference = function.settings.clusterPolicy;
  });
}

EXPORT cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return functionAttributes(attributes, function);
}

EXPORT cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call([&] {
    setAttribute(functionOf(function), attribute, value);
    functionOf(function).settings.overridden.insert(attribute);
  });
}

EXPORT cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache config) {
  return call([&] {
    gpu(functionOf(function).binary->image);
    require(static_cast<unsigned>(config) <= cudaFuncCachePreferEqual);
    functionOf(function).settings.cacheConfig = config;
  });
}

// Banks are four bytes wide from Maxwell on.
EXPORT cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig config) {
  return call([&] {
    gpu(functionOf(function).binary->image);
    require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte);
  });
}

EXPORT cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return call([&] { at(name) = functionOf(function).name.c_str(); });
}

EXPORT cudaError_t cudaFuncGetParamCount(const void* function, size_t* count) {
  return call([&] { at(count) = kernelOf(functionOf(function)).parameters.size(); });
}

EXPORT cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* bytes) {
  return call([&] {
    const Kernel& kernel = kernelOf(functionOf(function));
    require(index < kernel.parameters.size());
    at(offset) = kernel.parameters[index].offset;
    if (bytes != nullptr) *bytes = kernel.parameters[index].size;
  });
}

// These served devices without double precision. All that we simulate have it.

EXPORT cudaError_t cudaSetDoubleForDevice(double* /*value*/) { return cudaSuccess; }

EXPORT cudaError_t cudaSetDoubleForHost(double* /*value*/) { return cudaSuccess; }

EXPORT cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* symbol) {
  return call([&] { at(function) = reinterpret_cast<cudaFunction_t>(&functionOf(symbol)); });
}

EXPORT cudaError_t cudaGetKernel(CUkern_st** kernel, const void* symbol) {
  return call([&] { at(kernel) = reinterpret_cast<CUkern_st*>(&functionOf(symbol)); });
}

EXPORT cudaError_t cudaKernelSetAttributeForDevice(CUkern_st* kernel, cudaFuncAttribute attribute, int value,
                                                   int device) {
  return call([&] {
    requireDevice(device);
    Function& function = functionOf(kernel);
    if (function.settings.overridden.count(attribute) == 0) setAttribute(function, attribute, value);
  });
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                          int threads, size_t sharedBytes,
                                                                          unsigned flags) {
  return call([&] {
    requireFlags(flags, cudaOccupancyDisableCachingOverride);
    Function& found = functionOf(function);
    require(threads > 0);
    at(blocks) = static_cast<int>(activeBlocks(found, threads, sharedBytes));
  });
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                                 size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, sharedBytes, 0);
}

EXPORT cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* symbol,
                                                        const cudaLaunchConfig_t* config) {
  return call([&] {
    Function& function = functionOf(symbol);
    const std::optional<Dim3> required = requiredCluster(function);
    at(blocks) =
        static_cast<int>(required ? required->count() : largestCluster(function, residentBlocks(function, at(config))));
  });
}

EXPORT cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* symbol, const cudaLaunchConfig_t* config) {
  return call([&] {
    KernelCall asked;
    asked.symbol = const_cast<void*>(symbol);
    Launch& launch = asked.launch;
    launch.kernel = &kernelOf(functionOf(symbol));
    launch.grid = {at(config).gridDim.x, config->gridDim.y, config->gridDim.z};
    launch.block = {config->blockDim.x, config->blockDim.y, config->blockDim.z};
    launch.dynamicSharedBytes = config->dynamicSmemBytes;
    at(clusters) = 0;
    if (residentBlocks(functionOf(symbol), *config) == 0) return;
    setAttributes(asked, launchAttributes(config->attrs, config->numAttrs));
    require(launch.hasExplicitCluster, cudaErrorInvalidClusterSize);
    *clusters = static_cast<int>(uint64_t{launch.blocksPerMultiprocessor} * gpu().properties.multiprocessors /
                                 launch.cluster.count());
  });
}

EXPORT cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* symbol, int blocks,
                                                             int threads) {
  return call([&] {
    Function& function = functionOf(symbol);
    require(blocks > 0 && threads > 0 && activeBlocks(function, threads, 0) >= static_cast<uint32_t>(blocks));
    size_t fitting = 0;
    size_t tooMuch = dynamicSharedLimit(function) + 1;
    while (tooMuch - fitting > 1) {
      const size_t middle = (fitting + tooMuch) / 2;
      if (activeBlocks(function, threads, middle) >= static_cast<uint32_t>(blocks)) {
        fitting = middle;
      } else {
        tooMuch = middle;
      }
    }
    at(sharedBytes) = fitting;
  });
}

}  // namespace ptxplus::runtime
