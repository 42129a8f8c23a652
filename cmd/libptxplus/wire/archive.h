// The encoding of messages, which the Go package wire describes. The host is little-endian.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "wire/messages.h"

namespace ptxplus::wire {

template <class Value>
constexpr bool kIsNumber = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;

// Visits the numbers of a message in order. Transfer moves their bytes in one direction or the other.
template <class Transfer>
class Archive {
 public:
  explicit Archive(Transfer transfer) : transfer_(transfer) {}

  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

 private:
  template <class Value>
  void visit(Value& value) {
    if constexpr (kIsNumber<Value>) {
      transfer_(&value, sizeof value);
    } else {
      value.fields(*this);
    }
  }

  template <class Element, size_t kCount>
  void visit(std::array<Element, kCount>& elements) {
    visitElements(elements);
  }

  template <class Element>
  void visit(std::vector<Element>& elements) {
    visitSequence(elements);
  }

  void visit(std::string& text) { visitSequence(text); }

  template <class Sequence>
  void visitSequence(Sequence& elements) {
    auto count = static_cast<uint32_t>(elements.size());
    visit(count);
    if (count != elements.size()) elements.resize(count);
    visitElements(elements);
  }

  template <class Sequence>
  void visitElements(Sequence& elements) {
    using Element = typename Sequence::value_type;
    if constexpr (kIsNumber<Element>) {
      if (!elements.empty()) transfer_(elements.data(), elements.size() * sizeof(Element));
    } else {
      for (Element& element : elements) visit(element);
    }
  }

  Transfer transfer_;
};

template <class Message>
std::string encode(Message message) {
  std::string body;
  Archive([&body](const void* bytes, size_t count) { body.append(static_cast<const char*>(bytes), count); })(message);
  return body;
}

template <class Message>
Message decode(std::string_view body) {
  Message message;
  Archive([&body](void* bytes, size_t count) {
    if (count > body.size()) throw std::runtime_error("a message of `run` is cut short");
    std::memcpy(bytes, body.data(), count);
    body.remove_prefix(count);
  })(message);
  return message;
}

}  // namespace ptxplus::wire
