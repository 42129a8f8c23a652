// Pointer chases and streams of reads, which print the latencies and bandwidths that the GPU's own clock shows.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

struct alignas(128) Line {
  const Line* next;
};

constexpr int kSteps = 256;

__global__ void chase(const Line* lines, int linesToWarm, const Line* start, double* cycles) {
  for (int line = threadIdx.x; line < linesToWarm; line += blockDim.x) {
    if (lines[line].next == nullptr) *cycles = 0;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  const long long begin = clock64();
#pragma unroll 64
  for (int step = 0; step < kSteps; step++) start = (const Line*)__ldca((const unsigned long long*)start);
  if (start != nullptr) *cycles = double(clock64() - begin) / kSteps;
}

// Links some of the first lines in a ring, in a random order.
const Line* link(Line* host, const Line* device, int lines, int linked) {
  std::vector<int> order(lines);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(lines));
  for (int i = 0; i < linked; i++) host[order[i]].next = device + order[(i + 1) % linked];
  return device + order[0];
}

// Managed memory that the host has written is in no cache.
template <class T>
T* managed(size_t count) {
  T* memory = nullptr;
  cudaMallocManaged(&memory, count * sizeof(T));
  return memory;
}

double latency(const Line* lines, int linesToWarm, const Line* start) {
  double* cycles = managed<double>(1);
  chase<<<1, 256>>>(lines, linesToWarm, start, cycles);
  cudaDeviceSynchronize();
  return *cycles;
}

__global__ void stream(const uint4* data, unsigned words, unsigned reads, unsigned* out) {
  unsigned sum = 0;
  const unsigned threads = gridDim.x * blockDim.x;
  // Four reads at a time keep enough on its way to hide the latency.
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < reads; i += 4 * threads) {
    uint4 read[4];
    for (int j = 0; j < 4; j++) read[j] = __ldcg(data + ((i + j * threads) & (words - 1)));
    for (const uint4& word : read) sum += word.x + word.y + word.z + word.w;
  }
  if (sum != 0) *out = sum;
}

double secondsToRead(const cudaDeviceProp& gpu, const uint4* data, unsigned bytes, unsigned bytesRead) {
  cudaEvent_t begin;
  cudaEvent_t end;
  cudaEventCreate(&begin);
  cudaEventCreate(&end);
  cudaEventRecord(begin);
  stream<<<gpu.multiProcessorCount, 512>>>(data, bytes / 16, bytesRead / 16, managed<unsigned>(1));
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, begin, end);
  return milliseconds / 1000;
}

int main() {
  constexpr unsigned kMiB = 1 << 20;
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);

  // The difference between a long and a short stream leaves out the launch and the first latency.
  const unsigned brief = gpu.multiProcessorCount * 32 * 1024;
  const unsigned more = 2 * brief;
  const auto fresh = [] { return managed<uint4>(16 * kMiB / 16); };
  const double fromDram =
      secondsToRead(gpu, fresh(), 16 * kMiB, brief + more) - secondsToRead(gpu, fresh(), 16 * kMiB, brief);
  printf("dram_gb_in_second %f\n", more / fromDram / 1e9);
  const uint4* cached = fresh();
  secondsToRead(gpu, cached, kMiB / 2, brief);
  const double fromL2 =
      secondsToRead(gpu, cached, kMiB / 2, brief + more) - secondsToRead(gpu, cached, kMiB / 2, brief);
  printf("l2_bytes_in_cycle %f\n", more / fromL2 / (gpu.clockRate * 1e3));

  constexpr int kLines = 1 << 18;
  Line* lines = managed<Line>(kLines);
  printf("dram_latency %f\n", latency(lines, 0, link(lines, lines, kLines, 2 * kSteps)));
  for (int line = 0; line < kLines; line++) lines[line].next = lines;
  printf("l1_latency %f\n", latency(lines, 64, link(lines, lines, 64, 64)));
  // The later lines push the ring out of L1.
  printf("l2_latency %f\n", latency(lines, 8192, link(lines, lines, 512, 512)));

  // What the host has copied lies where its address says, which for half of it is the far half of L2.
  Line* copied = nullptr;
  cudaMalloc(&copied, 2 * kSteps * sizeof(Line));
  const Line* start = link(lines, copied, 2 * kSteps, 2 * kSteps);
  cudaMemcpy(copied, std::vector(lines, lines + 2 * kSteps).data(), 2 * kSteps * sizeof(Line), cudaMemcpyHostToDevice);
  printf("l2_mean_latency %f\n", latency(copied, 0, start));
}
