// Blackwell's products of 4 and 6 bits, and block scales. CUDA's host code gives the values of the narrow types.
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include "barriers.h"

struct Lane {
  u32 a[4], b[2], scalesA, scalesB;
  float d[4];
};

#define PRODUCT(name, text, tail)                                                                                    \
  __global__ void name(Lane* lanes) {                                                                                \
    Lane& l = lanes[threadIdx.x];                                                                                    \
    asm volatile("mma.sync.aligned." text " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}" tail ";" \
                 : "+f"(l.d[0]), "+f"(l.d[1]), "+f"(l.d[2]), "+f"(l.d[3])                                            \
                 : "r"(l.a[0]), "r"(l.a[1]), "r"(l.a[2]), "r"(l.a[3]), "r"(l.b[0]), "r"(l.b[1]), "r"(l.scalesA),     \
                   "r"(l.scalesB));                                                                                  \
  }

PRODUCT(plain, "m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32", "")
PRODUCT(oneScale, "m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e2m3.e2m1.f32.ue8m0",
        ", %10, {3, 1}, %11, {1, 2}")
PRODUCT(twoScales, "m16n8k64.row.col.kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0",
        ", %10, {2, 0}, %11, {0, 3}")
PRODUCT(fourScales, "m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3",
        ", %10, {0, 1}, %11, {0, 1}")

template <class T>
double valueOf(u8 bits) {
  T value;
  value.__x = bits;
  return float(value);
}

struct Type {
  int bits;
  // The bits of a word that may be set.
  u32 used;
  double (*value)(u8);
};
const Type kNibble{4, ~0u, valueOf<__nv_fp4_e2m1>};
const Type kNibbleInByte{8, 0x3c3c3c3c, [](u8 x) { return valueOf<__nv_fp4_e2m1>(x >> 2); }};
const Type kE3m2{8, 0x3f3f3f3f, valueOf<__nv_fp6_e3m2>};
const Type kE2m3{8, 0x3f3f3f3f, valueOf<__nv_fp6_e2m3>};

struct Selector {
  int byte, thread;
};

// The scales are so near each other that every sum is exact. A's are 2^shift times larger, and B's as much smaller.
int check(void (*kernel)(Lane*), Type a, Type b, int scales, Selector ofA, Selector ofB, int shift = 0) {
  const bool inPowers = scales != 4;
  std::vector<Lane> lanes(32);
  for (Lane& l : lanes) {
    for (u32& word : l.a) word = nextRandom() & a.used;
    for (u32& word : l.b) word = nextRandom() & b.used;
    for (float& sum : l.d) sum = nextRandom() % 64;
    l.scalesA =
        inPowers ? (nextRandom() & 0x01010101) + 0x01010101u * (126 + shift) : nextRandom() & 0x0f0f0f0f | 0x30303030;
    l.scalesB =
        inPowers ? (nextRandom() & 0x01010101) + 0x01010101u * (127 - shift) : nextRandom() & 0x0f0f0f0f | 0x30303030;
  }
  const int inWord = 32 / a.bits, depth = 8 * inWord;
  const auto element = [&](u32 word, int k, Type type) {
    return type.value(word >> k % inWord * type.bits & (1 << type.bits) - 1);
  };
  const auto scale = [&](u32 word, Selector selector, int k) {
    const u8 byte = word >> 8 * (selector.byte + k * scales / depth);
    return scales == 0 ? 1 : inPowers ? std::ldexp(1.0, byte - 127) : valueOf<__nv_fp8_e4m3>(byte);
  };
  Lane* device = toDevice(lanes);
  kernel<<<1, 32>>>(device);
  const std::vector<Lane> got = toHost(device, 32);
  int mismatches = 0;
  for (int i = 0; i < 128; i++) {
    const int lane = i / 4, half = i % 4 / 2, column = lane % 4 * 2 + i % 2;
    double sum = lanes[lane].d[i % 4];
    for (int k = 0; k < depth; k++) {
      const int holder = k / inWord % 4, word = k / inWord / 4;
      sum += element(lanes[lane / 4 * 4 + holder].a[2 * word + half], k, a) *
             scale(lanes[lane / 4 * 4 + 2 * ofA.thread + half].scalesA, ofA, k) *
             element(lanes[column * 4 + holder].b[word], k, b) * scale(lanes[column * 4 + ofB.thread].scalesB, ofB, k);
    }
    mismatches += expect("sum", i, got[lane].d[i % 4], float(sum));
  }
  return mismatches;
}

CASE(narrow) { return check(plain, kNibbleInByte, kE3m2, 0, {}, {}); }
CASE(one_scale) { return check(oneScale, kE2m3, kNibbleInByte, 1, {3, 1}, {1, 2}); }
CASE(extreme_scales) { return check(oneScale, kE2m3, kNibbleInByte, 1, {3, 1}, {1, 2}, 127); }
CASE(two_scales) { return check(twoScales, kNibble, kNibble, 2, {2, 0}, {0, 3}); }
CASE(four_scales) { return check(fourScales, kNibble, kNibble, 4, {0, 1}, {0, 1}); }

__global__ void loadPacked(const u32* in, u32* out) {
  __shared__ alignas(16) u32 rows[32];
  rows[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  const u32 row = sharedAddress(rows + threadIdx.x % 8 * 4);
  out[threadIdx.x] = PTX(u32, "r", "ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b4x16_p64 {%0}, [%1];", "r"(row)
                         : "memory");
  out[32 + threadIdx.x] = PTX(u32, "r", "ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b6x16_p32 {%0}, [%1];", "r"(row)
                              : "memory");
}

CASE(packed_rows) {
  const std::vector<u32> in = randomWords(32);
  std::vector<u32> want(64);
  for (int i = 0; i < 256; i++) {
    const int bits = i < 128 ? 4 : 6;
    unsigned __int128 row;
    memcpy(&row, &in[i % 128 / 16 * 4], sizeof row);
    want[i / 4] |= (u32(row >> i % 16 * bits) & (1 << bits) - 1) << i % 4 * 8;
  }
  u32* out = toDevice(std::vector<u32>(64));
  loadPacked<<<1, 32>>>(toDevice(in), out);
  return expectAll("rows", toHost(out, 64), want);
}

SAME(scales_down, u16, float, __nv_cvt_float2_to_e8m0x2({a, b}, __NV_SATFINITE, cudaRoundZero))
SAME(scales_up, u16, float, __nv_cvt_float2_to_e8m0x2({a, b}, __NV_NOSAT, cudaRoundPosInf))
SAME(scales_of_bfloats, u16, u32,
     __nv_cvt_bfloat162raw_to_e8m0x2({u16(a), u16(a >> 16)}, __NV_SATFINITE, cudaRoundPosInf))
SAME(bfloats_of_scales, u32, u32, as<u32>(__nv_cvt_e8m0x2_to_bf162raw(u16(a))))
