// Kernels' attributes and occupancy, and launches, in streams and in graphs.
#include "cuda/driver/driver.h"
#include "cuda/launches.h"
#include "occupancy.h"

namespace ptxplus::runtime {
namespace {

cudaError_t functionAttribute(int* value, CUfunction_attribute attribute, const void* function) {
  cudaFuncAttributes a;
  const cudaError_t status = cudaFuncGetAttributes(&a, function);
  if (status != cudaSuccess) return status;
  // In the order of CUfunction_attribute.
  const std::array<int, CU_FUNC_ATTRIBUTE_MAX> values = {a.maxThreadsPerBlock,
                                                         static_cast<int>(a.sharedSizeBytes),
                                                         static_cast<int>(a.constSizeBytes),
                                                         static_cast<int>(a.localSizeBytes),
                                                         a.numRegs,
                                                         a.ptxVersion,
                                                         a.binaryVersion,
                                                         a.cacheModeCA,
                                                         a.maxDynamicSharedSizeBytes,
                                                         a.preferredShmemCarveout,
                                                         a.clusterDimMustBeSet,
                                                         a.requiredClusterWidth,
                                                         a.requiredClusterHeight,
                                                         a.requiredClusterDepth,
                                                         a.nonPortableClusterSizeAllowed,
                                                         a.clusterSchedulingPolicyPreference};
  if (value == nullptr || static_cast<size_t>(attribute) >= values.size()) return cudaErrorInvalidValue;
  *value = values[attribute];
  return cudaSuccess;
}

// The first version of the structure is the runtime API's. The second adds a kernel to use if there is no function.
cudaKernelNodeParams kernelNode(const CUDA_KERNEL_NODE_PARAMS_v2* p) {
  if (p == nullptr) return {};
  return {p->func != nullptr ? static_cast<void*>(p->func) : p->kern,
          {p->gridDimX, p->gridDimY, p->gridDimZ},
          {p->blockDimX, p->blockDimY, p->blockDimZ},
          p->sharedMemBytes,
          p->kernelParams,
          p->extra};
}

// Runs a function of the runtime API that asks about a launch.
CUresult askAbout(decltype(cudaOccupancyMaxActiveClusters)* ask, int* answer, CUfunction function,
                  const CUlaunchConfig* c) {
  return afterInit([&] {
    if (c == nullptr) return cudaErrorInvalidValue;
    const cudaLaunchConfig_t config = {{c->gridDimX, c->gridDimY, c->gridDimZ},
                                       {c->blockDimX, c->blockDimY, c->blockDimZ},
                                       c->sharedMemBytes,
                                       c->hStream,
                                       reinterpret_cast<cudaLaunchAttribute*>(c->attrs),
                                       c->numAttrs};
    return ask(answer, function, &config);
  });
}

}  // namespace

EXPORT CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* config) {
  return askAbout(cudaOccupancyMaxActiveClusters, clusters, function, config);
}

EXPORT CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function, const CUlaunchConfig* config) {
  return askAbout(cudaOccupancyMaxPotentialClusterSize, blocks, function, config);
}

EXPORT CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return afterInit([&] { return functionAttribute(value, attribute, function); });
}

EXPORT CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
  return afterInit([&] { return device == 0 ? functionAttribute(value, attribute, kernel) : cudaErrorInvalidDevice; });
}

EXPORT CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return afterInit([&] {
    return cudaKernelSetAttributeForDevice(kernel, static_cast<cudaFuncAttribute>(attribute), value, device);
  });
}

// The state is a CUfunctionLoadingState, which toolkits before CUDA 12.4 lack.
static CUresult isLoaded(int* state, CUfunction function) {
  return callAfterInit([&] { at(state) = functionOf(function).kernel != nullptr ? 1 : 0; });
}
SYNONYM(cuFuncIsLoaded, isLoaded, 2)

EXPORT CUresult cuFuncLoad(CUfunction function) {
  return callInContext([&] { kernelOf(functionOf(function)); });
}

EXPORT CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return afterInit([&] {
    return device == 0 ? cudaFuncSetCacheConfig(kernel, static_cast<cudaFuncCache>(config)) : cudaErrorInvalidDevice;
  });
}

EXPORT CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* gridBlocks, int* blockThreads, CUfunction function,
                                                          CUoccupancyB2DSize sharedBytesFor, size_t sharedBytes,
                                                          int mostThreads, unsigned flags) {
  int limit = 0;
  int multiprocessors = 0;
  CUresult status = callInContext([&] {
    require(gridBlocks != nullptr && blockThreads != nullptr && mostThreads >= 0);
    limit = static_cast<int>(occupancy::maxBlockThreads(gpu().properties, kernelOf(functionOf(function))));
    multiprocessors = static_cast<int>(gpu().properties.multiprocessors);
  });
  if (status != CUDA_SUCCESS) return status;
  if (mostThreads != 0) limit = std::min(limit, mostThreads);

  // The largest of the blocks that keep the most threads resident. The program's function runs without our lock.
  constexpr int kWarp = occupancy::kWarpThreads;
  int resident = 0;
  *gridBlocks = *blockThreads = 0;
  for (int threads = limit; threads > 0 && status == CUDA_SUCCESS; threads = (threads - 1) / kWarp * kWarp) {
    const size_t bytes = sharedBytesFor != nullptr ? sharedBytesFor(threads) : sharedBytes;
    int blocks = 0;
    status = cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, threads, bytes, flags);
    if (blocks * threads <= resident) continue;
    resident = blocks * threads;
    *gridBlocks = blocks * multiprocessors;
    *blockThreads = threads;
  }
  return status;
}

EXPORT CUresult cuOccupancyMaxPotentialBlockSize(int* gridBlocks, int* blockThreads, CUfunction function,
                                                 CUoccupancyB2DSize sharedBytesFor, size_t sharedBytes,
                                                 int mostThreads) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(gridBlocks, blockThreads, function, sharedBytesFor, sharedBytes,
                                                   mostThreads, 0);
}

EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return callAfterInit([&] {
    const CUlaunchConfig& c = at(config);
    submitKernel(function, c.hStream, [&] {
      const dim3 grid(c.gridDimX, c.gridDimY, c.gridDimZ);
      const dim3 block(c.blockDimX, c.blockDimY, c.blockDimZ);
      const auto* attributes = reinterpret_cast<const cudaLaunchAttribute*>(c.attrs);
      return makeKernelCall({function, grid, block, c.sharedMemBytes, arguments, extra},
                            launchAttributes(attributes, c.numAttrs));
    });
  });
}

EXPORT CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                               unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                               void** arguments, void** extra) {
  const CUlaunchConfig config = {gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, stream, nullptr, 0};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

EXPORT CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                          unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                                          CUstream stream, void** arguments) {
  return afterInit([&] {
    return cudaLaunchCooperativeKernel(function, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, arguments,
                                       sharedBytes, stream);
  });
}

EXPORT CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                        const CUDA_KERNEL_NODE_PARAMS_v2* parameters) {
  const cudaKernelNodeParams kernel = kernelNode(parameters);
  return afterInit([&] { return cudaGraphAddKernelNode(node, graph, after, count, &kernel); });
}

EXPORT CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v2* parameters) {
  const cudaKernelNodeParams kernel = kernelNode(parameters);
  return afterInit([&] { return cudaGraphKernelNodeSetParams(node, &kernel); });
}

EXPORT CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                                  const CUDA_KERNEL_NODE_PARAMS_v2* parameters) {
  const cudaKernelNodeParams kernel = kernelNode(parameters);
  return afterInit([&] { return cudaGraphExecKernelNodeSetParams(executable, node, &kernel); });
}

EXPORT CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v2* parameters) {
  cudaKernelNodeParams k;
  const CUresult status = afterInit([&] { return cudaGraphKernelNodeGetParams(node, &k); });
  if (status != CUDA_SUCCESS) return status;
  return callAfterInit([&] {
    at(parameters) = {reinterpret_cast<CUfunction>(&functionOf(k.func)),
                      k.gridDim.x,
                      k.gridDim.y,
                      k.gridDim.z,
                      k.blockDim.x,
                      k.blockDim.y,
                      k.blockDim.z,
                      k.sharedMemBytes,
                      k.kernelParams,
                      nullptr,
                      nullptr,
                      currentContext()};
  });
}

}  // namespace ptxplus::runtime
