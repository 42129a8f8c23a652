#include "gpgpusim/ptx_module.h"

#include "gpgpusim/simulator.h"
#include "linkage/confine.h"

namespace ptxplus {
namespace {

symbol_table* parse(const std::vector<std::string>& paths) {
  constexpr const char* kUnreadable = "the simulator cannot read the program's PTX; leave out -ptx";
  explainStops(kUnreadable);
  // Modules may use the same names, so each starts a table of its own.
  context().g_global_allfiles_symbol_table = nullptr;
  symbol_table* symbols = nullptr;
  for (const std::string& path : paths) {
    symbols = context().gpgpu_ptx_sim_load_ptx_from_filename(path.c_str());
    // It would go on with the part that it could read.
    if (context().ptx_parser->g_error_detected != 0) failWithLog(kUnreadable);
  }
  explainStops("the simulator stopped, perhaps at PTX that it cannot execute; try without -ptx");
  return symbols;
}

// Says why the simulator would stop in a kernel, or gives "".
std::string refusalOf(const function_info& kernel) {
  for (const ptx_instruction* instruction : kernel.m_instructions) {
    const int opcode = instruction->get_opcode();
    if (opcode == TEX_OP || opcode == SULD_OP || opcode == SUST_OP) {
      return "the simulator's PTX has no texture or surface objects; leave out -ptx";
    }
    if (opcode == CALL_OP && instruction->func_addr().name().find("LaunchDevice") != std::string::npos) {
      return "launches from the device are not supported; launch from the host";
    }
  }
  return "";
}

}  // namespace

PtxModule::PtxModule(wire::Module table, Host& host)
    : program_(std::move(table), host), symbols_(parse(program_.table.ptxFiles)) {
  variables = program_.variables;
  std::vector<symbol_table*> scopes{symbols_};
  for (const auto& [name, scope] : symbols_->m_function_symtab_lookup) scopes.push_back(scope);
  for (const symbol_table* scope : scopes) {
    for (symbol* variable : scope->m_globals) place(*variable, host);
    for (symbol* variable : scope->m_consts) place(*variable, host);
  }
  placeDynamicSharedMemory();
}

// Moves a variable into memory that the runtime can reach. The machine code has most of them there already.
void PtxModule::place(symbol& variable, Host& host) {
  const auto known = variables.find(variable.name());
  if (known != variables.end()) {
    variable.set_address(known->second.start);
    return;
  }
  const uint64_t address = host.allocateStatic(std::max(variable.get_size_in_bytes(), 1U));
  variable.set_address(address);
  size_t bits = 0;
  int basicType = 0;
  variable.type()->get_key().type_decode(bits, basicType);
  size_t offset = 0;
  for (const operand_info& element : variable.get_initializer()) {
    if (offset >= variable.get_size_in_bytes()) break;
    const ptx_reg_t value = element.get_literal_value();
    memcpy(reinterpret_cast<char*>(address + offset), &value, bits / 8);
    offset += bits / 8;
  }
}

// The simulator would lay `extern __shared__` arrays over the kernels' own.
void PtxModule::placeDynamicSharedMemory() {
  constexpr uint32_t kBankRowBytes = 128;
  uint32_t end = symbols_->m_shared_next;
  for (const auto& [name, scope] : symbols_->m_function_symtab_lookup) end = std::max(end, scope->m_shared_next);
  for (const auto& [name, variable] : symbols_->m_symbols) {
    if (variable->is_shared() && variable->get_size_in_bytes() == 0) {
      variable->set_address((end + kBankRowBytes - 1) / kBankRowBytes * kBankRowBytes);
    }
  }
}

const Kernel* PtxModule::kernel(const std::string& name) {
  const auto known = kernels_.find(name);
  if (known != kernels_.end()) return &known->second;
  const Kernel* machineCode = program_.kernel(name);
  if (machineCode == nullptr) return nullptr;
  PtxKernel& kernel = kernels_[name];
  static_cast<Kernel&>(kernel) = *machineCode;
  const auto entry = symbols_->m_function_info_lookup.find(name);
  if (entry == symbols_->m_function_info_lookup.end()) {
    kernel.refusal = "the program has no PTX for it; leave out -ptx";
    return &kernel;
  }
  kernel.refusal = refusalOf(*entry->second);
  kernel.entry = entry->second;
  kernel.entry->do_pdom();
  kernel.entry->set_pdom();
  return &kernel;
}

}  // namespace ptxplus
