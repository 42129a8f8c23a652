// Prints how many times faster atomics are served when they are spread over more than one line.
#include <cstdio>

__global__ void count(int* counters, int words) { atomicAdd(&counters[threadIdx.x % words], 1); }

float milliseconds(int* counters, int words) {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start);
  count<<<1024, 256>>>(counters, words);
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float elapsed;
  cudaEventElapsedTime(&elapsed, start, end);
  return elapsed;
}

int main() {
  int* counters;
  cudaMalloc(&counters, 256 * sizeof(int));
  cudaMemset(counters, 0, 256 * sizeof(int));
  printf("eight_lines %f\n", milliseconds(counters, 32) / milliseconds(counters, 256));
}
