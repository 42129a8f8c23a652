#include "runtime/harness.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

Ending inChild(const std::function<void()>& body) {
  std::FILE* errors = std::tmpfile();
  std::fflush(nullptr);
  if (fork() == 0) {
    dup2(fileno(errors), STDERR_FILENO);
    body();
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  TRUE(WIFEXITED(status));
  std::rewind(errors);
  std::string text(1 << 16, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), errors));
  std::fclose(errors);
  return {WEXITSTATUS(status), text};
}

int* deviceInts(size_t count) {
  int* pointer = nullptr;
  OK(cudaMalloc(out(&pointer), count * sizeof(int)));
  return pointer;
}

int* pinnedInts(size_t count) {
  int* pointer = nullptr;
  OK(cudaMallocHost(out(&pointer), count * sizeof(int)));
  return pointer;
}

int* managedInts(size_t count) {
  int* pointer = nullptr;
  OK(cudaMallocManaged(out(&pointer), count * sizeof(int)));
  return pointer;
}

cudaStream_t newStream(unsigned flags) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t newEvent() {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreate(&event));
  return event;
}

Ints fetch(const int* pointer, size_t count) {
  Ints values(count);
  OK(cudaMemcpy(values.data(), pointer, count * sizeof(int), cudaMemcpyDeviceToHost));
  return values;
}

int fetch(const int* pointer) { return fetch(pointer, 1)[0]; }

cudaError_t runAction(fake::Action action) {
  fake::Action* pointer = &action;
  void* arguments[] = {&pointer};
  OK(cudaLaunchKernel(&fake::act, 1, 1, arguments, 0, nullptr));
  return cudaDeviceSynchronize();
}

cudaError_t append(int* pointer, int digit, cudaStream_t stream, unsigned blocks) {
  void* arguments[] = {&pointer, &digit};
  return cudaLaunchKernel(&fake::append, blocks, 1, arguments, 0, stream);
}
