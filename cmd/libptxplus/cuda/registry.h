// The device code that the process has registered or loaded, with its kernels and variables.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "cuda/base.h"
#include "device.h"

namespace ptxplus::runtime {

struct Binary;

// What cuLaunchGrid takes from earlier calls.
struct OldLaunch {
  Dim3 block;
  uint32_t dynamicShared = 0;
  std::vector<uint8_t> arguments;
};

struct FunctionSettings {
  std::optional<uint32_t> dynamicSharedLimit;
  int carveOut = cudaSharedmemCarveoutDefault;
  cudaFuncCache cacheConfig = cudaFuncCachePreferNone;
  std::array<uint32_t, 3> cluster{};
  bool allowsLargeClusters = false;
  int clusterPolicy = 0;
  OldLaunch oldLaunch;
  // What cudaFuncSetAttribute has set, which outranks cudaKernelSetAttributeForDevice.
  std::set<cudaFuncAttribute> overridden;
};

// Its address is the cudaKernel_t and the CUfunction.
struct Function {
  Binary* binary = nullptr;
  std::string name;
  const Kernel* kernel = nullptr;  // once it has been needed
  FunctionSettings settings;
};

struct Variable {
  Binary* binary = nullptr;
  std::string name;
};

// Its address is the fatbin's handle, the CUmodule and the cudaLibrary_t.
struct Binary {
  const void* image = nullptr;  // null unless nvcc's code registered it
  bool ownedByContext = false;  // as a CUmodule is, and so unloaded by a reset
  bool loadTried = false;
  bool removed = false;
  std::unique_ptr<Module> module;
  std::map<std::string, Function> functions;
  // Where the host's code keeps the address of each __managed__ variable.
  std::multimap<std::string, void**> managedPointers;
  std::vector<const void*> symbols;
};

// Device code's own bytes, without the wrapper that nvcc puts around a fatbin.
struct CodeImage {
  // It throws unless the image is device code, and ends within `available` bytes.
  explicit CodeImage(const void* image, size_t available = SIZE_MAX);
  const void* data;
  size_t bytes;
  bool isPtx = false;
};

// It has a lock of its own, because the dynamic loader holds its lock while a library registers, and the runtime holds
// its lock while the simulator is loaded. Nothing is ever freed, since queued work and graphs may refer to it.
class Registry {
 public:
  Binary& addBinary(const void* image);
  void removeBinary(Binary& binary);
  // A kernel has a symbol on the host if nvcc's code registered it.
  Function& addFunction(Binary& binary, const std::string& name, const void* symbol = nullptr);
  void addVariable(Binary& binary, const std::string& name, const void* symbol);

  // These give null for what is unknown. A function is found by its symbol or by its own address.
  Binary* binary(const void* handle);
  Function* function(const void* symbol);
  const Variable* variable(const void* symbol);

  std::vector<Binary*> binaries();
  // The code that best tells which GPU the program is for, or null.
  const void* typicalImage();

 private:
  std::mutex mutex_;
  std::deque<Binary> binaries_;
  std::map<const void*, Binary*> handles_;
  // A template's instances in several source files share one symbol.
  std::multimap<const void*, Function*> functions_;
  std::multimap<const void*, Variable> variables_;
};

Registry& registry();

}  // namespace ptxplus::runtime
