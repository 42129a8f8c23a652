// Device code that the program loads itself. The driver API's modules are such libraries too.
#pragma once

#include "cuda/context.h"

namespace ptxplus::runtime {

// The image is a fatbin, a cubin or PTX.
Binary& loadLibrary(const void* image);
std::string readFile(const char* path);
// The same for a file that must be device code.
std::string readImageFile(const char* path);
// Fills in what a compiler's options ask to be told, and warns of those that would change the code.
void answerCompilerOptions(const void* options, void** values, unsigned count);
Binary& libraryOf(const void* handle);

}  // namespace ptxplus::runtime
