// A module, loaded: its data is in device memory, and `run` is asked for its functions when they are first needed.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "device.h"
#include "machine/code.h"

namespace ptxplus {

class Program;

constexpr unsigned kConstantBanks = 32;
constexpr uint32_t kConstantBankBytes = 1 << 16;
constexpr uint64_t kWindowBytes = 1 << 24;

// A device address is the host's.
inline uint8_t* bytesAt(uint64_t address) {
  return reinterpret_cast<uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

class ProgramKernel : public Kernel {
 public:
  ProgramKernel(const Program& program, wire::Kernel declared);

  // The function whose addresses hold one. It may have no slots. Any thread may call this.
  const Function& functionAt(uint32_t address) const;

  const Program& program;
  // Bank 0 is the launch's own.
  std::array<Range, kConstantBanks> bankRanges{};

 private:
  mutable std::mutex mutex_;
  // By where their addresses end.
  mutable std::map<uint64_t, Function> functions_;
};

class Program : public Module {
 public:
  Program(wire::Module declared, Host& host);

  const Kernel* kernel(const std::string& name) override;
  void reset() override;

  // The generic addresses of local memory.
  Range localWindow() const { return {table.localWindow, kWindowBytes}; }

  const wire::Module table;
  std::vector<Range> sections;

 private:
  void fillSections() const;

  std::map<std::string, ProgramKernel> kernels_;
};

}  // namespace ptxplus
