// Ways in which work can go missing or never end. The argument names one.
#include <unistd.h>

#include <cstdio>
#include <string>

__device__ int held;

__global__ void countUnderLock(volatile int* count) {
  while (atomicCAS(&held, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(&held, 0);
  __syncthreads();
}

__global__ void awaitNobody() {
  while (atomicAdd(&held, 0) == 0) {
  }
}

__global__ void set(volatile int* flag) { *flag = 32; }

__global__ void readClock(long long* time) { *time = clock64(); }

bool clockGoesForward() {
  long long* times = nullptr;
  cudaMallocManaged(&times, 4 * sizeof *times);
  for (int i = 0; i < 4; i++) readClock<<<1, 1>>>(times + i);
  cudaDeviceSynchronize();
  return times[0] < times[1] && times[1] < times[2] && times[2] < times[3];
}

int main(int, char** argv) {
  const std::string way = argv[1];
  int* count = nullptr;
  cudaMallocHost(&count, sizeof *count);
  *count = 0;
  if (way == "lock") countUnderLock<<<1, 32>>>(count);
  if (way == "deadlock") awaitNobody<<<1, 32>>>();
  if (way == "clock" && clockGoesForward()) *count = 32;
  if (way == "poll" || way == "rejected" || way == "_exit" || way == "_exit_failing") set<<<1, 1>>>(count);
  if (way == "rejected") set<<<1, 2048>>>(count);
  if (way == "_exit") _exit(0);
  if (way == "_exit_failing") _exit(3);
  while (way == "poll" && *static_cast<volatile int*>(count) == 0) {
  }
  cudaDeviceSynchronize();
  puts(*count == 32 ? "PASS 32" : "FAIL");
}
