// cuBLAS's handles, and its products of real matrices and vectors.
#include "frameworks/product.h"

namespace ptxplus::blas {
namespace {

struct Handle {
  cudaStream_t stream = nullptr;
  int pointerMode = 0;
  int mathMode = 0;
};

template <class Value>
int assign(Value* to, Value value) {
  if (to == nullptr) return invalidValue;
  *to = value;
  return success;
}

// The type of alpha and beta follows from cublasComputeType_t. Older callers give a cudaDataType.
cudaDataType scalarsOf(int computeType) {
  constexpr int k16F = 64;
  constexpr int k32F = 68;
  constexpr int k64F = 70;
  constexpr int k32I = 72;
  if (computeType < k16F) return static_cast<cudaDataType>(computeType);
  if (computeType < k32F) return CUDA_R_16F;
  // Each is followed by its pedantic twin.
  if (computeType == k32I || computeType == k32I + 1) return CUDA_R_32I;
  return computeType == k64F || computeType == k64F + 1 ? CUDA_R_64F : CUDA_R_32F;
}

// A negative increment runs through a vector from its far end.
Matrix columnAt(const void* address, cudaDataType type, int64_t length, int64_t increment) {
  const int64_t step = increment * bytesOf(type);
  return {static_cast<const char*>(address) - (length - 1) * std::min<int64_t>(step, 0), step};
}

Product productOn(const Handle& handle, cudaDataType type, const void* alpha, const void* beta) {
  Product product;
  product.factors = product.results = product.scalars = type;
  product.alpha = alpha;
  product.beta = beta;
  product.scalarsAreOnDevice = handle.pointerMode != 0;
  product.stream = handle.stream;
  return product;
}

int timesVector(Handle* handle, cudaDataType type, int transposes, int rows, int columns, const void* alpha,
                const void* a, int leading, const void* x, int xIncrement, const void* beta, void* y, int yIncrement) {
  if (handle == nullptr) return notInitialized;
  if (!isOperation(transposes)) return invalidValue;
  if (leading < std::max(rows, 1) || xIncrement == 0 || yIncrement == 0) return invalidValue;
  if (rows == 0 || columns == 0) return success;
  Product p = productOn(*handle, type, alpha, beta);
  p.m = transposes != 0 ? columns : rows;
  p.k = transposes != 0 ? rows : columns;
  p.n = 1;
  p.a = inColumns(a, type, leading).transposedIf(transposes != 0);
  p.b = columnAt(x, type, p.k, xIncrement);
  p.c = p.d = columnAt(y, type, p.m, yIncrement);
  return multiply(p);
}

// Copies columns of so many bytes.
int copyColumns(int64_t bytes, int columns, const void* from, int64_t fromPitch, void* to, int64_t toPitch) {
  if (bytes < 0 || columns < 0 || fromPitch <= 0 || toPitch <= 0) return invalidValue;
  const cudaError_t status = cudaMemcpy2D(to, toPitch, from, fromPitch, bytes, columns, cudaMemcpyDefault);
  return status == cudaSuccess ? success : mappingError;
}

}  // namespace

EXPORT int cublasCreate_v2(Handle** handle) { return handle != nullptr ? assign(handle, new Handle) : invalidValue; }

EXPORT int cublasDestroy_v2(Handle* handle) {
  delete handle;
  return handle != nullptr ? success : notInitialized;
}

#define SETTING(setter, getter, field)                                         \
  EXPORT int setter(Handle* handle, decltype(Handle::field) value) {           \
    return handle != nullptr ? assign(&handle->field, value) : notInitialized; \
  }                                                                            \
  EXPORT int getter(Handle* handle, decltype(Handle::field)* value) {          \
    return handle != nullptr ? assign(value, handle->field) : notInitialized;  \
  }

SETTING(cublasSetStream_v2, cublasGetStream_v2, stream)
SETTING(cublasSetPointerMode_v2, cublasGetPointerMode_v2, pointerMode)
// The modes only permit less precision, so our products suit them all.
SETTING(cublasSetMathMode, cublasGetMathMode, mathMode)

EXPORT int cublasSetWorkspace_v2(Handle* handle, void* /*memory*/, size_t /*bytes*/) {
  return handle != nullptr ? success : notInitialized;
}

EXPORT int cublasSetMatrix(int rows, int columns, int bytes, const void* from, int fromLeading, void* to,
                           int toLeading) {
  return copyColumns(int64_t{rows} * bytes, columns, from, int64_t{fromLeading} * bytes, to,
                     int64_t{toLeading} * bytes);
}

EXPORT int cublasGetMatrix(int rows, int columns, int bytes, const void* from, int fromLeading, void* to,
                           int toLeading) {
  return cublasSetMatrix(rows, columns, bytes, from, fromLeading, to, toLeading);
}

EXPORT int cublasSetVector(int count, int bytes, const void* from, int fromIncrement, void* to, int toIncrement) {
  return cublasSetMatrix(1, count, bytes, from, fromIncrement, to, toIncrement);
}

EXPORT int cublasGetVector(int count, int bytes, const void* from, int fromIncrement, void* to, int toIncrement) {
  return cublasSetVector(count, bytes, from, fromIncrement, to, toIncrement);
}

EXPORT int cublasGemmStridedBatchedEx(Handle* handle, int transposesA, int transposesB, int m, int n, int k,
                                      const void* alpha, const void* a, cudaDataType typeA, int leadingA,
                                      long long strideA, const void* b, cudaDataType typeB, int leadingB,
                                      long long strideB, const void* beta, void* c, cudaDataType typeC, int leadingC,
                                      long long strideC, int batch, int computeType, int /*algorithm*/) {
  if (handle == nullptr) return notInitialized;
  if (!isOperation(transposesA) || !isOperation(transposesB)) return invalidValue;
  if (leadingA < (transposesA != 0 ? k : m) || leadingB < (transposesB != 0 ? n : k) || leadingC < m) {
    return invalidValue;
  }
  if (typeA != typeB) return refuse("cuBLAS's product of these types");
  Product p = productOn(*handle, typeA, alpha, beta);
  p.results = typeC;
  p.scalars = scalarsOf(computeType);
  p.m = m;
  p.n = n;
  p.k = k;
  p.batch = batch;
  p.a = inColumns(a, typeA, leadingA, strideA).transposedIf(transposesA != 0);
  p.b = inColumns(b, typeB, leadingB, strideB).transposedIf(transposesB != 0);
  p.c = p.d = inColumns(c, typeC, leadingC, strideC);
  return multiply(p);
}

EXPORT int cublasGemmEx(Handle* handle, int transposesA, int transposesB, int m, int n, int k, const void* alpha,
                        const void* a, cudaDataType typeA, int leadingA, const void* b, cudaDataType typeB,
                        int leadingB, const void* beta, void* c, cudaDataType typeC, int leadingC, int computeType,
                        int algorithm) {
  return cublasGemmStridedBatchedEx(handle, transposesA, transposesB, m, n, k, alpha, a, typeA, leadingA, 0, b, typeB,
                                    leadingB, 0, beta, c, typeC, leadingC, 0, 1, computeType, algorithm);
}

EXPORT int cublasSgemmEx(Handle* handle, int transposesA, int transposesB, int m, int n, int k, const void* alpha,
                         const void* a, cudaDataType typeA, int leadingA, const void* b, cudaDataType typeB,
                         int leadingB, const void* beta, void* c, cudaDataType typeC, int leadingC) {
  return cublasGemmEx(handle, transposesA, transposesB, m, n, k, alpha, a, typeA, leadingA, b, typeB, leadingB, beta, c,
                      typeC, leadingC, CUDA_R_32F, 0);
}

EXPORT int cublasDotEx(Handle* handle, int length, const void* x, cudaDataType typeX, int xIncrement, const void* y,
                       cudaDataType typeY, int yIncrement, void* result, cudaDataType resultType,
                       cudaDataType /*sums*/) {
  if (handle == nullptr) return notInitialized;
  if (result == nullptr) return invalidValue;
  if (typeX != typeY) return refuse("cuBLAS's product of these types");
  constexpr double kZero = 0;
  constexpr double kOne = 1;
  constexpr float kSingleOne = 1;
  const bool inDoubles = typeX == CUDA_R_64F;
  Product p = productOn({handle->stream}, typeX, inDoubles ? static_cast<const void*>(&kOne) : &kSingleOne, &kZero);
  p.results = resultType;
  p.scalars = inDoubles ? CUDA_R_64F : CUDA_R_32F;
  p.m = 1;
  p.n = 1;
  p.k = std::max(length, 0);
  p.a = columnAt(x, typeX, length, xIncrement).transposedIf(true);
  p.b = columnAt(y, typeY, length, yIncrement);
  p.d.address = result;
  if (handle->pointerMode != 0) return multiply(p);

  void* onDevice = nullptr;
  if (cudaMallocAsync(&onDevice, sizeof(double), p.stream) != cudaSuccess) return executionFailed;
  p.d.address = onDevice;
  const int status = multiply(p);
  cudaMemcpyAsync(result, onDevice, bytesOf(resultType), cudaMemcpyDeviceToHost, p.stream);
  cudaFreeAsync(onDevice, p.stream);
  return cudaStreamSynchronize(p.stream) == cudaSuccess ? status : executionFailed;
}

// These have the type in their names.

#define MATRIX_PRODUCTS(plain, strided, type)                                                                          \
  EXPORT int strided(Handle* handle, int transposesA, int transposesB, int m, int n, int k, const void* alpha,         \
                     const void* a, int leadingA, long long strideA, const void* b, int leadingB, long long strideB,   \
                     const void* beta, void* c, int leadingC, long long strideC, int batch) {                          \
    return cublasGemmStridedBatchedEx(handle, transposesA, transposesB, m, n, k, alpha, a, type, leadingA, strideA, b, \
                                      type, leadingB, strideB, beta, c, type, leadingC, strideC, batch, type, 0);      \
  }                                                                                                                    \
  EXPORT int plain(Handle* handle, int transposesA, int transposesB, int m, int n, int k, const void* alpha,           \
                   const void* a, int leadingA, const void* b, int leadingB, const void* beta, void* c,                \
                   int leadingC) {                                                                                     \
    return strided(handle, transposesA, transposesB, m, n, k, alpha, a, leadingA, 0, b, leadingB, 0, beta, c,          \
                   leadingC, 0, 1);                                                                                    \
  }

MATRIX_PRODUCTS(cublasHgemm, cublasHgemmStridedBatched, CUDA_R_16F)
MATRIX_PRODUCTS(cublasSgemm_v2, cublasSgemmStridedBatched, CUDA_R_32F)
MATRIX_PRODUCTS(cublasDgemm_v2, cublasDgemmStridedBatched, CUDA_R_64F)

#define VECTOR_PRODUCTS(gemv, dot, type)                                                                   \
  EXPORT int gemv(Handle* handle, int transposes, int rows, int columns, const void* alpha, const void* a, \
                  int leading, const void* x, int xIncrement, const void* beta, void* y, int yIncrement) { \
    return timesVector(handle, type, transposes, rows, columns, alpha, a, leading, x, xIncrement, beta, y, \
                       yIncrement);                                                                        \
  }                                                                                                        \
  EXPORT int dot(Handle* handle, int length, const void* x, int xIncrement, const void* y, int yIncrement, \
                 void* result) {                                                                           \
    return cublasDotEx(handle, length, x, type, xIncrement, y, type, yIncrement, result, type, type);      \
  }

VECTOR_PRODUCTS(cublasSgemv_v2, cublasSdot_v2, CUDA_R_32F)
VECTOR_PRODUCTS(cublasDgemv_v2, cublasDdot_v2, CUDA_R_64F)

}  // namespace ptxplus::blas
