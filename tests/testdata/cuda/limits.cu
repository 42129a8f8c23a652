// Prints what libraries such as CUB choose their code and their launches by.
#include <cstdio>

__global__ void report(int* compiledFor) {
#ifdef __CUDA_ARCH__
  *compiledFor = __CUDA_ARCH__ / 10;
#endif
}

int main() {
  int* compiledFor = nullptr;
  cudaMallocManaged(&compiledFor, sizeof *compiledFor);
  report<<<1, 1>>>(compiledFor);
  cudaDeviceSynchronize();
  cudaFuncAttributes kernel;
  cudaFuncGetAttributes(&kernel, report);
  printf("compiled for %d, ptxVersion %d, binaryVersion %d\n", *compiledFor, kernel.ptxVersion, kernel.binaryVersion);

  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  int smallBlocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&smallBlocks, report, 32, 0);
  printf("%d blocks, %d threads, %zu KiB, %zu KiB for a block\n", smallBlocks, gpu.maxThreadsPerMultiProcessor,
         gpu.sharedMemPerMultiprocessor >> 10, gpu.sharedMemPerBlockOptin >> 10);
}
