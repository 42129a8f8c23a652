#include "engine/inside.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <string>

#include "linkage/confine.h"
#include "linkage/names.h"

namespace ptxplus {
namespace {

thread_local int depth = 0;
const char* crashing = nullptr;
std::array<struct sigaction, NSIG> programsActions;

// Gives the signal the treatment that it would have had without us.
void passOn(int number, siginfo_t* info, void* context) {
  const struct sigaction& action = programsActions[number];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || (action.sa_flags & SA_RESETHAND) != 0) {
    sigaction(number, &action, nullptr);
    // A faulting instruction raises it again by itself.
    if (info->si_code <= 0) raise(number);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
}

// The innermost function on the stack that is the simulator's, as a phrase.
std::string crashSite() {
  std::array<void*, 32> stack{};
  const int frames = backtrace(stack.data(), stack.size());
  for (int i = 0; i < frames; i++) {
    Dl_info info;
    if (dladdr(stack[i], &info) != 0 && info.dli_sname != nullptr && strstr(info.dli_fname, "/simulator.so")) {
      return " under " + demangle(info.dli_sname);
    }
  }
  return "";
}

void onCrash(int number, siginfo_t* info, void* context) {
  const bool sentByAnother = info->si_code <= 0 && info->si_pid != getpid();
  if (depth == 0 || sentByAnother) {
    passOn(number, info, context);
    return;
  }
  // Reporting is not safe in a handler. If it crashes or hangs in turn, the process dies by a signal.
  constexpr unsigned kSecondsToReport = 10;
  depth = 0;
  signal(SIGALRM, SIG_DFL);
  alarm(kSecondsToReport);
  failWithLog(std::string(crashing) + " crashed (" + strsignal(number) + ")" + crashSite());
}

}  // namespace

void watchForCrashes(const char* culprit) {
  crashing = culprit;
  struct sigaction action {};
  action.sa_sigaction = onCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : kCrashSignals) sigaction(number, &action, &programsActions[number]);
}

Inside::Inside() {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_ = uselocale(plain);
  fegetenv(&environment_);
  fesetenv(FE_DFL_ENV);
  depth++;
}

Inside::~Inside() {
  depth--;
  flushLog();
  fesetenv(&environment_);
  uselocale(locale_);
}

}  // namespace ptxplus
