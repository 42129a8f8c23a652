// The host's vector instructions. This file alone knows the processor: it has each primitive for AVX2, and as plain C++
// for any other, which the compiler maps to SSE or NEON as far as it can. Both give the same bits.
#pragma once

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "arithmetic/convert.h"

#if defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define PTXPLUS_AVX2
#include <immintrin.h>
#endif

namespace ptxplus {

#ifdef PTXPLUS_AVX2
constexpr unsigned kVectorLanes = 8;
#else
constexpr unsigned kVectorLanes = 4;
#endif

// A cast from one of these to another keeps the bits. A comparison gives all ones in each lane where it holds.
using Words [[gnu::vector_size(4 * kVectorLanes)]] = uint32_t;
using Ints [[gnu::vector_size(4 * kVectorLanes)]] = int32_t;
using Singles [[gnu::vector_size(4 * kVectorLanes)]] = float;
using Longs [[gnu::vector_size(4 * kVectorLanes)]] = uint64_t;
using Doubles [[gnu::vector_size(4 * kVectorLanes)]] = double;

inline Words splat(uint32_t word) { return Words{} + word; }

// Picks from the same four lanes of two vectors, in each group of four. The lanes of b are 4 to 7.
template <int k0, int k1, int k2, int k3>
Words shuffleQuads(Words a, Words b) {
#ifdef PTXPLUS_AVX2
#define PTXPLUS_PICKS k0 + k0 / 4 * 4, k1 + k1 / 4 * 4, k2 + k2 / 4 * 4, k3 + k3 / 4 * 4, PTXPLUS_UPPER_PICKS
#define PTXPLUS_UPPER_PICKS k0 + k0 / 4 * 4 + 4, k1 + k1 / 4 * 4 + 4, k2 + k2 / 4 * 4 + 4, k3 + k3 / 4 * 4 + 4
#else
#define PTXPLUS_PICKS k0, k1, k2, k3
#endif
#ifdef __clang__
  return Words(__builtin_shufflevector(Singles(a), Singles(b), PTXPLUS_PICKS));
#else
  return Words(__builtin_shuffle(Singles(a), Singles(b), Words{PTXPLUS_PICKS}));
#endif
}

// The lanes of a vector as 64 bits each. Of every four, the first vector has two and the second the other two.
template <class Vector>
struct Halves {
  Vector first;
  Vector second;
};

template <class Vector>
Halves<Vector> join(Words low, Words high) {
  return {Vector(shuffleQuads<0, 4, 1, 5>(low, high)), Vector(shuffleQuads<2, 6, 3, 7>(low, high))};
}

template <class Vector>
Words lowWords(Halves<Vector> halves) {
  return shuffleQuads<0, 2, 4, 6>(Words(halves.first), Words(halves.second));
}

template <class Vector>
Words highWords(Halves<Vector> halves) {
  return shuffleQuads<1, 3, 5, 7>(Words(halves.first), Words(halves.second));
}

// Applies a function to each lane of some vectors.
template <class Result, class Function, class... Vectors>
Result perLane(Function function, Vectors... vectors) {
  Result result;
  for (unsigned lane = 0; lane < sizeof result / sizeof result[0]; lane++) result[lane] = function(vectors[lane]...);
  return result;
}

#ifdef PTXPLUS_AVX2

// In the order of arithmetic::Rounding. The C library's function also sets the x87's, which takes several times as
// long.
inline void setHostRounding(unsigned rounding) {
  constexpr unsigned kDirections[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN, _MM_ROUND_UP};
  _mm_setcsr(_MM_MASK_MASK | _MM_EXCEPT_MASK | kDirections[rounding]);
}

// The sign bit of each lane.
inline uint32_t signsOf(Words a) { return _mm256_movemask_ps(__m256(a)); }

// A count of 32 or more leaves nothing, or only copies of the sign.
inline Words shiftedLeft(Words a, Words count) { return Words(_mm256_sllv_epi32(__m256i(a), __m256i(count))); }
inline Words shiftedRight(Words a, Words count) { return Words(_mm256_srlv_epi32(__m256i(a), __m256i(count))); }
inline Ints shiftedRight(Ints a, Words count) { return Ints(_mm256_srav_epi32(__m256i(a), __m256i(count))); }

// The whole products of the low words.
inline Longs unsignedProducts(Longs a, Longs b) { return Longs(_mm256_mul_epu32(__m256i(a), __m256i(b))); }
inline Longs signedProducts(Longs a, Longs b) { return Longs(_mm256_mul_epi32(__m256i(a), __m256i(b))); }

inline Singles fused(Singles a, Singles b, Singles c) { return _mm256_fmadd_ps(a, b, c); }
inline Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
inline Singles squareRoot(Singles a) { return _mm256_sqrt_ps(a); }
inline Doubles squareRoot(Doubles a) { return _mm256_sqrt_pd(a); }

inline Halves<Doubles> widened(Singles a) {
  const auto inOrder = __m256(_mm256_permute4x64_pd(__m256d(a), 0b11'01'10'00));
  return {_mm256_cvtps_pd(_mm256_castps256_ps128(inOrder)), _mm256_cvtps_pd(_mm256_extractf128_ps(inOrder, 1))};
}

inline Singles narrowed(Halves<Doubles> a) {
  const __m256 inHalves = _mm256_set_m128(_mm256_cvtpd_ps(a.second), _mm256_cvtpd_ps(a.first));
  return Singles(_mm256_permute4x64_pd(__m256d(inHalves), 0b11'01'10'00));
}

// Between singles and the half-precision numbers in the low 16 bits, to nearest. A NaN gives some NaN.
inline Singles singlesOfHalves(Words a) {
  const auto halves = __m256i(a & 0xffff);
  return _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

inline Words halvesOfSingles(Singles a) {
  return Words(_mm256_cvtepu16_epi32(_mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)));
}

// The same for both halves of each word, in an order that only these two share.
inline Halves<Singles> singlesOfPairs(Words a) {
  return {_mm256_cvtph_ps(_mm256_castsi256_si128(__m256i(a))),
          _mm256_cvtph_ps(_mm256_extracti128_si256(__m256i(a), 1))};
}

inline Words pairsOfSingles(Halves<Singles> a) {
  const auto halves = [](Singles x) { return _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT); };
  return Words(_mm256_set_m128i(halves(a.second), halves(a.first)));
}

// Looks each lane's index up among 32 words.
inline Words pickedFrom(const Words* words, Words indexes) {
  const auto within = [&](unsigned n) {
    return Words(_mm256_permutevar8x32_epi32(__m256i(words[n]), __m256i(indexes)));
  };
  const Ints isOdd = Ints(indexes << 28) < 0;
  return Ints(indexes << 27) < 0 ? (isOdd ? within(3) : within(2)) : (isOdd ? within(1) : within(0));
}

// Fills each group of four lanes with the 16 bytes at address(group).
template <class Address>
Words loadQuads(Address address) {
  const auto quad = [&](unsigned group) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(address(group))); };
  return Words(_mm256_set_m128i(quad(1), quad(0)));
}

#else

inline void setHostRounding(unsigned rounding) {
  constexpr int kDirections[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kDirections[rounding]);
}

inline uint32_t signsOf(Words a) { return a[0] >> 31 | a[1] >> 31 << 1 | a[2] >> 31 << 2 | a[3] >> 31 << 3; }

inline Words shiftedLeft(Words a, Words count) { return a << (count & 31) & Words(count < 32); }
inline Words shiftedRight(Words a, Words count) { return a >> (count & 31) & Words(count < 32); }
inline Ints shiftedRight(Ints a, Words count) { return a >> Ints(count < 32 ? count : splat(31)); }

inline Longs unsignedProducts(Longs a, Longs b) { return (a & UINT32_MAX) * (b & UINT32_MAX); }
inline Longs signedProducts(Longs a, Longs b) {
  return perLane<Longs>([](int32_t x, int32_t y) { return int64_t{x} * y; }, a, b);
}

template <class Floats>
Floats fused(Floats a, Floats b, Floats c) {
  return perLane<Floats>([](auto x, auto y, auto z) { return std::fma(x, y, z); }, a, b, c);
}

template <class Floats>
Floats squareRoot(Floats a) {
  return perLane<Floats>([](auto x) { return std::sqrt(x); }, a);
}

inline Halves<Doubles> widened(Singles a) { return {Doubles{a[0], a[1]}, Doubles{a[2], a[3]}}; }

inline Singles narrowed(Halves<Doubles> a) {
  const auto single = [](double x) { return static_cast<float>(x); };
  return Singles{single(a.first[0]), single(a.first[1]), single(a.second[0]), single(a.second[1])};
}

inline Singles singlesOfHalves(Words a) {
  return perLane<Singles>([](uint32_t x) { return static_cast<float>(arithmetic::toDouble(arithmetic::kF16, x)); }, a);
}

inline Words halvesOfSingles(Singles a) {
  return perLane<Words>([](float x) { return arithmetic::fromDouble(arithmetic::kF16, x); }, a);
}

inline Halves<Singles> singlesOfPairs(Words a) { return {singlesOfHalves(a), singlesOfHalves(a >> 16)}; }
inline Words pairsOfSingles(Halves<Singles> a) { return halvesOfSingles(a.first) | halvesOfSingles(a.second) << 16; }

inline Words pickedFrom(const Words* words, Words indexes) {
  return perLane<Words>([words](uint32_t index) { return words[index / kVectorLanes][index % kVectorLanes]; }, indexes);
}

template <class Address>
Words loadQuads(Address address) {
  Words quad;
  std::memcpy(&quad, address(0), sizeof quad);
  return quad;
}

#endif

}  // namespace ptxplus
