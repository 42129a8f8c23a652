// Work for the options of `run`. The first argument chooses which. Tests find lines by their comments.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>

__device__ int bias = 5;
__constant__ int factor;

extern "C" __global__ void bump(unsigned* value) { *value += 0x1234; }
namespace second {
template <int by>
__global__ void scale(unsigned* value) {
  *value *= by;
}
}  // namespace second

extern "C" __global__ void spin(unsigned* value, int rounds) {
  unsigned x = *value;
#pragma unroll 1
  for (int i = 0; i != rounds; i++) x = x * x + 1;
  *value = x;
}

extern "C" __global__ void straggler(unsigned* value) {
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < (threadIdx.x < 32 ? 500 : 0); i++) x = x * x + 1;
  __syncthreads();  // barrier
  value[threadIdx.x] = x;
}

extern "C" __global__ void fill(uint4* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = {1, 2, 3, 4}; }

extern "C" __global__ void gather(const unsigned* in, unsigned* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i * i % 1024];  // gather
}

extern "C" __global__ void services(unsigned* value) {
  __shared__ int fixed[32];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = bias;
  dynamic[threadIdx.x] = factor;
  __syncthreads();
  if (threadIdx.x == 0) printf("%s %d %.1f\n", "product", fixed[1] * dynamic[1], fixed[2] * 0.1);
  assert(*value == 0);
}

struct Farewell {
  unsigned* value = nullptr;
  ~Farewell() {
    if (value == nullptr) return;
    bump<<<1, 1>>>(value);
    cudaDeviceSynchronize();
    printf("farewell %#x\n", *value);
  }
} farewell;

int main(int argc, char** argv) {
  std::string action = argv[1];
  int count = argc > 2 ? atoi(argv[2]) : 0;
  unsigned *values, expected = 0;
  cudaMallocManaged(&values, 1 << 20);
  for (int i = 0; i < 1024; i++) values[i] = 0;

  if (action == "alternate" || action == "endless") {
    for (int launch = 1; launch <= count; launch++) {
      (launch % 2 ? bump : second::scale<3>)<<<1, 1>>>(values);
      expected = launch % 2 ? expected + 0x1234 : expected * 3;
    }
  }
  if (action == "farewell") farewell.value = values;
  if (action == "endless") spin<<<1, 1>>>(values, -1);
  if (action == "overlap") {
    for (int rounds : {2000, 500}) {
      cudaStream_t stream;
      cudaStreamCreate(&stream);
      spin<<<1, 32, 0, stream>>>(values + rounds, rounds);
    }
  }
  if (action == "barrier") straggler<<<1, 256>>>(values + 1024);
  if (action == "fill") fill<<<128, 256>>>((uint4*)(values + 1024));
  if (action == "gather") {
    unsigned *in, *out;
    cudaMalloc(&in, 4096);
    cudaMalloc(&out, 4096);
    static const unsigned zeros[1024] = {};
    cudaMemcpy(in, zeros, 4096, cudaMemcpyHostToDevice);
    gather<<<5, 64>>>(in, out, count);
    printf("in %p out %p\n", in, out);
  }
  if (action == "services") {
    int seven = 7;
    cudaMemcpyToSymbol(factor, &seven, sizeof seven);
    values[0] = count;
    services<<<1, 32, 128>>>(values);
  }
  bool right = cudaDeviceSynchronize() == cudaSuccess && *values == expected;
  printf("%s %#x\n", right ? "PASS" : "FAIL", *values);
  return !right;
}
