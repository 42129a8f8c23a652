#include "wire/connection.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <mutex>

#include "device.h"

namespace ptxplus {
namespace {

// Read as the library loads, since a program may clear its environment.
const char* const workspace = getenv("PTXPLUS_WORKSPACE");

// Recursive, because a crash is reported from wherever it happens.
std::recursive_mutex* connectionMutex = new std::recursive_mutex;
int connection = -1;

// Not _exit, which is ours, and may run kernels.
[[noreturn]] void endProcess(int status) {
  while (true) syscall(SYS_exit_group, status);
}

[[noreturn]] void lost(const char* reason) {
  dprintf(STDERR_FILENO, "%s: cannot reach `cuobjdump_to_ptxplus run`: %s\n", program_invocation_short_name, reason);
  endProcess(1);
}

// `run` waits until every connection has closed, and a child makes its own.
void forgetInChild() {
  if (connection >= 0) close(connection);
  connection = -1;
  connectionMutex = new std::recursive_mutex;
}

void connectOnce() {
  if (connection >= 0) return;
  if (workspace == nullptr) lost("PTXPLUS_WORKSPACE was removed from the environment");
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, forgetInChild);
  // A socket's address is too short for some paths, so it goes through a descriptor of the directory.
  const int directory = open(workspace, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) lost("it has ended");
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", directory);
  const int first = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // It must not take the place of a standard stream that the program has closed.
  connection = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(first);
  while (connect(connection, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    if (errno != EINTR) lost(strerror(errno));
  }
  close(directory);
}

void sendAll(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) lost(strerror(errno));
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

std::string receive(size_t size) {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t received = recv(connection, bytes.data() + done, size - done, 0);
    if (received == 0) lost("it has ended");
    if (received < 0 && errno != EINTR) lost(strerror(errno));
    if (received > 0) done += received;
  }
  return bytes;
}

// The path of the executable or library that holds an address, or else a description.
std::string originOf(const void* address) {
  Dl_info info;
  link_map* file = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) == 0) {
    return std::string("a module that ") + program_invocation_short_name + " loads";
  }
  char path[PATH_MAX];
  return realpath(*file->l_name != '\0' ? file->l_name : "/proc/self/exe", path) != nullptr ? path : info.dli_fname;
}

}  // namespace

void sendMessage(std::string_view name, const std::string& body) {
  const std::lock_guard lock(*connectionMutex);
  connectOnce();
  sendAll(std::string(name) + ' ' + std::to_string(body.size()) + '\n' + body);
}

std::string exchangeMessages(std::string_view name, const std::string& body) {
  std::unique_lock lock(*connectionMutex);
  sendMessage(name, body);
  std::string header;
  while (header.empty() || header.back() != '\n') header += receive(1);
  const size_t space = header.find(' ');
  std::string answer = receive(std::stoull(header.substr(space)));
  lock.unlock();
  if (header.substr(0, space) == wire::Stop::kName) leave(1);
  return answer;
}

wire::Image imageAt(const void* image, size_t bytes) {
  const auto* start = static_cast<const uint8_t*>(image);
  return {originOf(image), {start, start + bytes}};
}

void leave(int status) {
  std::cout.flush();
  fflush(nullptr);
  endProcess(status);
}

wire::Linked linkImages(std::vector<wire::LinkInput> inputs) {
  return ask<wire::Linked>(wire::LinkImages{std::move(inputs)});
}

int compilersRelease() { return ask<wire::Release>(wire::AskRelease{}).number; }

void reportNotice(const std::string& text) { ask(wire::Notice{text}); }

void reportRejectedLaunch(const std::string& kernel, const std::string& error) {
  tell(wire::LaunchRejected{kernel, error});
}

void reportFailure(const std::string& message) { ask(wire::Failure{message, false}); }

void fail(const std::string& message) {
  reportFailure(message);
  leave(1);
}

}  // namespace ptxplus
