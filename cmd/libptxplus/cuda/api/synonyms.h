// Exports a function that takes the same arguments as another, without stating their types again.
#pragma once

#include <tuple>

#include "cuda/api/declarations.h"

namespace ptxplus::runtime {

template <class Result, class... Parameters>
std::tuple<Parameters...> parametersOf(Result (*)(Parameters...));

template <auto kFunction, size_t kIndex>
using ParameterOf = std::tuple_element_t<kIndex, decltype(parametersOf(kFunction))>;

// While one exists, stream 0 is this thread's own stream, as in a program built with --default-stream per-thread.
class __attribute__((visibility("default"))) PerThreadDefault {
 public:
  PerThreadDefault();
  ~PerThreadDefault();
  PerThreadDefault(const PerThreadDefault&) = delete;
  PerThreadDefault& operator=(const PerThreadDefault&) = delete;
  static bool active();
};

template <class Body>
auto directly(Body body) {
  return body();
}

template <class Body>
auto onOwnStream(Body body) {
  const PerThreadDefault scope;
  return body();
}

}  // namespace ptxplus::runtime

#define FOR_0(each, target)
#define FOR_1(each, target) each(target, 0)
#define FOR_2(each, target) FOR_1(each, target), each(target, 1)
#define FOR_3(each, target) FOR_2(each, target), each(target, 2)
#define FOR_4(each, target) FOR_3(each, target), each(target, 3)
#define FOR_5(each, target) FOR_4(each, target), each(target, 4)
#define FOR_6(each, target) FOR_5(each, target), each(target, 5)
#define FOR_7(each, target) FOR_6(each, target), each(target, 6)
#define FOR_8(each, target) FOR_7(each, target), each(target, 7)
#define FOR_9(each, target) FOR_8(each, target), each(target, 8)
#define FOR_10(each, target) FOR_9(each, target), each(target, 9)
#define FOR_11(each, target) FOR_10(each, target), each(target, 10)
#define PARAMETER(target, index) ParameterOf<target, index> argument##index
#define ARGUMENT(target, index) argument##index

// The function's name in C++ differs from its symbol, which CUDA's headers may declare with other types.
// A wrong count does not compile, since the call through a pointer has no default arguments.
#define FORWARD(function, symbol, wrapper, target, count)                   \
  EXPORT int function(FOR_##count(PARAMETER, target)) asm(symbol);          \
  int function(FOR_##count(PARAMETER, target)) {                            \
    constexpr auto* kTarget = &target;                                      \
    return wrapper([&] { return kTarget(FOR_##count(ARGUMENT, target)); }); \
  }

// `name` does what `target` does, which takes `count` arguments.
#define SYNONYM(name, target, count) FORWARD(exported_##name, #name, directly, target, count)
// The same, but stream 0 is the calling thread's own.
#define PER_THREAD(name, target, count) FORWARD(exported_##name, #name, onOwnStream, target, count)
