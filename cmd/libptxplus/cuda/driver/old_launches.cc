// The launches of before CUDA 4, which PyCUDA still uses. A function keeps its block and its arguments between them.
#include <cstring>

#include "cuda/driver/driver.h"

namespace ptxplus::runtime {
namespace {

constexpr size_t kMostArgumentBytes = 32 << 10;

template <class Use>
CUresult withOldLaunch(CUfunction function, Use use) {
  return callAfterInit([&] { use(functionOf(function).settings.oldLaunch); });
}

}  // namespace

EXPORT CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return withOldLaunch(function, [=](OldLaunch& launch) {
    require(std::min({x, y, z}) > 0);
    launch.block = {static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
  });
}

EXPORT CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return withOldLaunch(function, [=](OldLaunch& launch) { launch.dynamicShared = bytes; });
}

EXPORT CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return withOldLaunch(function, [=](OldLaunch& launch) {
    require(bytes <= kMostArgumentBytes);
    launch.arguments.resize(bytes);
  });
}

EXPORT CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned bytes) {
  return withOldLaunch(function, [=](OldLaunch& launch) {
    const size_t end = static_cast<size_t>(offset) + bytes;
    require(value != nullptr && offset >= 0 && end <= kMostArgumentBytes);
    launch.arguments.resize(std::max(launch.arguments.size(), end));
    std::memcpy(launch.arguments.data() + offset, value, bytes);
  });
}

EXPORT CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

EXPORT CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

EXPORT CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  OldLaunch kept;
  const CUresult status = withOldLaunch(function, [&](const OldLaunch& launch) { kept = launch; });
  if (status != CUDA_SUCCESS) return status;
  size_t bytes = kept.arguments.size();
  std::array<void*, 5> extra = {CU_LAUNCH_PARAM_BUFFER_POINTER, kept.arguments.data(), CU_LAUNCH_PARAM_BUFFER_SIZE,
                                &bytes, CU_LAUNCH_PARAM_END};
  return cuLaunchKernel(function, width, height, 1, kept.block.x, kept.block.y, kept.block.z, kept.dynamicShared,
                        stream, nullptr, extra.data());
}

EXPORT CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

EXPORT CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }

}  // namespace ptxplus::runtime
