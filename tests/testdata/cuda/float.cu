// Single and double precision, and conversions.
#include "check.h"

template <class T> T flushed(T x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(T(0), x) : x; }

// toInteger follows the PTX manual: it saturates, and NaN gives 0 only from float to at most 32 bits.
template <class I, class T> I toInteger(T whole) {
  using L = std::numeric_limits<I>;
  if (whole != whole) return sizeof(I) == 8 || sizeof(T) == 8 ? I(1ull << (8 * sizeof(I) - 1)) : 0;
  return whole <= (long double)L::min() ? L::min() : whole >= (long double)L::max() ? L::max() : I(whole);
}

#define DIRECTED(name, Result, T, function, arguments, host)                         \
  EXACT(name##_rz, Result, T, function##_rz arguments, ROUNDED(FE_TOWARDZERO, host)) \
  EXACT(name##_rd, Result, T, function##_rd arguments, ROUNDED(FE_DOWNWARD, host))   \
  EXACT(name##_ru, Result, T, function##_ru arguments, ROUNDED(FE_UPWARD, host))
#define ALL_MODES(name, Result, T, function, arguments, host) \
  EXACT(name##_rn, Result, T, function##_rn arguments, host) DIRECTED(name, Result, T, function, arguments, host)
#define TO_INTEGER(name, I, T, function) ALL_MODES(name, I, T, function, (a), toInteger<I>(std::rint(a)))

ALL_MODES(add, float, float, __fadd, (a, -b), a - b)
ALL_MODES(multiply, float, float, __fmul, (a, b), a * b)
DIRECTED(fused, float, float, __fmaf, (a, b, c), std::fma(a, b, c))
ALL_MODES(divide, float, float, __fdiv, (a, b), a / b)
ALL_MODES(reciprocal, float, float, __frcp, (a), 1 / a)
ALL_MODES(root, float, float, __fsqrt, (a), std::sqrt(a))
ALL_MODES(add_double, double, double, __dadd, (a, -b), a - b)
ALL_MODES(multiply_double, double, double, __dmul, (a, b), a * b)
DIRECTED(fused_double, double, double, __fma, (a, b, c), std::fma(a, b, c))
ALL_MODES(divide_double, double, double, __ddiv, (a, b), a / b)
ALL_MODES(reciprocal_double, double, double, __drcp, (a), 1 / a)
ALL_MODES(root_double, double, double, __dsqrt, (a), std::sqrt(a))
SAME(divide_by_constants, float, float, a / 3.0f - b / 1e-3f)
SAME(divide_by_constants_double, double, double, a / 3.0 - 7.0 / b)

template <class T> __host__ __device__ T repeatedlyDivided(T a, T b, T c) {
#pragma unroll 1
  for (int i = 0; i < 3 + (c > 0); i++) a = (a + c) / b;
  return a;
}
SAME(divide_in_loop, float, float, repeatedlyDivided(a, b, c))
SAME(divide_in_loop_double, double, double, repeatedlyDivided(a, b, c))

// An ordinary fma shares the simulator's rounded product.
EXACT(unfused, float, float, fmaf(a, -b, c), a * -b + c)
EXACT(unfused_double, double, double, fma(a, -b, fabs(c)), a * -b + fabs(c))
EXACT(product_error, float, float, fmaf(a, b, -__fmul_rn(a, b)), std::fma(a, b, -(a * b)))
EXACT(product_error_double, double, double, fma(a, b, -__dmul_rn(a, b)), std::fma(a, b, -(a * b)))
EXACT(scaled_product, float, float, __fmul_rn(__fmul_rn(fminf(fabsf(a), 8) + 1, 2), b), (std::fmin(fabsf(a), 8.f) + 1) * 2 * b)
SAME(signs, float, float, c > 0 ? -a : fabsf(b))
SAME(signs_double, double, double, c > 0 ? -a : fabs(b))
EXACT(flush_add, float, float, PTX(float, "f", "add.ftz.f32 %0, %1, %2;", "f"(a), "f"(b)), flushed(flushed(a) + flushed(b)))
EXACT(flush_multiply, float, float, PTX(float, "f", "mul.ftz.f32 %0, %1, %2;", "f"(a), "f"(b)), flushed(flushed(a) * flushed(b)))
EXACT(flush_compare, u32, float, PTX(u32, "r", "set.gt.ftz.u32.f32 %0, %1, %2;", "f"(a), "f"(b)), -u32(flushed(a) > flushed(b)))
EXACT(saturate, float, float, __saturatef(a + b) + 0.0f, a + b > 0 ? std::fmin(a + b, 1.f) : 0)
// Adding 0 hides which zero a minimum picks.
EXACT(extremes, float, float, __fadd_rn(fmaxf(fminf(a, b), -c), 0), std::fmax(std::fmin(a + 0, b + 0), 0 - c) + 0.0f)
EXACT(extremes_double, double, double, __dadd_rn(fmax(fmin(a, b), -c), 0), std::fmax(std::fmin(a + 0, b + 0), 0 - c) + 0.0)
SAME(comparisons, u32, float, (a < b) + 2 * !(a >= c) + 4 * (a == b || b > c) + 8 * (a != c && fabsf(b) <= 1) + 16 * (a != a) + 32 * (fabsf(a) > fabsf(c)))
SAME(comparisons_double, u32, double, (a < b) + 2 * !(a >= c) + 4 * (a == b || b > c) + 8 * (a != c && fabs(b) <= 1) + 16 * (a != a))
SAME(comparison_as_float, float, float, float(a < b))
SAME(floor_and_ceiling, float, float, c > 0 ? floorf(a) : ceilf(a))
SAME(nearest_and_truncated, float, float, c > 0 ? rintf(a) : truncf(a))
SAME(floor_and_ceiling_double, double, double, c > 0 ? floor(a) : ceil(a))
SAME(nearest_and_truncated_double, double, double, c > 0 ? rint(a) : trunc(a))
SAME(widen, double, float, double(-a))
ALL_MODES(narrow, float, double, __double2float, (a), float(a))
TO_INTEGER(to_int, int, float, __float2int)
TO_INTEGER(to_unsigned, u32, float, __float2uint)
TO_INTEGER(to_long, s64, float, __float2ll)
TO_INTEGER(double_to_int, int, double, __double2int)
TO_INTEGER(double_to_unsigned, u32, double, __double2uint)
TO_INTEGER(double_to_long, s64, double, __double2ll)
TO_INTEGER(double_to_unsigned_long, u64, double, __double2ull)
EXACT(to_narrow_integers, int, float, PTX(int, "r", "cvt.rni.s16.f32 %0, %1;", "f"(a)) + 3 * PTX(int, "r", "cvt.rzi.u8.f32 %0, %1;", "f"(b)), toInteger<int16_t>(rintf(a)) + 3 * toInteger<u8>(truncf(b)))
ALL_MODES(from_int, float, int, __int2float, (a), float(a))
ALL_MODES(from_unsigned, float, u32, __uint2float, (a), float(a))
ALL_MODES(from_long, float, s64, __ll2float, (a), float(a))
ALL_MODES(from_unsigned_long, float, u64, __ull2float, (a), float((long double)a))
ALL_MODES(double_from_long, double, s64, __ll2double, (a), double(a))
ALL_MODES(double_from_unsigned_long, double, u64, __ull2double, (a), double((long double)a))
SAME(from_narrow_integers, double, int, double(float(int8_t(a >> 16)) + float(u16(b >> 16)) + float(int16_t(a))) + double(c) + double(u32(b)))

#define APPROXIMATE(name, instruction, tolerance, input, host) \
  NEAR(name, float, float, tolerance, PTX(float, "f", instruction " %0, %1;", "f"(input)), [](double x) { return host; }(input))
APPROXIMATE(estimate_reciprocal, "rcp.approx.ftz.f32", 2e-7, a, flushed(float(1 / flushed(float(x)))))
APPROXIMATE(estimate_inverse_root, "rsqrt.approx.ftz.f32", 3e-7, a, 1 / std::sqrt(double(flushed(float(x)))))
APPROXIMATE(estimate_root, "sqrt.approx.f32", 3e-7, a, std::sqrt(x))
APPROXIMATE(estimate_power, "ex2.approx.ftz.f32", 3e-7, a, flushed(float(std::exp2(x))))
APPROXIMATE(estimate_logarithm, "lg2.approx.f32", 3e-7, a, std::log2(x))
APPROXIMATE(estimate_sine, "sin.approx.f32", 1e-6, fminf(fabsf(a) + 0.1f, 2), std::sin(x))
APPROXIMATE(estimate_cosine, "cos.approx.f32", 1e-6, fminf(fabsf(a) + 0, 1), std::cos(x))
#if ARCH >= 75
APPROXIMATE(estimate_tanh, "tanh.approx.f32", 4e-4, a, std::tanh(x))
#endif
