// Each launch reads what the one before it wrote.
#include <utility>

__global__ void increment(const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + 1;
}

int main() {
  constexpr int kBytes = 64 << 10;
  int* in;
  int* out;
  cudaMalloc(&in, kBytes);
  cudaMalloc(&out, kBytes);
  cudaMemset(in, 0, kBytes);
  for (int launch = 0; launch < 4; launch++) {
    increment<<<kBytes / sizeof(int) / 256, 256>>>(in, out);
    std::swap(in, out);
  }
  return cudaDeviceSynchronize();
}
