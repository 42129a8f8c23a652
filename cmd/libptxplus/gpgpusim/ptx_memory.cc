#include "gpgpusim/ptx_memory.h"

#include <array>
#include <cinttypes>

namespace ptxplus {

bool HostMemory::isMapped(uint64_t address, size_t bytes) const { return host_.mapping(address).holds(address, bytes); }

void* HostMemory::locate(uint64_t address, size_t bytes) const {
  if (!isMapped(address, bytes)) {
    std::ostringstream message;
    message << "a kernel accessed the illegal address 0x" << std::hex << address
            << "; -ptx keeps only a pointer's low 32 bits, and without it the message names the instruction";
    fail(message.str());
  }
  return reinterpret_cast<void*>(address);
}

void HostMemory::write(mem_addr_t address, size_t bytes, const void* data, ptx_thread_info*, const ptx_instruction*) {
  memcpy(locate(address, bytes), data, bytes);
  if (checkpointing_) changedPages_.insert(address / kPageBytes);
}

void HostMemory::read(mem_addr_t address, size_t bytes, void* data) const {
  memcpy(data, locate(address, bytes), bytes);
}

void HostMemory::print(const char* format, FILE* file) const {
  for (const uint64_t page : changedPages_) {
    fprintf(file, "global %08" PRIx64 ":\n", page);
    for (uint64_t address = page * kPageBytes; address < (page + 1) * kPageBytes; address += sizeof(uint32_t)) {
      std::array<uint8_t, sizeof(uint32_t)> bytes{};
      for (size_t i = 0; i < bytes.size() && isMapped(address + i, 1); i++) read(address + i, 1, &bytes[i]);
      uint32_t word = 0;
      memcpy(&word, bytes.data(), sizeof word);
      fprintf(file, format, word);
      fputs(" \n", file);
    }
  }
  if (fflush(file) != 0 || ferror(file) != 0) fail(std::string("cannot write a checkpoint: ") + strerror(errno));
}

void HostMemory::write_only(mem_addr_t offset, mem_addr_t page, size_t bytes, const void* data) {
  const uint64_t address = page * kPageBytes + offset;
  for (size_t i = 0; i < bytes && isMapped(address + i, 1); i++) {
    write(address + i, 1, static_cast<const uint8_t*>(data) + i, nullptr, nullptr);
  }
}

}  // namespace ptxplus
