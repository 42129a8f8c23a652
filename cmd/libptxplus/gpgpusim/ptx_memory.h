// The simulator's global and constant memory, for its own PTX instructions. It is the host's own.
#pragma once

#include <set>

#include "device.h"
#include "gpgpusim/simulator.h"

namespace ptxplus {

class HostMemory : public memory_space {
 public:
  explicit HostMemory(Host& host) : host_(host), checkpointing_(gpu().checkpoint_option != 0) {}

  void write(mem_addr_t address, size_t bytes, const void* data, ptx_thread_info*, const ptx_instruction*) override;
  void read(mem_addr_t address, size_t bytes, void* data) const override;
  void set_watch(addr_t, unsigned) override { fail("the simulator's watchpoints are not supported"); }

  // These write and read a checkpoint. It has only the pages that kernels have changed, since the program repeats
  // all else when it resumes.
  void print(const char* format, FILE* file) const override;
  void write_only(mem_addr_t offset, mem_addr_t page, size_t bytes, const void* data) override;

 private:
  static constexpr uint64_t kPageBytes = 8192;
  bool isMapped(uint64_t address, size_t bytes) const;
  void* locate(uint64_t address, size_t bytes) const;

  Host& host_;
  const bool checkpointing_;
  std::set<uint64_t> changedPages_;
};

}  // namespace ptxplus
