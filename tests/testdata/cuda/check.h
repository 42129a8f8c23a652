// A small harness: each case runs an expression on the device over edge values
// and compares it with another expression, which the host computes.
#pragma once

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;
using s64 = long long;

template <class To, class From>
__host__ __device__ To as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

inline u64 nextRandom() {
  static u64 state = 0x9e3779b97f4a7c15;
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

template <class T>
std::vector<T> edges() {
  using L = std::numeric_limits<T>;
  // clang-format off
  if constexpr (std::is_floating_point_v<T>) {
    return {0, T(-0.0), 1, -1, 0.5, 2.5, -3.5, 3, 1 + L::epsilon(), 1 - L::epsilon() / 2, L::epsilon() / 2,
            T(1 + 0x1p-11), T(1 + 0x3p-8), 65520, 0x1p-25, 0x1p31, -0x1p31, 0x1p32, 0x1p63, L::min(), L::denorm_min(),
            -3 * L::denorm_min(), L::max(), L::infinity(), -L::infinity(), L::quiet_NaN()};
  } else {
    const u64 values[] = {0, 1, ~0ull, 2, 7, 31, 32, 33, 63, 64, 0x80, 0xff, 0x7fff, 0x8000, 0x1000001, 0x1000003,
                          0x7fffffff, 0x80000000, 0xffffffff, 0xfffffff0, 0x3c007c00, 0x80010400, 0x100000000,
                          0x20000020000001, 0x7fffffffffffffff, 0x8000000000000000};
    return std::vector<T>(std::begin(values), std::end(values));
  }
  // clang-format on
}

template <class T>
T randomValue() {
  if constexpr (std::is_floating_point_v<T>) {
    // Half are of ordinary size, so that sums cancel and round; the rest are any bits.
    if (nextRandom() & 1) return std::ldexp(T(s64(nextRandom())) * T(0x1p-63), nextRandom() % 12);
    return as<T>(std::conditional_t<sizeof(T) == 4, u32, u64>(nextRandom()));
  } else {
    return T(nextRandom() >> (nextRandom() & 1 ? 0 : nextRandom() % 64));
  }
}

template <class T>
T* toDevice(const std::vector<T>& values) {
  T* pointer;
  cudaMalloc(&pointer, values.size() * sizeof(T));
  cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return pointer;
}

template <class T>
std::vector<T> toHost(const T* pointer, size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

template <class T>
u64 bitsOf(T value) {
  u64 bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

struct Case {
  const char* name;
  int (*mismatches)();
};
inline std::vector<Case> cases;

// Floats agree if both are NaN or within a relative tolerance; with none, bit for bit.
template <class T>
bool agree(T got, T want, double tolerance = 0) {
  if constexpr (std::is_floating_point_v<T>)
    if (got != got && want != want ||
        tolerance > 0 && std::isfinite(want) &&
            std::fabs(double(got) - want) <= tolerance * std::fabs(want) + 4 * std::numeric_limits<T>::denorm_min())
      return true;
  return bitsOf(got) == bitsOf(want);
}

constexpr int threads = 1024;

template <class Result, class T, class Model>
int compare(const char* name, void (*kernel)(const T*, Result*), Model model, double tolerance) {
  std::vector<T> in, values = edges<T>();
  for (size_t i = 0, n = values.size(); i < n * n; i++)
    in.insert(in.end(), {values[i % n], values[i / n], values[(i + i / n * 3) % n]});
  while (in.size() < 3 * threads) in.push_back(randomValue<T>());
  Result* out = toDevice(std::vector<Result>(threads));
  kernel<<<threads / 128, 128>>>(toDevice(in), out);
  std::vector<Result> got = toHost(out, threads);
  int mismatches = 0;
  for (int i = 0; i < threads; i++) {
    Result want = model(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
    if (!agree(got[i], want, tolerance) && mismatches++ < 3)
      printf("%s(%llx, %llx, %llx) = %llx, want %llx\n", name, bitsOf(in[3 * i]), bitsOf(in[3 * i + 1]),
             bitsOf(in[3 * i + 2]), bitsOf(got[i]), bitsOf(want));
  }
  return mismatches;
}

#define CASE(name)                                                      \
  static int case_##name();                                             \
  static int added_##name = (cases.push_back({#name, case_##name}), 0); \
  static int case_##name()

// The two expressions see three inputs a, b and c of type T.
#define NEAR(name, Result, T, tolerance, device, host)                         \
  extern "C" __global__ void name(const T* in, Result* out) {                  \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                             \
    T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                     \
    out[i] = device;                                                           \
  }                                                                            \
  CASE(name) {                                                                 \
    return compare(                                                            \
        #name, name, [](T a, T b, T c) -> Result { return host; }, tolerance); \
  }
#define EXACT(name, Result, T, device, host) NEAR(name, Result, T, 0, (device), (host))
#define SAME(name, Result, T, ...) NEAR(name, Result, T, 0, (__VA_ARGS__), (__VA_ARGS__))

// One PTX instruction as an expression, to reach machine code that C++ does not.
#define PTX(Result, constraint, text, ...)                \
  [&] {                                                   \
    Result r;                                             \
    asm volatile(text : "=" constraint(r) : __VA_ARGS__); \
    return r;                                             \
  }()

template <class Compute>
auto rounded(int mode, Compute compute) {
  fesetround(mode);
  volatile auto result = compute();
  fesetround(FE_TONEAREST);
  return result;
}
#define ROUNDED(mode, ...)                        \
  rounded(mode, [&] {                             \
    asm volatile("" : "+m"(a), "+m"(b), "+m"(c)); \
    return __VA_ARGS__;                           \
  })

// expect counts a mismatch in a hand-written case.
template <class T>
int expect(const char* what, int index, T got, T want) {
  static int shown;
  if (agree(got, want)) return 0;
  if (shown++ < 12) printf("%s[%d] = %llx, want %llx\n", what, index, bitsOf(got), bitsOf(want));
  return 1;
}

inline std::vector<u32> randomWords(size_t count) {
  std::vector<u32> words(count);
  for (u32& word : words) word = nextRandom();
  return words;
}

template <class T>
int expectAll(const char* what, const std::vector<T>& got, const std::vector<T>& want) {
  int mismatches = 0;
  for (size_t i = 0; i < want.size(); i++) mismatches += expect(what, i, got[i], want[i]);
  return mismatches;
}

// With arguments, only the cases of those names run.
int main(int argc, char** argv) {
  int ran = 0, failed = 0;
  for (Case c : cases) {
    bool chosen = argc == 1;
    for (int i = 1; i < argc; i++) chosen |= strcmp(argv[i], c.name) == 0;
    if (!chosen) continue;
    ran++;
    int mismatches = c.mismatches();
    cudaError_t error = cudaGetLastError();
    if (mismatches != 0 || error != cudaSuccess) {
      failed++;
      printf("FAIL %s: %d mismatches, %s\n", c.name, mismatches, cudaGetErrorName(error));
    }
    fflush(stdout);
  }
  if (failed > 0 || ran == 0) return 1;
  printf("PASS %d cases\n", ran);
}
