// An iterative program whose launches change what the next ones do. It prints a hash of its results.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" __global__ void smooth(const unsigned* in, unsigned* out, unsigned count, unsigned* odd) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] += in[i] + in[(i + 1) % count] / 2;
  if (threadIdx.x == 0) atomicAdd(odd, out[i] % 2);
}

__global__ void report(const unsigned* odd) { printf("%u odd\n", *odd); }

int main(int, char** argv) {
  const unsigned count = 256 * atoi(argv[1]);
  std::vector<unsigned> values(count);
  for (unsigned i = 0; i < count; i++) values[i] = i * i;
  unsigned* buffers[2];
  for (unsigned*& buffer : buffers) {
    cudaMallocManaged(&buffer, count * sizeof *buffer);
    std::copy(values.begin(), values.end(), buffer);
  }
  unsigned* odd = nullptr;
  cudaMallocManaged(&odd, sizeof *odd);
  const int launches = atoi(argv[2]);
  for (int i = 0; i < launches; i++) smooth<<<count / 256, 256>>>(buffers[i % 2], buffers[1 - i % 2], count, odd);
  report<<<1, 1>>>(odd);
  cudaDeviceSynchronize();
  unsigned hash = 0;
  for (unsigned i = 0; i < count; i++) hash = 31 * hash + buffers[0][i] + buffers[1][i];
  printf("hash %x\n", hash);
}
