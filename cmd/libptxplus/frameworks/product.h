// The matrix product behind the functions of cuBLAS and cuBLASLt that we supply. Those libraries need tables of
// NVIDIA's driver that are not public, so `run` gives us kernels of its own. The numbers are those of cuBLAS's headers,
// which a toolkit may lack.
#pragma once

#include <library_types.h>

#include <algorithm>
#include <array>

#include "cuda/base.h"

namespace ptxplus::blas {

enum Status : int {
  success = 0,
  notInitialized = 1,
  invalidValue = 7,
  mappingError = 11,
  executionFailed = 13,
  notSupported = 15
};

// Says that something is not supplied, and makes the run fail when the program has ended.
[[gnu::visibility("default")]] int refuse(const char* what);

// The kernel takes this as an argument. The steps are the bytes to the next row, column and matrix.
struct Matrix {
  const void* address = nullptr;
  int64_t down = 0;
  int64_t across = 0;
  int64_t inBatch = 0;

  Matrix transposedIf(bool transposes) const { return transposes ? Matrix{address, across, down, inBatch} : *this; }
};

// Whether a cublasOperation_t is N, T or C. For real matrices, the last two both transpose.
inline bool isOperation(int64_t operation) { return operation >= 0 && operation <= 2; }

int64_t bytesOf(cudaDataType type);

inline Matrix inColumns(const void* address, cudaDataType type, int64_t leading, int64_t inBatch = 0) {
  return {address, bytesOf(type), leading * bytesOf(type), inBatch * bytesOf(type)};
}

enum class Activation : uint32_t { none, relu, gelu };

// D = activation(alpha * A * B + beta * C + bias), where D has m rows and n columns.
struct Product {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix d;
  Matrix bias;
  Activation activation = Activation::none;
  cudaDataType factors = CUDA_R_32F;
  cudaDataType results = CUDA_R_32F;
  cudaDataType scalars = CUDA_R_32F;
  const void* alpha = nullptr;
  const void* beta = nullptr;
  bool scalarsAreOnDevice = false;
  cudaStream_t stream = nullptr;
};

int multiply(const Product& product);

}  // namespace ptxplus::blas
