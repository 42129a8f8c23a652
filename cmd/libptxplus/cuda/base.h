// CUDA's declarations, and how the runtime's parts report an error.
#pragma once

#define CUDA_ENABLE_DEPRECATED
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>

#if CUDART_VERSION < 12000 || CUDART_VERSION >= 13000
#error "CUDA_INSTALL_PATH must be a CUDA 12 toolkit, whichever release built the program"
#endif

// Marks a function of CUDA's that we provide. The manual's list of functions is made from these.
#define EXPORT extern "C" __attribute__((visibility("default")))

namespace ptxplus::runtime {

// Thrown anywhere below an exported function, which returns the code.
struct Error {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw Error{code};
}

// What an argument points to, which must not be null.
template <class T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline void requireFlags(uint64_t flags, uint64_t known) { require((flags & ~known) == 0); }
inline void requireDevice(int device) { require(device == 0, cudaErrorInvalidDevice); }

// Prints a message on standard error, unless it has been printed before.
void warnOnce(const std::string& message);

// Says once that `what` is not supported, and throws cudaErrorNotSupported.
[[noreturn]] void unsupported(const std::string& what);

inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline uint8_t* pointerTo(uint64_t address) { return reinterpret_cast<uint8_t*>(address); }

// The objects of one kind that the program holds. A handle is the object's address, and is checked before use.
template <class Object, class Handle, cudaError_t kUnknown = cudaErrorInvalidResourceHandle>
class Handles {
 public:
  static Handle handleOf(Object* object) { return reinterpret_cast<Handle>(object); }

  Handle add(std::shared_ptr<Object> object) {
    const Handle handle = handleOf(object.get());
    objects_[handle] = std::move(object);
    return handle;
  }
  const std::shared_ptr<Object>& share(const void* handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), kUnknown);
    return found->second;
  }
  Object& operator[](const void* handle) const { return *share(handle); }
  void remove(const void* handle) { require(objects_.erase(handle) != 0, kUnknown); }
  void clear() { objects_.clear(); }

 private:
  std::unordered_map<const void*, std::shared_ptr<Object>> objects_;
};

}  // namespace ptxplus::runtime
