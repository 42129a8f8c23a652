// NVTX's headers look for a tool in the library that NVTX_INJECTION64_PATH names, and let it fill their tables.
#include "cuda/nvtx.h"

#include <array>
#include <cwchar>
#include <map>
#include <mutex>
#include <set>

#include "cuda/base.h"

namespace ptxplus::runtime {
namespace nvtx {
namespace {

struct Ranges {
  std::mutex mutex;
  uint64_t count = 0;
  std::map<uint64_t, std::string> open;
  std::set<std::string> registered;
};

Ranges& ranges() {
  static auto* const instance = new Ranges;
  return *instance;
}

enum class MessageType : int32_t { none, text, wideText, registered };

// nvtxEventAttributes_t
struct Attributes {
  std::array<uint32_t, 8> unused;
  MessageType messageType;
  const void* message;
};

std::string textOf(const char* text) { return text != nullptr ? text : ""; }
std::string textOf(const wchar_t* text) { return text != nullptr ? std::string(text, text + std::wcslen(text)) : ""; }

std::string textOf(const Attributes* attributes) {
  if (attributes == nullptr || attributes->messageType == MessageType::none) return "";
  if (attributes->messageType == MessageType::wideText) return textOf(static_cast<const wchar_t*>(attributes->message));
  return textOf(static_cast<const char*>(attributes->message));
}

template <class Name>
uint64_t start(const Name* name) {
  const std::lock_guard lock(ranges().mutex);
  ranges().open[++ranges().count] = textOf(name);
  return ranges().count;
}

void end(uint64_t range) {
  const std::lock_guard lock(ranges().mutex);
  ranges().open.erase(range);
}

// Each thread has a stack for each domain. The default domain is null.
std::vector<uint64_t>& stackOf(const void* domain) {
  // Never destroyed, because programs pop their ranges in their own destructors.
  thread_local auto* const stacks = new std::map<const void*, std::vector<uint64_t>>;
  return (*stacks)[domain];
}

template <class Name>
int pushIn(const void* domain, const Name* name) {
  stackOf(domain).push_back(start(name));
  return static_cast<int>(stackOf(domain).size()) - 1;
}

int popIn(const void* domain) {
  std::vector<uint64_t>& stack = stackOf(domain);
  if (stack.empty()) return -1;
  end(stack.back());
  stack.pop_back();
  return static_cast<int>(stack.size());
}

template <class Name>
int push(const Name* name) {
  return pushIn(nullptr, name);
}
int pop() { return popIn(nullptr); }
uint64_t startIn(const void* /*domain*/, const Attributes* attributes) { return start(attributes); }
void endIn(const void* /*domain*/, uint64_t range) { end(range); }

// The handle of a text, or of a domain, is our copy of it.
template <class Character>
const char* keep(const Character* text) {
  const std::lock_guard lock(ranges().mutex);
  return ranges().registered.insert(textOf(text)).first->c_str();
}

template <class Character>
const char* keepIn(const void* /*domain*/, const Character* text) {
  return keep(text);
}

using Entry = void (*)();

// NvtxExportTableCallbacks
struct Callbacks {
  size_t bytes;
  int (*tableOf)(int group, Entry*** table, unsigned* size);
};

// Fills consecutive entries of one of NVTX's tables.
template <class... Functions>
void fill(const Callbacks& callbacks, int group, unsigned first, Functions*... functions) {
  Entry** table = nullptr;
  unsigned size = 0;
  if (callbacks.tableOf(group, &table, &size) == 0 || first + sizeof...(functions) > size) return;
  for (const Entry function : {reinterpret_cast<Entry>(functions)...}) *table[first++] = function;
}

}  // namespace

EXPORT int InitializeInjectionNvtx2(const Callbacks* (*exportTable)(uint32_t)) {
  constexpr uint32_t kCallbacks = 1;
  constexpr int kCore = 1;
  constexpr int kDomains = 5;
  // The entries of nvtxRangeStartEx, nvtxDomainRangeStartEx and nvtxDomainRegisterStringA.
  constexpr unsigned kRangeStart = 4;
  constexpr unsigned kDomainRangeStart = 2;
  constexpr unsigned kRegisterString = 10;
  const Callbacks* callbacks = exportTable(kCallbacks);
  if (callbacks == nullptr) return 0;
  fill(*callbacks, kCore, kRangeStart, start<Attributes>, start<char>, start<wchar_t>, end, push<Attributes>,
       push<char>, push<wchar_t>, pop);
  fill(*callbacks, kDomains, kDomainRangeStart, startIn, endIn, pushIn<Attributes>, popIn);
  fill(*callbacks, kDomains, kRegisterString, keepIn<char>, keepIn<wchar_t>, keep<char>, keep<wchar_t>);
  return 1;
}

}  // namespace nvtx

std::vector<std::string> openRanges() {
  const std::lock_guard lock(nvtx::ranges().mutex);
  std::vector<std::string> names;
  for (const auto& [number, name] : nvtx::ranges().open) names.push_back(name);
  return names;
}

}  // namespace ptxplus::runtime
