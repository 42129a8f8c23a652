// Loading modules.
#include "cuda/api/libraries.h"
#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

CUmodule loadModule(const void* image) {
  Binary& binary = loadLibrary(image);
  binary.ownedByContext = true;
  return reinterpret_cast<CUmodule>(&binary);
}

}  // namespace

EXPORT CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options,
                                   void** values) {
  return callInContext([&] {
    require(module != nullptr);
    answerCompilerOptions(options, values, count);
    *module = loadModule(image);
  });
}

EXPORT CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

EXPORT CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) { return cuModuleLoadData(module, image); }

EXPORT CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return callInContext([&] {
    require(module != nullptr);
    *module = loadModule(readImageFile(path).c_str());
  });
}

EXPORT CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return callInContext([&] { at(module) = reinterpret_cast<CUmodule>(&libraryOf(library)); });
}

EXPORT CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return callAfterInit([&] { at(module) = reinterpret_cast<CUmodule>(functionOf(function).binary); });
}

EXPORT CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return callAfterInit([&] { at(mode) = CU_MODULE_LAZY_LOADING; });
}

}  // namespace ptxplus::runtime
