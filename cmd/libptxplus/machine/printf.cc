#include "machine/printf.h"

#include <array>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace ptxplus {
namespace {

bool isOneOf(char c, std::string_view choices) { return choices.find(c) != std::string_view::npos; }

// As in CUDA, the host's own printf does the formatting.
template <typename Value>
std::string hostFormat(const std::string& specifier, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specifier.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specifier.c_str(), value);
  return text;
}

class Formatter {
 public:
  Formatter(const ReadByte& read, const std::string& format, uint64_t arguments)
      : read_(read), rest_(format), next_(arguments) {}

  Formatted run() {
    while (!rest_.empty()) result_.text += rest_.front() == '%' ? conversion() : std::string(1, take());
    return result_;
  }

 private:
  char peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  char take() {
    const char c = peek();
    if (!rest_.empty()) rest_.remove_prefix(1);
    return c;
  }

  // Each argument is aligned to its size.
  template <typename Value>
  Value argument() {
    Value value;
    next_ = (next_ + sizeof value - 1) / sizeof value * sizeof value;
    std::array<uint8_t, sizeof value> bytes{};
    for (uint8_t& byte : bytes) byte = read_(next_++);
    std::memcpy(&value, bytes.data(), sizeof value);
    result_.arguments++;
    return value;
  }

  // A width or a precision.
  std::string count() {
    if (peek() == '*') {
      take();
      return std::to_string(argument<int>());
    }
    std::string digits;
    while (isOneOf(peek(), "0123456789")) digits += take();
    return digits;
  }

  std::string conversion() {
    const std::string_view start = rest_;
    std::string specifier(1, take());
    while (isOneOf(peek(), "-+ #0")) specifier += take();
    specifier += count();
    size_t precision = SIZE_MAX;
    if (peek() == '.') {
      take();
      const std::string digits = count();
      // A negative precision counts as none.
      if (digits.empty() || digits.front() != '-') {
        specifier += "." + digits;
        precision = std::strtoull(digits.c_str(), nullptr, 10);
      }
    }
    std::string size;
    while (isOneOf(peek(), "hlzjt")) size += take();
    const char kind = take();
    if (kind == '%') return "%";
    if (isOneOf(kind, "aAeEfFgG")) return hostFormat(specifier + kind, argument<double>());
    if (kind == 'c') return hostFormat(specifier + kind, argument<int>());
    if (kind == 'p') return hostFormat(specifier + kind, argument<void*>());
    if (kind == 's') return string(specifier, precision);
    // CUDA prints an unknown conversion as it stands.
    if (!isOneOf(kind, "diouxX")) return std::string(start.substr(0, start.size() - rest_.size()));
    if (size.empty() || size.front() == 'h') return hostFormat(specifier + size.substr(0, 2) + kind, argument<int>());
    return hostFormat(specifier + "ll" + kind, argument<long long>());
  }

  std::string string(const std::string& specifier, size_t precision) {
    const auto address = argument<uint64_t>();
    const std::string text = address == 0 ? "(null)" : readString(read_, address, precision);
    return hostFormat(specifier + 's', text.c_str());
  }

  const ReadByte& read_;
  std::string_view rest_;
  uint64_t next_;
  Formatted result_;
};

}  // namespace

std::string readString(const ReadByte& read, uint64_t address, size_t limit) {
  std::string text;
  while (text.size() < limit) {
    const auto c = static_cast<char>(read(address + text.size()));
    if (c == '\0') break;
    text += c;
  }
  return text;
}

Formatted formatMessage(const ReadByte& read, uint64_t format, uint64_t arguments) {
  const std::string text = readString(read, format);
  return Formatter(read, text, arguments).run();
}

}  // namespace ptxplus
