// Reads a word from each cache line of a 256 KiB table, four times. Whether later passes hit depends on L1's size.
#include <cstdio>

constexpr int lines = 2048, wordsInLine = 32, passes = 4, threads = 32;

__global__ void reuse(const int* table, int* sums) {
  int sum = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < passes * lines; i += threads) sum += table[i % lines * wordsInLine];
  sums[threadIdx.x] = sum;
}

int main() {
  int *table, *sums;
  cudaMallocManaged(&table, lines * wordsInLine * sizeof *table);
  cudaMallocManaged(&sums, threads * sizeof *sums);
  for (int i = 0; i < lines * wordsInLine; i++) table[i] = 1;
  reuse<<<1, threads>>>(table, sums);
  cudaDeviceSynchronize();
  bool right = sums[0] == passes * lines / threads;
  puts(right ? "PASS" : "FAIL");
  return !right;
}
