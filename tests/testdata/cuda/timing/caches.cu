// Experiments on the caches and on the order of kernels. The argument names one, and the test reads its figures.
#include <unistd.h>

#include <string>

constexpr int kLineWords = 32;

// Each pass waits for the one before it.
extern "C" __global__ void reread(int* data, int lines, int passes) {
  int sum = 0;
  for (int pass = 0; pass < passes; pass++) {
    const int* first = data + sum;
    for (int line = threadIdx.x; line < lines; line += blockDim.x) sum += __ldca(first + line * kLineWords);
  }
  if (sum != 0) data[0] = sum;
}

extern "C" __global__ void hoard(int* data) {
  __shared__ volatile int tile[12000];
  tile[threadIdx.x] = 0;
  if (tile[31 - threadIdx.x] != 0) data[0] = 1;
}

// An urgent kernel comes when the GPU is already full of another's blocks, none of which has ended.
void interrupt(int* data, int* other, int lines, cudaStream_t ordinary, cudaStream_t urgent) {
  reread<<<16, 256, 0, ordinary>>>(data, lines, 100);
  // The GPU runs for a while when it is asked this often.
  for (int i = 0; i < 8; i++) cudaStreamQuery(ordinary);
  hoard<<<1, 32, 0, urgent>>>(other);
}

int main(int, char** argv) {
  const std::string experiment = argv[1];
  constexpr int kLines = 384;
  constexpr size_t kBytes = kLines * kLineWords * sizeof(int);
  int* data = nullptr;
  int* other = nullptr;
  cudaMalloc(&data, kBytes);
  cudaMalloc(&other, kBytes);
  cudaStream_t ordinary;
  cudaStream_t urgent;
  cudaStreamCreate(&ordinary);
  cudaStreamCreateWithPriority(&urgent, 0, experiment == "priority" || experiment == "interrupt" ? -1 : 0);
  if (experiment == "interrupt") {
    interrupt(data, other, kLines, ordinary, urgent);
    return cudaDeviceSynchronize();
  }

  if (experiment == "fill") cudaMemset(data, 0, kBytes);
  if (experiment == "copy") cudaMemcpy(data, other, kBytes, cudaMemcpyDeviceToDevice);
  if (experiment == "carve") cudaFuncSetAttribute(reread, cudaFuncAttributePreferredSharedMemoryCarveout, 100);
  const bool crowded = experiment == "priority" || experiment == "crowd";
  reread<<<crowded ? 64 : 1, crowded ? 1024 : 32, 0, ordinary>>>(data, kLines, 4);

  if (experiment == "pause") usleep(1500000);
  if (experiment == "twice") reread<<<1, 32, 0, ordinary>>>(data, kLines, 4);
  if (experiment == "overlap" || experiment == "pause" || crowded) hoard<<<1, 32, 0, urgent>>>(other);
  return cudaDeviceSynchronize();
}
