#include "machine/program.h"

#include <algorithm>
#include <cstring>

#include "wire/connection.h"

namespace ptxplus {

ProgramKernel::ProgramKernel(const Program& program, wire::Kernel declared) : program(program) {
  static_cast<wire::Kernel&>(*this) = std::move(declared);
  for (const wire::Bank& bank : banks) bankRanges[bank.number] = program.sections[bank.section];
}

const Function& ProgramKernel::functionAt(uint32_t address) const {
  const std::lock_guard lock(mutex_);
  const auto known = functions_.upper_bound(address);
  if (known != functions_.end() && known->second.table.address <= address) return known->second;
  auto decoded = ask<wire::Function>(wire::DecodeFunction{id, address});
  const uint64_t end = decoded.end;
  const unsigned number = functions_.size();
  return functions_.try_emplace(end, std::move(decoded), number).first->second;
}

Program::Program(wire::Module declared, Host& host) : table(std::move(declared)) {
  for (const wire::Section& section : table.sections) {
    sections.push_back({host.allocateStatic(std::max<uint64_t>(section.size, 1)), section.size});
  }
  for (const wire::Variable& variable : table.variables) {
    variables[variable.name] = {sections[variable.section].start + variable.offset, variable.size};
  }
  fillSections();
}

void Program::fillSections() const {
  for (size_t i = 0; i < sections.size(); i++) {
    for (const wire::Piece& piece : table.sections[i].pieces) {
      uint8_t* place = bytesAt(sections[i].start + piece.offset);
      if (piece.bytes.empty()) {
        const uint64_t pointer = sections[piece.target].start + piece.targetOffset;
        std::memcpy(place, &pointer, sizeof pointer);
      } else {
        std::copy(piece.bytes.begin(), piece.bytes.end(), place);
      }
    }
  }
}

void Program::reset() {
  for (const Range section : sections) std::memset(bytesAt(section.start), 0, section.size);
  fillSections();
}

const Kernel* Program::kernel(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second;
  auto declared = ask<wire::Kernel>(wire::FindKernel{table.id, name});
  return declared.id != 0 ? &kernels_.try_emplace(name, *this, std::move(declared)).first->second : nullptr;
}

}  // namespace ptxplus
