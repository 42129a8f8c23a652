// Launches hand-written kernels, which `run -code` puts in place of the empty ones here. For case0, case1 and so on it
// reads a number of blocks and the memory from standard input, and writes the memory that the kernel leaves.
#include <cstdint>
#include <cstdio>

constexpr unsigned kThreads = 512;

#define TEN(each, tens)                                                                                           \
  each(tens##0) each(tens##1) each(tens##2) each(tens##3) each(tens##4) each(tens##5) each(tens##6) each(tens##7) \
      each(tens##8) each(tens##9)
#define HUNDRED(each) \
  TEN(each, )         \
  TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7) TEN(each, 8) TEN(each, 9)
#define DEFINE(number) \
  extern "C" __global__ void case##number(void*) {}
#define NAME(number) case##number,

HUNDRED(DEFINE)

int main() {
  void (*kernels[])(void*) = { HUNDRED(NAME) };
  static char memory[32 * kThreads];
  void* device;
  cudaMalloc(&device, sizeof memory);
  for (auto kernel : kernels) {
    uint32_t blocks;
    if (!fread(&blocks, sizeof blocks, 1, stdin) || !fread(memory, sizeof memory, 1, stdin)) return 0;
    cudaMemcpy(device, memory, sizeof memory, cudaMemcpyHostToDevice);
    kernel<<<blocks, kThreads / blocks>>>(device);
    if (cudaMemcpy(memory, device, sizeof memory, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    fwrite(memory, sizeof memory, 1, stdout);
    fflush(stdout);
  }
  return getchar() != EOF;
}
