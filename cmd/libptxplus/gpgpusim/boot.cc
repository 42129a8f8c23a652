// Starts the simulator without its runtime library, its thread or its files.
#include <array>
#include <cstdlib>

#include "gpgpusim/parts.h"
#include "gpgpusim/simulator.h"
#include "linkage/confine.h"
#include "linkage/redirect.h"
#include "wire/connection.h"

extern const char* g_gpgpusim_version_string;
extern const char* g_gpgpusim_build_string;

namespace ptxplus {
namespace {

// The simulator's own loads and stores have 32-bit addresses, and take those below its heap for other spaces.
constexpr Range kPtxAddresses{GLOBAL_HEAP_START, (uint64_t{1} << 32) - GLOBAL_HEAP_START};

wire::ReadOptions options;
decltype(&option_parser_register) registerOption = nullptr;
decltype(&option_parser_cmdline) parseOptions = nullptr;

wire::ValueType valueType(option_dtype type) {
  switch (type) {
    case OPT_BOOL:
      return wire::ValueType::flag;
    case OPT_INT32:
      return wire::ValueType::signedWord;
    case OPT_UINT32:
      return wire::ValueType::unsignedWord;
    case OPT_INT64:
    case OPT_UINT64:
      return wire::ValueType::longWord;
    case OPT_FLOAT:
    case OPT_DOUBLE:
      return wire::ValueType::real;
    default:
      return wire::ValueType::text;
  }
}

void noteOption(option_parser_t parser, const char* name, option_dtype type, void* variable, const char* description,
                const char* defaultValue) {
  options.known.push_back({name + 1, valueType(type), defaultValue != nullptr ? defaultValue : ""});
  registerOption(parser, name, type, variable, description, defaultValue);
}

// Stands in for the simulator's reading of gpgpusim.config in the working directory.
void giveOptions(option_parser_t parser, int, const char**) {
  const auto given = ask<wire::Options>(options);
  std::vector<const char*> arguments{""};
  for (const std::string& argument : given.arguments) arguments.push_back(argument.c_str());
  parseOptions(parser, static_cast<int>(arguments.size()), arguments.data());
}

template <void* (*allocate)(size_t)>
void* allocateCleared(size_t bytes) {
  void* memory = allocate(bytes);
  return memory != nullptr ? memset(memory, 0, bytes) : nullptr;
}

// The simulator leaves fields unset and counts on a fresh heap being zero, but the program has used the heap already.
void buildOnClearedMemory() {
  using Allocator = void* (*)(size_t);
  constexpr Allocator kNew = ::operator new;
  constexpr Allocator kNewArray = ::operator new[];
  redirect("_Znwm", allocateCleared<kNew>);
  redirect("_Znam", allocateCleared<kNewArray>);
  redirect("malloc", allocateCleared<malloc>);
  context().gpgpu_ptx_sim_init_perf();
  redirect("_Znwm", kNew);
  redirect("_Znam", kNewArray);
  redirect("malloc", malloc);
}

void buildNothing() {}

// A large GPU's cores and caches take most of a second to build, and hundreds of megabytes.
void leaveOutTimingModel() {
  for (const char* builder : {"_ZN14exec_gpgpu_sim17createSIMTClusterEv",
                              "_ZN20memory_sub_partitionC1EjPK13memory_configP14memory_stats_tP9gpgpu_sim"}) {
    redirectIfUsed(builder, reinterpret_cast<void*>(buildNothing));
  }
}

void describe(Properties& properties) {
  const gpgpu_sim_config& config = gpu().get_config();
  const shader_core_config& core = config.m_shader_config;
  const memory_config& memory = config.m_memory_config;
  properties.multiprocessors = config.num_shader();
  properties.threadsPerMultiprocessor = core.n_thread_per_shader;
  properties.blocksPerMultiprocessor = core.max_cta_per_core;
  properties.registersPerMultiprocessor = core.gpgpu_shader_registers;
  // The simulator never enforces this option, so its configurations before Volta's leave it at sm_10's figure.
  constexpr unsigned kUnstatedRegisters = 8192;
  const bool stated = core.gpgpu_registers_per_block != kUnstatedRegisters;
  properties.registersPerBlock = stated ? core.gpgpu_registers_per_block : core.gpgpu_shader_registers;
  properties.sharedPerMultiprocessor = core.gpgpu_shmem_size;
  properties.l2Bytes = l2Bytes();
  properties.clockKHz = config.core_freq / 1000;
  // CUDA states the clock of a bus that moves data twice in each cycle.
  properties.memoryClockKHz = config.dram_freq / 1000 * memory.data_command_freq_ratio / 2;
  properties.memoryBusBits = memory.m_n_mem * memory.gpu_n_mem_per_ctrlr * memory.busW * 8;
  properties.concurrentKernels = config.get_max_concurrent_kernel();
}

void checkOptions(const wire::Settings& settings) {
  if (gpu().getShaderCoreConfig()->warp_size != kLanes) {
    fail("the configuration's warps must have 32 threads, as CUDA's do");
  }
  if (context().stats->enable_ptx_file_line_stats && !settings.ptx) {
    fail("-enable_ptx_file_line_stats needs -ptx; -profile gives the figures of each line of machine code");
  }
  if ((gpu().checkpoint_option != 0 || gpu().resume_option != 0) && !settings.ptx) {
    fail("the simulator's checkpoints hold the state of PTX, so they need -ptx; use -launches to skip to a kernel");
  }
  if (gpu().checkpoint_option != 0 && !settings.functional) fail("writing a checkpoint needs -functional");
  if (gpu().resume_option != 0 && (settings.functional || settings.selective)) {
    fail("resuming from a checkpoint needs a run that times every launch");
  }
}

void boot(wire::Settings& settings) {
  confineSimulator();
  confineFiles({settings.configurationDirectory, settings.filesDirectory});
  registerOption = redirect("_Z22option_parser_registerP12OptionParserPKc12option_dtypePvS2_S2_", noteOption);
  parseOptions = redirect("_Z21option_parser_cmdlineP12OptionParseriPPKc", giveOptions);
  if (settings.functional) leaveOutTimingModel();
  buildOnClearedMemory();
  checkOptions(settings);
  tell(wire::SimulatorVersion{std::string(g_gpgpusim_version_string) + g_gpgpusim_build_string});
  describe(settings.gpu);
  if (!settings.ptx) return;
  settings.gpu.firstAddress = kPtxAddresses.start;
  settings.gpu.addressBytes = kPtxAddresses.size;
}

}  // namespace
}  // namespace ptxplus

// This library's static objects are never destroyed, because kernels may still run while the program exits.
extern "C" int __cxa_atexit(void (*)(void*), void*, void*) noexcept { return 0; }

void ptxplusStartSimulator(ptxplus::Host& host, ptxplus::wire::Settings& settings, ptxplus::Simulator& simulator) {
  using namespace ptxplus;
  boot(settings);
  if (settings.ptx) simulator.ptx = makePtxRunner(host);
  if (!settings.functional) simulator.timed = makeTimedScheduler(host, settings);
}
