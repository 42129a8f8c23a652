// Replaces a CUDA runtime that is linked statically, as nvcc and CMake link it unless they are told otherwise.
//
// Preloading does not reach such a runtime, but the file's symbol table still names its functions. Each is made to jump
// to ours, before any constructor of the file has run. This happens in every process of the user's command, possibly
// before this library's own constructors, so it uses nothing but the C library.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <string_view>

namespace ptxplus {
namespace {

#ifdef __x86_64__

// A file's table of symbols, which is empty if the file has been stripped.
class SymbolTable {
 public:
  explicit SymbolTable(const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    struct stat status {};
    if (fstat(file, &status) == 0) {
      size_ = status.st_size;
      mapping_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    }
    close(file);
    if (mapping_ != MAP_FAILED) findSymbols();
  }
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;
  ~SymbolTable() {
    if (mapping_ != MAP_FAILED) munmap(mapping_, size_);
  }

  // Calls use(name, symbol) for each function with a name like CUDA's that only the file itself can call.
  template <class Use>
  void eachHiddenCudaFunction(Use use) const {
    for (const ElfW(Sym)* symbol = symbols_; symbol != symbols_ + count_; symbol++) {
      const bool isHidden =
          ELF64_ST_BIND(symbol->st_info) == STB_LOCAL || ELF64_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN;
      if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF || !isHidden) continue;
      const char* name = names_ + symbol->st_name;
      if (std::strncmp(name, "cuda", 4) == 0 || std::strncmp(name, "__cuda", 6) == 0) use(name, *symbol);
    }
  }

 private:
  // Null unless all `count` of them lie within the file.
  template <class Part>
  const Part* at(uint64_t offset, uint64_t count) const {
    const bool fits = offset <= size_ && count <= (size_ - offset) / sizeof(Part);
    return fits ? reinterpret_cast<const Part*>(static_cast<const char*>(mapping_) + offset) : nullptr;
  }

  void findSymbols() {
    const auto* header = at<ElfW(Ehdr)>(0, 1);
    const auto* sections = header != nullptr ? at<ElfW(Shdr)>(header->e_shoff, header->e_shnum) : nullptr;
    for (unsigned i = 0; sections != nullptr && i < header->e_shnum; i++) {
      if (sections[i].sh_type != SHT_SYMTAB || sections[i].sh_link >= header->e_shnum) continue;
      const ElfW(Shdr)& strings = sections[sections[i].sh_link];
      const size_t count = sections[i].sh_size / sizeof(ElfW(Sym));
      symbols_ = at<ElfW(Sym)>(sections[i].sh_offset, count);
      names_ = at<char>(strings.sh_offset, strings.sh_size);
      count_ = symbols_ != nullptr && names_ != nullptr ? count : 0;
    }
  }

  void* mapping_ = MAP_FAILED;
  size_t size_ = 0;
  const ElfW(Sym) * symbols_ = nullptr;
  const char* names_ = nullptr;
  size_t count_ = 0;
};

// Which of our libraries stands for a file's runtime, or null if it has none. The runtime is one object file, so it has
// all the functions of its release or none.
const char* libraryFor(const SymbolTable& table) {
  bool hasRuntime = false;
  bool hasSecondProperties = false;
  bool hasTextureReferences = false;
  table.eachHiddenCudaFunction([&](std::string_view name, const ElfW(Sym)&) {
    hasRuntime = hasRuntime || name == "__cudaRegisterFatBinary";
    hasSecondProperties = hasSecondProperties || name == "cudaGetDeviceProperties_v2";
    hasTextureReferences = hasTextureReferences || name == "cudaBindTexture";
  });
  if (!hasRuntime) return nullptr;
  if (hasSecondProperties) return "libcudart.so.12";
  return hasTextureReferences ? "libcudart.so.11.0" : "libcudart.so.13";
}

// The runtime's functions start at multiples of 16 bytes, so even the shortest has room for the jump.
void jumpFrom(uintptr_t function, const void* target) {
  // movabs $target, %rax; jmp *%rax
  std::array<uint8_t, 12> jump = {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0};
  std::memcpy(&jump[2], &target, sizeof target);
  const uintptr_t pageStart = function - function % getpagesize();
  const size_t bytes = function + jump.size() - pageStart;
  // If the system forbids this, the runtime goes on to ask for the driver's private interface, which tells the user.
  if (mprotect(reinterpret_cast<void*>(pageStart), bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
  std::memcpy(reinterpret_cast<void*>(function), jump.data(), jump.size());
  mprotect(reinterpret_cast<void*>(pageStart), bytes, PROT_READ | PROT_EXEC);
}

// The dynamic linker has no name for the executable.
void replaceRuntimeOf(const char* name, uintptr_t base) {
  const SymbolTable table(*name != '\0' ? name : "/proc/self/exe");
  const char* library = libraryFor(table);
  void* ours = library != nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (ours == nullptr) return;
  table.eachHiddenCudaFunction([&](const char* function, const ElfW(Sym) & symbol) {
    if (const void* target = dlsym(ours, function)) jumpFrom(base + symbol.st_value, target);
  });
  // A failed lookup must not look like one of the program's own.
  dlerror();
}

#else

// On other processors, a static runtime asks for the driver's private interface, which tells the user what to do.
void replaceRuntimeOf(const char* /*name*/, uintptr_t /*base*/) {}

#endif

// Replaces the runtime of the file that holds an address.
void replaceRuntimeAround(uintptr_t address) {
  struct Search {
    uintptr_t address;
    const char* name;
    uintptr_t base;
  } search{address, nullptr, 0};
  const auto visit = [](dl_phdr_info* file, size_t, void* closure) {
    auto& wanted = *static_cast<Search*>(closure);
    for (const ElfW(Phdr)* segment = file->dlpi_phdr; segment != file->dlpi_phdr + file->dlpi_phnum; segment++) {
      if (segment->p_type != PT_LOAD || wanted.address - file->dlpi_addr - segment->p_vaddr >= segment->p_memsz) {
        continue;
      }
      wanted.name = file->dlpi_name;
      wanted.base = file->dlpi_addr;
      return 1;
    }
    return 0;
  };
  if (dl_iterate_phdr(visit, &search) != 0) replaceRuntimeOf(search.name, search.base);
}

}  // namespace
}  // namespace ptxplus

// Every executable and library calls this before its constructors, if anybody defines it. It is meant for gprof.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __gmon_start__() {
  ptxplus::replaceRuntimeAround(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}
