#include "unit/unit.h"

#include <unistd.h>

#include <cstdio>
#include <map>
#include <string>

static std::map<std::string, void (*)()>& tests() {
  static std::map<std::string, void (*)()> all;
  return all;
}

bool addTest(const char* name, void (*body)()) { return tests().emplace(name, body).second; }

void expectEqual(int64_t got, int64_t want, const char* text, const char* file, int line) {
  if (got == want) return;
  std::printf("%s:%d: %s is %ld, want %ld\n", file, line, text, got, want);
  std::fflush(stdout);
  _exit(2);
}

// Lists the tests, or runs the one that is named.
int main(int argc, char** argv) {
  if (argc == 1) {
    for (const auto& [name, body] : tests()) std::puts(name.c_str());
    return 0;
  }
  alarm(120);
  tests().at(argv[1])();
  std::puts("passed");
}
