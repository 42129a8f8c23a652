// Kernels that are each bound by one part of the GPU. The arguments name those to run, each in a stream of its own.
#include <cstdio>
#include <cstring>

// Many independent multiply-adds.
extern "C" __global__ void arithmetic(float* data) {
  float x = threadIdx.x, y = x + 1;
#pragma unroll 32
  for (int i = 0; i < 128; i++) {
    x = x * x + 1;
    y = y * y + 1;
  }
  data[threadIdx.x] = x + y;
}

// Reads 48 KiB three times.
extern "C" __global__ void rereading(float* data) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < 3 * 48; i++) sum += __ldca(data + i % 48 * 256 + threadIdx.x + static_cast<int>(sum));
  data[threadIdx.x] = sum;
}

// Arithmetic beside loads from shared memory, which sm_5x and sm_6x issue in pairs.
extern "C" __global__ void mixed(float* data) {
  __shared__ volatile float tile[256];
  tile[threadIdx.x] = 0;
  if (threadIdx.x >= 32) return;
  float sums[8] = {};
#pragma unroll
  for (int i = 0; i < 256; i++) {
    const float value = tile[i];
    for (int j = 0; j < 4; j++) sums[(4 * i + j) % 8] = sums[(4 * i + j) % 8] * value + j;
  }
  for (int i = 0; i < 8; i++) data[256 * i + threadIdx.x] = sums[i];
}

// Every load reads three lines of one set, each in another bank of L1.
extern "C" __global__ void thrashing(float* data) {
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < 64; i++) sum += __ldca(data + i / 4 * 512 + threadIdx.x % 3 * (128 + 8) + i * blockIdx.x);
  data[1024 + threadIdx.x] = sum;
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*kernel)(float*);
  } kernels[] = {{"arithmetic", arithmetic}, {"rereading", rereading}, {"mixed", mixed}, {"thrashing", thrashing}};
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  printf("%d multiprocessors, %zu bytes of shared memory, %d of L2\n", gpu.multiProcessorCount,
         gpu.sharedMemPerMultiprocessor, gpu.l2CacheSize);

  float* data[8];
  for (int i = 1; i < argc; i++) cudaMalloc(&data[i], 1 << 20);
  for (int i = 1; i < argc; i++) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (const auto& each : kernels) {
      if (strcmp(each.name, argv[i]) == 0) each.kernel<<<1, 256, 0, stream>>>(data[i]);
    }
  }
  return cudaDeviceSynchronize();
}
