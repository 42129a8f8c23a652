// The process's connection to `run`, through a socket in its workspace. Any thread may use it.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "wire/archive.h"

namespace ptxplus {

void sendMessage(std::string_view name, const std::string& body);
std::string exchangeMessages(std::string_view name, const std::string& body);

template <class Message>
void tell(Message message) {
  sendMessage(Message::kName, wire::encode(std::move(message)));
}

// Waits for the answer. If `run` has none, it reports why, and the process ends here.
template <class Answer = wire::Done, class Question>
Answer ask(Question question) {
  return wire::decode<Answer>(exchangeMessages(Question::kName, wire::encode(std::move(question))));
}

// Copies device code, with the name of the file that it lies in.
wire::Image imageAt(const void* image, size_t bytes);

// Ends the process without running its exit handlers, which might call CUDA, but with its output written.
[[noreturn]] void leave(int status);

}  // namespace ptxplus
