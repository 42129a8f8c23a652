// Stands in for engine/.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "runtime/harness.h"

using namespace ptxplus;

namespace fake {

Properties properties = [] {
  Properties p;
  p.name = "Fake";
  p.arch = 86;
  p.multiprocessors = 4;
  p.threadsPerMultiprocessor = 1536;
  p.blocksPerMultiprocessor = 16;
  p.registersPerMultiprocessor = 65536;
  p.registersPerBlock = 65536;
  p.sharedPerMultiprocessor = 102400;
  p.l2Bytes = 1 << 22;
  p.clockKHz = 1000000;
  p.memoryClockKHz = 7000000;
  p.memoryBusBits = 256;
  p.concurrentKernels = 8;
  p.reservedShared = 1024;
  p.sharedGranule = 128;
  p.sharedOptIn = true;
  p.registerParts = 4;
  p.singlesPerDouble = 64;
  p.syncDepthLimit = true;
  p.firstAddress = 1ULL << 45;
  p.addressBytes = 1ULL << 40;
  return p;
}();
bool opened = false;
int loads = 0;
Host* host = nullptr;
std::vector<Started> started;
std::vector<Range> uploads;
std::vector<Range> transfers;
std::vector<std::string> rejections;
std::vector<std::string> failures;

const char image[] = ".version 8.0";
char append, act, spin, heavy, bounded, shaped, paired, clustered, refused, absent;
int counter;
int table[16];
int* managed;

static void** registerModule() {
  void** module = __cudaRegisterFatBinary(image);
  const std::map<std::string, char*> kernels = {
      {"append", &append}, {"act", &act},         {"spin", &spin},     {"heavy", &heavy},         {"bounded", &bounded},
      {"shaped", &shaped}, {"refused", &refused}, {"paired", &paired}, {"clustered", &clustered}, {"absent", &absent}};
  for (const auto& [name, symbol] : kernels) {
    __cudaRegisterFunction(module, symbol, nullptr, name.c_str(), -1, nullptr, nullptr, nullptr, nullptr, nullptr);
  }
  __cudaRegisterVar(module, &counter, nullptr, "counter", 0, sizeof counter, 0, 0);
  __cudaRegisterVar(module, table, nullptr, "table", 0, sizeof table, 1, 0);
  __cudaRegisterManagedVar(module, &managed, nullptr, "managed", 0, sizeof(int), 0, 0);
  __cudaRegisterFatBinaryEnd(module);
  return module;
}
void** handle = registerModule();

namespace {

class FakeModule : public Module {
 public:
  FakeModule() {
    add("append").parameters = {{0, 8}, {8, 4}};
    add("act").parameters = {{0, 8}};
    add("spin").parameters = {{0, 8}};
    add("bounded").maxThreads = 64;
    add("shaped").block = {32, 2, 1};
    add("paired").cluster = {2, 1, 1};
    add("clustered").needsCluster = true;
    add("refused").refusal = "no such opcode";
    Kernel& large = add("heavy");
    large.registers = 128;
    large.sharedBytes = 4096;
    large.localBytes = 24;
    large.constantBytes = 64;
    const uint64_t start = host->allocateStatic(256);
    variables = {{"counter", {start, 4}}, {"managed", {start + 4, 4}}, {"table", {start + 64, 64}}};
    FakeModule::reset();
  }
  const Kernel* kernel(const std::string& name) override {
    return kernels_.count(name) != 0 ? &kernels_[name] : nullptr;
  }
  void reset() override {
    *reinterpret_cast<int*>(variables["counter"].start) = 9;
    *reinterpret_cast<int*>(variables["managed"].start) = 3;
  }

 private:
  Kernel& add(const std::string& name) {
    Kernel& kernel = kernels_[name];
    kernel.name = name;
    kernel.arch = 86;
    kernel.registers = 16;
    return kernel;
  }
  std::map<std::string, Kernel> kernels_;
};

template <class T>
T argument(const Launch& launch, size_t offset) {
  T value;
  std::memcpy(&value, &launch.parameters[offset], sizeof value);
  return value;
}

std::optional<Fault> execute(const Launch& launch) {
  if (launch.kernel->name == "act") return (*argument<Action*>(launch, 0))(*host, launch);
  if (launch.kernel->name != "append") return std::nullopt;
  const auto address = argument<uint64_t>(launch, 0);
  if (!host->mapping(address).holds(address, 4)) return Fault{FaultKind::illegalAddress, "append went astray"};
  int& number = *argument<int*>(launch, 0);
  number = number * 10 + argument<int>(launch, 8);
  return std::nullopt;
}

class FakeDevice : public Device {
 public:
  const Properties& properties() override { return fake::properties; }
  std::unique_ptr<Module> load(const void* code, size_t bytes) override {
    loads++;
    return bytes == sizeof image && std::memcmp(code, image, bytes) == 0 ? std::make_unique<FakeModule>() : nullptr;
  }
  bool canStart(const Launch&) override { return running_.size() < fake::properties.concurrentKernels; }
  void start(const Launch& launch) override {
    started.push_back({launch, now_});
    running_.emplace(now_ + 1000 * launch.grid.count(), launch);
  }
  std::vector<Completion> advance() override {
    const auto canEnd = [](const auto& entry) {
      return entry.second.kernel->name != "spin" || *argument<volatile int*>(entry.second, 0) != 0;
    };
    const auto first = std::find_if(running_.begin(), running_.end(), canEnd);
    if (first == running_.end()) return {};
    now_ = std::max(now_, first->first);
    const Completion completion = {first->second.id, execute(first->second)};
    running_.erase(first);
    if (completion.fault) running_.clear();
    return {completion};
  }
  // Only a spinning kernel lets advance return nothing.
  std::optional<Standstill> standstill() override {
    return Standstill{"spin spins", {argument<uint64_t>(running_.begin()->second, 0)}};
  }
  void transferred(Range range) override { transfers.push_back(range); }
  void uploaded(Range range) override { uploads.push_back(range); }
  uint64_t cycles() override { return now_; }

 private:
  uint64_t now_ = 0;
  std::multimap<uint64_t, Launch> running_;  // by when they end
};

}  // namespace
}  // namespace fake

Device& ptxplus::openDevice(Host& host, const void*, size_t) {
  fake::opened = true;
  fake::host = &host;
  return *new fake::FakeDevice;
}

// A link gives its first input, and fails if the last is not PTX.
ptxplus::wire::Linked ptxplus::linkImages(std::vector<wire::LinkInput> inputs) {
  return inputs.back().suffix == "ptx" ? wire::Linked{inputs[0].contents, ""} : wire::Linked{"", "undefined reference"};
}

int ptxplus::compilersRelease() { return 12090; }

void ptxplus::reportNotice(const std::string& text) { std::fprintf(stderr, "%s\n", text.c_str()); }

void ptxplus::reportRejectedLaunch(const std::string& kernel, const std::string& error) {
  fake::rejections.push_back(kernel + " " + error);
}

void ptxplus::reportFailure(const std::string& message) { fake::failures.push_back(message); }

void ptxplus::fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  _exit(1);
}
