// What generated.cc, which is made from api.tsv, has and needs.
#pragma once

#include <string>

namespace ptxplus::runtime {

// The runtime API and the driver API number alike the errors that both have.
struct ErrorText {
  int code;
  // Either is null if that API has no such error.
  const char* name;
  const char* driverName;
  const char* description;
};

// It gives null for an unknown code.
const ErrorText* errorText(int code);

// The release that brought a revision of a driver's function, or 0 if that is no later than cuGetProcAddress itself.
int firstReleaseOf(const std::string& symbol);

// Says once that a function is not provided, and returns cudaErrorNotSupported.
int refuseMissing(const std::string& name, const std::string& advice);

}  // namespace ptxplus::runtime
