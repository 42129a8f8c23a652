#include "cuda/clusters.h"

#include "cuda/launches.h"

namespace ptxplus::runtime {

std::optional<Dim3> requiredCluster(Function& function) {
  const std::array<uint32_t, 3>& compiled = kernelOf(function).cluster;
  const std::array<uint32_t, 3>& sizes = compiled[0] != 0 ? compiled : function.settings.cluster;
  if (sizes == std::array<uint32_t, 3>{}) return std::nullopt;
  return Dim3{sizes[0], sizes[1], sizes[2]};
}

uint32_t largestCluster(Function& function, uint32_t blocksPerMultiprocessor) {
  constexpr uint32_t kPortable = 8;
  constexpr uint32_t kLargest = 16;
  const Properties& properties = gpu().properties;
  if (properties.arch < 90) return 1;
  const bool allowsMore = function.settings.allowsLargeClusters && properties.arch < 120;
  const uint32_t bound = kernelOf(function).maxCluster;
  return std::min({allowsMore ? kLargest : kPortable, bound != 0 ? bound : kLargest,
                   blocksPerMultiprocessor * properties.multiprocessors});
}

std::optional<Dim3> checkedCluster(Function& function, std::optional<Dim3> attribute, Dim3 grid,
                                   uint32_t blocksPerMultiprocessor) {
  const std::optional<Dim3> required = requiredCluster(function);
  if (!attribute && !required) return std::nullopt;
  const Dim3 shape = attribute ? *attribute : *required;
  for (unsigned axis = 0; axis < 3; axis++) {
    const uint32_t blocks = shape.along(axis);
    require(blocks != 0 && grid.along(axis) % blocks == 0, cudaErrorInvalidClusterSize);
    require(!required || blocks == required->along(axis), cudaErrorInvalidClusterSize);
  }
  require(shape.count() <= largestCluster(function, blocksPerMultiprocessor), cudaErrorInvalidClusterSize);
  return shape;
}

}  // namespace ptxplus::runtime
