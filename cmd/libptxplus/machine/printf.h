// printf in a kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace ptxplus {

// Reads from a generic address as the calling thread would, and faults as it would.
using ReadByte = std::function<uint8_t(uint64_t address)>;

struct Formatted {
  std::string text;
  int arguments = 0;
};

std::string readString(const ReadByte& read, uint64_t address, size_t limit = SIZE_MAX);
Formatted formatMessage(const ReadByte& read, uint64_t format, uint64_t arguments);

}  // namespace ptxplus
