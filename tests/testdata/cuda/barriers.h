// mbarriers and tensor maps, for the programs that copy in bulk.
#pragma once

#include <cuda.h>

#include "check.h"

__device__ inline u32 sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// The same place in another block of the cluster.
__device__ inline u32 inBlock(u32 address, u32 rank) {
  return PTX(u32, "r", "mapa.shared::cluster.u32 %0, %1, %2;", "r"(address), "r"(rank));
}

__device__ inline void syncCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// One thread calls this. The phase ends when so many bytes have come.
__device__ inline void expectBytes(u64* barrier, u32 bytes) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(sharedAddress(barrier)) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedAddress(barrier)), "r"(bytes)
               : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
}

__device__ inline void awaitPhase(u64* barrier, u32 parity = 0) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::"r"(
                   sharedAddress(barrier)),
               "r"(parity)
               : "memory");
}

__device__ inline void awaitStores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

template <class Function>
Function* driverFunction(const char* name) {
  void* function = nullptr;
  cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
  return reinterpret_cast<Function*>(function);
}
#define DRIVER(name) driverFunction<decltype(name)>(#name)

template <class... Parameters, class... Arguments>
cudaError_t launchClusters(void (*kernel)(Parameters...), dim3 grid, dim3 cluster, int threads,
                           Arguments... arguments) {
  cudaLaunchAttribute shape = {cudaLaunchAttributeClusterDimension};
  shape.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config = {grid, threads, 0, nullptr, &shape, 1};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}
