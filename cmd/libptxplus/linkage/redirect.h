// Replaces functions of the simulator, with no change to its files. It is built with -fPIC and exports everything,
// so its calls between source files, and its virtual calls, go through entries that the dynamic linker fills.
#pragma once

namespace ptxplus {

// Comes first, with the address of any of the simulator's functions.
void redirectWithin(const void* function);

// Points the simulator's references to a symbol at a replacement, and returns the original. A member function's
// replacement takes `this` as its first parameter. Calls that the simulator's compiler inlined are not affected.
// The run ends, naming the symbol, if the simulator has no such reference.
void* redirect(const char* mangledName, void* replacement);

template <typename Result, typename... Parameters>
auto redirect(const char* mangledName, Result (*replacement)(Parameters...)) {
  return reinterpret_cast<Result (*)(Parameters...)>(redirect(mangledName, reinterpret_cast<void*>(replacement)));
}

// The same for a symbol that only some builds refer to. It returns null for the others.
void* redirectIfUsed(const char* mangledName, void* replacement);

}  // namespace ptxplus
