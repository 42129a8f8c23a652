// What Python's frameworks ask of cuBLAS, the linker and NVTX. A toolkit may lack those libraries' headers, so this
// declares what it uses. Small whole numbers make every sum exact.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <dlfcn.h>

#include <string>

#include "barriers.h"

#define WEAK extern "C" __attribute__((weak)) int
WEAK cublasCreate_v2(void**);
WEAK cublasSetPointerMode_v2(void*, int);
WEAK cublasGemmStridedBatchedEx(void*, int, int, int, int, int, const void*, const void*, int, int, s64, const void*,
                                int, int, s64, const void*, void*, int, int, s64, int, int, int);
WEAK cublasDgemv_v2(void*, int, int, int, const double*, const double*, int, const double*, int, const double*, double*,
                    int);
WEAK cublasSdot_v2(void*, int, const float*, int, const float*, int, float*);
WEAK cublasStrsm_v2(void*);
WEAK cublasLtMatmulDescCreate(void**, int, int);
WEAK cublasLtMatmulDescSetAttribute(void*, int, const void*, size_t);
WEAK cublasLtMatrixLayoutCreate(void**, int, u64, u64, s64);
WEAK cublasLtMatmul(void*, void*, const void*, const void*, void*, const void*, void*, const void*, const void*, void*,
                    void*, void*, void*, void*, size_t, cudaStream_t);

constexpr int kCompute32F = 68, kCompute64F = 70;

template <class T>
std::vector<T> smallNumbers(size_t count) {
  std::vector<T> numbers(count);
  for (T& number : numbers) number = T(float(nextRandom() % 9) - 4);
  return numbers;
}

void* newHandle() {
  void* handle = nullptr;
  cublasCreate_v2(&handle);
  return handle;
}

template <class T, class Scalar>
int checkProducts(cudaDataType type, int compute) {
  constexpr int m = 131, n = 19, k = 37, batch = 2, leading = 140, stride = leading * leading;
  int mismatches = 0;
  for (int transposes = 0; transposes < 4; transposes++) {
    const std::vector<T> a = smallNumbers<T>(batch * stride), b = smallNumbers<T>(batch * stride);
    // C is not read if its factor is 0.
    const std::vector<Scalar> factors = {3, Scalar(transposes == 3 ? 0 : -2)};
    std::vector<T> c = transposes == 3 ? std::vector<T>(batch * stride, T(NAN)) : smallNumbers<T>(batch * stride);
    void* handle = newHandle();
    cublasSetPointerMode_v2(handle, transposes == 1);
    const Scalar* given = transposes == 1 ? toDevice(factors) : factors.data();
    T* result = toDevice(c);
    cublasGemmStridedBatchedEx(handle, transposes & 1, transposes >> 1, m, n, k, given, toDevice(a), type, leading,
                               stride, toDevice(b), type, leading, stride, given + 1, result, type, leading, stride,
                               batch, compute, -1);
    for (int i = 0; i < batch * m * n; i++) {
      const int start = i / (m * n) * stride, row = i % m, column = i / m % n;
      double sum = 0;
      for (int j = 0; j < k; j++) {
        sum += float(a[start + (transposes & 1 ? j + row * leading : row + j * leading)]) *
               float(b[start + (transposes & 2 ? column + j * leading : j + column * leading)]);
      }
      T& element = c[start + row + column * leading];
      element = T(float(3 * sum + (transposes == 3 ? 0 : -2 * float(element))));
    }
    const std::vector<T> got = toHost(result, c.size());
    for (size_t i = 0; i < c.size(); i++) mismatches += expect("c", i, float(got[i]), float(c[i]));
  }
  return mismatches;
}

CASE(singles) { return checkProducts<float, float>(CUDA_R_32F, kCompute32F); }
CASE(doubles) { return checkProducts<double, double>(CUDA_R_64F, kCompute64F); }
CASE(halves) { return checkProducts<__half, float>(CUDA_R_16F, kCompute32F); }
CASE(bfloats) { return checkProducts<__nv_bfloat16, float>(CUDA_R_16BF, kCompute32F); }

CASE(vectors) {
  const double one = 1;
  double* y = toDevice(std::vector<double>{100, 0, 200});
  // The columns are 1 2 3 and 4 5 6, and a negative increment reads x backwards.
  cublasDgemv_v2(newHandle(), 1, 3, 2, &one, toDevice(std::vector<double>{1, 2, 3, 4, 5, 6}), 3,
                 toDevice(std::vector<double>{1, 0, 2}), -1, &one, y, 2);
  float dot = 0;
  const float* x = toDevice(std::vector<float>{1, 2, 3, 4, 5});
  cublasSdot_v2(newHandle(), 3, x, 1, x, 2, &dot);
  return expectAll("y", toHost(y, 3), {105, 0, 214}) + expect("dot", 0, dot, 22.0f);
}

CASE(epilogues) {
  constexpr int kEpilogue = 7, kBiasPointer = 8, kReluAndBias = 6, kGeluAndBias = 36;
  const std::vector<float> a = {1, -2, 0.5}, b = {1, -0.5}, bias = {0.25, 1, -1};
  const float one = 1, zero = 0, *biasOnDevice = toDevice(bias);
  void *how, *ofA, *ofB, *ofD;
  cublasLtMatmulDescCreate(&how, kCompute32F, CUDA_R_32F);
  cublasLtMatmulDescSetAttribute(how, kBiasPointer, &biasOnDevice, sizeof biasOnDevice);
  cublasLtMatrixLayoutCreate(&ofA, CUDA_R_32F, 3, 1, 3);
  cublasLtMatrixLayoutCreate(&ofB, CUDA_R_32F, 1, 2, 1);
  cublasLtMatrixLayoutCreate(&ofD, CUDA_R_32F, 3, 2, 3);
  int mismatches = 0;
  for (const int epilogue : {kReluAndBias, kGeluAndBias}) {
    float* d = toDevice(std::vector<float>(6));
    cublasLtMatmulDescSetAttribute(how, kEpilogue, &epilogue, sizeof epilogue);
    cublasLtMatmul(newHandle(), how, &one, toDevice(a), ofA, toDevice(b), ofB, &zero, d, ofD, d, ofD, nullptr, nullptr,
                   0, nullptr);
    for (int i = 0; i < 6; i++) {
      const double x = a[i % 3] * b[i / 3] + bias[i % 3];
      const double gelu = x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
      mismatches += !agree<float>(toHost(d, 6)[i], epilogue == kGeluAndBias ? gelu : std::max(x, 0.0), 1e-5);
    }
  }
  return mismatches;
}

CASE(link) {
  const std::string head = ".version 6.0\n.target sm_50\n.address_size 64\n";
  std::string caller = head + R"(.extern .func (.param .b32 r) seven();
    .visible .entry get(.param .u64 out) {
      .reg .b32 x; .reg .b64 p; .param .b32 r;
      call (r), seven, (); ld.param.b32 x, [r]; ld.param.u64 p, [out]; st.u32 [p], x; })";
  std::string callee = head + ".visible .func (.param .b32 r) seven() { st.param.b32 [r], 7; ret; }";
  u32* out = toDevice(std::vector<u32>(1));
  CUlinkState link;
  CUmodule module;
  CUfunction kernel;
  void *cubin, *arguments[] = {&out};
  DRIVER(cuLinkCreate)(0, nullptr, nullptr, &link);
  for (std::string* ptx : {&caller, &callee})
    DRIVER(cuLinkAddData)(link, CU_JIT_INPUT_PTX, ptx->data(), ptx->size() + 1, "", 0, nullptr, nullptr);
  DRIVER(cuLinkComplete)(link, &cubin, nullptr);
  DRIVER(cuModuleLoadData)(&module, cubin);
  DRIVER(cuModuleGetFunction)(&kernel, module, "get");
  DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return expect("linked", 0, toHost(out, 1)[0], 7u) + expect("release", 0, driver, CUDART_VERSION);
}

CASE(missing) { return getenv("CALL_MISSING") != nullptr && cublasStrsm_v2(newHandle()) != 15; }

// This does what NVTX's headers do to let a tool in.
namespace nvtx {
void (*functions[16])();
void (**table[16])();

int tableOf(int module, void (****out)(), unsigned* size) {
  for (int i = 0; i < 16; i++) table[i] = &functions[i];
  *out = table, *size = 16;
  return module == 1;
}

const void* exportTable(u32) {
  static const std::pair<size_t, decltype(&tableOf)> callbacks = {16, tableOf};
  return &callbacks;
}
}  // namespace nvtx

__global__ void count(u32* launches) { ++*launches; }

CASE(ranges) {
  if (const char* tool = getenv("NVTX_INJECTION64_PATH")) {
    reinterpret_cast<int (*)(decltype(&nvtx::exportTable))>(dlsym(dlopen(tool, RTLD_LAZY), "InitializeInjectionNvtx2"))(
        nvtx::exportTable);
  }
  const auto push = reinterpret_cast<int (*)(const char*)>(nvtx::functions[9]);
  const auto pop = reinterpret_cast<int (*)()>(nvtx::functions[11]);
  u32* launches = toDevice(std::vector<u32>(1));
  for (const char* name : {"warm-up", "step", "inner", ""}) {
    if (push != nullptr && *name != 0) push(name);
    if (push != nullptr && *name == 0) pop(), pop();
    count<<<1, 1>>>(launches);
  }
  return expect("launches", 0, toHost(launches, 1)[0], 4u);
}
