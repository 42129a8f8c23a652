#include "frameworks/product.h"

#include <cmath>
#include <cstring>

#include "arithmetic/format.h"
#include "cuda/api/libraries.h"
#include "wire/connection.h"

namespace ptxplus::blas {
namespace {

std::optional<wire::Element> elementOf(cudaDataType type) {
  switch (type) {
    case CUDA_R_16F:
      return wire::Element::halfFloat;
    case CUDA_R_16BF:
      return wire::Element::brainFloat;
    case CUDA_R_32F:
      return wire::Element::singleFloat;
    case CUDA_R_64F:
      return wire::Element::doubleFloat;
    default:
      return std::nullopt;
  }
}

// The kernel reads the scalar at the address, or if that is null takes the value, which has the type of its sums.
struct Scalar {
  uint64_t value = 0;
  const void* address = nullptr;
};

Scalar scalarAt(const void* address, const Product& product) {
  if (product.scalarsAreOnDevice) return {0, address};
  uint64_t bits = 0;
  std::memcpy(&bits, address, bytesOf(product.scalars));
  if (product.scalars != CUDA_R_16F) return {bits};
  return {arithmetic::bitCast<uint32_t>(static_cast<float>(toDouble(arithmetic::kF16, bits)))};
}

const void* kernelFor(wire::Element factors, wire::Element results) {
  static auto* const loaded = new std::map<std::pair<wire::Element, wire::Element>, runtime::Function*>;
  const void* symbol = nullptr;
  runtime::call([&] {
    runtime::Function*& function = (*loaded)[{factors, results}];
    if (function == nullptr) {
      // The program's own code is to decide which GPU this is.
      runtime::gpu();
      const auto standIn = ask<wire::StandIn>(wire::StandInProduct{factors, results});
      function = &runtime::registry().addFunction(runtime::loadLibrary(standIn.ptx.c_str()), standIn.kernel);
    }
    symbol = function;
  });
  return symbol;
}

bool hasKnownTypes(const Product& p) {
  const bool inDoubles = p.factors == CUDA_R_64F;
  const bool scalarsSuit = inDoubles ? p.scalars == CUDA_R_64F && p.activation != Activation::gelu
                                     : p.scalars == CUDA_R_32F || (p.scalars == CUDA_R_16F && !p.scalarsAreOnDevice);
  return elementOf(p.factors) && elementOf(p.results) && inDoubles == (p.results == CUDA_R_64F) && scalarsSuit;
}

}  // namespace

int refuse(const char* what) {
  reportFailure(std::string(what) +
                " is not supplied. NVIDIA's libraries need its own driver, so we stand in for them, " +
                "but only for products of real matrices and vectors");
  return notSupported;
}

int64_t bytesOf(cudaDataType type) { return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2; }

int multiply(const Product& p) {
  constexpr unsigned kWarp = 32;
  if (!hasKnownTypes(p)) return refuse("cuBLAS's product of these types");
  if (std::min({p.m, p.n, p.k, p.batch}) < 0 || p.alpha == nullptr || p.beta == nullptr) return invalidValue;
  if (p.m == 0 || p.n == 0 || p.batch == 0) return success;
  // In doubles, so that the count cannot overflow.
  const auto tiles = [](int64_t size, double side) { return std::ceil(static_cast<double>(size) / side); };
  const double blocks =
      tiles(p.m, double{kWarp} * wire::kStandInRows) * tiles(p.n, wire::kStandInColumns) * tiles(p.batch, 1);
  if (blocks > INT32_MAX || std::max({p.m, p.n, p.k}) > INT32_MAX) return refuse("so large a product in cuBLAS");

  std::array<Matrix, 5> matrices = {p.a, p.b, p.c, p.d, p.bias};
  std::array<Scalar, 2> scalars = {scalarAt(p.alpha, p), scalarAt(p.beta, p)};
  std::array<uint32_t, 4> sizes = {static_cast<uint32_t>(p.m), static_cast<uint32_t>(p.n), static_cast<uint32_t>(p.k),
                                   static_cast<uint32_t>(p.activation)};
  std::vector<void*> arguments;
  for (Matrix& matrix : matrices) arguments.push_back(&matrix);
  for (Scalar& scalar : scalars) arguments.push_back(&scalar);
  arguments.push_back(&sizes);
  const void* kernel = kernelFor(*elementOf(p.factors), *elementOf(p.results));
  const cudaError_t status =
      cudaLaunchKernel(kernel, static_cast<unsigned>(blocks), kWarp, arguments.data(), 0, p.stream);
  return status == cudaSuccess ? success : executionFailed;
}

}  // namespace ptxplus::blas
