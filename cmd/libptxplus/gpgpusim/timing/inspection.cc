#include "gpgpusim/timing/inspection.h"

#include <algorithm>

#include "ptxplus.h"

namespace ptxplus::timing {
namespace inspection {
namespace {

Launches* launches = nullptr;
std::vector<Core>* cores = nullptr;
const Decoder* decoder = nullptr;

// A prefetcher may look anywhere, so what is not mapped reads as zeros.
class ProgramMemory : public memory_space {
 public:
  explicit ProgramMemory(Host& host) : host_(host) {}

  void read(mem_addr_t address, size_t bytes, void* data) const override {
    std::memset(data, 0, bytes);
    std::memcpy(data, bytesAt(address), mapped(address, bytes));
  }
  void write(mem_addr_t address, size_t bytes, const void* data, ptx_thread_info*, const ptx_instruction*) override {
    std::memcpy(bytesAt(address), data, mapped(address, bytes));
  }
  void write_only(mem_addr_t, mem_addr_t, size_t, const void*) override { fail("checkpoints need -ptx"); }
  void print(const char*, FILE*) const override { fail("checkpoints need -ptx"); }
  void set_watch(addr_t, unsigned) override { fail("the simulator's watchpoints are not supported"); }

 private:
  size_t mapped(uint64_t address, size_t bytes) const {
    const Range range = host_.mapping(address);
    return range.size == 0 ? 0 : std::min<uint64_t>(bytes, range.start + range.size - address);
  }

  Host& host_;
};

// Null unless there is such a warp, with lanes that have not exited.
Warp* warpAt(unsigned core, unsigned warp) {
  const bool exists = core < cores->size() && warp < gpu().m_shader_config->max_warps_per_shader;
  return exists ? (*cores)[core].warpIn(warp) : nullptr;
}

const char* sassText(unsigned long long pc) {
  const Decoded* decoded = decoder->at(pc);
  return decoded != nullptr ? decoded->facts->sass.c_str() : "";
}

const uint32_t* registerValues(unsigned core, unsigned warp, unsigned number) {
  Warp* found = warpAt(core, warp);
  return found != nullptr ? reinterpret_cast<const uint32_t*>(found->generalRegister(number)) : nullptr;
}

const uint8_t* sharedMemory(unsigned core, unsigned warp, unsigned* bytes) {
  Warp* found = warpAt(core, warp);
  *bytes = found != nullptr ? found->block.grid.sharedBytes : 0;
  return found != nullptr ? found->block.shared() : nullptr;
}

int stall(unsigned core, unsigned warp) {
  if (warpAt(core, warp) == nullptr) return PTXPLUS_NO_WARP;
  const std::optional<Stall> reason = (*cores)[core].stall(warp);
  static_assert(PTXPLUS_BARRIER == static_cast<int>(Stall::barrier) && PTXPLUS_UNIT == static_cast<int>(Stall::unit));
  return reason ? static_cast<int>(*reason) : PTXPLUS_READY;
}

void count(unsigned long long stream, const char* name, double amount) {
  if (launches->empty()) return;
  TimedLaunch* named = launches->inStream(stream);
  auto& counters = (named != nullptr ? *named : launches->front()).counters;
  const auto found = counters.find(name);
  (found != counters.end() ? found->second : counters[name]) += amount;
}

}  // namespace
}  // namespace inspection

void connectCounters(Launches& launches) {
  inspection::launches = &launches;
  ptxplus_calls.count = inspection::count;
}

void connectInspection(Host& host, std::vector<Core>& cores, const Decoder& decoder) {
  inspection::cores = &cores;
  inspection::decoder = &decoder;
  gpu().m_global_mem = new inspection::ProgramMemory(host);
  ptxplus_calls.sass_text = inspection::sassText;
  ptxplus_calls.register_values = inspection::registerValues;
  ptxplus_calls.shared_memory = inspection::sharedMemory;
  ptxplus_calls.stall = inspection::stall;
}

}  // namespace ptxplus::timing
