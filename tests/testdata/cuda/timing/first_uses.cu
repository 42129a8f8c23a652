// Prints how many more cycles the first use of a constant operand takes than the second.
#include <cstdio>

__constant__ int table[32];

__global__ void useTwice(int* out) {
  int sum = 1;
#pragma unroll 1
  for (int round = 0; round < 2; round++) {
    const int start = clock();
    asm volatile("mad.lo.s32 %0, %0, %1, %2;" : "+r"(sum) : "r"(start), "r"(table[16]));
    out[round] = clock() - start;
  }
  out[2] = sum;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 3 * sizeof(int));
  useTwice<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("constant_miss %d\n", out[0] - out[1]);
}
