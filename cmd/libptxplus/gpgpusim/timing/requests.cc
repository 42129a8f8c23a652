#include "gpgpusim/timing/requests.h"

#include <algorithm>
#include <stdexcept>

#include "engine/issue/banks.h"

namespace ptxplus::timing {
namespace {

constexpr unsigned kWordBytes = 4;
// The widest access that the simulator coalesces.
constexpr unsigned kWidestBytes = 16;

bool isAtomic(const wire::Access& access) {
  return access.kind == AccessKind::atomic || access.kind == AccessKind::reduction;
}

void generate(warp_inst_t& instruction, Mask lanes) {
  instruction.m_warp_active_mask = lanes;
  instruction.m_mem_accesses_created = false;
  instruction.generate_mem_accesses();
}

// Atomics on one word take turns, as those on one bank do.
unsigned atomicPasses(const Access& access, Mask lanes) {
  std::map<unsigned, unsigned> turns;
  unsigned passes = 0;
  for (const unsigned lane : LanesOf{lanes}) {
    passes = std::max(passes, ++turns[gpu().m_shader_config->shmem_bank_func(access.addresses[lane])]);
  }
  return passes;
}

unsigned plainPasses(warp_inst_t& instruction, Mask lanes) {
  generate(instruction, lanes);
  return instruction.cycles;
}

unsigned sharedPasses(warp_inst_t& instruction, const Access& access, SlotCounters& counters) {
  describeAccess(instruction, access);
  setAddresses(instruction, access, {});
  const unsigned width = lanesInAPass(access);
  unsigned total = 0;
  for (unsigned first = 0; first < kLanes; first += width) {
    const Mask lanes = access.lanes & static_cast<Mask>(((uint64_t{1} << width) - 1) << first);
    if (lanes == 0) continue;
    const unsigned passes = isAtomic(access) ? atomicPasses(access, lanes) : plainPasses(instruction, lanes);
    counters.bankConflicts += passes - 1;
    total += passes;
  }
  return total;
}

// The words of a warp's threads are interleaved, so that one offset in every thread is one line.
void setLocalAddresses(warp_inst_t& instruction, unsigned lane, uint64_t offset, uint64_t window) {
  std::array<new_addr_type, kWidestBytes / kWordBytes> words{};
  const unsigned count = std::max(1U, instruction.data_size / kWordBytes);
  for (unsigned i = 0; i < count; ++i) {
    words[i] = window + ((offset / kWordBytes + i) * kLanes + lane) * kWordBytes + offset % kWordBytes;
  }
  instruction.set_addr(lane, words.data(), count);
}

_memory_space_t simulatorSpace(Space space) {
  switch (space) {
    case Space::local:
      return local_space;
    case Space::constant:
      return const_space;
    case Space::texture:
      return tex_space;
    case Space::shared:
      return shared_space;
    case Space::generic:
      return generic_space;
    default:
      return global_space;
  }
}

// .nc is not CACHE_L1: with -gpgpu_gmem_skip_L1D the simulator sends that through L1, and its reply around it.
cache_operator_type cacheOperator(const wire::Access& access) {
  if (access.policy == CachePolicy::global || isAtomic(access)) return CACHE_GLOBAL;
  if (access.policy == CachePolicy::streaming) return CACHE_STREAMING;
  return access.kind == AccessKind::store ? CACHE_WRITE_BACK : CACHE_ALL;
}

// A GPU's L1 knows which bytes of a sector it has. The simulator's would fetch a partly written sector from memory when
// a thread reads its own word back.
void fillSectors(std::list<mem_access_t>& stores) {
  for (mem_access_t& store : stores) {
    for (unsigned byte = 0; byte < MAX_MEMORY_ACCESS_SIZE; ++byte) {
      store.m_byte_mask[byte] = store.m_sector_mask[byte / SECTOR_SIZE];
    }
  }
}

// Adds an access's requests to the front of `requests`, which the simulator sends from the back.
void cacheRequests(warp_inst_t& instruction, const Access& access, const Windows& windows,
                   std::list<mem_access_t>& requests) {
  describeAccess(instruction, access);
  for (unsigned part = 0; part < access.bytes; part += instruction.data_size) {
    setAddresses(instruction, access, windows, part);
    generate(instruction, access.lanes);
    if (access.space == Space::local && access.kind == AccessKind::store) fillSectors(instruction.m_accessq);
    requests.splice(requests.begin(), instruction.m_accessq);
  }
}

const std::string& sassOf(const Issue& issue) { return issue.slot->function->table.timings[issue.slot->index].sass; }

// Whether the simulator sends two accesses the same way.
bool travelTogether(const Access& a, const Access& b) {
  const auto route = [](const Access& access) { return access.space == Space::local ? Space::global : access.space; };
  return route(a) == route(b) && (a.kind == AccessKind::store) == (b.kind == AccessKind::store);
}

}  // namespace

Windows windowsOf(uint64_t warp, uint32_t stackBytes, uint32_t kernelAddress) {
  // Both are beyond the host's addresses, and so beyond global memory.
  constexpr uint64_t kLocalMemory = uint64_t{1} << 48;
  constexpr uint64_t kConstantMemory = uint64_t{1} << 56;
  constexpr unsigned kBanksBits = 21;
  const uint64_t words = (uint64_t{stackBytes} + kWordBytes - 1) / kWordBytes;
  return {kLocalMemory + warp * words * kWordBytes * kLanes, kConstantMemory + (uint64_t{kernelAddress} << kBanksBits)};
}

void describeAccess(warp_inst_t& instruction, const wire::Access& access) {
  instruction.space = simulatorSpace(access.space);
  instruction.memory_op = access.kind == AccessKind::store ? memory_store : memory_load;
  instruction.mem_op = access.space == Space::texture ? TEX : NOT_TEX;
  instruction.cache_op = cacheOperator(access);
  instruction.m_isatomic = isAtomic(access) && access.space == Space::global;
  instruction.should_do_atomic = false;
  // The simulator coalesces only powers of two.
  instruction.data_size = std::min<unsigned>(access.bytes & -access.bytes, kWidestBytes);
}

void setAddresses(warp_inst_t& instruction, const Access& access, const Windows& windows, unsigned part) {
  for (const unsigned lane : LanesOf{access.lanes}) {
    const uint64_t address = access.addresses[lane] + part;
    if (access.space == Space::local) {
      setLocalAddresses(instruction, lane, address, windows.local);
    } else {
      instruction.set_addr(lane, access.space == Space::constant ? windows.constant + address : address);
    }
  }
}

// An instruction has one space in the simulator. One that reaches both shared memory and a cache, as LDGSTS does, takes
// the time of the cache.
void makeRequests(warp_inst_t& instruction, const Issue& issue, const Windows& windows, SlotCounters& counters) {
  unsigned passes = 0;
  // An instruction that no lane executes goes nowhere.
  instruction.space = undefined_space;
  for (const Access& access : issue.accesses) {
    if (access.space != Space::shared || access.lanes == 0) continue;
    instruction.op = access.kind == AccessKind::store ? STORE_OP : LOAD_OP;
    passes += sharedPasses(instruction, access, counters);
  }

  std::list<mem_access_t> requests;
  const Access* previous = nullptr;
  for (const Access& access : issue.accesses) {
    if (access.space == Space::shared || access.lanes == 0) continue;
    if (!requests.empty() && !travelTogether(*previous, access)) {
      throw std::runtime_error("cannot time the accesses of " + sassOf(issue) + " as one instruction");
    }
    previous = &access;
    instruction.op = access.kind == AccessKind::store ? STORE_OP : LOAD_OP;
    const size_t before = requests.size();
    cacheRequests(instruction, access, windows, requests);
    if (access.space == Space::global) counters.globalTransactions += requests.size() - before;
  }

  // Only a load gives back the registers that the scoreboard holds for it.
  if (instruction.is_store() && instruction.outcount > 0) {
    throw std::runtime_error("cannot time " + sassOf(issue) + ", which both stores and writes a register");
  }
  instruction.cycles = requests.empty() ? std::max(passes, 1U) : 1;
  instruction.m_accessq = std::move(requests);
  instruction.m_warp_active_mask = issue.passed;
}

}  // namespace ptxplus::timing
