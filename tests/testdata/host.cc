// Launches kernels that no CUDA source describes. It reads one launch after another from standard input, as the tests
// in tesla write them, and answers each with the device memory that the kernel left and a line end.
// Usage: host LIBCUDART ANSWERS
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <deque>
#include <string>
#include <vector>

struct Dim3 {
  uint32_t x, y, z;
};

static void* runtime;

template <class Result = int, class... Args>
Result call(const char* name, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(dlsym(runtime, name))(args...);
}

static uint32_t number() {
  uint32_t value = 0;
  return fread(&value, sizeof value, 1, stdin) ? value : 0;
}

// The simulator knows kernels and variables by address, so every string stays.
static std::string& bytes() {
  static std::deque<std::string> kept;
  std::string& text = kept.emplace_back(number(), '\0');
  text.resize(fread(text.data(), 1, text.size(), stdin));
  return text;
}

// Binds a texture to 64 by 64 texels of four words, as the simulator lays out its cudaArray.
static void bindTexture(void** module, const char* name, uint32_t address) {
  struct Array {
    uint64_t pointer;
    uint32_t address, format[5], width, height, size, dimensions;
  };
  Array* array = new Array{address, address, {32, 32, 32, 32}, 64, 64, 1 << 16, 2};
  // Plain coordinates, no filter, clamped.
  int* reference = new int[32]{0, 0, 1, 1, 1};
  call("__cudaRegisterTexture", module, reference, nullptr, name, 2, 0, 0);
  call("cudaBindTextureToArray", reference, array, array->format);
}

static void answer(FILE* answers, const std::string& memory) {
  fwrite(memory.data(), 1, memory.size(), answers);
  fputc('\n', answers);
  fflush(answers);
}

int main(int, char** argv) {
  FILE* answers = fopen(argv[2], "w");
  runtime = dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL);
  if (!runtime) {
    puts(dlerror());
    return 1;
  }
  static char fatbin[64];
  void** module = call<void**>("__cudaRegisterFatBinary", fatbin);
  void* device = nullptr;
  call("cudaMalloc", &device, size_t(1) << 24);
  for (const char* kernel; *(kernel = bytes().c_str());) {
    call("__cudaRegisterFunction", module, kernel, kernel, kernel, -1, nullptr, nullptr, nullptr, nullptr);
    Dim3 grid{number(), number(), number()};
    Dim3 block{number(), number(), number()};
    if (grid.x == 0) {
      answer(answers, "");
      continue;
    }
    std::vector<void*> arguments(number());
    for (void*& argument : arguments) argument = bytes().data();
    for (uint32_t constants = number(); constants > 0; constants--) {
      const char* name = bytes().c_str();
      std::string& contents = bytes();
      call("__cudaRegisterVar", module, name, name, name, 0, contents.size(), 1, 0);
      call("cudaMemcpyToSymbol", name, contents.data(), contents.size(), size_t(0), 1);
    }
    for (uint32_t textures = number(); textures > 0; textures--) {
      const char* name = bytes().c_str();
      bindTexture(module, name, number());
    }
    std::string& memory = bytes();
    call("cudaMemcpy", device, memory.data(), memory.size(), 1);
    // The simulator takes the shape only from here.
    call("__cudaPushCallConfiguration", grid, block, size_t(0), nullptr);
    call("cudaLaunchKernel", kernel, grid, block, arguments.data(), size_t(0), nullptr);
    call("cudaDeviceSynchronize");
    call("cudaMemcpy", memory.data(), device, memory.size(), 2);
    answer(answers, memory);
  }
}
