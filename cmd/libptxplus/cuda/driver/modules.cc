// Loading and linking modules.
#include <cstring>

#include "cuda/api/libraries.h"
#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

CUmodule loadModule(const void* image) {
  Binary& binary = loadLibrary(image);
  binary.ownedByContext = true;
  return reinterpret_cast<CUmodule>(&binary);
}

struct Link {
  std::vector<wire::LinkInput> inputs;
  std::string cubin;
};

Handles<Link, CUlinkState>& links() {
  static auto* const instance = new Handles<Link, CUlinkState>;
  return *instance;
}

void addToLink(CUlinkState state, CUjitInputType type, std::string input) {
  // In the order of CUjitInputType.
  constexpr std::array kSuffixes = {"cubin", "ptx", "fatbin", "o", "a"};
  if (static_cast<size_t>(type) >= kSuffixes.size()) unsupported("linking NVVM's intermediate code");
  if (type == CU_JIT_INPUT_PTX) input.resize(std::strlen(input.c_str()));
  links()[state].inputs.push_back({kSuffixes[type], std::move(input)});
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
    addToLink(state, type, readFile(path));
  });
}

EXPORT CUresult cuLinkComplete(CUlinkState state, void** image, size_t* bytes) {
  return callAfterInit([&] {
    Link& link = links()[state];
    require(image != nullptr && !link.inputs.empty());
    gpu();
    wire::Linked linked = linkImages(link.inputs);
    if (linked.cubin.empty()) {
      warnOnce("a link failed: " + linked.complaint);
      throw Error{cudaErrorInvalidKernelImage};
    }
    link.cubin = std::move(linked.cubin);
    *image = link.cubin.data();
    if (bytes != nullptr) *bytes = link.cubin.size();
  });
}

EXPORT CUresult cuLinkDestroy(CUlinkState state) {
  return callAfterInit([&] { links().remove(state); });
}

}  // namespace ptxplus::runtime
