// Tensor cores. The inputs are small whole numbers, so every way of summing gives the same.
#include <cuda_bf16.h>
#include <mma.h>

#include "check.h"

using namespace nvcuda::wmma;

template <class In, class Stored, class Out, int M, int N, int K, class LayoutA, class LayoutB>
__global__ void product(const Stored *a, const Stored *b, Out *c) {
  // Operands in shared memory bring in the matrix loads.
  __shared__ __align__(32) Stored left[M * K], right[K * N];
  for (int i = threadIdx.x; i < M * K; i += 32) left[i] = a[i];
  for (int i = threadIdx.x; i < K * N; i += 32) right[i] = b[i];
  __syncwarp();
  fragment<matrix_a, M, N, K, In, LayoutA> x;
  fragment<matrix_b, M, N, K, In, LayoutB> y;
  fragment<accumulator, M, N, K, Out> z;
  load_matrix_sync(x, left, std::is_same_v<LayoutA, row_major> ? K : M);
  load_matrix_sync(y, right, std::is_same_v<LayoutB, row_major> ? N : K);
  load_matrix_sync(z, c, N, mem_row_major);
  mma_sync(z, x, y, z);
  store_matrix_sync(c, z, N, mem_row_major);
}

template <class In, class Stored, class Out, int M, int N, int K, class LayoutA, class LayoutB> int checkProduct(const char *name) {
  auto fill = [](auto zero, int count) {
    std::vector<decltype(zero)> values;
    while (count--) values.push_back(decltype(zero)(float(int(nextRandom() % 15) - (std::is_unsigned_v<decltype(zero)> ? 0 : 7))));
    return values;
  };
  auto a = fill(Stored(), M * K), b = fill(Stored(), K * N);
  auto c = fill(Out(), M * N);
  Out *out = toDevice(c);
  product<In, Stored, Out, M, N, K, LayoutA, LayoutB><<<1, 32>>>(toDevice(a), toDevice(b), out);
  std::vector<Out> got = toHost(out, M * N);
  int mismatches = 0;
  for (int i = 0; i < M * N; i++) {
    float want = c[i];
    for (int k = 0, row = i / N, column = i % N; k < K; k++)
      want += float(a[std::is_same_v<LayoutA, row_major> ? row * K + k : k * M + row]) * float(b[std::is_same_v<LayoutB, row_major> ? k * N + column : column * K + k]);
    mismatches += expect(name, i, float(got[i]), want);
  }
  return mismatches;
}
#define PRODUCT(name, ...) CASE(name) { return checkProduct<__VA_ARGS__>(#name); }

PRODUCT(halves_to_floats, half, half, float, 16, 16, 16, row_major, col_major)
PRODUCT(halves_transposed, half, half, half, 16, 16, 16, col_major, row_major)
#if ARCH >= 75
PRODUCT(bytes, signed char, signed char, int, 16, 16, 16, row_major, col_major)
PRODUCT(unsigned_bytes, u8, u8, int, 32, 8, 16, row_major, row_major)
#endif
#if ARCH >= 80
PRODUCT(bfloats, __nv_bfloat16, __nv_bfloat16, float, 16, 16, 16, row_major, row_major)
PRODUCT(tensor_floats, precision::tf32, float, float, 16, 16, 8, row_major, col_major)
PRODUCT(doubles, double, double, double, 8, 8, 4, row_major, col_major)
#endif

// Terms too small for the largest one's precision are cut off before the sum,
// as Fasi, Higham, Mikaitis and Pranesh measured in "Numerical behavior of NVIDIA tensor cores".
CASE(truncated_terms) {
  std::vector<half> a(256, half(0.f)), b(256, half(0x1p-13f));
  for (int k = 0; k < 4; k++) a[k] = 0x1p-13f * (ARCH >= 90 ? 1 : ARCH >= 75 ? 2 : 4), a[16 + k] = 2 * float(a[k]);
  float *out = toDevice(std::vector<float>(256, 1));
  product<half, half, float, 16, 16, 16, row_major, col_major><<<1, 32>>>(toDevice(a), toDevice(b), out);
  std::vector<float> got = toHost(out, 256);
  return expect("lost", 0, got[0], 1.f) + expect("kept", 16, got[16], 1 + 4 * float(a[16]) * 0x1p-13f);
}

#if ARCH >= 75
extern "C" __global__ void transposed(u32 *out) {
  u32 pair = 2 * threadIdx.x | (2 * threadIdx.x + 1) << 16;
  out[threadIdx.x] = PTX(u32, "r", "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;", "r"(pair));
#if ARCH >= 90
  __shared__ __align__(16) u32 rows[64];
  asm volatile("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%0], {%1};" ::"l"(__cvta_generic_to_shared(rows + threadIdx.x % 8 * 4)), "r"(pair) : "memory");
  __syncwarp();
  out[threadIdx.x] += rows[threadIdx.x];
#endif
}
CASE(transposed) {
  u32 *out = toDevice(std::vector<u32>(32));
  transposed<<<1, 32>>>(out);
  std::vector<u16> got = toHost((u16 *)out, 64);
  int mismatches = 0;
  for (int i = 0; i < 64; i++) mismatches += expect<u16>("transposed", i, got[i], (i % 8 * 8 + i / 8) * (ARCH >= 90 ? 2 : 1));
  return mismatches;
}

// m8n8k32 on signed nibbles, saturating. Lane 4g+t holds eight of row g, and of column g.
extern "C" __global__ void nibbles(const u32 *a, const u32 *b, int2 *c) {
  int2 &d = c[threadIdx.x];
  asm("mma.sync.aligned.m8n8k32.row.col.satfinite.s32.s4.s4.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(d.x), "+r"(d.y) : "r"(a[threadIdx.x]), "r"(b[threadIdx.x]));
}
CASE(nibbles) {
  std::vector<u32> a(32), b(32);
  std::vector<int> c(64);
  for (int i = 0; i < 64; i++) a[i / 2] = nextRandom(), b[i / 2] = nextRandom(), c[i] = i % 3 == 0 ? INT32_MAX - 9 : i % 3 == 1 ? INT32_MIN + 9 : i;
  int *out = toDevice(c), mismatches = 0;
  nibbles<<<1, 32>>>(toDevice(a), toDevice(b), (int2 *)out);
  std::vector<int> got = toHost(out, 64);
  for (int i = 0; i < 64; i++) {
    s64 want = c[i];
    for (int k = 0; k < 32; k++) want += (int(a[i / 8 * 4 + k / 8] << (28 - k % 8 * 4)) >> 28) * (int(b[i % 8 * 4 + k / 8] << (28 - k % 8 * 4)) >> 28);
    mismatches += expect<int>("nibbles", i, got[i], std::min<s64>(std::max<s64>(want, INT32_MIN), INT32_MAX));
  }
  return mismatches;
}
#endif
