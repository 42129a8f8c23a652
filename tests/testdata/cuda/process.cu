// Shows what a program sees of its surroundings. The first argument chooses what it does then.
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

__global__ void increment(int* value) { ++*value; }
// Reading a performance counter has no translation.
__global__ void untranslatable(int* value) { asm("mov.u32 %0, %%pm0;" : "=r"(*value)); }

int main(int argc, char** argv) {
  int *value, mode;
  std::string action = argv[1];
  cudaMallocManaged(&value, sizeof *value);
  cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, 0);
  if (scanf("%d", value) != 1) *value = 0;
  (action == "refused" ? untranslatable : increment)<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, increment);
  printf("value %d, %d multiprocessors, %d registers\n", *value, properties.multiProcessorCount, attributes.numRegs);
  for (int i = 2; i < argc; i++) fprintf(stderr, "[%s]", argv[i]);
  fflush(stdout);
  if (action == "write") fputs("written", fopen("relative.txt", "w"));
  if (action == "maps") std::cout << std::ifstream("/proc/self/maps").rdbuf();
  if (action == "crash") raise(SIGSEGV);
  if (action == "wait") pause();
  return action == "fail" ? 42 : 0;
}
