// A module's PTX, as the simulator's own parser reads it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "device.h"
#include "machine/program.h"

class function_info;
class symbol;
class symbol_table;

namespace ptxplus {

// Its resources and parameters are those of the machine code, so that both modes have the same occupancy.
struct PtxKernel : Kernel {
  function_info* entry = nullptr;
};

class PtxModule : public Module {
 public:
  // It has the PTX of several source files if they were linked.
  PtxModule(wire::Module table, Host& host);

  const Kernel* kernel(const std::string& name) override;
  void reset() override { program_.reset(); }

 private:
  void place(symbol& variable, Host& host);
  void placeDynamicSharedMemory();

  Program program_;
  symbol_table* symbols_ = nullptr;
  std::map<std::string, PtxKernel> kernels_;
};

}  // namespace ptxplus
