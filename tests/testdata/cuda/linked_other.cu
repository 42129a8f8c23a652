// The second source file of linked.cu.
static __constant__ int factor = 7;
static __device__ int offset[2] = {1000, 2000};
static __global__ void scale(int* out) { out[threadIdx.x] = factor * out[threadIdx.x] + offset[threadIdx.x & 1]; }

int otherUnit(int x) {
  int* out;
  cudaMalloc(&out, sizeof x);
  cudaMemcpy(out, &x, sizeof x, cudaMemcpyHostToDevice);
  scale<<<1, 1>>>(out);
  cudaMemcpy(&x, out, sizeof x, cudaMemcpyDeviceToHost);
  return x;
}

#ifdef __CUDACC_RDC__
__device__ unsigned otherTable[4] = {11, 22, 33, 44};
__constant__ unsigned otherConstant = 77;
__device__ unsigned otherFunction(unsigned x) { return x * x; }
// Both files divide, so the linked program has two copies of each routine for that.
__device__ double otherQuotient(double x, double y) { return x / y + float(y) / float(x); }
__device__ unsigned inverted(unsigned x) { return ~x; }
__device__ unsigned (*otherPointer(unsigned which))(unsigned) { return which ? otherFunction : inverted; }
#endif
