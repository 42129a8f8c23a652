// Tests of the CUDA runtime on a fake GPU.
#pragma once

#include <cuda.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "cuda/api/declarations.h"
#include "device.h"
#include "unit/unit.h"

#define OK(call) EQUAL(call, 0)
#define INVALID(call) EQUAL(call, cudaErrorInvalidValue)

struct Ending {
  int status;
  std::string errors;
  bool says(const char* text) const { return errors.find(text) != std::string::npos; }
};
// Runs a body in a child process, and gives its status and standard error.
Ending inChild(const std::function<void()>& body);

// The fake GPU's clock runs at 1 GHz, and a kernel takes 1000 cycles for each block.
namespace fake {

using Action = std::function<std::optional<ptxplus::Fault>(ptxplus::Host&, const ptxplus::Launch&)>;

struct Started {
  ptxplus::Launch launch;
  uint64_t cycle;
};

// A test may change these before its first call.
extern ptxplus::Properties properties;
extern bool opened;
extern int loads;
extern ptxplus::Host* host;
extern std::vector<Started> started;
extern std::vector<ptxplus::Range> uploads;
extern std::vector<ptxplus::Range> transfers;
extern std::vector<std::string> rejections;
extern std::vector<std::string> failures;

// The one module, as PTX, and the host's symbols of its kernels and variables.
extern const char image[];
extern char append;     // (int* p, int digit): *p = *p * 10 + digit
extern char act;        // (Action* action)
extern char spin;       // (int* flag): runs until the flag is set
extern char heavy;      // (): 128 registers and 4096 bytes of shared memory
extern char bounded;    // (): at most 64 threads
extern char shaped;     // (): blocks of exactly 32 by 2 threads
extern char paired;     // (): compiled for clusters of two blocks
extern char clustered;  // (): the launch has to give its clusters a shape
extern char refused;
extern char absent;
extern int counter;  // starts as 9
extern int table[16];
extern int* managed;  // starts as 3
extern void** handle;

}  // namespace fake

extern "C" {
void** __cudaRegisterFatBinary(const void*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaUnregisterFatBinary(void**);
void __cudaRegisterFunction(void**, const void*, char*, const char*, int, void*, void*, void*, void*, void*);
void __cudaRegisterVar(void**, void*, char*, const char*, int, size_t, int, int);
void __cudaRegisterManagedVar(void**, void*, char*, const char*, int, size_t, int, int);
char __cudaInitModule(void**);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, cudaStream_t*);
cudaError_t __cudaGetKernel(CUkern_st**, const void*);
}

// These end the test if the call fails.
int* deviceInts(size_t count = 1);
int* pinnedInts(size_t count = 1);
int* managedInts(size_t count = 1);
cudaStream_t newStream(unsigned flags = cudaStreamDefault);
cudaEvent_t newEvent();
// Copies with cudaMemcpy, and so waits for the blocking streams.
int fetch(const int* pointer);
std::vector<int> fetch(const int* pointer, size_t count);
// Runs an action as a kernel, and gives the result of waiting for it.
cudaError_t runAction(fake::Action action);

cudaError_t append(int* pointer, int digit, cudaStream_t stream = nullptr, unsigned blocks = 1);

template <class T>
void** out(T** pointer) {
  return reinterpret_cast<void**>(pointer);
}

using Ints = std::vector<int>;
