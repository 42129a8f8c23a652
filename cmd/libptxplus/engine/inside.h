// The boundary between the program and the engine.
#pragma once

#include <cfenv>
#include <clocale>
#include <csignal>
#include <exception>

#include "device.h"

namespace ptxplus {

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

// From now on, a crash of a thread that is inside the engine is reported as one of the culprit, whose name must last.
void watchForCrashes(const char* culprit);

// While it lives, the thread has the default rounding mode and locale, whatever the program has chosen.
class Inside {
 public:
  Inside();
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside();

 private:
  fenv_t environment_;
  locale_t locale_;
};

// Does the work of a call from the runtime. An exception ends the run.
template <typename Work>
auto inside(Work work) {
  const Inside scope;
  try {
    return work();
  } catch (const std::bad_alloc&) {
    fail("the simulation ran out of memory");
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

}  // namespace ptxplus
