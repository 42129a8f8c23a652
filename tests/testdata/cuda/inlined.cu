// The tests in debug know the line numbers of this file.
__device__ __forceinline__ int cube(int x) {
  return __brev(x * x * x);
}
__device__ __forceinline__ int cubes(int x) {
  return cube(x) + 1;
}
__global__ void outer(int *data) {
  *data = cubes(*data);
}
int main() {}
