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

// A link of one input gives that input, which is compiled when it is loaded.
struct Link {
  std::string input;
};

Handles<Link, CUlinkState>& links() {
  static auto* const instance = new Handles<Link, CUlinkState>;
  return *instance;
}

void addToLink(CUlinkState state, CUjitInputType type, std::string input) {
  Link& link = links()[state];
  const bool loadable = type == CU_JIT_INPUT_CUBIN || type == CU_JIT_INPUT_PTX || type == CU_JIT_INPUT_FATBINARY;
  if (!loadable || !link.input.empty()) unsupported("linking more than one cubin, fatbin or PTX file at run time");
  link.input = std::move(input);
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

EXPORT CUresult cuLinkCreate_v2(unsigned count, CUjit_option* options, void** values, CUlinkState* state) {
  return callInContext([&] {
    require(state != nullptr);
    answerCompilerOptions(options, values, count);
    *state = links().add(std::make_shared<Link>());
  });
}

EXPORT CUresult cuLinkAddData_v2(CUlinkState state, CUjitInputType type, void* data, size_t bytes, const char* /*name*/,
                                 unsigned count, CUjit_option* options, void** values) {
  return callAfterInit([&] {
    require(data != nullptr && bytes != 0);
    answerCompilerOptions(options, values, count);
    addToLink(state, type, {static_cast<const char*>(data), bytes});
  });
}

EXPORT CUresult cuLinkAddFile_v2(CUlinkState state, CUjitInputType type, const char* path, unsigned count,
                                 CUjit_option* options, void** values) {
  return callAfterInit([&] {
    answerCompilerOptions(options, values, count);
    const bool archive = type == CU_JIT_INPUT_OBJECT || type == CU_JIT_INPUT_LIBRARY;
    addToLink(state, type, archive ? "" : readImageFile(path));
  });
}

EXPORT CUresult cuLinkComplete(CUlinkState state, void** image, size_t* bytes) {
  return callAfterInit([&] {
    std::string& input = links()[state].input;
    const CodeImage code(input.c_str(), input.size() + 1);
    at(image) = input.data();
    if (bytes != nullptr) *bytes = code.bytes;
  });
}

EXPORT CUresult cuLinkDestroy(CUlinkState state) {
  return callAfterInit([&] { links().remove(state); });
}

}  // namespace ptxplus::runtime
