// The libcudart.so.12 that `run` preloads. It stands between a CUDA 12 program
// and GPGPU-Sim's own runtime library, which supplies every function not here.
// It is compiled for each run, with ARCH defined as the architecture's number.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

// Never freed, because the simulator still prints while the program exits.
struct State {
  std::string folder, functional;
  void *simulator;
  FILE *log;
  std::ofstream logStream;
  // What we have: a variable maps to its address, and a kernel that was refused to the reason.
  std::map<std::string, std::string> names;
  std::map<std::string, int> registrations;
  std::map<const void *, std::string> kernels;
  std::map<const void *, std::pair<std::string, size_t>> variables;
  std::map<char *, size_t> managed;
  // The simulator would go on with the part of the code that it could read.
  bool syntaxError;
  char randomState[128];
  random_data random;
} *state;

template <typename Result = int, typename... Args>
Result real(const char *name, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(dlsym(state->simulator, name))(args...);
}

std::string inFolder(const char *path) { return path[0] == '/' ? path : state->folder + "/" + path; }

// Ends the run. With an empty reason, the launcher shows the end of the log.
[[noreturn]] void fail(const std::string &reason) {
  std::ofstream(inFolder("failure")) << reason;
  fflush(nullptr);
  _exit(1);
}

// ---- What the simulator calls in place of the C library.

int logFormatted(const char *format, va_list args) {
  state->syntaxError |= strstr(format, "Syntax error") != nullptr;
  return vfprintf(state->log, format, args);
}
int logPrintf(const char *format, ...) {
  va_list args;
  va_start(args, format);
  int count = logFormatted(format, args);
  va_end(args);
  return count;
}
int logPrintfChecked(int, const char *format, ...) {
  va_list args;
  va_start(args, format);
  int count = logFormatted(format, args);
  va_end(args);
  return count;
}
int logPuts(const char *text) { return fprintf(state->log, "%s\n", text); }
int logPutchar(int c) { return fputc(c, state->log); }
// It exits with 0 on some errors.
void giveUp() { fail(""); }
void failedAssertion(const char *text, const char *file, unsigned line, const char *) {
  fprintf(state->log, "%s:%u: assertion `%s' failed\n", file, line, text);
  fail("");
}
FILE *openInFolder(const char *path, const char *mode) { return fopen(inFolder(path).c_str(), mode); }
int mkdirInFolder(const char *path, mode_t mode) { return mkdir(inFolder(path).c_str(), mode); }
// Its use of rand must not change the program's numbers.
void ownSrand(unsigned seed) { initstate_r(seed, state->randomState, sizeof state->randomState, &state->random); }
int ownRand() {
  int32_t value;
  random_r(&state->random, &value);
  return value;
}
char *keepLocale(int category, const char *) { return setlocale(category, nullptr); }
// It pastes the program's path into shell commands, so it gets a harmless one.
ssize_t programName(const char *, char *buffer, size_t) { return stpcpy(buffer, "./app") - buffer; }

char *ownGetenv(const char *name) {
  std::string wanted = name;
  if (wanted == "PTX_SIM_MODE_FUNC") return state->functional.data();
  if (wanted == "CUOBJDUMP_SIM_FILE") return const_cast<char *>("set");
  // These would make it run other code than ours.
  if (wanted == "PYTORCH_BIN" || wanted == "PTX_SIM_USE_PTX_FILE" || wanted == "PTX_SIM_KERNELFILE") return nullptr;
  return getenv(name);
}

// Its commands run in the workspace's folder, where bin/ has the stand-ins.
int ownSystem(const char *command) {
  if (state->syntaxError) fail("");
  // It asks ldd for the CUDA version.
  if (strncmp(command, "ldd ", 4) == 0) return system((std::string("echo 12 ") + strrchr(command, '>')).c_str());
  return system((std::string("exec >>log 2>&1 </dev/null; CUDA_INSTALL_PATH=.; ") + command).c_str());
}
FILE *ownPopen(const char *, const char *mode) { return popen("echo 0", mode); }

// Its own printf for kernels misreads every argument but the first.
void devicePrintf(const char *format, const char *arguments) {
  size_t offset = 0;
  auto next = [&](auto value) {
    offset = (offset + sizeof value - 1) / sizeof value * sizeof value + sizeof value;
    if (offset > 256) fail("a kernel's printf has more than 256 bytes of arguments");
    memcpy(&value, arguments + offset - sizeof value, sizeof value);
    return value;
  };
  flockfile(stdout);
  while (*format) {
    if (*format != '%') {
      putchar(*format++);
      continue;
    }
    std::string spec(1, *format++);
    for (; *format && strchr("-+ #0123456789.*hlzjt", *format); format++)
      spec += *format == '*' ? std::to_string(next(0)) : std::string(1, *format);
    char kind = *format ? *format++ : '%';
    bool wide = kind == 'p' || spec.find_first_of("lzjt") != spec.npos;
    spec += kind;
    if (kind == '%') putchar('%');
    else if (strchr("aAeEfFgG", kind)) printf(spec.c_str(), next(0.0));
    else if (!strchr("cdiouxXp", kind)) fail("the simulator cannot print " + spec + " from a kernel");
    else if (wide) printf(spec.c_str(), next(0LL));
    else printf(spec.c_str(), next(0));
  }
  funlockfile(stdout);
}

// Points the simulator's imports at the functions above. The program's own are untouched.
void redirectImports() {
  const std::map<std::string, void *> replacements = {
      {"printf", (void *)logPrintf}, {"__printf_chk", (void *)logPrintfChecked}, {"puts", (void *)logPuts},
      {"putchar", (void *)logPutchar}, {"stdout", &state->log}, {"stderr", &state->log},
      {"_ZSt4cout", static_cast<std::ostream *>(&state->logStream)},
      {"exit", (void *)giveUp}, {"abort", (void *)giveUp}, {"__assert_fail", (void *)failedAssertion},
      {"fopen", (void *)openInFolder}, {"mkdir", (void *)mkdirInFolder}, {"srand", (void *)ownSrand},
      {"rand", (void *)ownRand}, {"setlocale", (void *)keepLocale}, {"readlink", (void *)programName},
      {"getenv", (void *)ownGetenv}, {"system", (void *)ownSystem}, {"popen", (void *)ownPopen},
      {"_Z14my_cuda_printfPKcS0_", (void *)devicePrintf}};
  link_map *library;
  dlinfo(state->simulator, RTLD_DI_LINKMAP, &library);
  std::map<ElfW(Sxword), ElfW(Addr)> dynamic;
  for (auto *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) dynamic[entry->d_tag] = entry->d_un.d_ptr;
  auto *symbols = reinterpret_cast<ElfW(Sym) *>(dynamic[DT_SYMTAB]);
  const uintptr_t page = sysconf(_SC_PAGESIZE);
  for (auto [start, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    auto *first = reinterpret_cast<ElfW(Rela) *>(dynamic[start]);
    for (auto *r = first; r < first + dynamic[size] / sizeof *r; r++) {
      auto found = replacements.find(reinterpret_cast<char *>(dynamic[DT_STRTAB]) + symbols[ELF64_R_SYM(r->r_info)].st_name);
      if (found == replacements.end()) continue;
      uintptr_t slot = library->l_addr + r->r_offset;
      mprotect(reinterpret_cast<void *>(slot & -page), page, PROT_READ | PROT_WRITE);
      *reinterpret_cast<void **>(slot) = found->second;
    }
  }
}

__attribute__((constructor)) void start() {
  if (state) return;
  state = new State{getenv("PTXPLUS_WORKSPACE"), getenv("PTXPLUS_FUNCTIONAL")};
  // The program and its children see the environment that the user gave.
  std::string preloads = getenv("LD_PRELOAD");
  size_t space = preloads.find(' ');
  space == preloads.npos ? unsetenv("LD_PRELOAD") : setenv("LD_PRELOAD", preloads.c_str() + space + 1, 1);
  unsetenv("PTXPLUS_WORKSPACE");
  unsetenv("PTXPLUS_FUNCTIONAL");

  state->simulator = dlopen("libcudart.so", RTLD_LAZY | RTLD_NOLOAD);
  state->log = fopen(inFolder("log").c_str(), "ae");
  if (!state->simulator || !state->log) fail("cannot load the simulator's libcudart.so");
  setlinebuf(state->log);
  state->logStream.open(inFolder("log"), std::ios::app);
  state->logStream << std::unitbuf;
  std::ifstream names(inFolder("names"));
  for (std::string name, refusal; names >> name && names.get() && std::getline(names, refusal);) state->names[name] = refusal;
  ownSrand(1);
  redirectImports();
}

// The simulator reads its configuration and code from the working folder while the program registers them.
struct InWorkspaceFolder {
  int previous = (start(), open(".", O_PATH | O_CLOEXEC));
  InWorkspaceFolder() {
    if (chdir(state->folder.c_str())) fail("cannot enter " + state->folder);
  }
  ~InWorkspaceFolder() {
    if (fchdir(previous)) fail("cannot return to the working folder");
    close(previous);
  }
};

// Modules register in order, and the n-th with a name has it with a suffix.
char *registeredName(const char *name) {
  std::string renamed = name + ("$" + std::to_string(state->registrations[name]++));
  return strdup(state->names.count(renamed) ? renamed.c_str() : name);
}

struct Dim3 {
  unsigned x, y, z;
};
struct Shape {
  Dim3 grid, block;
  size_t shared;
  void *stream;
};
thread_local std::vector<Shape> shapes;

// The simulator takes cudaStreamLegacy and cudaStreamPerThread for pointers.
void *plain(void *stream) { return reinterpret_cast<uintptr_t>(stream) <= 2 ? nullptr : stream; }

enum { hostToDevice = 1, deviceToHost = 2 };

// Managed memory is mapped at its device address, and copied around each call that may use it.
template <typename Call>
int withManagedMemory(Call call) {
  for (auto [address, size] : state->managed) real("cudaMemcpy", address, address, size, hostToDevice);
  int status = call();
  if (!state->managed.empty()) real("cudaDeviceSynchronize");
  for (auto [address, size] : state->managed) real("cudaMemcpy", address, address, size, deviceToHost);
  return status;
}

bool isManaged(const void *pointer) {
  auto after = state->managed.upper_bound((char *)pointer);
  return after != state->managed.begin() && (char *)pointer < std::prev(after)->first + std::prev(after)->second;
}

}  // namespace

extern "C" {

void **__cudaRegisterFatBinary(void *binary) {
  InWorkspaceFolder inside;
  return real<void **>(__func__, binary);
}

void __cudaRegisterFunction(void **handle, const char *host, char *, const char *name, int limit, void *, void *, void *, void *) {
  InWorkspaceFolder inside;
  char *ours = registeredName(name);
  state->kernels[host] = ours;
  real(__func__, handle, host, ours, ours, limit, nullptr, nullptr, nullptr, nullptr);
}

void __cudaRegisterVar(void **handle, char *host, char *, const char *name, int, size_t size, int constant, int) {
  InWorkspaceFolder inside;
  char *ours = registeredName(name);
  state->variables[host] = {ours, size};
  // The simulator stops at the flags of a variable that has external linkage.
  real(__func__, handle, host, ours, ours, 0, size, constant, 0);
}

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, void *stream) {
  shapes.push_back({grid, block, shared, stream});
  return 0;
}

int __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared, void **stream) {
  Shape shape = shapes.back();
  shapes.pop_back();
  *grid = shape.grid, *block = shape.block, *shared = shape.shared, *stream = shape.stream;
  return 0;
}

int cudaLaunchKernel(const void *host, Dim3 grid, Dim3 block, void **args, size_t shared, void *stream) {
  std::string name = state->kernels[host];
  auto found = state->names.find(name);
  if (found == state->names.end()) fail("kernel " + name + " has no machine code for sm_" + std::to_string(ARCH) + " in the program's own file");
  if (!found->second.empty()) fail("cannot translate kernel " + name + ": " + found->second);
  return withManagedMemory([&] {
    // The simulator takes the shape only from here.
    real("__cudaPushCallConfiguration", grid, block, shared, plain(stream));
    return real("cudaLaunchKernel", host, grid, block, args, shared, plain(stream));
  });
}

int cudaStreamSynchronize(void *stream) { return plain(stream) ? real(__func__, stream) : real("cudaDeviceSynchronize"); }
int cudaEventRecord(void *event, void *stream) { return real(__func__, event, plain(stream)); }

int cudaGetSymbolAddress(uintptr_t *address, const void *host) {
  auto found = state->names.find(state->variables[host].first);
  if (found == state->names.end()) fail("cudaGetSymbolAddress works only with a variable of the program's machine code");
  *address = std::stoul(found->second);
  return 0;
}
int cudaGetSymbolSize(size_t *size, const void *host) { return *size = state->variables[host].second, 0; }

int cudaGetDeviceProperties_v2(void *properties, int device) { return real("cudaGetDeviceProperties", properties, device); }

int cudaDeviceGetAttribute(int *value, int attribute, int device) {
  enum { sharedPerBlock = 8, computeMode = 20, managedMemory = 83, lastKnown = 82, sharedPerBlockOptIn = 97, blocksPerMultiprocessor = 106 };
  if (attribute == sharedPerBlockOptIn) attribute = sharedPerBlock;
  if (attribute != computeMode && attribute <= lastKnown) return real(__func__, value, attribute, device);
  // The simulator stops at these. Most are features that it lacks.
  *value = attribute == managedMemory ? 1 : attribute == blocksPerMultiprocessor ? 16 : 0;
  return 0;
}

// Libraries choose their kernels' parameters by these two versions.
int cudaFuncGetAttributes(char *attributes, const void *host) {
  auto found = state->names.find(state->kernels[host]);
  if (found != state->names.end() && !found->second.empty()) fail("cannot translate kernel " + found->first + ": " + found->second);
  int status = real(__func__, attributes, host);
  int *versions = reinterpret_cast<int *>(attributes + 3 * sizeof(size_t)) + 2;
  versions[0] = versions[1] = ARCH;
  return status;
}

int cudaMallocManaged(void **pointer, size_t size, unsigned) {
  const uintptr_t page = sysconf(_SC_PAGESIZE);
  if (int status = real("cudaMalloc", pointer, size + 2 * page)) return status;
  *pointer = reinterpret_cast<void *>((reinterpret_cast<uintptr_t>(*pointer) + page - 1) & -page);
  if (mmap(*pointer, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != *pointer)
    fail("cannot map managed memory at its device address");
  state->managed[static_cast<char *>(*pointer)] = size;
  return 0;
}

int cudaFree(void *pointer) { return state->managed.erase(static_cast<char *>(pointer)) ? 0 : real(__func__, pointer); }

int cudaMemcpy(void *to, const void *from, size_t size, int kind) {
  if (!isManaged(to) && !isManaged(from)) return real(__func__, to, from, size, kind);
  auto onDevice = [](const void *pointer) { return !isManaged(pointer) && reinterpret_cast<uintptr_t>(pointer) >> 30 == 3; };
  if (onDevice(to) || onDevice(from)) return real(__func__, to, from, size, onDevice(to) ? hostToDevice : deviceToHost);
  memmove(to, from, size);
  return 0;
}

int cudaMemset(void *to, int value, size_t size) {
  if (isManaged(to)) return memset(to, value, size), 0;
  // The simulator does not wait for running kernels first.
  real("cudaDeviceSynchronize");
  return real(__func__, to, value, size);
}

// Functions that the simulator lacks, done at once: that is one valid order of a stream.
int cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, void *) {
  real("cudaDeviceSynchronize");
  return cudaMemcpy(to, from, size, kind);
}
int cudaMemsetAsync(void *to, int value, size_t size, void *) { return cudaMemset(to, value, size); }
int cudaMallocAsync(void **pointer, size_t size, void *) { return real("cudaMalloc", pointer, size); }
int cudaFreeAsync(void *pointer, void *) { return cudaFree(pointer); }
int cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, int kind, void *) {
  real("cudaDeviceSynchronize");
  return real("cudaMemcpyToSymbol", symbol, from, size, offset, kind);
}
int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host, int threads, size_t shared) {
  return real("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", blocks, host, threads, shared, 0);
}
const char *cudaGetErrorName(int status) { return status ? "cudaErrorUnknown" : "cudaSuccess"; }

// Hints that change no result.
int cudaMemPrefetchAsync() { return 0; }
int cudaMemAdvise() { return 0; }
int cudaHostRegister() { return 0; }
int cudaHostUnregister() { return 0; }
int cudaDeviceSetCacheConfig() { return 0; }
int cudaSetDeviceFlags() { return 0; }
int cudaProfilerStart() { return 0; }
int cudaProfilerStop() { return 0; }

}  // extern "C"
