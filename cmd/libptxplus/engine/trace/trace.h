// Writes the traces that Accel-Sim's trace-driven simulator reads, in the format of its tracer's version 5.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/trace/trace_file.h"
#include "engine/trace/trace_line.h"
#include "machine/block.h"

namespace ptxplus {

// kernelslist.g. It is kept up to date, and names only traces that are whole.
class TraceList {
 public:
  explicit TraceList(std::string directory);

  const std::string directory;

  void addCopy(Range range);
  // Keeps a place for a kernel, since the list is in the order in which kernels start.
  uint64_t reserve();
  // An empty line gives the place up.
  void fill(uint64_t place, std::string line);

 private:
  struct Place {
    std::string copies;
    std::optional<std::string> line;
  };

  TraceFile file_;
  // Accel-Sim stops at a copy that no kernel follows, so these wait for the next one.
  std::string copies_;
  std::deque<Place> waiting_;
  uint64_t written_ = 0;
};

// kernel-N.traceg. Warps run interleaved, but the file lists them one by one, so their lines wait on disk.
class KernelTrace : public Observer {
 public:
  KernelTrace(TraceList& list, const Grid& grid);
  ~KernelTrace() override;

  void issued(const Warp& warp, const Issue& issue) override;
  void finished(const Block& block) override;
  // Gives the file its name, and enters it in the list.
  void complete();

 private:
  struct WarpLines {
    uint64_t count = 0;
    int64_t committedGroups = 0;
    SpilledText text;
  };
  struct BlockLines {
    Dim3 index;
    std::vector<WarpLines> warps;
    bool finished = false;
  };
  BlockLines& linesOf(const Block& block);
  void write(BlockLines& block);

  TraceList& list_;
  const uint64_t place_;
  const std::string name_;
  TraceFile file_;
  Spill spill_;
  std::map<uint64_t, BlockLines> blocks_;
  uint64_t writtenBlocks_ = 0;
  bool complete_ = false;
};

}  // namespace ptxplus
