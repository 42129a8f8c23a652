// cuBLASLt's descriptions of a product, and the product itself.
#include <cstring>
#include <map>

#include "frameworks/product.h"

namespace ptxplus::blas {
namespace {

// Every attribute is a number or a pointer of up to 8 bytes. One that is not set is 0.
struct Description {
  std::map<int, int64_t> attributes;

  int64_t operator[](int attribute) const { return attributes.count(attribute) != 0 ? attributes.at(attribute) : 0; }
};

enum LayoutAttribute { kType, kOrder, kRows, kColumns, kLeading, kBatch, kBatchStride };

enum ProductAttribute {
  kComputeType,
  kScaleType,
  kPointerMode,
  kTransposesA,
  kTransposesB,
  kFillMode = 6,
  kEpilogue,
  kBias,
  kBiasBatchStride = 10,
  kMultiprocessors = 15,
  kFastSums = 25,
  kBiasType
};

enum EpilogueBit { kPlain = 1, kRelu = 2, kAddsBias = 4, kGelu = 32 };

int create(Description** made, Description description) {
  if (made == nullptr) return invalidValue;
  *made = new Description(std::move(description));
  return success;
}

int destroy(const Description* description) {
  delete description;
  return success;
}

int set(Description* description, int attribute, const void* value, size_t bytes) {
  if (description == nullptr || value == nullptr || bytes > sizeof(int64_t)) return invalidValue;
  int64_t& stored = description->attributes[attribute];
  stored = 0;
  std::memcpy(&stored, value, bytes);
  return success;
}

cudaDataType typeOf(const Description& layout) { return static_cast<cudaDataType>(layout[kType]); }

Matrix matrixAt(const void* address, const Description& layout) {
  return inColumns(address, typeOf(layout), layout[kLeading], layout[kBatchStride]).transposedIf(layout[kOrder] != 0);
}

bool isPlain(const Description* layout) {
  const auto isKnown = [](const auto& entry) { return entry.first <= kBatchStride || entry.second == 0; };
  return (*layout)[kOrder] <= 1 && std::all_of(layout->attributes.begin(), layout->attributes.end(), isKnown);
}

// Whether we honour an attribute of a product, or may ignore it with this value.
bool isSupplied(int attribute, int64_t value, cudaDataType results) {
  constexpr int64_t kFullMatrix = 2;
  constexpr int64_t kUnstatedType = UINT32_MAX;
  switch (attribute) {
    case kComputeType:
    case kScaleType:
    case kTransposesA:
    case kTransposesB:
    case kBias:
    case kBiasBatchStride:
    case kMultiprocessors:
    case kFastSums:
      return true;
    case kPointerMode:
      return value <= 1;
    case kFillMode:
      return value == kFullMatrix;
    case kEpilogue:
      return (value & ~(kPlain | kRelu | kAddsBias | kGelu)) == 0;
    case kBiasType:
      return value == results || value == kUnstatedType;
    default:
      return value == 0;
  }
}

bool isSupplied(const Description& how, cudaDataType results) {
  const auto suits = [results](const auto& entry) { return isSupplied(entry.first, entry.second, results); };
  return std::all_of(how.attributes.begin(), how.attributes.end(), suits);
}

// Whether a matrix has this shape, once it has been transposed.
bool hasShape(const Description& layout, bool transposes, int64_t rows, int64_t columns) {
  if (transposes) std::swap(rows, columns);
  return layout[kRows] == rows && layout[kColumns] == columns;
}

}  // namespace

EXPORT int cublasLtCreate(Description** handle) { return create(handle, {}); }
EXPORT int cublasLtDestroy(Description* handle) { return destroy(handle); }

EXPORT int cublasLtMatmulDescCreate(Description** made, int computeType, cudaDataType scaleType) {
  return create(made, {{{kComputeType, computeType}, {kScaleType, scaleType}}});
}

EXPORT int cublasLtMatrixLayoutCreate(Description** made, cudaDataType type, int64_t rows, int64_t columns,
                                      int64_t leading) {
  return create(made, {{{kType, type}, {kRows, rows}, {kColumns, columns}, {kLeading, leading}, {kBatch, 1}}});
}

EXPORT int cublasLtMatmulPreferenceCreate(Description** made) { return create(made, {}); }

#define DESCRIPTION(name)                                                                                   \
  EXPORT int name##Destroy(Description* description) { return destroy(description); }                       \
  EXPORT int name##SetAttribute(Description* description, int attribute, const void* value, size_t bytes) { \
    return set(description, attribute, value, bytes);                                                       \
  }

DESCRIPTION(cublasLtMatmulDesc)
DESCRIPTION(cublasLtMatrixLayout)
DESCRIPTION(cublasLtMatmulPreference)

// There is one algorithm, which needs no workspace. A result of zeros says so.
EXPORT int cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, void* /*how*/, void* /*a*/, void* /*b*/, void* /*c*/,
                                          void* /*d*/, void* /*preference*/, int wanted, void* results, int* found) {
  constexpr size_t kResultBytes = 96;
  if (wanted <= 0 || results == nullptr || found == nullptr) return invalidValue;
  std::memset(results, 0, kResultBytes);
  *found = 1;
  return success;
}

EXPORT int cublasLtMatmul(void* /*handle*/, const Description* description, const void* alpha, const void* a,
                          const Description* layoutA, const void* b, const Description* layoutB, const void* beta,
                          const void* c, const Description* layoutC, void* d, const Description* layoutD,
                          const void* /*algorithm*/, void* /*workspace*/, size_t /*workspaceBytes*/,
                          cudaStream_t stream) {
  if (layoutC == nullptr) layoutC = layoutD;
  const std::array layouts = {layoutA, layoutB, layoutC, layoutD};
  if (description == nullptr || std::count(layouts.begin(), layouts.end(), nullptr) != 0) return invalidValue;
  const Description& how = *description;
  const bool typesAgree = typeOf(*layoutA) == typeOf(*layoutB) && typeOf(*layoutC) == typeOf(*layoutD);
  if (!typesAgree || !isSupplied(how, typeOf(*layoutD)) || !std::all_of(layouts.begin(), layouts.end(), isPlain)) {
    return refuse("cublasLtMatmul with these types, layouts or attributes");
  }
  if (!isOperation(how[kTransposesA]) || !isOperation(how[kTransposesB])) return invalidValue;
  const bool transposesA = how[kTransposesA] != 0;
  const bool transposesB = how[kTransposesB] != 0;
  Product p;
  p.m = (*layoutD)[kRows];
  p.n = (*layoutD)[kColumns];
  p.k = (*layoutA)[transposesA ? kRows : kColumns];
  p.batch = (*layoutD)[kBatch];
  const bool shapesAgree = hasShape(*layoutA, transposesA, p.m, p.k) && hasShape(*layoutB, transposesB, p.k, p.n) &&
                           hasShape(*layoutC, false, p.m, p.n);
  const auto hasTheBatch = [&p](const Description* layout) { return (*layout)[kBatch] == p.batch; };
  if (!std::all_of(layouts.begin(), layouts.end(), hasTheBatch)) return refuse("cublasLtMatmul of unequal batches");
  if (!shapesAgree) return invalidValue;
  p.a = matrixAt(a, *layoutA).transposedIf(transposesA);
  p.b = matrixAt(b, *layoutB).transposedIf(transposesB);
  p.c = matrixAt(c, *layoutC);
  p.d = matrixAt(d, *layoutD);
  p.factors = typeOf(*layoutA);
  p.results = typeOf(*layoutD);
  p.scalars = static_cast<cudaDataType>(how[kScaleType]);
  if ((how[kEpilogue] & kAddsBias) != 0) {
    if (how[kBias] == 0) return invalidValue;
    p.bias = inColumns(runtime::pointerTo(how[kBias]), p.results, 0, how[kBiasBatchStride]);
  }
  if ((how[kEpilogue] & kRelu) != 0) p.activation = Activation::relu;
  if ((how[kEpilogue] & kGelu) != 0) p.activation = Activation::gelu;
  p.alpha = alpha;
  p.beta = beta;
  p.scalarsAreOnDevice = how[kPointerMode] != 0;
  p.stream = stream;
  return multiply(p);
}

}  // namespace ptxplus::blas
