// Transposes a matrix through shared memory twice: with bank conflicts, and without.
#include <cstdio>

constexpr int side = 32;

template <int padding> __global__ void transpose(const float *in, float *out) {
  __shared__ float tile[side][side + padding];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * side + x];
  __syncthreads();
  float value = tile[x][y];
  out[y * side + x] = value;
}

int main() {
  static float matrix[side * side];
  for (int i = 0; i < side * side; i++) matrix[i] = i;
  float *a, *b;
  cudaMalloc(&a, sizeof matrix);
  cudaMalloc(&b, sizeof matrix);
  cudaMemcpy(a, matrix, sizeof matrix, cudaMemcpyHostToDevice);
  int wrong = 0;
  for (auto kernel : {transpose<0>, transpose<1>}) {
    cudaMemset(b, 0, sizeof matrix);
    kernel<<<1, dim3(side, side)>>>(a, b);
    cudaMemcpy(matrix, b, sizeof matrix, cudaMemcpyDeviceToHost);
    for (int i = 0; i < side * side; i++) wrong += matrix[i] != i % side * side + i / side;
  }
  puts(wrong ? "FAIL" : "PASS");
  return wrong != 0;
}
