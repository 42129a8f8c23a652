// The files of a trace. A write that fails ends the run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ptxplus {

class TraceFile {
 public:
  explicit TraceFile(std::string path);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  const std::string path;

  void append(std::string_view text);
  void flush();
  void writeAt(uint64_t offset, std::string_view bytes);
  std::string readAt(uint64_t offset, size_t size);

 private:
  [[noreturn]] void failed() const;

  int descriptor_;
  uint64_t size_ = 0;
  std::string buffer_;
};

// A text whose start is in a Spill.
struct SpilledText {
  struct Piece {
    uint32_t page;
    uint32_t size;
  };
  std::vector<Piece> pieces;
  std::string tail;
};

// A nameless file of pages, which are used again once they have been read.
class Spill {
 public:
  explicit Spill(const std::string& directory);

  // Moves the tail's whole pages out of memory.
  void trim(SpilledText& text) {
    while (text.tail.size() >= kPageBytes) storePage(text);
  }
  // Moves all of it.
  void evict(SpilledText& text);
  void moveTo(SpilledText& text, TraceFile& out);

 private:
  static constexpr size_t kPageBytes = 4096;
  void storePage(SpilledText& text);

  TraceFile file_;
  std::vector<uint32_t> freePages_;
  uint32_t pages_ = 0;
};

}  // namespace ptxplus
