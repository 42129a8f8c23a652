// What a stream or a graph can be asked to do. Each is checked when it is made.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "cuda/base.h"
#include "device.h"

namespace ptxplus::runtime {

struct Event;
struct Graph;
struct GraphMemory;
class Memory;

// Does nothing, but others can wait for it.
struct Marker {};

// What the program has asked of one launch, as against its function. A graph's node keeps these for another kernel.
struct LaunchAttributes {
  bool cooperative = false;
  std::optional<int> priority;  // instead of the stream's
  std::optional<Dim3> cluster;
  int carveOut = cudaSharedmemCarveoutDefault;  // a percentage
  bool mayStartEarly = false;
};

struct KernelCall {
  void* symbol = nullptr;  // as the program named the kernel
  Launch launch;
  LaunchAttributes attributes;
};

// Rows of bytes, in slices.
struct Strided {
  uint64_t address = 0;
  uint64_t pitch = 0;
  uint64_t slicePitch = 0;
  uint64_t row(uint64_t y, uint64_t z) const { return address + y * pitch + z * slicePitch; }
};

enum class Place { pageable, pageLocked, managed, device };

inline bool onHost(Place place) { return place == Place::pageable || place == Place::pageLocked; }

struct Copy {
  cudaMemcpy3DParms request = {};
  Strided to;
  Strided from;
  Place toPlace = Place::device;
  Place fromPlace = Place::device;
  cudaExtent extent = {};  // the width is in bytes
  // It is a cudaMemcpy from the host, or the like: the only kind that Accel-Sim's tracer records.
  bool isPlainUpload = false;
  // Holds the source, if the program may reuse that before the copy is made.
  std::shared_ptr<std::vector<uint8_t>> staging;
};

struct Fill {
  cudaMemsetParams slice = {};
  uint64_t depth = 1;
  uint64_t slicePitch = 0;
};

struct HostCall {
  cudaHostNodeParams function = {};
  // For cudaStreamAddCallback, which is called even after a fault.
  std::function<void(cudaError_t)> callback;
};

// The rest occur only in graphs.

struct RecordEvent {
  std::shared_ptr<Event> event;
};

struct AwaitEvent {
  std::shared_ptr<Event> event;
};

struct ChildGraph {
  std::shared_ptr<Graph> graph;
};

struct AllocateMemory {
  std::shared_ptr<GraphMemory> memory;
};

struct FreeMemory {
  std::shared_ptr<GraphMemory> memory;
};

using Work = std::variant<Marker, KernelCall, Copy, Fill, HostCall, RecordEvent, AwaitEvent, ChildGraph, AllocateMemory,
                          FreeMemory>;

// Moves the bytes of a copy or a fill, and ignores other work.
void performTransfer(const Work& work, Device& device, const Memory& memory);

}  // namespace ptxplus::runtime
