// Launches as many blocks as its argument says, checks that each has run once in its place, and prints its peak memory.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

constexpr unsigned kRows = 5, kPlanes = 2;

__device__ unsigned long long sums[3];

__global__ void visit() {
  if (threadIdx.x != 0) return;
  atomicAdd(&sums[0], blockIdx.x);
  atomicAdd(&sums[1], blockIdx.y);
  atomicAdd(&sums[2], blockIdx.z);
}

int main(int, char** argv) {
  const unsigned long long blocks = atoi(argv[1]), columns = blocks / (kRows * kPlanes);
  visit<<<dim3(columns, kRows, kPlanes), 32>>>();
  unsigned long long got[3];
  cudaMemcpyFromSymbol(got, sums, sizeof got);
  const bool right = got[0] == blocks * (columns - 1) / 2 && got[1] == blocks * (kRows - 1) / 2 &&
                     got[2] == blocks * (kPlanes - 1) / 2;
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  printf("%s %s KiB\n", right ? "PASS" : "FAIL", word.c_str());
  return !right;
}
