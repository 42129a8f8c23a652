// Pointers to a kernel's own parameters, and copies in the background that a debug build spells differently.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/barrier>

#include "check.h"

constexpr int kWords = 64;

struct Table {
  u32 words[kWords];
};

__noinline__ __device__ u32 wordAt(const Table* table, int index) { return table->words[index]; }

// The compiler cannot know what comes back from `scratch`, so it has to compare the addresses.
__global__ void readTable(const void* volatile* scratch, u32* out, const __grid_constant__ Table table) {
  const int i = threadIdx.x;
  scratch[i] = i % 2 == 0 ? static_cast<const void*>(out) : &table.words[i];
  out[i] = 2 * wordAt(&table, i) + __isGridConstant(scratch[i]);
}

CASE(parameters) {
  Table table;
  std::vector<u32> want;
  for (int i = 0; i < kWords; i++) {
    table.words[i] = 100 + i;
    want.push_back(2 * (100 + i) + i % 2);
  }
  u32* out = toDevice(std::vector<u32>(kWords));
  readTable<<<1, kWords>>>(toDevice(std::vector<const void*>(kWords)), out, table);
  return expectAll("words", toHost(out, kWords), want);
}

#pragma nv_diag_suppress static_var_with_dynamic_init
__global__ void copyTwice(const u32* in, u32* out) {
  __shared__ alignas(16) u32 first[kWords], second[kWords];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, kWords);
  block.sync();
  cooperative_groups::memcpy_async(block, first, in, sizeof first);
  cooperative_groups::wait(block);
  cuda::memcpy_async(block, second, in, cuda::aligned_size_t<16>(sizeof second), barrier);
  barrier.arrive_and_wait();
  out[threadIdx.x] = first[kWords - 1 - threadIdx.x] - second[threadIdx.x];
}

CASE(copies) {
  const std::vector<u32> in = randomWords(kWords);
  std::vector<u32> want;
  for (int i = 0; i < kWords; i++) want.push_back(in[kWords - 1 - i] - in[i]);
  u32* out = toDevice(std::vector<u32>(kWords));
  copyTwice<<<1, kWords>>>(toDevice(in), out);
  return expectAll("differences", toHost(out, kWords), want);
}
