// Compares the GPU's limits with the programming guide's table, and its occupancy with NVIDIA's own calculator.
#include <cuda_occupancy.h>

#include <map>

#include "check.h"

struct Limits {
  int threads, blocks, registersPerBlock, sharedKiB, sharedPerBlockKiB;
};

const std::map<int, Limits> kGuide = {
    {50, {2048, 32, 65536, 64, 48}},   {52, {2048, 32, 65536, 96, 48}},   {53, {2048, 32, 32768, 64, 48}},
    {60, {2048, 32, 65536, 64, 48}},   {61, {2048, 32, 65536, 96, 48}},   {62, {2048, 32, 32768, 64, 48}},
    {70, {2048, 32, 65536, 96, 96}},   {72, {2048, 32, 65536, 96, 96}},   {75, {1024, 16, 65536, 64, 64}},
    {80, {2048, 32, 65536, 164, 163}}, {86, {1536, 16, 65536, 100, 99}},  {87, {1536, 16, 65536, 164, 163}},
    {89, {1536, 24, 65536, 100, 99}},  {90, {2048, 32, 65536, 228, 227}}, {100, {2048, 32, 65536, 228, 227}},
    {120, {1536, 24, 65536, 100, 99}}};

// It needs a register for each value.
template <int kValues>
__global__ void hold(volatile int* data) {
  __shared__ volatile int few[25];
  int values[kValues];
#pragma unroll
  for (int i = 0; i < kValues; i++) values[i] = data[i];
#pragma unroll
  for (int i = 0; i < kValues; i++) few[threadIdx.x] = values[i];
}

void compareOccupancy(const cudaDeviceProp& properties, void (*kernel)(volatile int*)) {
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, kernel));
  const int room = properties.sharedMemPerBlockOptin - attributes.sharedSizeBytes;
  OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
  OK(cudaFuncGetAttributes(&attributes, kernel));
  const cudaOccDeviceProp device(properties);
  const cudaOccFuncAttributes function(attributes);
  const cudaOccDeviceState state;
  for (int threads = 1; threads <= 1024; threads += 31) {
    for (const int shared : {0, 1, 3000, 12188, 20000, 49052, 49053, 65436, 101276, 101277, 200000}) {
      cudaOccResult theirs;
      CHECK(cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &device, &function, &state, threads, shared) == 0);
      int ours;
      OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&ours, kernel, threads, shared));
      CHECK(ours == theirs.activeBlocksPerMultiprocessor);
    }
  }
}

int main() {
  cudaDeviceProp p;
  OK(cudaGetDeviceProperties(&p, 0));
  const Limits& want = kGuide.at(10 * p.major + p.minor);
  CHECK(p.maxThreadsPerMultiProcessor == want.threads);
  CHECK(p.maxBlocksPerMultiProcessor == want.blocks);
  CHECK(p.regsPerBlock == want.registersPerBlock && p.regsPerMultiprocessor == 65536);
  CHECK(p.sharedMemPerMultiprocessor == want.sharedKiB * 1024);
  CHECK(p.sharedMemPerBlockOptin == want.sharedPerBlockKiB * 1024 && p.sharedMemPerBlock == 48 * 1024);
  for (const auto kernel : {hold<1>, hold<30>, hold<45>, hold<62>, hold<77>, hold<125>, hold<160>, hold<240>}) {
    compareOccupancy(p, kernel);
  }
  printf("PASS sm_%d%d\n", p.major, p.minor);
}
