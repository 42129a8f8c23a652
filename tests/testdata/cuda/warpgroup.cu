// wgmma. The host lays out small whole numbers as the PTX manual draws them, so that every sum is exact.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "barriers.h"

constexpr int kRows = 64, kColumns = 16, kOperandBytes = 16384;

struct Inputs {
  // A's bytes, and then B's.
  u8 shared[2 * kOperandBytes];
  u64 descriptorA, descriptorB;
  u32 a[128][4], sums[128][8], metadata[128], adds;
};

#define SUMS "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define HALF_SUMS "{%0, %1, %2, %3}"
#define A_DESCRIBED ", %8, %9"
#define A_IN_REGISTERS ", {%10, %11, %12, %13}, %9"

#define PRODUCT(name, text)                                                                                       \
  __global__ void __launch_bounds__(128, 1) name(Inputs* in) {                                                    \
    __shared__ alignas(1024) uint4 tiles[2 * kOperandBytes / 16];                                                 \
    for (int i = threadIdx.x; i < 2 * kOperandBytes / 16; i += 128)                                               \
      tiles[i] = reinterpret_cast<uint4*>(in->shared)[i];                                                         \
    asm volatile("fence.proxy.async;" ::: "memory");                                                              \
    __syncthreads();                                                                                              \
    const u64 start = sharedAddress(tiles) % (1 << 18) / 16;                                                      \
    u32 *a = in->a[threadIdx.x], *d = in->sums[threadIdx.x];                                                      \
    asm volatile("{ .reg .pred adds; setp.ne.u32 adds, %15, 0; wgmma.fence.sync.aligned; wgmma.mma_async" text    \
                 "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"                          \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7]) \
                 : "l"(in->descriptorA + start), "l"(in->descriptorB + start + kOperandBytes / 16), "r"(a[0]),    \
                   "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(in->metadata[threadIdx.x]), "r"(in->adds));               \
  }

PRODUCT(ofHalves, ".sync.aligned.m64n16k16.f32.f16.f16 " SUMS A_DESCRIBED ", adds, 1, 1, 0, 0")
PRODUCT(ofTransposed, ".sync.aligned.m64n16k16.f32.bf16.bf16 " SUMS A_DESCRIBED ", adds, -1, 1, 1, 1")
PRODUCT(intoHalves, ".sync.aligned.m64n16k16.f16.f16.f16 " HALF_SUMS A_IN_REGISTERS ", adds, -1, 1, 1")
PRODUCT(ofSingles, ".sync.aligned.m64n16k8.f32.tf32.tf32 " SUMS A_DESCRIBED ", adds, 1, -1")
PRODUCT(ofBytes, ".sync.aligned.m64n16k32.f32.e4m3.e5m2 " SUMS A_IN_REGISTERS ", adds, 1, -1")
PRODUCT(ofIntegers, ".sync.aligned.m64n16k32.s32.s8.s8 " SUMS A_DESCRIBED ", adds")
PRODUCT(ofBits, ".sync.aligned.m64n16k256.s32.b1.b1.and.popc " SUMS A_DESCRIBED ", adds")
PRODUCT(ofSparse, ".sp.sync.aligned.m64n16k32.f32.f16.f16 " SUMS A_DESCRIBED ", %14, 1, adds, 1, 1, 0, 0")

struct Type {
  int bytes;
  u32 (*encode)(int);
};
const Type kHalf{2, [](int x) -> u32 { return __half_as_ushort(__float2half(x)); }};
const Type kBfloat{2, [](int x) { return as<u32>(float(x)) >> 16; }};
const Type kSingle{4, [](int x) { return as<u32>(float(x)); }};
const Type kE4m3{1, [](int x) -> u32 { return __nv_fp8_e4m3(float(x)).__x; }};
const Type kE5m2{1, [](int x) -> u32 { return __nv_fp8_e5m2(float(x)).__x; }};
const Type kByte{1, [](int x) -> u32 { return u8(x); }};
const Type kWord{4, [](int x) -> u32 { return x; }};

// A line is a row of A or a column of B.
using Matrix = std::vector<std::vector<int>>;

Matrix randomMatrix(int lines, int length) {
  Matrix matrix(lines, std::vector<int>(length));
  for (auto& line : matrix)
    for (int& value : line) value = int(nextRandom() % 9) - 4;
  return matrix;
}

// Core matrices of 8 by `span` bytes are spaced out by two strides that the descriptor gives.
u64 layOut(const Matrix& matrix, Type type, int span, bool transposed, u8* bytes) {
  const int eights = transposed ? matrix[0].size() / 8 : matrix.size() / 8;
  const int betweenEights = 8 * span, betweenSpans = 2 * eights * betweenEights;
  for (size_t line = 0; line < matrix.size(); line++) {
    for (size_t k = 0; k < matrix[0].size(); k++) {
      const int outer = transposed ? k : line, inner = (transposed ? line : k) * type.bytes;
      const int plain = outer / 8 * betweenEights + outer % 8 * span + inner / span * betweenSpans + inner % span;
      const u32 bits = type.encode(matrix[line][k]);
      memcpy(bytes + (plain ^ plain / 128 % (span / 16) * 16), &bits, type.bytes);
    }
  }
  const bool swapped = transposed && span == 16;
  const u64 leading = swapped ? betweenEights : betweenSpans, stride = swapped ? betweenSpans : betweenEights;
  const u64 mode = span == 128 ? 1 : span == 64 ? 2 : span == 32 ? 3 : 0;
  return leading / 16 << 16 | stride / 16 << 32 | mode << 62;
}

int rowOf(int thread, int half) { return thread / 32 * 16 + thread % 32 / 4 + 8 * half; }

// Puts a matrix into the registers of the threads. Each has so many neighbouring elements at a time.
template <int kWords>
void distribute(const Matrix& matrix, Type type, int neighbours, u32 (&registers)[128][kWords]) {
  for (int thread = 0; thread < 128; thread++) {
    for (size_t i = 0; i < matrix[0].size() / 2; i++) {
      const int column = i / (2 * neighbours) * 4 * neighbours + thread % 4 * neighbours + i % neighbours;
      const u32 bits = type.encode(matrix[rowOf(thread, i / neighbours % 2)][column]);
      memcpy(reinterpret_cast<u8*>(registers[thread]) + i * type.bytes, &bits, type.bytes);
    }
  }
}

struct Product {
  void (*kernel)(Inputs*);
  Type a, b, sum;
  int sign;
  bool transposed;

  int term(int x, int y) const { return kernel == ofBits ? __builtin_popcount(u8(x & y)) : sign * x * y; }

  int check(int span) const {
    const bool sparse = kernel == ofSparse;
    const int depth = 32 / a.bytes;
    const Matrix left = randomMatrix(kRows, depth), right = randomMatrix(kColumns, sparse ? 2 * depth : depth);
    Matrix sums = randomMatrix(kRows, kColumns);
    std::vector<Inputs> in(1);
    in[0].descriptorA = layOut(left, a, span, transposed, in[0].shared);
    in[0].descriptorB = layOut(right, b, span, transposed, in[0].shared + kOperandBytes);
    in[0].adds = span != 64;
    distribute(left, a, 4 / a.bytes, in[0].a);
    distribute(sums, sum, 2, in[0].sums);
    for (int row = 0; row < kRows; row++) {
      for (int& value : sums[row]) value *= in[0].adds;
      for (int k = 0; k < depth; k++) {
        // Of every four places, a sparse row has one of the first two and one of the last two.
        const int place = k % 2 * 2 + nextRandom() % 2;
        if (sparse)
          in[0].metadata[row / 16 * 32 + row % 8 * 4 + 2 + k / 8] |= u32(place) << (row / 8 % 2 * 16 + k % 8 * 2);
        for (int n = 0; n < kColumns; n++) sums[row][n] += term(left[row][k], right[n][sparse ? k / 2 * 4 + place : k]);
      }
    }
    Inputs* device = toDevice(in);
    kernel<<<1, 128>>>(device);
    distribute(sums, sum, 2, in[0].sums);
    const std::vector<Inputs> out = toHost(device, 1);
    int mismatches = 0;
    for (int i = 0; i < 128 * 8; i++)
      mismatches += expect("sums", i, out[0].sums[i / 8][i % 8], in[0].sums[i / 8][i % 8]);
    return mismatches;
  }

  int checkEverySwizzle() const { return check(16) + check(32) + check(64) + check(128); }
};

CASE(halves) { return Product{ofHalves, kHalf, kHalf, kSingle, 1, false}.checkEverySwizzle(); }
CASE(transposed) { return Product{ofTransposed, kBfloat, kBfloat, kSingle, -1, true}.checkEverySwizzle(); }
CASE(half_sums) { return Product{intoHalves, kHalf, kHalf, kHalf, -1, true}.checkEverySwizzle(); }
CASE(singles) { return Product{ofSingles, kSingle, kSingle, kSingle, -1, false}.checkEverySwizzle(); }
CASE(bytes) { return Product{ofBytes, kE4m3, kE5m2, kSingle, -1, false}.checkEverySwizzle(); }
CASE(integers) { return Product{ofIntegers, kByte, kByte, kWord, 1, false}.checkEverySwizzle(); }
CASE(bits) { return Product{ofBits, kByte, kByte, kWord, 1, false}.checkEverySwizzle(); }
CASE(sparse) { return Product{ofSparse, kHalf, kHalf, kSingle, 1, false}.checkEverySwizzle(); }

__global__ void __launch_bounds__(384, 1) tradeRegisters(u32* out) {
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    out[threadIdx.x] = 40;
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 200;");
    out[threadIdx.x] = 200;
  }
}

CASE(registers) {
  u32* out = toDevice(std::vector<u32>(384));
  tradeRegisters<<<1, 384>>>(out);
  std::vector<u32> want(128, 40);
  want.resize(384, 200);
  return expectAll("registers", toHost(out, 384), want);
}
