// Keeps the simulator, which was written to own its process, out of the program's way.
#pragma once

#include <string>
#include <vector>

namespace ptxplus {

// Sends what it prints to `run`, turns its exits into failures, and gives it random numbers of its own.
void confineSimulator();

// With a relative path, it reads from the first of `inputs` that has the file, and writes to a new directory.
void confineFiles(std::vector<std::string> inputs);

// Sets what a failure says if the simulator gives up from now on. The text must last.
void explainStops(const char* cause);

void flushLog();

// Ends the process at one of the configuration's limits, since the program cannot go on without its kernels' results.
[[noreturn]] void cutShort();

// Ends the run with a message and the end of the log.
[[noreturn]] void failWithLog(const std::string& message);

}  // namespace ptxplus
