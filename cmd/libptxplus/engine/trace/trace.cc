#include "engine/trace/trace.h"

#include <filesystem>
#include <iomanip>
#include <sstream>
#include <utility>

namespace ptxplus {
namespace {

constexpr const char* kUnfinishedSuffix = ".unfinished";

std::string address(uint64_t value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << "0x" << std::hex << std::setfill('0') << std::setw(16) << value;
  return text.str();
}

std::string commas(Dim3 value) {
  return std::to_string(value.x) + ',' + std::to_string(value.y) + ',' + std::to_string(value.z);
}

std::string header(const Grid& grid) {
  const Launch& launch = grid.launch;
  const std::vector<std::pair<std::string, std::string>> fields = {
      {"kernel name", grid.kernel.name},
      {"kernel id", std::to_string(launch.id)},
      {"grid dim", '(' + commas(launch.grid) + ')'},
      {"block dim", '(' + commas(launch.block) + ')'},
      {"shmem", std::to_string(grid.kernel.sharedBytes + launch.dynamicSharedBytes)},
      {"nregs", std::to_string(grid.kernel.registers)},
      {"binary version", std::to_string(grid.kernel.traceVersion)},
      {"cuda stream id", std::to_string(launch.stream)},
      {"shmem base_addr", address(kTraceSharedBase)},
      {"local mem base_addr", address(kTraceLocalBase)},
      {"nvbit version", "none"},
      {"accelsim tracer version", "5"},
      {"enable lineinfo", "0"},
  };
  std::string text;
  for (const auto& [name, value] : fields) text.append("-").append(name).append(" = ").append(value).append("\n");
  // The reader takes the first line with a # for the end of the header.
  return text + "\n#traces format = PC mask destinations opcode sources width [addresses] immediate\n\n";
}

}  // namespace

TraceList::TraceList(std::string directory)
    : directory(std::move(directory)), file_(this->directory + "/kernelslist.g") {}

void TraceList::addCopy(Range range) {
  copies_ += "MemcpyHtoD," + address(range.start) + ',' + std::to_string(range.size) + '\n';
}

uint64_t TraceList::reserve() {
  waiting_.push_back({std::exchange(copies_, ""), std::nullopt});
  return written_ + waiting_.size() - 1;
}

void TraceList::fill(uint64_t place, std::string line) {
  waiting_.at(place - written_).line = std::move(line);
  for (; !waiting_.empty() && waiting_.front().line; written_++) {
    const Place& first = waiting_.front();
    if (!first.line->empty()) file_.append(first.copies + *first.line);
    waiting_.pop_front();
  }
  file_.flush();
}

KernelTrace::KernelTrace(TraceList& list, const Grid& grid)
    : list_(list),
      place_(list.reserve()),
      name_("kernel-" + std::to_string(grid.launch.id) + ".traceg"),
      file_(list.directory + '/' + name_ + kUnfinishedSuffix),
      spill_(list.directory) {
  file_.append(header(grid));
}

KernelTrace::~KernelTrace() {
  if (complete_) return;
  std::error_code ignored;
  std::filesystem::remove(file_.path, ignored);
  list_.fill(place_, "");
}

KernelTrace::BlockLines& KernelTrace::linesOf(const Block& block) {
  BlockLines& lines = blocks_[block.number];
  lines.index = block.index;
  lines.warps.resize(block.warps.size());
  return lines;
}

void KernelTrace::issued(const Warp& warp, const Issue& issue) {
  WarpLines& lines = linesOf(warp.block).warps[warp.number];
  lines.count++;
  appendTraceLine(lines.text.tail, issue, lines.committedGroups);
  spill_.trim(lines.text);
}

void KernelTrace::finished(const Block& block) {
  BlockLines& lines = linesOf(block);
  lines.finished = true;
  // One slow block can keep any number of later ones waiting.
  if (block.number != writtenBlocks_) {
    for (WarpLines& warp : lines.warps) spill_.evict(warp.text);
  }
  while (!blocks_.empty() && blocks_.begin()->first == writtenBlocks_ && blocks_.begin()->second.finished) {
    write(blocks_.begin()->second);
    blocks_.erase(writtenBlocks_++);
  }
}

void KernelTrace::write(BlockLines& block) {
  file_.append("\n#BEGIN_TB\n\nthread block = " + commas(block.index) + '\n');
  for (size_t i = 0; i < block.warps.size(); i++) {
    file_.append("\nwarp = " + std::to_string(i) + "\ninsts = " + std::to_string(block.warps[i].count) + '\n');
    spill_.moveTo(block.warps[i].text, file_);
  }
  file_.append("\n#END_TB\n");
}

void KernelTrace::complete() {
  if (!blocks_.empty()) fail(file_.path + ": a block did not finish");
  file_.flush();
  std::filesystem::rename(file_.path, list_.directory + '/' + name_);
  list_.fill(place_, name_ + '\n');
  complete_ = true;
}

}  // namespace ptxplus
