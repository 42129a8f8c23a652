// The maths library. This prints each function's worst error in units in the
// last place, so that a test can compare machine code with PTX.
#include "check.h"

template <class T> int worstError(const char *name, void (*kernel)(const T *, T *), long double (*model)(long double, long double), T low, T high) {
  std::vector<T> in;
  while (in.size() < 2 * threads) in.push_back(low + (high - low) * T(nextRandom() % 1000003) / 1000003);
  T *out = toDevice(std::vector<T>(threads));
  kernel<<<threads / 128, 128>>>(toDevice(in), out);
  std::vector<T> got = toHost(out, threads);
  long double worst = 0;
  for (int i = 0; i < threads; i++) {
    long double want = model(in[2 * i], in[2 * i + 1]), error = fabsl(got[i] - want) / ldexpl(std::numeric_limits<T>::epsilon(), ilogbl(want));
    if (!(error <= worst)) worst = error;
  }
  printf("ulp %s %.2Lf\n", name, worst);
  return 0;
}

#define FUNCTION(name, T, low, high, device, host)                                                       \
  extern "C" __global__ void name(const T *in, T *out) {                                                 \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                                       \
    T a = in[2 * i], b = in[2 * i + 1];                                                                  \
    out[i] = device;                                                                                     \
  }                                                                                                      \
  CASE(name) { return worstError<T>(#name, name, [](long double a, long double b) { return host; }, low, high); }
#define BOTH(name, low, high, ...)                                                     \
  FUNCTION(name##_float, float, low, high, name##f(__VA_ARGS__), name##l(__VA_ARGS__)) \
  FUNCTION(name##_double, double, low, high, name(__VA_ARGS__), name##l(__VA_ARGS__))

BOTH(exp, -20, 20, a)
BOTH(expm1, -2, 2, a)
BOTH(log, 0.01, 100, a)
BOTH(log1p, -0.5, 4, a)
BOTH(pow, 0.5, 9, a, b)
BOTH(sin, -10, 10, a)
BOTH(cos, -10, 10, a)
BOTH(tan, -1.5, 1.5, a)
BOTH(atan2, -4, 4, a, b)
BOTH(asin, -1, 1, a)
BOTH(tanh, -4, 4, a)
BOTH(erf, -3, 3, a)
BOTH(cbrt, -100, 100, a)
BOTH(hypot, -100, 100, a, b)
BOTH(fmod, 1, 1000, a, b)
FUNCTION(rsqrt_float, float, 0.01, 100, rsqrtf(a), 1 / sqrtl(a))
FUNCTION(rsqrt_double, double, 0.01, 100, rsqrt(a), 1 / sqrtl(a))
FUNCTION(medium_sin_float, float, 100, 1e5, sinf(a), sinl(a))
FUNCTION(medium_sin_double, double, 100, 2e9, sin(a), sinl(a))
FUNCTION(large_sin_float, float, 2e5, 1e9, sinf(a), sinl(a))
FUNCTION(large_sin_double, double, 3e9, 1e15, sin(a), sinl(a))
