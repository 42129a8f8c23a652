// Leads the simulator's relative paths away from the program's working directory.
#include <sys/types.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "device.h"
#include "linkage/confine.h"
#include "linkage/redirect.h"
#include "wire/connection.h"

namespace ptxplus {
namespace {

// Never destroyed, like all that kernels may need while the program exits.
const std::vector<std::string>* inputDirectories = nullptr;

std::string locate(const char* name, bool writing) {
  if (name[0] == '/') return name;
  if (!writing) {
    for (const std::string& directory : *inputDirectories) {
      if (std::filesystem::exists(directory + '/' + name)) return directory + '/' + name;
    }
    return inputDirectories->front() + '/' + name;
  }
  // `run` makes it only now, since most configurations ask for no file.
  static const auto& outputDirectory = *new std::filesystem::path(ask<wire::Text>(wire::MakeDirectory{}).text);
  const std::filesystem::path path = outputDirectory / name;
  std::filesystem::create_directories(path.parent_path());
  return path;
}

// The simulator seldom checks.
template <typename Open>
auto openFile(const char* name, bool writing, Open open) {
  const std::string path = locate(name, writing);
  auto* file = open(path.c_str());
  if (file == nullptr && writing) fail("the simulator cannot write " + path + ": " + strerror(errno));
  return file;
}

FILE* openPlain(const char* name, const char* mode) {
  return openFile(name, mode[0] != 'r', [&](const char* path) { return fopen(path, mode); });
}

void* (*gzopen)(const char*, const char*) = nullptr;

void* openCompressed(const char* name, const char* mode) {
  return openFile(name, mode[0] != 'r', [&](const char* path) { return gzopen(path, mode); });
}

std::filebuf* openBuffer(std::filebuf* buffer, const char* name, std::ios::openmode mode) {
  return openFile(name, (mode & std::ios::in) == 0, [&](const char* path) { return buffer->open(path, mode); });
}

// It would make its power report readable by all.
int keepPermissions(const char*, mode_t) { return 0; }

// It makes a directory for checkpoints at every launch. Writing a file makes the directories that it needs.
int skipDirectory(const char*, mode_t) { return 0; }

}  // namespace

void confineFiles(std::vector<std::string> inputs) {
  inputDirectories = new auto(std::move(inputs));
  redirect("fopen", openPlain);
  gzopen = redirect("gzopen", openCompressed);
  redirectIfUsed("_ZNSt13basic_filebufIcSt11char_traitsIcEE4openEPKcSt13_Ios_Openmode",
                 reinterpret_cast<void*>(openBuffer));
  redirectIfUsed("chmod", reinterpret_cast<void*>(keepPermissions));
  redirectIfUsed("mkdir", reinterpret_cast<void*>(skipDirectory));
}

}  // namespace ptxplus
