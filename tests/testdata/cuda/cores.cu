// Kernels whose blocks affect each other. All that this prints must be the same on any number of cores.
#include <cooperative_groups.h>

#include <cstdio>

constexpr int kBlocks = 3000, kThreads = 128;

__device__ float total, bins[7];
__device__ double longTotal;
__device__ unsigned tickets, order[kBlocks], handedOn, mutex, guarded, ended;
__device__ volatile unsigned prefix[kBlocks + 1];

// Blocks take unequal times, so that cores overtake each other.
__device__ float work() {
  float x = threadIdx.x + 0.37f * blockIdx.x;
  for (int i = blockIdx.x * 7919 % 200; i >= 0; i--) x = x * 0.999f + 1.7f;
  return x;
}

__global__ void sums() {
  const float x = work();
  atomicAdd(&total, x);
  atomicAdd(&bins[threadIdx.x % 7], x * x);
  atomicAdd(&longTotal, 1.0 / x);
}

__global__ void takeTickets() {
  if (work() < 0 || threadIdx.x != 0) return;
  const unsigned ticket = atomicAdd(&tickets, 1);
  order[ticket] = blockIdx.x;
  if (ticket % 1000 == 0) printf("block %d has ticket %u\n", blockIdx.x, ticket);
}

// Each block waits for the one before it, as in a single-pass scan.
__global__ void lookBack() {
  if (work() < 0 || threadIdx.x != 0) return;
  while (blockIdx.x > 0 && prefix[blockIdx.x] == 0) continue;
  prefix[blockIdx.x + 1] = prefix[blockIdx.x] + blockIdx.x + 1;
}

// Each waits for the one after it, so all must be resident.
__global__ void lookAhead() {
  if (threadIdx.x != 0) return;
  while (atomicAdd(&handedOn, 0) != gridDim.x - 1 - blockIdx.x) continue;
  atomicAdd(&handedOn, 1);
}

__global__ void lock() {
  if (work() < 0 || threadIdx.x % 32 != 0) return;
  while (atomicCAS(&mutex, 0, 1) != 0) continue;
  __threadfence();
  *(volatile unsigned*)&guarded += 1;
  __threadfence();
  atomicExch(&mutex, 0);
}

__global__ void together(unsigned* values) {
  const auto grid = cooperative_groups::this_grid();
  const unsigned rank = grid.thread_rank();
  values[rank] = rank;
  for (int round = 0; round < 5; round++) {
    grid.sync();
    const unsigned other = values[(rank + kThreads) % grid.size()];
    grid.sync();
    values[rank] = other;
  }
  if (rank == 0) ended = values[0];
}

template <class T>
T fetch(const T& symbol, size_t index = 0) {
  std::remove_cv_t<T> value;
  cudaMemcpyFromSymbol(&value, (const void*)&symbol, sizeof value, index * sizeof value);
  return value;
}

int main() {
  constexpr int kResident = 24;
  sums<<<kBlocks, kThreads>>>();
  takeTickets<<<kBlocks, kThreads>>>();
  lookBack<<<kBlocks, kThreads>>>();
  lookAhead<<<kResident, kThreads>>>();
  lock<<<kBlocks, kThreads>>>();
  unsigned* values;
  cudaMalloc(&values, kResident * kThreads * sizeof *values);
  void* arguments[] = {&values};
  cudaLaunchCooperativeKernel((void*)together, kResident, kThreads, arguments);
  printf("%a %a %a\n", fetch(total), fetch(bins[0], 3), fetch(longTotal));
  unsigned hash = 0;
  for (int i = 0; i < kBlocks; i++) hash = hash * 31 + fetch(order[0], i);
  printf("order %x\n", hash);
  const bool right = fetch(tickets) == kBlocks && fetch(prefix[0], kBlocks) == kBlocks * (kBlocks + 1) / 2 &&
                     fetch(handedOn) == kResident && fetch(guarded) == kBlocks * kThreads / 32 &&
                     fetch(ended) == 5 * kThreads;
  puts(right ? "PASS all" : "FAIL");
  return !right;
}
