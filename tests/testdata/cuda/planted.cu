// Kernels whose timing is known in advance. timing_test.go finds lines by their comments.
#include <cstdio>

extern "C" __global__ void planted(float *data) {
  __shared__ float tile[32 * 32];
  int i = threadIdx.x;
  float x = data[i];
  tile[i] = x;
  __syncthreads();
  x += tile[i % 32 * 32];  // conflict
#pragma unroll
  for (int round = 0; round < 300; round++) x = __sinf(x);  // hot
  if (i % 2) for (int j = 0; j < i % 5; j++) x += tile[j];  // divergent
  data[i] = x;
}

// 256 operations in one chain, or in eight that do not depend on each other.
#define CHAINS(name, T, constraint, text)                                                          \
  template <int count> __device__ void name(T *data) {                                             \
    T x[8], y = data[256 + threadIdx.x];                                                           \
    _Pragma("unroll") for (int i = 0; i < 8; i++) x[i] = data[threadIdx.x + 32 * i];               \
    _Pragma("unroll 1") for (int round = 0; round < 4; round++)                                    \
    _Pragma("unroll") for (int i = 0; i < 64; i++) asm volatile(text : "+" constraint(x[i % count]) : constraint(y)); \
    _Pragma("unroll") for (int i = 0; i < 8; i++) data[threadIdx.x + 32 * i] = x[i];               \
  }                                                                                                \
  extern "C" __global__ void name##_dependent(T *data) { name<1>(data); }                          \
  extern "C" __global__ void name##_independent(T *data) { name<8>(data); }
CHAINS(ffma, float, "f", "fma.rn.f32 %0, %1, %1, %0;")
CHAINS(imad, int, "r", "mad.lo.s32 %0, %0, %0, %1;")
CHAINS(dfma, double, "d", "fma.rn.f64 %0, %0, %1, %1;")
CHAINS(mufu, float, "f", "sqrt.approx.ftz.f32 %0, %0;")

int main(int argc, char **) {
  void *data;
  cudaMalloc(&data, 4096);
  cudaMemset(data, 0, 4096);
  if (argc == 1) {
    for (int i = 0; i < 2; i++) planted<<<1, 64>>>((float *)data);
  } else {
#define BOTH(name, T) name##_dependent<<<1, 32>>>((T *)data), name##_independent<<<1, 32>>>((T *)data);
    BOTH(ffma, float) BOTH(imad, int) BOTH(dfma, double) BOTH(mufu, float)
  }
  cudaDeviceSynchronize();
  puts("PASS ");
}
