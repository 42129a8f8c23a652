// C++ names for messages.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace ptxplus {

// Gives a name that is not mangled as it is.
inline std::string demangle(const std::string& name) {
  if (name.rfind("_Z", 0) != 0) return name;
  const std::unique_ptr<char, decltype(&free)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), free);
  return text ? text.get() : name;
}

}  // namespace ptxplus
