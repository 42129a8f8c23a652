// Linking device code. A link only collects its inputs, which `run` gives to ptxas and nvlink at the end.
#include <cstring>

#include "cuda/api/libraries.h"
#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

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
