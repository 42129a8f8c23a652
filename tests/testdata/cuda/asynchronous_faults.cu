// Wrong uses of Hopper's asynchronous units. The argument picks one.
#define main unusedMain
#include "barriers.h"
#undef main

#include <string>

// The copy brings fewer bytes than the barrier expects.
__global__ void awaitTooMuch(const u32* in) {
  __shared__ alignas(16) u32 tile[4];
  __shared__ u64 barrier;
  if (threadIdx.x == 0) {
    expectBytes(&barrier, 32);
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];" ::"r"(
                     sharedAddress(tile)),
                 "l"(in), "r"(sharedAddress(&barrier))
                 : "memory");
  }
  __syncthreads();
  awaitPhase(&barrier);
}

__global__ void loadThrough(const CUtensorMap* map) {
  __shared__ alignas(128) u32 tile[64];
  __shared__ u64 barrier;
  asm volatile(
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], [%2];" ::"r"(
          sharedAddress(tile)),
      "l"(map), "r"(sharedAddress(&barrier))
      : "memory");
}

__global__ void storeAt(const __grid_constant__ CUtensorMap map, int coordinate) {
  __shared__ alignas(128) u32 tile[8];
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];" ::"l"(&map), "r"(coordinate),
               "r"(sharedAddress(tile))
               : "memory");
}

CUtensorMap mapOf(u32* words) {
  const cuuint64_t size = 64, stride = 0;
  const cuuint32_t box = 8, step = 1;
  CUtensorMap map;
  DRIVER(cuTensorMapEncodeTiled)
  (&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 1, words, &size, &stride, &box, &step, CU_TENSOR_MAP_INTERLEAVE_NONE,
   CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

__global__ void __launch_bounds__(128, 1) multiplyAt(u64 descriptor, float* d) {
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "l"(descriptor));
}

__global__ void __cluster_dims__(2) readLate(u32* out) {
  __shared__ u32 word;
  if (blockIdx.x == 1) return;
  syncCluster();
  *out = PTX(u32, "r", "ld.shared::cluster.u32 %0, [%1];", "r"(inBlock(sharedAddress(&word), 1)));
}

int main(int, char** argv) {
  const std::string which = argv[1];
  u32* zeros = toDevice(std::vector<u32>(64));
  if (which == "bytes") awaitTooMuch<<<1, 64>>>(zeros);
  if (which == "map") loadThrough<<<1, 1>>>(reinterpret_cast<CUtensorMap*>(zeros));
  if (which == "misaligned") storeAt<<<1, 1>>>(mapOf(zeros), 1);
  if (which == "negative") storeAt<<<1, 1>>>(mapOf(zeros), -4);
  if (which == "descriptor") multiplyAt<<<1, 128>>>(0x3000, reinterpret_cast<float*>(zeros));
  if (which == "exited") readLate<<<2, 1>>>(zeros);
  cudaDeviceSynchronize();
}
