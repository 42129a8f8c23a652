#include "cuda/context.h"

#include <cstdio>

namespace ptxplus::runtime {
namespace {

Device& openFor(Host& host, const void* image) {
  if (image == nullptr) image = registry().typicalImage();
  if (image == nullptr) return openDevice(host, nullptr, 0);
  const CodeImage code(image);
  return openDevice(host, code.data, code.bytes);
}

void resetBinary(Binary& binary) {
  if (binary.module) binary.module->reset();
  for (auto& [name, function] : binary.functions) function.settings = {};
}

}  // namespace

Context::Context(const void* image, Lock& lock)
    : device(openFor(*this, image)),
      properties(device.properties()),
      memory({properties.firstAddress, properties.addressBytes}),
      queue(device, memory, lock),
      streams(queue),
      pools(memory, queue) {}

Module* Context::load(Binary& binary) {
  if (binary.loadTried) return binary.module.get();
  const CodeImage code(binary.image);
  binary.module = device.load(code.data, code.bytes);
  binary.loadTried = true;
  if (!binary.module) return nullptr;
  for (const auto& [name, pointer] : binary.managedPointers) {
    const auto found = binary.module->variables.find(name);
    if (found == binary.module->variables.end()) fail("the machine code lacks the managed variable " + name);
    memory.markManaged(found->second);
    *pointer = pointerTo(found->second.start);
    registry().addVariable(binary, name, *pointer);
  }
  return binary.module.get();
}

const Kernel& Context::kernel(Function& function) {
  if (function.kernel == nullptr) {
    Module* module = load(*function.binary);
    function.kernel = module != nullptr ? module->kernel(function.name) : nullptr;
  }
  if (function.kernel == nullptr) {
    fail("kernel " + function.name + " has no machine code for sm_" + std::to_string(properties.arch));
  }
  if (!function.kernel->refusal.empty()) {
    fail("cannot translate kernel " + function.name + ": " + function.kernel->refusal);
  }
  return *function.kernel;
}

Range Context::variable(const void* symbol) {
  const Variable* variable = registry().variable(symbol);
  if (variable == nullptr) throw Error{cudaErrorInvalidSymbol};
  const Module* module = load(*variable->binary);
  if (module == nullptr) {
    fail("variable " + variable->name + " has no machine code for sm_" + std::to_string(properties.arch));
  }
  const auto found = module->variables.find(variable->name);
  require(found != module->variables.end(), cudaErrorInvalidSymbol);
  return found->second;
}

void Context::afterWait() {
  pools.trimToThresholds();
  if (queue.empty()) memory.unmapSpare();
}

void Context::synchronize() {
  queue.waitForAll();
  afterWait();
}

void Context::release(uint64_t address) {
  streams.requireNoStrictCapture();
  queue.waitForAll();
  // Another thread may have freed it meanwhile.
  const Allocation* allocation = memory.find(address);
  require(allocation != nullptr && allocation->range.start == address);
  const Range range = allocation->range;
  Advice& advice = resources.advice;
  advice.readMostly.remove(range);
  for (auto* byDevice : {&advice.preferred, &advice.accessedBy, &advice.prefetched}) {
    for (auto& [device, ranges] : *byDevice) ranges.remove(range);
  }
  memory.release(address);
  afterWait();
}

void Context::reset() {
  // Discarding a graph can queue the destructor of a user object.
  for (int round = 0; round < 2; round++) {
    queue.finishAll();
    resources = {};
    streams.reset();
  }
  queue.clearFault();
  pools.trimAll();
  memory.reset();
  for (Binary* binary : registry().binaries()) {
    resetBinary(*binary);
    if (binary->ownedByContext) registry().removeBinary(*binary);
  }
}

void Context::discardMemoryOf(const void* context) {
  queue.finishAll();
  queue.clearFault();
  for (const uint64_t address : memory.ownedBy(context)) release(address);
}

void Context::resetRegisteredCode() {
  queue.finishAll();
  for (Binary* binary : registry().binaries()) {
    if (binary->image != nullptr) resetBinary(*binary);
  }
}

uint64_t Context::allocateStatic(uint64_t bytes) {
  try {
    return memory.allocate(bytes, MemoryKind::module);
  } catch (const Error&) {
    fail("the GPU has no room for " + std::to_string(bytes) + " bytes of a module's variables");
  }
}

uint64_t Context::heapAllocate(uint64_t bytes) {
  if (!resources.heap) {
    const uint64_t size = resources.limits[cudaLimitMallocHeapSize];
    try {
      resources.heap.emplace(Range{memory.allocate(size, MemoryKind::internal), size});
    } catch (const Error&) {
      return 0;
    }
  }
  return resources.heap->allocate(bytes);
}

bool Context::heapFree(uint64_t address) { return resources.heap ? resources.heap->release(address) : address == 0; }

void Context::print(const std::string& text) {
  resources.printed = true;
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void Context::printError(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

const Image* Context::image(uint32_t handle) {
  const auto found = resources.images.find(handle);
  if (found == resources.images.end()) return nullptr;
  // The program may have freed the memory and kept the object.
  const Image& image = found->second.image;
  return memory.mapping(image.levels[0].address).size != 0 ? &image : nullptr;
}

}  // namespace ptxplus::runtime
