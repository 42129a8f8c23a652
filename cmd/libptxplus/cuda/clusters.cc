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

void setCluster(KernelCall& call, std::optional<Dim3> attribute) {
  Function& function = functionOf(call.symbol);
  Launch& launch = call.launch;
  const std::optional<Dim3> required = requiredCluster(function);
  if (!attribute && !required) return;
  const Dim3 shape = attribute ? *attribute : *required;
  const Dim3 other = required.value_or(shape);
  const bool agrees = shape.x == other.x && shape.y == other.y && shape.z == other.z;
  require(agrees && shape.count() != 0 && shape.count() <= largestCluster(function, launch.blocksPerMultiprocessor),
          cudaErrorInvalidClusterSize);
  require(launch.grid.x % shape.x == 0 && launch.grid.y % shape.y == 0 && launch.grid.z % shape.z == 0,
          cudaErrorInvalidClusterSize);
  launch.cluster = shape;
  launch.hasExplicitCluster = true;
}

}  // namespace ptxplus::runtime
