// Clusters: their indexes, their barrier and each other's shared memory. Also dependent launches.
#include <cooperative_groups.h>

#include "barriers.h"

namespace cg = cooperative_groups;

__global__ void tellIndexes(u32* out) {
  const cg::cluster_group cluster = cg::this_cluster();
  const dim3 own = cluster.block_index(), among = cg::this_grid().cluster_index();
  out += 8 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  const u32 values[] = {own.x, own.y, own.z, among.x, among.y, among.z, cluster.block_rank(), cluster.num_blocks()};
  for (int i = 0; i < 8; i++) out[i] = values[i];
}

CASE(indexes) {
  int mismatches = 0;
  for (dim3 shape : {dim3(1, 1, 1), dim3(7, 1, 1), dim3(3, 2, 1), dim3(1, 2, 3)}) {
    const dim3 grid(21, 4, 3);
    std::vector<u32> want;
    for (u32 z = 0; z < grid.z; z++)
      for (u32 y = 0; y < grid.y; y++)
        for (u32 x = 0; x < grid.x; x++)
          want.insert(want.end(),
                      {x % shape.x, y % shape.y, z % shape.z, x / shape.x, y / shape.y, z / shape.z,
                       x % shape.x + shape.x * (y % shape.y + shape.y * (z % shape.z)), shape.x * shape.y * shape.z});
    u32* out = toDevice(std::vector<u32>(want.size()));
    launchClusters(tellIndexes, grid, shape, 1, out);
    mismatches += expectAll("indexes", toHost(out, want.size()), want);
  }
  return mismatches;
}

// Each block holds a quarter of the bins. The last warp leaves early, which counts as arriving.
__global__ void __cluster_dims__(4) countTogether(const u32* in, u32* out) {
  __shared__ u32 bins[16];
  if (threadIdx.x >= 64) return;
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  cluster.sync();
  const u32 bin = in[blockIdx.x * 64 + threadIdx.x] % 64;
  atomicAdd(cluster.map_shared_rank(bins, bin / 16) + bin % 16, 1);
  cluster.sync();
  const u32 next = (cluster.block_rank() + 1) % 4;
  const u32* others = cluster.map_shared_rank(bins, next);
  const bool isRemote = __isClusterShared(others) && !__isCtaShared(others) &&
                        __isCtaShared(cluster.map_shared_rank(bins, cluster.block_rank()));
  if (threadIdx.x < 16 && isRemote) out[blockIdx.x / 4 * 64 + next * 16 + threadIdx.x] = others[threadIdx.x];
  cluster.sync();
}

CASE(histogram) {
  constexpr int kBlocks = 24;
  const std::vector<u32> in = randomWords(kBlocks * 64);
  std::vector<u32> want(kBlocks * 16);
  for (size_t i = 0; i < in.size(); i++) want[i / 256 * 64 + in[i] % 64]++;
  u32* out = toDevice(std::vector<u32>(want.size()));
  countTogether<<<kBlocks, 96>>>(toDevice(in), out);
  return expectAll("histogram", toHost(out, want.size()), want);
}

__global__ void __cluster_dims__(2) sendAhead(u32* out) {
  __shared__ u64 barrier;
  __shared__ alignas(16) u32 inbox[68];
  if (threadIdx.x == 0) {
    inbox[64] = 1000;
    expectBytes(&barrier, 32 * 12);
  }
  syncCluster();
  const u32 box = inBlock(sharedAddress(inbox), 1 - blockIdx.x),
            signal = inBlock(sharedAddress(&barrier), 1 - blockIdx.x);
  asm volatile(
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, %2}, [%3];" ::"r"(box + 8 * threadIdx.x),
      "r"(threadIdx.x), "r"(blockIdx.x), "r"(signal)
      : "memory");
  asm volatile(
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];" ::"r"(box + 256),
      "r"(threadIdx.x), "r"(signal)
      : "memory");
  // This wait has a time limit.
  while (!PTX(u32, "r", "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0, 1000; selp.u32 %0, 1, 0, p; }",
              "r"(sharedAddress(&barrier))
              : "memory"))
    continue;
  for (int i = threadIdx.x; i < 65; i += 32) out[65 * blockIdx.x + i] = inbox[i];
  syncCluster();
}

CASE(asynchronous_stores) {
  std::vector<u32> want;
  for (u32 block = 0; block < 2; block++) {
    for (u32 lane = 0; lane < 32; lane++) want.insert(want.end(), {lane, 1 - block});
    want.push_back(1000 + 31 * 32 / 2);
  }
  u32* out = toDevice(std::vector<u32>(want.size()));
  sendAhead<<<2, 32>>>(out);
  return expectAll("inbox", toHost(out, want.size()), want);
}

__global__ void addAfterEarlier(u32* values) {
  asm volatile("pmevent 1; griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
  values[threadIdx.x] = 2 * values[threadIdx.x] + 1;
}

CASE(dependent_launch) {
  u32* values = toDevice(std::vector<u32>(32, 1));
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {1, 32, 0, nullptr, &early, 1};
  for (int i = 0; i < 3; i++) cudaLaunchKernelEx(&config, addAfterEarlier, values);
  return expectAll("values", toHost(values, 32), std::vector<u32>(32, 15));
}
