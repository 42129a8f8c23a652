#include "engine/simulator.h"

#include <dlfcn.h>

#include <string>

#include "engine/runner.h"
#include "linkage/names.h"
#include "linkage/redirect.h"
#include "ptxplus.h"

// The bridge fills it in.
ptxplus_call_table ptxplus_calls;

namespace ptxplus {
namespace {

thread_local bool loadingSimulator = false;

std::string explainLoadError(const std::string& error) {
  const std::string marker = "undefined symbol: ";
  const size_t at = error.find(marker);
  if (at == std::string::npos) return "cannot load the simulator: " + error;
  return "this simulator lacks " + demangle(error.substr(at + marker.size())) +
         ", which GPGPU-Sim 4.2 has and `run` needs";
}

}  // namespace

Simulator loadSimulator(Host& host, wire::Settings& settings) {
  loadingSimulator = true;
  void* bridge = dlopen(settings.bridge.c_str(), RTLD_LAZY | RTLD_LOCAL);
  loadingSimulator = false;
  if (bridge == nullptr) fail(explainLoadError(dlerror()));
  redirectWithin(dlsym(bridge, "_Z13GPGPU_Contextv"));
  const auto start = reinterpret_cast<decltype(&ptxplusStartSimulator)>(dlsym(bridge, "ptxplusStartSimulator"));
  Simulator simulator;
  start(host, settings, simulator);
  return simulator;
}

}  // namespace ptxplus

// The simulator's static objects are made after the program's, and so would be destroyed while the program's own
// destructors can still launch kernels. They are never destroyed.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __cxa_atexit(void (*destructor)(void*), void* object, void* library) noexcept {
  static const auto next = reinterpret_cast<decltype(&__cxa_atexit)>(dlsym(RTLD_NEXT, "__cxa_atexit"));
  return ptxplus::loadingSimulator ? 0 : next(destructor, object, library);
}
