// Clusters and tensor maps, as the host sees them.
#include "runtime/harness.h"

TEST(clustersDivideTheGridAndFitTheGpu) {
  fake::properties.arch = 90;
  cudaLaunchAttribute shape = {cudaLaunchAttributeClusterDimension};
  const cudaLaunchConfig_t config = {48, 64, 0, nullptr, &shape, 1};
  const auto launch = [&](unsigned blocks) {
    shape.val.clusterDim = {blocks, 1, 1};
    return cudaLaunchKernelExC(&config, &fake::bounded, nullptr);
  };
  int most = 0;
  OK(cudaOccupancyMaxPotentialClusterSize(&most, &fake::bounded, &config));
  EQUAL(most, 8);
  EQUAL(launch(5), cudaErrorInvalidClusterSize);
  EQUAL(launch(16), cudaErrorInvalidClusterSize);
  OK(cudaFuncSetAttribute(&fake::bounded, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  OK(launch(16));
  EQUAL(cudaFuncSetAttribute(&fake::paired, cudaFuncAttributeRequiredClusterWidth, 4), cudaErrorNotPermitted);
  OK(cudaDeviceSynchronize());
  EQUAL(fake::started.at(0).launch.cluster.x, 16);

  int blocks = 0;
  int clusters = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, &fake::bounded, 64, 0));
  OK(cudaOccupancyMaxActiveClusters(&clusters, &fake::bounded, &config));
  EQUAL(clusters, 4 * blocks / 16);

  OK(cuInit(0));
  CUfunction function = nullptr;
  OK(cudaGetFuncBySymbol(&function, &fake::bounded));
  const CUlaunchConfig same = {48, 1, 1, 64, 1, 1, 0, nullptr, reinterpret_cast<CUlaunchAttribute*>(&shape), 1};
  OK(cuOccupancyMaxActiveClusters(&clusters, function, &same));
  OK(cuOccupancyMaxPotentialClusterSize(&most, function, &same));
  TRUE(clusters == 4 * blocks / 16 && most == 16);
}

TEST(tensorMapsAreChecked) {
  fake::properties.arch = 90;
  OK(cuInit(0));
  int* tensor = deviceInts(1024);
  CUtensorMap map;
  const cuuint64_t sizes[] = {16, 8, 8};
  const cuuint32_t steps[] = {1, 1, 1};
  const auto tiled = [&](int* address, cuuint64_t stride, cuuint32_t width, CUtensorMapSwizzle swizzle) {
    const cuuint32_t box[] = {width, 8};
    return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, address, sizes, &stride, box, steps, {},
                                  swizzle, {}, {});
  };
  OK(tiled(tensor, 64, 16, CU_TENSOR_MAP_SWIZZLE_64B));
  INVALID(tiled(tensor + 1, 64, 16, {}));
  INVALID(tiled(tensor, 72, 16, {}));
  INVALID(tiled(tensor, 64, 6, {}));
  INVALID(tiled(tensor, 64, 260, {}));
  INVALID(tiled(tensor, 64, 16, CU_TENSOR_MAP_SWIZZLE_32B));
  OK(cuTensorMapReplaceAddress(&map, tensor + 4));
  EQUAL(map.opaque[0], reinterpret_cast<uint64_t>(tensor + 4));
  INVALID(cuTensorMapReplaceAddress(&map, tensor + 2));

  const auto nibbles = [&](cuuint64_t count) {
    const auto type = static_cast<CUtensorMapDataType>(13);  // CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B
    const cuuint32_t box = 32;
    return cuTensorMapEncodeTiled(&map, type, 1, tensor, &count, nullptr, &box, steps, {}, {}, {}, {});
  };
  OK(nibbles(34));
  INVALID(nibbles(33));

  const auto pixels = [&](int lower, int upper) {
    const cuuint64_t strides[] = {64, 512};
    return cuTensorMapEncodeIm2col(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 3, tensor, sizes, strides, &lower, &upper, 16,
                                   32, steps, {}, {}, {}, {});
  };
  OK(pixels(-1, -1));
  INVALID(pixels(4, -4));
  INVALID(pixels(-40000, 0));
}
