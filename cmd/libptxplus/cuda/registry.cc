#include "cuda/registry.h"

#include <elf.h>
#include <fatbinary_section.h>

#include <cstring>

namespace ptxplus::runtime {
namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t headerBytes;
  uint64_t contentBytes;
};
constexpr uint32_t kFatbinMagic = 0xBA55ED50;

template <class T>
T readAt(const void* image, size_t offset = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(image) + offset, sizeof value);
  return value;
}

// It reads no further than the first byte that differs, so the image may be a short text.
bool hasMagic(const void* image, uint32_t magic) {
  return std::strncmp(static_cast<const char*>(image), reinterpret_cast<const char*>(&magic), sizeof magic) == 0;
}

void requireWithin(size_t bytes, size_t available) { require(bytes <= available, cudaErrorInvalidKernelImage); }

size_t elfBytes(const void* image, size_t available) {
  requireWithin(sizeof(Elf64_Ehdr), available);
  const auto header = readAt<Elf64_Ehdr>(image);
  require(header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_CUDA, cudaErrorInvalidKernelImage);
  size_t end = std::max(header.e_phoff + size_t{header.e_phnum} * header.e_phentsize,
                        header.e_shoff + size_t{header.e_shnum} * header.e_shentsize);
  require(header.e_shentsize == sizeof(Elf64_Shdr) && end > header.e_shoff, cudaErrorInvalidKernelImage);
  requireWithin(end, available);
  for (size_t i = 0; i < header.e_shnum; i++) {
    // NVIDIA's own types of section include some that take no room in the file.
    const auto section = readAt<Elf64_Shdr>(image, header.e_shoff + i * header.e_shentsize);
    if (section.sh_type == SHT_PROGBITS) end = std::max<size_t>(end, section.sh_offset + section.sh_size);
  }
  return end;
}

template <class Map, class Condition>
void eraseAt(Map& map, const void* key, Condition condition) {
  auto [next, end] = map.equal_range(key);
  while (next != end) next = condition(next->second) ? map.erase(next) : std::next(next);
}

}  // namespace

CodeImage::CodeImage(const void* image, size_t available) : data(image) {
  // Only a wrapper in memory can hold a pointer.
  if (available == SIZE_MAX && hasMagic(data, FATBINC_MAGIC)) data = readAt<__fatBinC_Wrapper_t>(data).data;
  if (hasMagic(data, kFatbinMagic)) {
    requireWithin(sizeof(FatbinHeader), available);
    const auto header = readAt<FatbinHeader>(data);
    bytes = header.headerBytes + header.contentBytes;
  } else if (hasMagic(data, readAt<uint32_t>(ELFMAG))) {
    bytes = elfBytes(data, available);
  } else {
    require(std::strstr(static_cast<const char*>(data), ".version") != nullptr, cudaErrorInvalidKernelImage);
    bytes = std::strlen(static_cast<const char*>(data)) + 1;
    isPtx = true;
  }
  requireWithin(bytes, available);
}

Binary& Registry::addBinary(const void* image) {
  const std::lock_guard lock(mutex_);
  Binary& binary = binaries_.emplace_back();
  binary.image = image;
  handles_[&binary] = &binary;
  return binary;
}

void Registry::removeBinary(Binary& binary) {
  const std::lock_guard lock(mutex_);
  for (const void* symbol : binary.symbols) {
    eraseAt(functions_, symbol, [&](const Function* function) { return function->binary == &binary; });
    eraseAt(variables_, symbol, [&](const Variable& variable) { return variable.binary == &binary; });
  }
  handles_.erase(&binary);
  binary.removed = true;
}

Function& Registry::addFunction(Binary& binary, const std::string& name, const void* symbol) {
  const std::lock_guard lock(mutex_);
  Function& function = binary.functions[name];
  const auto list = [&](const void* key) {
    functions_.emplace(key, &function);
    binary.symbols.push_back(key);
  };
  if (function.binary == nullptr) {
    function.binary = &binary;
    function.name = name;
    list(&function);
  }
  if (symbol != nullptr) list(symbol);
  return function;
}

void Registry::addVariable(Binary& binary, const std::string& name, const void* symbol) {
  const std::lock_guard lock(mutex_);
  variables_.emplace(symbol, Variable{&binary, name});
  binary.symbols.push_back(symbol);
}

Binary* Registry::binary(const void* handle) {
  const std::lock_guard lock(mutex_);
  const auto found = handles_.find(handle);
  return found != handles_.end() ? found->second : nullptr;
}

Function* Registry::function(const void* symbol) {
  const std::lock_guard lock(mutex_);
  const auto [first, end] = functions_.equal_range(symbol);
  return first != end ? first->second : nullptr;
}

const Variable* Registry::variable(const void* symbol) {
  const std::lock_guard lock(mutex_);
  const auto [first, end] = variables_.equal_range(symbol);
  return first != end ? &first->second : nullptr;
}

std::vector<Binary*> Registry::binaries() {
  const std::lock_guard lock(mutex_);
  std::vector<Binary*> all;
  for (Binary& binary : binaries_) {
    if (!binary.removed) all.push_back(&binary);
  }
  return all;
}

// An executable registers after the libraries that it links, which are often built for many architectures.
const void* Registry::typicalImage() {
  const std::lock_guard lock(mutex_);
  for (auto binary = binaries_.rbegin(); binary != binaries_.rend(); ++binary) {
    if (binary->image != nullptr && !binary->removed && !binary->symbols.empty()) return binary->image;
  }
  return nullptr;
}

Registry& registry() {
  // Never destroyed, because programs unregister and call us from their own destructors.
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace ptxplus::runtime
