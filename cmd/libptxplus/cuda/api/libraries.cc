#include "cuda/api/libraries.h"

#include <cuda.h>

#include <cstdio>
#include <cstring>

#include "cuda/api/declarations.h"

namespace ptxplus::runtime {
namespace {

Range libraryVariable(CUlib_st* library, const char* name, void** pointer, size_t* bytes) {
  const auto& variables = libraryOf(library).module->variables;
  require(name != nullptr && (pointer != nullptr || bytes != nullptr));
  const auto found = variables.find(name);
  require(found != variables.end(), cudaErrorSymbolNotFound);
  if (pointer != nullptr) *pointer = pointerTo(found->second.start);
  if (bytes != nullptr) *bytes = found->second.size;
  return found->second;
}

}  // namespace

Binary& loadLibrary(const void* image) {
  require(image != nullptr);
  const CodeImage code(image);
  Context& context = gpu(image);
  std::unique_ptr<Module> module = context.device.load(code.data, code.bytes);
  if (!module) {
    const std::string arch = "sm_" + std::to_string(context.properties.arch);
    warnOnce("a module has no code that the simulated " + arch + " can run; choose the GPU with -arch");
    throw Error{code.isPtx ? cudaErrorInvalidPtx : cudaErrorNoKernelImageForDevice};
  }
  Binary& binary = registry().addBinary(nullptr);
  binary.module = std::move(module);
  binary.loadTried = true;
  return binary;
}

std::string readFile(const char* path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(&at(path), "rbe"), std::fclose);
  require(file != nullptr, cudaErrorFileNotFound);
  std::string contents;
  std::array<char, BUFSIZ> block;
  for (size_t count = 0; (count = std::fread(block.data(), 1, block.size(), file.get())) != 0;) {
    contents.append(block.data(), count);
  }
  require(std::ferror(file.get()) == 0, cudaErrorFileNotFound);
  return contents;
}

std::string readImageFile(const char* path) {
  std::string contents = readFile(path);
  // It throws if the file has been cut short.
  const CodeImage checked(contents.c_str(), contents.size() + 1);
  return contents;
}

// The runtime API numbers the options as the driver API does.
void answerCompilerOptions(const void* options, void** values, unsigned count) {
  require(count == 0 || (options != nullptr && values != nullptr));
  for (unsigned i = 0; i < count; i++) {
    const CUjit_option option = static_cast<const CUjit_option*>(options)[i];
    switch (option) {
      case CU_JIT_INFO_LOG_BUFFER:
      case CU_JIT_ERROR_LOG_BUFFER:
        if (values[i] != nullptr) *static_cast<char*>(values[i]) = '\0';
        break;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
      case CU_JIT_WALL_TIME:
        values[i] = nullptr;
        break;
      case CU_JIT_LOG_VERBOSE:
      case CU_JIT_TARGET_FROM_CUCONTEXT:
      case CU_JIT_TARGET:
      case CU_JIT_FALLBACK_STRATEGY:
      case CU_JIT_GENERATE_LINE_INFO:
        break;
      default:
        warnOnce("JIT option " + std::to_string(option) + " is ignored; PTX is compiled with ptxas's defaults");
    }
  }
}

Binary& libraryOf(const void* handle) {
  Binary* binary = registry().binary(handle);
  if (binary == nullptr || gpu(binary->image).load(*binary) == nullptr) throw Error{cudaErrorInvalidResourceHandle};
  return *binary;
}

EXPORT cudaError_t cudaLibraryLoadData(CUlib_st** library, const void* image, cudaJitOption* options, void** values,
                                       unsigned count, cudaLibraryOption* /*libraryOptions*/, void** /*libraryValues*/,
                                       unsigned /*libraryCount*/) {
  return call([&] {
    require(library != nullptr);
    answerCompilerOptions(options, values, count);
    *library = reinterpret_cast<CUlib_st*>(&loadLibrary(image));
  });
}

EXPORT cudaError_t cudaLibraryLoadFromFile(CUlib_st** library, const char* path, cudaJitOption* options, void** values,
                                           unsigned count, cudaLibraryOption* /*libraryOptions*/,
                                           void** /*libraryValues*/, unsigned /*libraryCount*/) {
  return call([&] {
    require(library != nullptr);
    answerCompilerOptions(options, values, count);
    *library = reinterpret_cast<CUlib_st*>(&loadLibrary(readImageFile(path).c_str()));
  });
}

EXPORT cudaError_t cudaLibraryUnload(CUlib_st* library) {
  return call([&] {
    require(registry().binary(library) != nullptr);
    Binary& binary = libraryOf(library);
    require(binary.image == nullptr, cudaErrorNotPermitted);
    registry().removeBinary(binary);
  });
}

EXPORT cudaError_t cudaLibraryGetKernel(CUkern_st** kernel, CUlib_st* library, const char* name) {
  return call([&] {
    Binary& binary = libraryOf(library);
    require(kernel != nullptr && name != nullptr);
    require(binary.module->kernel(name) != nullptr, cudaErrorSymbolNotFound);
    *kernel = reinterpret_cast<CUkern_st*>(&registry().addFunction(binary, name));
  });
}

EXPORT cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, CUlib_st* library, const char* name) {
  return call([&] { libraryVariable(library, name, pointer, bytes); });
}

EXPORT cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, CUlib_st* library, const char* name) {
  return call([&] {
    const Range variable = libraryVariable(library, name, pointer, bytes);
    gpu().memory.markManaged(variable);
  });
}

}  // namespace ptxplus::runtime
