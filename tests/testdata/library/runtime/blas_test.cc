// The arguments that cuBLAS's functions refuse. The numbers are those of cublas_api.h and cublasLt.h. The kernel needs
// `run`, so it is left out here.
#include "frameworks/cublas.cc"
#include "frameworks/cublas_lt.cc"
#include "runtime/harness.h"

namespace ptxplus::blas {

int64_t bytesOf(cudaDataType) { return sizeof(float); }
int refuse(const char*) { return notSupported; }
int multiply(const Product&) { return success; }

TEST(cublasKnowsThreeOperations) {
  Handle handle;
  const float one = 1;
  for (const int operation : {0, 1, 2, 3, -1}) {
    const int want = operation == 3 || operation == -1 ? 7 : 0;
    EQUAL(cublasSgemm_v2(&handle, 0, operation, 1, 1, 1, &one, &one, 1, &one, 1, &one, nullptr, 1), want);
    EQUAL(cublasSgemv_v2(&handle, operation, 1, 1, &one, &one, 1, &one, 1, &one, nullptr, 1), want);
  }
}

TEST(cublasLtChecksItsDescriptions) {
  Description* square = nullptr;
  Description* column = nullptr;
  OK(cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 2, 2, 2));
  OK(cublasLtMatrixLayoutCreate(&column, CUDA_R_32F, 2, 1, 2));
  const auto productWith = [square](int attribute, int value, const Description* layoutC) {
    const float one = 1;
    Description* how = nullptr;
    OK(cublasLtMatmulDescCreate(&how, 68, CUDA_R_32F));
    OK(cublasLtMatmulDescSetAttribute(how, attribute, &value, sizeof value));
    return cublasLtMatmul(nullptr, how, &one, &one, square, &one, square, &one, &one, layoutC, nullptr, square, nullptr,
                          nullptr, 0, nullptr);
  };
  OK(productWith(6, 2, square));         // CUBLAS_FILL_MODE_FULL
  EQUAL(productWith(6, 0, square), 15);  // CUBLAS_FILL_MODE_LOWER
  EQUAL(productWith(3, 3, square), 7);   // CUBLAS_OP_CONJG
  EQUAL(productWith(7, 4, square), 7);   // CUBLASLT_EPILOGUE_BIAS, with no bias
  EQUAL(productWith(3, 0, column), 7);
}

}  // namespace ptxplus::blas
