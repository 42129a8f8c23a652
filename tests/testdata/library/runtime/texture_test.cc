#include "image.h"
#include "runtime/harness.h"

using ptxplus::Image;

static const cudaChannelFormatDesc kInt = {32, 0, 0, 0, cudaChannelFormatKindSigned};

static cudaArray_t newArray(cudaExtent extent, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  OK(cudaMalloc3DArray(&array, &kInt, extent, flags));
  return array;
}

static cudaResourceDesc resourceOf(cudaArray_t array) { return {cudaResourceTypeArray, {{array}}}; }

static const Image& textureOf(cudaResourceDesc resource, cudaTextureDesc sampling = {},
                              const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, view));
  return *fake::host->image(texture);
}

static int texel(const Image& image, int x, int y, int z = 0) {
  const ptxplus::ImageLevel& level = image.levels[0];
  return *reinterpret_cast<int*>(level.address + z * level.slicePitch + y * level.pitch + x * image.texelBytes());
}

TEST(arraysHaveValidShapes) {
  cudaArray_t array;
  const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
  EQUAL(cudaMallocArray(&array, &three, 4), cudaErrorInvalidChannelDescriptor);
  INVALID(cudaMallocArray(&array, &kInt, 0));
  INVALID(cudaMallocArray(&array, &kInt, 4, 1 << 20));
  INVALID(cudaMalloc3DArray(&array, &kInt, {4, 0, 2}));
  INVALID(cudaMalloc3DArray(&array, &kInt, {4, 4, 5}, cudaArrayCubemap));
  array = newArray({4, 0, 2}, cudaArrayLayered);
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  OK(cudaArrayGetInfo(nullptr, &extent, &flags, array));
  OK(cudaGetChannelDesc(&format, array));
  TRUE(format.x == 32 && extent.width == 4 && extent.height == 0 && extent.depth == 2 && flags == cudaArrayLayered);
  OK(cudaFreeArray(array));
  TRUE(cudaFreeArray(array) != cudaSuccess);
  size_t width = 0;
  OK(cudaDeviceGetTexture1DLinearMaxWidth(&width, &kInt, 0));
  EQUAL(width, 1 << 28);
}

TEST(copiesToAndFromArrays) {
  cudaArray_t first = newArray({3, 2, 0});
  cudaArray_t second = newArray({3, 2, 0});
  const Ints values = {1, 2, 3, 4, 5, 6};
  Ints back(6);
  OK(cudaMemcpy2DToArray(first, 4, 0, values.data(), 12, 8, 2, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DToArrayAsync(first, 0, 1, &values[5], 4, 4, 1, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DFromArray(back.data(), 12, first, 0, 0, 12, 2, cudaMemcpyDeviceToHost));
  TRUE(back == (Ints{0, 1, 2, 6, 4, 5}));
  OK(cudaMemcpy2DArrayToArray(second, 0, 0, first, 8, 0, 4, 2));
  OK(cudaMemcpy2DFromArrayAsync(back.data(), 12, second, 0, 0, 12, 2, cudaMemcpyDeviceToHost));
  TRUE(back == (Ints{2, 0, 0, 5, 0, 0}));
  INVALID(cudaMemcpy2DToArray(first, 8, 0, values.data(), 12, 8, 2, cudaMemcpyHostToDevice));
  EQUAL(cudaMemcpy2DToArray(first, 0, 0, values.data(), 4, 4, 1, cudaMemcpyDeviceToHost),
        cudaErrorInvalidMemcpyDirection);

  OK(cudaMemcpyToArray(first, 0, 0, values.data(), 24, cudaMemcpyHostToDevice));
  OK(cudaMemcpyToArrayAsync(second, 4, 0, values.data(), 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpyArrayToArray(second, 8, 0, first, 0, 1, 8));
  OK(cudaMemcpyFromArray(back.data(), second, 0, 0, 12, cudaMemcpyDeviceToHost));
  OK(cudaMemcpyFromArrayAsync(&back[3], second, 0, 1, 12, cudaMemcpyDeviceToHost));
  TRUE(back == (Ints{2, 1, 4, 5, 0, 0}));
  INVALID(cudaMemcpyToArray(first, 4, 0, values.data(), 24, cudaMemcpyHostToDevice));
}

TEST(aTextureDescribesItsArray) {
  Ints values = {1, 2, 3, 4, 5, 6, 7, 8};
  for (unsigned flags : {cudaArrayDefault, cudaArrayLayered}) {
    cudaArray_t array = newArray({2, 2, 2}, flags);
    const cudaMemcpy3DParms copy = {nullptr, {},        {values.data(), 8, 2, 2}, array, {},
                                    {},      {2, 2, 2}, cudaMemcpyHostToDevice};
    OK(cudaMemcpy3D(&copy));
    const Image& image = textureOf(resourceOf(array), {{cudaAddressModeWrap, cudaAddressModeBorder}});
    TRUE(texel(image, 1, 0, 1) == 6 && image.kind == ptxplus::ChannelKind::signedInteger);
    EQUAL(image.dimensions, flags == 0 ? 3 : 2);
    EQUAL(image.layers, flags == 0 ? 1 : 2);
    // Wrapping needs normalized coordinates.
    TRUE(image.addressModes[0] == ptxplus::AddressMode::clamp && image.addressModes[1] == ptxplus::AddressMode::border);
    if (flags == 0) continue;
    const cudaResourceViewDesc view = {cudaResViewFormatUnsignedChar4, 2, 2, 2, 0, 0, 1, 1};
    const Image& viewed = textureOf(resourceOf(array), {}, &view);
    TRUE(texel(viewed, 0, 0) == 5 && viewed.channels == 4 && viewed.channelBits == 8 && viewed.layers == 1);
  }
  const Image& cubes = textureOf(resourceOf(newArray({4, 4, 12}, cudaArrayCubemap | cudaArrayLayered)));
  TRUE(cubes.cubemap && cubes.layers == 2 && cubes.dimensions == 2);
}

TEST(texturesOverLinearMemory) {
  int* memory = managedInts(32);
  memory[17] = 5;
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, kInt, 3, 2, 64};
  EQUAL(texel(textureOf(resource), 1, 1), 5);
  cudaTextureDesc sampling = {{}, cudaFilterModeLinear};
  cudaTextureObject_t texture = 0;
  EQUAL(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), cudaErrorInvalidFilterSetting);
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory + 1, kInt, 80};
  INVALID(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  resource.res.linear.devPtr = memory;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  const Image& image = *fake::host->image(texture);
  TRUE(image.buffer && image.levels[0].width == 20 && image.filter == ptxplus::Filter::point);

  resource = {};
  sampling = {};
  cudaResourceViewDesc view;
  OK(cudaGetTextureObjectResourceDesc(&resource, texture));
  OK(cudaGetTextureObjectTextureDesc(&sampling, texture));
  TRUE(resource.res.linear.sizeInBytes == 80 && sampling.filterMode == cudaFilterModeLinear);
  INVALID(cudaGetTextureObjectResourceViewDesc(&view, texture));
  OK(cudaDestroyTextureObject(texture));
  TRUE(fake::host->image(texture) == nullptr);
  INVALID(cudaDestroyTextureObject(texture));
}

TEST(mipmapsHalveUntilOneTexel) {
  cudaMipmappedArray_t mipmap;
  OK(cudaMallocMipmappedArray(&mipmap, &kInt, {5, 2, 0}, 99));
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  resource.res.mipmap.mipmap = mipmap;
  cudaTextureDesc sampling = {};
  sampling.normalizedCoords = 1;
  const auto& levels = textureOf(resource, sampling).levels;
  TRUE(levels.size() == 3 && levels[1].width == 2 && levels[1].height == 1 && levels[2].width == 1);
  cudaArray_t level;
  INVALID(cudaGetMipmappedArrayLevel(&level, mipmap, 3));
  OK(cudaGetMipmappedArrayLevel(&level, mipmap, 1));
  EQUAL(textureOf(resourceOf(level)).levels[0].address, levels[1].address);
  INVALID(cudaFreeArray(level));
  OK(cudaFreeMipmappedArray(mipmap));
}

TEST(surfacesNeedAnArray) {
  cudaArray_t array = newArray({4, 4, 0}, cudaArraySurfaceLoadStore);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  cudaSurfaceObject_t surface = 0;
  INVALID(cudaCreateSurfaceObject(&surface, &resource));
  resource = resourceOf(array);
  OK(cudaCreateSurfaceObject(&surface, &resource));
  resource = {};
  OK(cudaGetSurfaceObjectResourceDesc(&resource, surface));
  TRUE(resource.res.array.array == array && fake::host->image(surface)->levels[0].height == 4);
  INVALID(cudaDestroyTextureObject(surface));
  OK(cudaDestroySurfaceObject(surface));
}
