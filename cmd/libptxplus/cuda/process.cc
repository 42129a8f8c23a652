// What exists once in a process: the lock, the GPU, and what happens at a fork and at exit.
// None of it is touched before the first CUDA call, since every process of the user's command loads us.
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cuda/context.h"

namespace ptxplus::runtime {
namespace {

Lock runtimeLock;
Context* theContext = nullptr;  // never destroyed, because programs call us from their own destructors
std::atomic<bool> started{false};
bool forkedAfterOpening = false;
pid_t openedBy = 0;

thread_local bool insideCall = false;
thread_local bool usedRuntime = false;
thread_local unsigned driverScopes = 0;

// What is still queued runs, so that its output and its figures are not lost.
void finishAtExit() {
  if (forkedAfterOpening || insideCall || inHostCall()) return;
  call([] { theContext->queue.close(); });
}

cudaError_t runLocked(void (*body)(void*), void* closure) {
  if (forkedAfterOpening) return cudaErrorInitializationError;
  if (inHostCall() || insideCall) return cudaErrorNotPermitted;
  const std::lock_guard lock(runtimeLock);
  insideCall = true;
  cudaError_t status = cudaSuccess;
  try {
    body(closure);
  } catch (const Error& error) {
    status = error.code;
  } catch (const std::bad_alloc&) {
    fail("the host has run out of memory");
  } catch (const std::exception& error) {
    fail(std::string("the simulation stopped: ") + error.what());
  }
  insideCall = false;
  return status;
}

// After a failure, as in the handler of a signal, the program must end at once, and so must not wait for the lock.
void endAbruptly(int status) {
  if (openedBy == getpid() && !insideCall && !inHostCall()) {
    if (status == 0) {
      finishAtExit();
    } else if (!theContext->queue.empty()) {
      reportNotice("the program called _exit with work still queued, which has no figures");
    }
  }
  syscall(SYS_exit_group, status);
}

}  // namespace

// These two replace the C library's.

extern "C" [[gnu::visibility("default")]] void _exit(int status) {
  while (true) endAbruptly(status);
}

extern "C" [[gnu::visibility("default")]] void _Exit(int status) noexcept { _exit(status); }

cudaError_t enter(void (*body)(void*), void* closure) {
  const cudaError_t status = runLocked(body, closure);
  if (driverScopes != 0) return status;
  started = true;
  usedRuntime = true;
  if (status != cudaSuccess && status != cudaErrorNotReady) lastError() = status;
  return status;
}

ForDriver::ForDriver() { driverScopes++; }
ForDriver::~ForDriver() { driverScopes--; }

bool runtimeStarted() { return started; }
bool takeRuntimeUse() { return std::exchange(usedRuntime, false); }

cudaError_t& lastError() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t stickyError() {
  if (forkedAfterOpening || insideCall) return cudaSuccess;
  const std::lock_guard lock(runtimeLock);
  return theContext != nullptr ? theContext->queue.fault() : cudaSuccess;
}

Context* gpuIfOpen() { return theContext; }

Context& gpuEvenIfFaulted(const void* image) {
  if (theContext == nullptr) {
    theContext = new Context(image, runtimeLock);
    openedBy = getpid();
    std::atexit(finishAtExit);
    std::at_quick_exit(finishAtExit);
    pthread_atfork(nullptr, nullptr, [] { forkedAfterOpening = true; });
  }
  return *theContext;
}

Context& gpu(const void* image) {
  Context& context = gpuEvenIfFaulted(image);
  context.queue.requireNoFault();
  return context;
}

Function& functionOf(const void* symbol) {
  Function* function = registry().function(symbol);
  if (function == nullptr) throw Error{cudaErrorInvalidDeviceFunction};
  return *function;
}

unsigned& deviceFlags() {
  static unsigned flags = 0;
  return flags;
}

void warnOnce(const std::string& message) {
  static std::mutex mutex;
  static auto* const printed = new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (printed->insert(message).second) std::fprintf(stderr, "cuobjdump_to_ptxplus: %s\n", message.c_str());
}

void unsupported(const std::string& what) {
  warnOnce(what + " is not supported");
  throw Error{cudaErrorNotSupported};
}

}  // namespace ptxplus::runtime
