// A typical kernel of each kind, for the benchmark of functional runs. It prints a hash of what the kernel has written.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

constexpr int kWords = 1 << 21, kThreads = 256, kSide = 512, kTile = 16;

__device__ int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void hashes(const uint32_t* in, uint32_t* out) {
  uint32_t h = in[rank()];
  uint64_t state = h;
  for (int i = 0; i < 256; i++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    h = (h ^ h >> 16) * 0x85ebca6b + __funnelshift_l(h, h, 13);
    h = max(h, uint32_t(state >> 40)) + __popc(h) + h % 1000003;
  }
  out[rank()] = h;
}

__global__ void bodies(const float4* in, float* out) {
  const float4 own = in[rank()];
  float x = 0, y = 0, z = 0;
  for (int i = 0; i < 1024; i++) {
    const float4 other = in[i];
    const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float force = other.w * inverse * inverse * inverse;
    x += dx * force, y += dy * force, z += dz * force;
  }
  out[rank()] = x + y + z;
}

__global__ void orbits(const float* in, double* out) {
  double x = in[rank()], y = 1 - x, u = 0, v = 0.5;
  for (int i = 0; i < 256; i++) {
    const double pull = 0.01 / (x * x + y * y + 0.1);
    u -= x * pull, v -= y * pull;
    x += 0.01 * u, y += 0.01 * v;
  }
  out[rank()] = x + y;
}

__global__ void activations(const float2* in, half2* out) {
  const half2 weight = __float22half2_rn(in[rank()]), bias = __float2half2_rn(0.125f);
  half2 x = weight, sum = bias;
  for (int i = 0; i < 1024; i++) {
    x = __hmax2(__hfma2(x, weight, bias), __hneg2(x));
    sum = __hadd2(__hmul2(sum, bias), x);
  }
  out[rank()] = sum;
}

__global__ void stencil(const float* in, float* out) {
  const int i = rank();
  if (i < kSide || i >= kWords - kSide) return;
  const float gathered = in[__float_as_uint(in[i]) % kWords];
  out[i] = in[i - 1] + in[i + 1] + in[i - kSide] + in[i + kSide] - 4 * gathered;
}

__global__ void tiledProduct(const float* in, float* out) {
  __shared__ float a[kTile][kTile], b[kTile][kTile];
  const int x = threadIdx.x % kTile, y = threadIdx.x / kTile;
  const int column = blockIdx.x % (kSide / kTile) * kTile + x, row = blockIdx.x / (kSide / kTile) * kTile + y;
  float sum = 0;
  for (int start = 0; start < kSide; start += kTile) {
    a[y][x] = in[row * kSide + start + x];
    b[y][x] = in[(kSide + start + y) * kSide + column];
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * kSide + column] = sum;
}

__global__ void histogram(const uint32_t* in, uint32_t* out) {
  __shared__ uint32_t bins[kThreads];
  bins[threadIdx.x] = 0;
  __syncthreads();
  const uint32_t word = in[rank()];
  atomicAdd(&bins[word % kThreads], 1);
  atomicMax(&out[kThreads + word % 4099], word);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void collatz(const uint32_t* in, uint32_t* out) {
  uint32_t steps = 0;
  for (uint64_t n = in [rank()] % 100000 + 1; n != 1; steps++) {
    if (n % 2 == 1) {
      n = 3 * n + 1;
      if (n % 5 == 0) steps += in[n % 1024] & 1;
    } else {
      while (n % 4 == 0) n /= 2;
      n /= 2;
    }
  }
  out[rank()] = steps;
}

__global__ void toHalves(const float* in, half* out) { out[rank()] = in[rank()] - 0.5f; }

__global__ void tensorProduct(const half* in, float* out) {
  using namespace nvcuda::wmma;
  const int warp = rank() / 32, row = warp / (kSide / kTile) * kTile, column = warp % (kSide / kTile) * kTile;
  fragment<matrix_a, kTile, kTile, kTile, half, row_major> a;
  fragment<matrix_b, kTile, kTile, kTile, half, col_major> b;
  fragment<accumulator, kTile, kTile, kTile, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < kSide; k += kTile) {
    load_matrix_sync(a, in + row * kSide + k, kSide);
    load_matrix_sync(b, in + column * kSide + k, kSide);
    mma_sync(sum, a, b, sum);
  }
  store_matrix_sync(out + row * kSide + column, sum, kSide, mem_row_major);
}

template <class In, class Out>
void repeat(int times, void (*kernel)(const In*, Out*), int threads, void* in, void* out) {
  for (int i = 0; i < times; i++) kernel<<<threads / kThreads, kThreads>>>((const In*)in, (Out*)out);
}

int main(int, char** argv) {
  std::vector<float> words(kWords);
  uint32_t state = 1;
  for (float& word : words) word = (state = state * 1664525 + 1013904223) * 0x1p-32f;
  void *in, *halves, *out;
  for (void** buffer : {&in, &halves, &out}) cudaMalloc(buffer, 4 * kWords);
  cudaMemcpy(in, words.data(), 4 * kWords, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, 4 * kWords);

  const std::string kind = argv[1];
  if (kind == "integer") repeat(4, hashes, 1 << 17, in, out);
  if (kind == "float") repeat(4, bodies, 1 << 15, in, out);
  if (kind == "double") repeat(4, orbits, 1 << 16, in, out);
  if (kind == "half") repeat(4, activations, 1 << 16, in, out);
  if (kind == "global") repeat(12, stencil, kWords, in, out);
  if (kind == "shared") repeat(2, tiledProduct, kSide * kSide, in, out);
  if (kind == "atomics") repeat(12, histogram, kWords, in, out);
  if (kind == "divergent") repeat(4, collatz, 1 << 16, in, out);
  if (kind == "tensor") {
    repeat(1, toHalves, kSide * kSide, in, halves);
    repeat(6, tensorProduct, kSide * kSide / (kTile * kTile) * 32, halves, out);
  }

  std::vector<uint32_t> results(kWords);
  if (cudaMemcpy(results.data(), out, 4 * kWords, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  uint32_t hash = 0;
  for (const uint32_t result : results) hash = hash * 31 + result;
  printf("%08x\n", hash);
  return hash == 0;
}
