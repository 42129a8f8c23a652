#include "engine/trace/trace_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "device.h"

namespace ptxplus {

TraceFile::TraceFile(std::string path)
    : path(std::move(path)), descriptor_(open(this->path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) failed();
}

TraceFile::~TraceFile() {
  // A network file system may report a full disk only now.
  if (close(descriptor_) != 0) failed();
}

void TraceFile::failed() const { fail(path + ": cannot write: " + strerror(errno)); }

void TraceFile::append(std::string_view text) {
  constexpr size_t kBufferBytes = 1 << 16;
  buffer_ += text;
  if (buffer_.size() >= kBufferBytes) flush();
}

void TraceFile::flush() {
  writeAt(size_, buffer_);
  size_ += buffer_.size();
  buffer_.clear();
}

void TraceFile::writeAt(uint64_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) failed();
    if (written > 0) done += written;
  }
}

std::string TraceFile::readAt(uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  if (pread(descriptor_, bytes.data(), size, static_cast<off_t>(offset)) != static_cast<ssize_t>(size)) {
    fail(path + ": cannot read back what was written");
  }
  return bytes;
}

Spill::Spill(const std::string& directory) : file_(directory + "/waiting-lines.unfinished") {
  unlink(file_.path.c_str());
}

void Spill::storePage(SpilledText& text) {
  if (freePages_.empty()) freePages_.push_back(pages_++);
  const uint32_t page = freePages_.back();
  freePages_.pop_back();
  const std::string_view bytes = std::string_view(text.tail).substr(0, kPageBytes);
  file_.writeAt(uint64_t{page} * kPageBytes, bytes);
  text.pieces.push_back({page, static_cast<uint32_t>(bytes.size())});
  text.tail.erase(0, bytes.size());
}

void Spill::evict(SpilledText& text) {
  while (!text.tail.empty()) storePage(text);
  text.tail.shrink_to_fit();
}

void Spill::moveTo(SpilledText& text, TraceFile& out) {
  for (const SpilledText::Piece& piece : text.pieces) {
    out.append(file_.readAt(uint64_t{piece.page} * kPageBytes, piece.size));
    freePages_.push_back(piece.page);
  }
  out.append(text.tail);
  text = {};
}

}  // namespace ptxplus
