#include "linkage/confine.h"

#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <streambuf>
#include <string_view>

#include "linkage/redirect.h"
#include "wire/connection.h"

namespace ptxplus {
namespace {

FILE* logFile = nullptr;
const char* stopCause = "the simulator stopped";

ssize_t sendLog(void*, const char* text, size_t size) {
  tell(wire::Log{{text, text + size}});
  return static_cast<ssize_t>(size);
}

class LogBuffer : public std::streambuf {
  int overflow(int c) override { return c == EOF ? 0 : fputc(c, logFile); }
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    return static_cast<std::streamsize>(fwrite(text, 1, size, logFile));
  }
};

int logVprintf(const char* format, va_list arguments) { return vfprintf(logFile, format, arguments); }

int logPrintf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = vfprintf(logFile, format, arguments);
  va_end(arguments);
  return count;
}

// What printf becomes under _FORTIFY_SOURCE.
int logPrintfChecked(int, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = vfprintf(logFile, format, arguments);
  va_end(arguments);
  return count;
}

int logPuts(const char* text) { return fprintf(logFile, "%s\n", text); }
int logPutchar(int c) { return fputc(c, logFile); }

// The simulator flushes after most lines. The log is flushed whenever a call into the engine ends.
int flushOthers(FILE* file) { return file == logFile ? 0 : fflush(file); }

// The simulator exits with 0 on some errors.
void giveUp() { failWithLog(stopCause); }

void failAssertion(const char* condition, const char* file, unsigned line, const char*) {
  fprintf(logFile, "%s:%u: assertion `%s' failed\n", file, line, condition);
  giveUp();
}

// The same generator as rand's, so that the simulator's choices are those that it makes alone.
std::array<int32_t, 32> randomState;
random_data randomData;

void seedRandom(unsigned seed) {
  initstate_r(seed, reinterpret_cast<char*>(randomState.data()), sizeof randomState, &randomData);
}

int nextRandom() {
  int32_t value = 0;
  random_r(&randomData, &value);
  return value;
}

// Kernels may still run while the program exits.
int neverDestroy(void (*)(void*), void*, void*) { return 0; }

char* keepLocale(int category, const char*) { return setlocale(category, nullptr); }

char* filterEnvironment(const char* name) {
  // These would choose another mode or other code than `run` has.
  for (const std::string_view hidden : {"PTX_SIM_MODE_FUNC", "PTX_SIM_USE_PTX_FILE", "PTX_SIM_KERNELFILE"}) {
    if (hidden == name) return nullptr;
  }
  return getenv(name);
}

// Accel-Sim's scripts report a crash unless the log ends with the simulator's usual words.
void closeLog() {
  logPuts("GPGPU-Sim: *** exit detected ***");
  flushLog();
}

template <typename Target>
void replace(const char* name, Target* replacement) {
  redirectIfUsed(name, reinterpret_cast<void*>(replacement));
}

}  // namespace

void confineSimulator() {
  logFile = fopencookie(nullptr, "w", {nullptr, sendLog, nullptr, nullptr});
  auto* stream = new std::ostream(new LogBuffer);
  stream->imbue(std::locale::classic());
  for (const char* name : {"stdout", "stderr"}) replace(name, &logFile);
  for (const char* name : {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"}) replace(name, stream);
  replace("printf", logPrintf);
  replace("vprintf", logVprintf);
  replace("__printf_chk", logPrintfChecked);
  replace("puts", logPuts);
  replace("putchar", logPutchar);
  replace("fflush", flushOthers);

  replace("exit", giveUp);
  replace("abort", giveUp);
  replace("__assert_fail", failAssertion);
  replace("__cxa_atexit", neverDestroy);

  seedRandom(1);
  replace("srand", seedRandom);
  replace("rand", nextRandom);
  replace("setlocale", keepLocale);
  replace("getenv", filterEnvironment);

  // The runtime's own handler comes later, so it finishes its queue before this one runs.
  static const pid_t owner = getpid();
  const auto atExit = [](int, void*) {
    if (getpid() == owner) closeLog();
  };
  on_exit(atExit, nullptr);
}

void explainStops(const char* cause) { stopCause = cause; }

void flushLog() {
  if (logFile != nullptr) fflush(logFile);
}

void cutShort() {
  logPuts("GPGPU-Sim: ** break due to reaching the maximum cycles (or instructions) **");
  closeLog();
  ask(wire::LimitReached{});
  leave(0);
}

void failWithLog(const std::string& message) {
  flushLog();
  ask(wire::Failure{message, logFile != nullptr});
  leave(1);
}

}  // namespace ptxplus
