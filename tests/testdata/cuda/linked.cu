// Two source files, with linked_other.cu. Built plainly, with -rdc and with -G.
#include <cassert>

#include "check.h"

int otherUnit(int x);

// The other file has a kernel and variables of the same names.
static __constant__ int factor = 3;
static __device__ int offset[2] = {100, 200};
static __global__ void scale(int* out) { out[threadIdx.x] = factor * threadIdx.x + offset[threadIdx.x & 1]; }
CASE(same_names) {
  int *out = toDevice(std::vector<int>(2)), five = 5;
  cudaMemcpyToSymbol(factor, &five, sizeof five);
  scale<<<1, 2>>>(out);
  return expect("own", 1, toHost(out, 2)[1], 205) + expect("other", 0, otherUnit(6), 6 * 7 + 1000);
}

// Names that the simulator's lexers take for keywords.
__device__ int sad = 4;
extern "C" __global__ void add(int* out) { *out += sad; }
extern "C" __global__ void line(int* out) { *out *= 2; }
CASE(keywords) {
  int *out = toDevice(std::vector<int>(1, 1)), nine = 9;
  cudaMemcpyToSymbol(sad, &nine, sizeof nine);
  add<<<1, 1>>>(out);
  line<<<1, 1>>>(out);
  return expect("keywords", 0, toHost(out, 1)[0], 20);
}

__host__ __device__ __noinline__ u32 collatz(u32 n) { return n < 2 ? 0 : 1 + collatz(n & 1 ? 3 * n + 1 : n / 2); }
SAME(recursion, u32, u32, collatz(a % 7))
SAME(division, double, double, a / b + float(a) / float(c))

extern "C" __global__ void reversed(int* out) {
  __shared__ int values[64];
  int own[4];
  for (int i = 0; i < 4; i++) own[i] = threadIdx.x * i;
  values[threadIdx.x] = own[threadIdx.x % 4];
  __syncthreads();
  atomicAdd(out + threadIdx.x, __shfl_xor_sync(~0u, values[63 - threadIdx.x], 1));
}
CASE(reversed) {
  int *out = toDevice(std::vector<int>(64)), mismatches = 0;
  reversed<<<1, 64>>>(out);
  std::vector<int> got = toHost(out, 64);
  for (int i = 0; i < 64; i++) mismatches += expect("reversed", i, got[i], (63 - (i ^ 1)) * ((63 - (i ^ 1)) % 4));
  return mismatches;
}

#ifdef __CUDACC_RDC__
extern __device__ u32 otherTable[4];
extern __constant__ u32 otherConstant;
__device__ u32 otherFunction(u32 x);
__device__ u32 (*otherPointer(u32 which))(u32);
__device__ double otherQuotient(double x, double y);
EXACT(division_in_both_units, double, double, otherQuotient(a, b) / c, (a / b + float(b) / float(a)) / c)
EXACT(across_units, u32, u32, otherFunction(a) + otherTable[b & 3] + otherConstant + otherPointer(c & 1)(b),
      a* a + 11 * (b % 4 + 1) + 77 + (c & 1 ? b * b : ~b))
#endif

// The test reads what this prints, and makes the assertion fail.
extern "C" __global__ void report(int limit) {
  if (threadIdx.x == 1) printf("thread %d has %.2f and %llx%c\n", threadIdx.x, 1.25f * limit, 0x123456789ull, '!');
  assert(threadIdx.x < limit);
}
CASE(report) {
  report<<<1, 2>>>(getenv("FAIL_ASSERTION") ? 1 : 2);
  return cudaDeviceSynchronize();
}
