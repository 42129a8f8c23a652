#include "cuda/work.h"

#include <cstring>

#include "cuda/memory.h"

namespace ptxplus::runtime {
namespace {

void performCopy(const Copy& copy, Device& device) {
  for (uint64_t z = 0; z < copy.extent.depth; z++) {
    for (uint64_t y = 0; y < copy.extent.height; y++) {
      std::memmove(pointerTo(copy.to.row(y, z)), pointerTo(copy.from.row(y, z)), copy.extent.width);
      if (onHost(copy.toPlace)) continue;
      if (!onHost(copy.fromPlace)) device.transferred({copy.from.row(y, z), copy.extent.width});
      device.transferred({copy.to.row(y, z), copy.extent.width});
    }
  }
  if (copy.isPlainUpload) device.uploaded({copy.to.address, copy.extent.width});
}

void performFill(const Fill& fill, Device& device, const Memory& memory) {
  const Allocation* allocation = memory.find(addressOf(fill.slice.dst));
  const bool onDevice = allocation != nullptr && !allocation->pageLocked();
  const cudaMemsetParams& slice = fill.slice;
  const Strided to{addressOf(slice.dst), slice.pitch, fill.slicePitch};
  for (uint64_t z = 0; z < fill.depth; z++) {
    for (uint64_t y = 0; y < slice.height; y++) {
      if (onDevice) device.transferred({to.row(y, z), slice.width * slice.elementSize});
      if (slice.elementSize == 1 || slice.value == 0) {
        memory.fill({to.row(y, z), slice.width * slice.elementSize}, slice.value);
        continue;
      }
      for (uint64_t x = 0; x < slice.width; x++) {
        std::memcpy(pointerTo(to.row(y, z) + x * slice.elementSize), &slice.value, slice.elementSize);
      }
    }
  }
}

}  // namespace

void performTransfer(const Work& work, Device& device, const Memory& memory) {
  if (const auto* copy = std::get_if<Copy>(&work)) performCopy(*copy, device);
  if (const auto* fill = std::get_if<Fill>(&work)) performFill(*fill, device, memory);
}

}  // namespace ptxplus::runtime
