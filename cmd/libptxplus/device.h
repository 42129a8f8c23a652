// The narrow interface between the CUDA runtime (cuda/) and the simulated GPU (engine/).
// A device address is the host address of the same byte. The runtime makes one call at a time.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wire/messages.h"

namespace ptxplus {

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
  uint64_t count() const { return uint64_t{x} * y * z; }
  uint32_t along(unsigned axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

struct Range {
  uint64_t start = 0;
  uint64_t size = 0;
  bool holds(uint64_t address, uint64_t bytes) const {
    return address - start < size && bytes <= size - (address - start);
  }
};

using wire::Parameter;
using wire::Properties;

struct Kernel : wire::Kernel {
  virtual ~Kernel() = default;
};

struct Module {
  virtual ~Module() = default;
  // Returns null if the module has no such kernel.
  virtual const Kernel* kernel(const std::string& name) = 0;
  // Gives the variables their first values again.
  virtual void reset() = 0;
  std::map<std::string, Range> variables;
};

struct Launch {
  uint64_t id = 0;  // counts the process's launches from 1
  const Kernel* kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  // It divides the grid. Without a shape from the program, each block is a cluster.
  Dim3 cluster;
  bool hasExplicitCluster = false;
  uint32_t dynamicSharedBytes = 0;
  uint32_t stackBytes = 0;  // cudaLimitStackSize
  std::vector<uint8_t> parameters;
  uint64_t stream = 0;  // numbered in order of creation; 0 is the default stream
  // From occupancy.h, so that the simulation agrees with what the runtime tells the program.
  uint32_t blocksPerMultiprocessor = 1;
  // The multiprocessor's shared memory, if the program has a preference.
  std::optional<uint32_t> carveOut;
  int priority = 0;  // lower numbers go first
  // What it overlaps with depends on how fast the host was.
  bool dependsOnHost = false;
  // The names of the NVTX ranges that were open.
  std::vector<std::string> ranges;
  // A GPU would start it before the launch that precedes it has ended.
  bool mayStartEarly = false;
  // For a cooperative launch, the address of the workspace that grid.sync uses.
  uint64_t gridWorkspace = 0;
};

enum class FaultKind {
  illegalAddress,
  misalignedAddress,
  invalidAddressSpace,
  invalidPc,
  illegalInstruction,
  trap,
  assertion,
  // The kernel did what we cannot simulate, or can never finish. The run ends.
  unsupported,
};

struct Fault {
  FaultKind kind;
  // Names the kernel, the SASS address, the source line and the thread.
  std::string message;
};

struct Completion {
  uint64_t launch = 0;
  std::optional<Fault> fault;
};

// Every warp on the GPU waits, or goes round a loop in which nothing changes.
struct Standstill {
  // Names the kernels, and where their warps are.
  std::string description;
  // Some of the addresses in global memory that they keep reading. If there is none, nothing can end it.
  std::vector<uint64_t> awaited;
};

struct Image;  // image.h

// What the GPU needs of the runtime. It makes one call at a time, but from any thread.
class Host {
 public:
  virtual ~Host() = default;
  // The mapped range around an address, or an empty one if a kernel would fault there.
  virtual Range mapping(uint64_t address) = 0;
  // Whether the program has any memory that its own threads may use while a kernel does.
  virtual bool sharesMemory() = 0;
  // Zeroed memory for a module's variables and constant banks, aligned to 256 bytes, for the life of the process.
  virtual uint64_t allocateStatic(uint64_t bytes) = 0;
  // malloc and free in a kernel. They give 0 and false on failure.
  virtual uint64_t heapAllocate(uint64_t bytes) = 0;
  virtual bool heapFree(uint64_t address) = 0;
  // Output of printf and of a failed assert in a kernel.
  virtual void print(const std::string& text) = 0;
  virtual void printError(const std::string& text) = 0;
  // The texture or surface object with this handle, or null.
  virtual const Image* image(uint32_t handle) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const Properties& properties() = 0;
  // Loads a fatbin or a cubin, or PTX that ends in a NUL. It gives null if that has no code that this GPU can run.
  virtual std::unique_ptr<Module> load(const void* image, size_t bytes) = 0;
  // Whether start may be called now. It holds whenever nothing is running.
  virtual bool canStart(const Launch& launch) = 0;
  virtual void start(const Launch& launch) = 0;
  // Simulates until a launch ends or for a short while, and returns those that ended. A fault ends all that are
  // running.
  virtual std::vector<Completion> advance() = 0;
  // It is noticed some time after it has begun, and then again and again, each time from what has happened since.
  virtual std::optional<Standstill> standstill() = 0;
  // Tells the memory model of bytes that a copy or a fill has taken through L2.
  virtual void transferred(Range range) = 0;
  // Tells a trace of a plain copy from the host, for which the host waits.
  virtual void uploaded(Range range) = 0;
  // Simulated time, in cycles of the core clock.
  virtual uint64_t cycles() = 0;
};

// Connects the process to `run`, and starts the engine. `image` is the first device code that the process needs, if it
// has registered any; it decides the architecture, and so the default configuration, unless the user has.
Device& openDevice(Host& host, const void* image, size_t bytes);

// These have CUDA's own tools do what a driver would. The release is 0 if the user has no ptxas.
wire::Linked linkImages(std::vector<wire::LinkInput> inputs);
int compilersRelease();

// What our own threads are called.
constexpr const char* kOwnThreadName = "ptxplus";

// Has `run` print a text once, and keep it with the figures.
void reportNotice(const std::string& text);
void reportRejectedLaunch(const std::string& kernel, const std::string& error);

// Makes `run` print the message and end with status 1, once the program has ended.
void reportFailure(const std::string& message);

// The same, but it ends the program now.
[[noreturn]] void fail(const std::string& message);

}  // namespace ptxplus
