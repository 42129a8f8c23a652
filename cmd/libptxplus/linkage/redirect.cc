#include "linkage/redirect.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "device.h"
#include "linkage/names.h"

namespace ptxplus {
namespace {

struct Reference {
  uintptr_t entry;
  intptr_t addend;
};

struct Library {
  void* handle = nullptr;
  std::unordered_map<std::string_view, std::vector<Reference>> references;
  // What each redirected symbol now stands for, so that a second replacement can call the first.
  std::map<std::string, void*> replacements;
};

Library readSimulator(const void* function) {
  Library library;
  Dl_info info;
  link_map* map = nullptr;
  if (dladdr(function, &info) != 0) {
    library.handle = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
  if (library.handle == nullptr || dlinfo(library.handle, RTLD_DI_LINKMAP, &map) != 0) {
    fail("cannot find the simulator's library in the process");
  }
  std::map<ElfW(Sxword), ElfW(Addr)> dynamic;
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag != DT_NULL; entry++) dynamic[entry->d_tag] = entry->d_un.d_ptr;
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(dynamic[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(dynamic[DT_STRTAB]);
  for (auto [table, bytes] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    const auto* relocations = reinterpret_cast<const ElfW(Rela)*>(dynamic[table]);
    for (size_t i = 0; i < dynamic[bytes] / sizeof *relocations; i++) {
      const ElfW(Rela)& relocation = relocations[i];
      const char* name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      library.references[name].push_back({map->l_addr + relocation.r_offset, relocation.r_addend});
    }
  }
  return library;
}

// Never freed: the program's own destructors may still call CUDA.
Library* simulator = nullptr;

void fill(const Reference& reference, void* target) {
  const uintptr_t page = sysconf(_SC_PAGESIZE);
  if (mprotect(reinterpret_cast<void*>(reference.entry / page * page), page, PROT_READ | PROT_WRITE) != 0) {
    fail(std::string("cannot change the simulator's linkage: ") + strerror(errno));
  }
  *reinterpret_cast<char**>(reference.entry) = static_cast<char*>(target) + reference.addend;
}

}  // namespace

void redirectWithin(const void* function) { simulator = new Library(readSimulator(function)); }

void* redirectIfUsed(const char* mangledName, void* replacement) {
  Library& library = *simulator;
  const auto found = library.references.find(mangledName);
  if (found == library.references.end()) return nullptr;
  for (const Reference& reference : found->second) fill(reference, replacement);
  void*& current = library.replacements[mangledName];
  void* original = current != nullptr ? current : dlsym(library.handle, mangledName);
  current = replacement;
  return original;
}

void* redirect(const char* mangledName, void* replacement) {
  void* original = redirectIfUsed(mangledName, replacement);
  if (original == nullptr) {
    fail("this simulator lacks " + demangle(mangledName) +
         ", or does not call it through the dynamic linker; GPGPU-Sim 4.2 does, and `run` has to replace it");
  }
  return original;
}

}  // namespace ptxplus
