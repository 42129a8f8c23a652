// The primary context, those that the program creates, and each thread's stack of them.
#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

struct DriverContext {
  uint64_t id = 0;
  unsigned flags = 0;
};

// Under the runtime's lock.
struct Contexts {
  Handles<DriverContext, CUcontext, cudaErrorDeviceUninitialized> created;
  uint64_t createdCount = 0;
  uint64_t livingCount = 0;
  uint64_t primaryRetains = 0;
};

Contexts& contexts() {
  static auto* const instance = new Contexts;
  return *instance;
}

DriverContext primary;

CUcontext primaryHandle() { return reinterpret_cast<CUcontext>(&primary); }
bool primaryActive() { return contexts().primaryRetains != 0 || runtimeStarted(); }
DriverContext& contextOf(CUcontext handle) { return handle == primaryHandle() ? primary : contexts().created[handle]; }

std::vector<CUcontext>& contextStack() {
  // Never destroyed, because programs pop their contexts in their own destructors.
  thread_local auto* const stack = new std::vector<CUcontext>;
  if (takeRuntimeUse() && stack->empty()) stack->push_back(primaryHandle());
  return *stack;
}

bool primaryIsCurrent() { return currentContext() == nullptr || currentContext() == primaryHandle(); }

// A context's memory ends with it. Contexts share the rest, which is discarded only with the last.
void endContext(CUcontext context) {
  if (gpuIfOpen() == nullptr) return;
  if (contexts().livingCount == 0 && !primaryActive()) return gpuIfOpen()->reset();
  gpuIfOpen()->discardMemoryOf(context);
}

void resetPrimaryContext() {
  deviceFlags() = 0;
  if (gpuIfOpen() == nullptr) return;
  if (contexts().livingCount == 0) return gpuIfOpen()->reset();
  gpuIfOpen()->discardMemoryOf(primaryHandle());
  gpuIfOpen()->resetRegisteredCode();
}

}  // namespace

CUcontext currentContext() { return contextStack().empty() ? nullptr : contextStack().back(); }

EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return callAfterInit([&] {
    requireDevice(device);
    at(context) = primaryHandle();
    contexts().primaryRetains++;
  });
}

EXPORT CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return callAfterInit([&] {
    requireDevice(device);
    require(contexts().primaryRetains != 0, cudaErrorDeviceUninitialized);
    contexts().primaryRetains--;
    if (!primaryActive()) endContext(primaryHandle());
  });
}

EXPORT CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return callAfterInit([&] {
    requireDevice(device);
    resetPrimaryContext();
  });
}

EXPORT CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return afterInit([&] { return cudaInitDevice(device, flags, cudaInitDeviceFlagsAreValid); });
}

EXPORT CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return callAfterInit([&] {
    requireDevice(device);
    at(flags) = deviceFlags();
    at(active) = primaryActive() ? 1 : 0;
  });
}

EXPORT CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return callAfterInit([&] {
    requireDevice(device);
    requireFlags(flags, 0xff);
    require(context != nullptr);
    *context = contexts().created.add(std::make_shared<DriverContext>(DriverContext{++contexts().createdCount, flags}));
    contexts().livingCount++;
    contextStack().push_back(*context);
  });
}

EXPORT CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* /*affinities*/, int count, unsigned flags,
                               CUdevice device) {
  return count == 0 ? cuCtxCreate_v2(context, flags, device) : CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
}

// The start of CUctxCreateParams, which toolkits before CUDA 12.5 lack.
struct ContextParameters {
  CUexecAffinityParam* affinities;
  int count;
  void* graphics;
};

static CUresult createContext(CUcontext* context, const ContextParameters* parameters, unsigned flags,
                              CUdevice device) {
  if (parameters == nullptr) return cuCtxCreate_v2(context, flags, device);
  if (parameters->graphics != nullptr) return callAfterInit([] { unsupported("a context shared with graphics"); });
  return cuCtxCreate_v3(context, parameters->affinities, parameters->count, flags, device);
}
SYNONYM(cuCtxCreate_v4, createContext, 4)

EXPORT CUresult cuCtxDestroy_v2(CUcontext context) {
  return callAfterInit([&] {
    require(context != nullptr);
    contexts().created.remove(context);
    contexts().livingCount--;
    if (currentContext() == context) contextStack().pop_back();
    endContext(context);
  });
}

EXPORT CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return callAfterInit([&] {
    require(context != nullptr);
    contextOf(context);
    contextStack().push_back(context);
  });
}

EXPORT CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return callInContext([&] {
    if (context != nullptr) *context = currentContext();
    contextStack().pop_back();
  });
}

EXPORT CUresult cuCtxSetCurrent(CUcontext context) {
  return callAfterInit([&] {
    if (context != nullptr) contextOf(context);
    if (!contextStack().empty()) contextStack().pop_back();
    if (context != nullptr) contextStack().push_back(context);
  });
}

EXPORT CUresult cuCtxGetCurrent(CUcontext* context) {
  return callAfterInit([&] { at(context) = currentContext(); });
}

EXPORT CUresult cuCtxGetFlags(unsigned* flags) {
  return callInContext(
      [&] { at(flags) = currentContext() == primaryHandle() ? deviceFlags() : contextOf(currentContext()).flags; });
}

EXPORT CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return callAfterInit([&] { at(id) = contextOf(context != nullptr ? context : currentContext()).id; });
}

EXPORT CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return callAfterInit([&] {
    contextOf(context != nullptr ? context : currentContext());
    at(version) = 3020;  // when contexts last changed
  });
}

EXPORT CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return callAfterInit([&] {
    contextOf(context != nullptr ? context : currentContext());
    at(device) = 0;
  });
}

EXPORT CUresult cuCtxSynchronize_v2(CUcontext context) {
  CUdevice device = 0;
  const CUresult status = cuCtxGetDevice_v2(&device, context);
  return status != CUDA_SUCCESS ? status : afterInit(cudaDeviceSynchronize);
}

EXPORT CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return callInContext([&] {
    gpu().streams[stream];
    at(context) = currentContext();
  });
}

// No stream has a green context.
static CUresult streamContexts(CUstream stream, CUcontext* context, void** green) {
  if (green != nullptr) *green = nullptr;
  return cuStreamGetCtx(stream, context);
}
SYNONYM(cuStreamGetCtx_v2, streamContexts, 3)

const void* owningContext() { return primaryIsCurrent() ? primaryHandle() : currentContext(); }

unsigned owningContextFlags() {
  return primaryIsCurrent() ? deviceFlags() | cudaDeviceMapHost : contextOf(currentContext()).flags;
}

void bindPrimaryContext() {
  if (!contextStack().empty()) contextStack().back() = primaryHandle();
}

void resetOwningContext() {
  if (primaryIsCurrent()) return resetPrimaryContext();
  if (gpuIfOpen() != nullptr) gpuIfOpen()->resetRegisteredCode();
}

}  // namespace ptxplus::runtime
