#include <dlfcn.h>

#include <fstream>
#include <thread>

#include "image.h"
#include "runtime/harness.h"

#undef cuGetProcAddress
extern "C" CUresult cuGetProcAddress(const char*, void**, int, cuuint64_t);
extern "C" CUresult cuCtxGetDevice_v2(CUdevice*, CUcontext);
extern "C" CUresult cuCtxSynchronize_v2(CUcontext);

namespace {

CUcontext start() {
  CUcontext context = nullptr;
  OK(cuInit(0));
  OK(cuCtxCreate(&context, 0, 0));
  return context;
}

CUdeviceptr allocated(size_t bytes) {
  CUdeviceptr address = 0;
  OK(cuMemAlloc(&address, bytes));
  return address;
}

Ints download(CUdeviceptr address, size_t count) {
  Ints values(count);
  OK(cuMemcpyDtoH(values.data(), address, 4 * count));
  return values;
}

CUfunction functionNamed(const char* name) {
  CUmodule module;
  CUfunction function;
  OK(cuModuleLoadData(&module, fake::image));
  OK(cuModuleGetFunction(&function, module, name));
  return function;
}

CUcontext current() {
  CUcontext context;
  OK(cuCtxGetCurrent(&context));
  return context;
}

}  // namespace

TEST(theDriverNeedsInitAndAContext) {
  int version = 0;
  int count = 0;
  CUdeviceptr address;
  OK(cuDriverGetVersion(&version));
  EQUAL(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  INVALID(cuInit(1));
  OK(cuInit(0));
  OK(cuDeviceGetCount(&count));
  TRUE(count == 1 && version >= CUDA_VERSION);
  EQUAL(cuMemAlloc(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
  OK(cudaGetLastError());
  // The runtime API makes the primary context current.
  int* number = deviceInts();
  OK(append(number, 6));
  EQUAL(download(reinterpret_cast<CUdeviceptr>(number), 1)[0], 6);
  CUcontext primary;
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  TRUE(current() == primary);
}

TEST(theDriverDescribesTheDeviceAndErrors) {
  OK(cuInit(0));
  CUdevice device;
  char name[3];
  int major, minor, warp;
  size_t bytes;
  CUuuid uuid = {};
  EQUAL(cuDeviceGet(&device, 1), CUDA_ERROR_INVALID_DEVICE);
  OK(cuDeviceGet(&device, 0));
  OK(cuDeviceGetName(name, sizeof name, device));
  int hasAffinity = 1;
  OK(cuDeviceGetExecAffinitySupport(&hasAffinity, CU_EXEC_AFFINITY_TYPE_SM_COUNT, device));
  EQUAL(hasAffinity, 0);
  OK(cuDeviceComputeCapability(&major, &minor, device));
  OK(cuDeviceTotalMem(&bytes, device));
  OK(cuDeviceGetUuid_v2(&uuid, device));
  OK(cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
  TRUE(std::string(name) == "Fa" && major == 8 && minor == 6 && bytes >= 8ULL << 30 && uuid.bytes[0] != 0 &&
       warp == 32);
  const char* text;
  OK(cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, &text));
  TRUE(std::string(text) == "CUDA_ERROR_OUT_OF_MEMORY");
  INVALID(cuGetErrorString(static_cast<CUresult>(9), &text));
  TRUE(text == nullptr);
}

TEST(contextsFormAStackOnEachThread) {
  CUcontext first = start();
  CUcontext second, popped;
  OK(cuCtxCreate_v3(&second, nullptr, 0, CU_CTX_SCHED_YIELD, 0));
  unsigned flags, version;
  unsigned long long ids[2];
  CUdevice device;
  OK(cuCtxGetFlags(&flags));
  OK(cuCtxGetApiVersion(first, &version));
  OK(cuCtxGetId(first, &ids[0]));
  OK(cuCtxGetId(nullptr, &ids[1]));
  OK(cuCtxGetDevice_v2(&device, first));
  OK(cuStreamGetCtx(nullptr, &popped));
  TRUE(flags == CU_CTX_SCHED_YIELD && version >= 3020 && ids[0] != ids[1] && device == 0 && popped == second);
  std::thread([] { TRUE(current() == nullptr); }).join();
  OK(cuCtxPopCurrent(&popped));
  TRUE(popped == second && current() == first);
  OK(cuCtxPushCurrent(second));
  OK(cuCtxSetCurrent(nullptr));
  TRUE(current() == first);
  const CUdeviceptr address = allocated(4);
  OK(cuCtxDestroy(second));
  EQUAL(cuCtxSynchronize_v2(second), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuMemsetD8(address, 0, 4));
  OK(cuCtxDestroy(first));
  EQUAL(cuCtxPopCurrent(&popped), CUDA_ERROR_INVALID_CONTEXT);
  start();
  INVALID(cuMemFree(address));
}

TEST(thePrimaryContextIsCounted) {
  OK(cuInit(0));
  CUcontext primary;
  unsigned flags;
  int active;
  OK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN));
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  TRUE(flags == CU_CTX_SCHED_SPIN && active == 0);
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxSetCurrent(primary));
  const CUdeviceptr address = allocated(4);
  OK(cuDevicePrimaryCtxReset(0));
  INVALID(cuMemFree(address));
  OK(cuDevicePrimaryCtxRelease(0));
  EQUAL(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
}

TEST(eachContextOwnsItsMemory) {
  int* primarys = deviceInts();
  int value = 1;
  unsigned flags;
  CUcontext other;
  OK(cuCtxCreate(&other, CU_CTX_SCHED_YIELD, 0));
  int* others = deviceInts();
  OK(cudaGetDeviceFlags(&flags));
  EQUAL(flags, cudaDeviceScheduleYield);
  // With such a context current, a reset destroys only the runtime's own state.
  OK(cudaDeviceReset());
  OK(cudaMemcpy(others, primarys, 4, cudaMemcpyDeviceToDevice));

  OK(cudaSetDevice(0));
  CUcontext owner;
  OK(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, reinterpret_cast<CUdeviceptr>(others)));
  TRUE(owner == other && current() != other);
  OK(cudaMemcpyToSymbol(&fake::counter, &value, 4));
  OK(append(nullptr, 1));
  EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&value, &fake::counter, 4));
  EQUAL(value, 9);
  INVALID(cudaFree(primarys));
  OK(cudaMemset(others, 0, 4));
  OK(cuCtxDestroy(other));
  INVALID(cudaFree(others));
}

TEST(modulesHaveFunctionsAndGlobals) {
  start();
  CUmodule module, owner;
  CUfunction function;
  CUdeviceptr counter;
  size_t bytes;
  std::ofstream("module.ptx") << fake::image;
  std::ofstream("cut.cubin") << "\177ELF\2";
  EQUAL(cuModuleLoad(&module, "absent.ptx"), CUDA_ERROR_FILE_NOT_FOUND);
  EQUAL(cuModuleLoad(&module, "cut.cubin"), CUDA_ERROR_INVALID_IMAGE);
  EQUAL(cuModuleLoadFatBinary(&module, "no"), CUDA_ERROR_INVALID_IMAGE);
  EQUAL(cuModuleLoadData(&module, ".version 99"), CUDA_ERROR_INVALID_PTX);
  OK(cuModuleLoad(&module, "module.ptx"));
  EQUAL(cuModuleGetFunction(&function, module, "absent"), CUDA_ERROR_NOT_FOUND);
  EQUAL(cuModuleGetGlobal(&counter, &bytes, module, "absent"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetFunction(&function, module, "append"));
  OK(cuModuleGetGlobal(&counter, &bytes, module, "counter"));
  OK(cuFuncGetModule(&owner, function));
  TRUE(bytes == 4 && owner == module);

  struct {
    CUdeviceptr pointer;
    int digit;
  } packed = {counter, 1};
  void* arguments[] = {&packed.pointer, &packed.digit};
  bytes = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  packed.digit = 2;
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  OK(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments));
  const CUlaunchConfig config = {1, 1, 1, 1, 1, 1};
  INVALID(cuLaunchKernelEx(&config, function, arguments, extra));
  INVALID(cuLaunchKernel(function, 0, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuModuleUnload(module));
  EQUAL(download(counter, 1)[0], 9122);
  EQUAL(cuLaunchKernelEx(&config, function, arguments, nullptr), CUDA_ERROR_INVALID_HANDLE);
  CUmoduleLoadingMode mode;
  OK(cuModuleGetLoadingMode(&mode));
  EQUAL(mode, CU_MODULE_LAZY_LOADING);
}

TEST(aLinkOfOneInputCanBeLoaded) {
  start();
  char log[] = "stale";
  CUjit_option options[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  CUlinkState link;
  void* image;
  size_t bytes;
  CUmodule module;
  std::string ptx = fake::image;
  std::ofstream("more.ptx") << ptx;
  OK(cuLinkCreate(0, nullptr, nullptr, &link));
  OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size(), nullptr, 0, nullptr, nullptr));
  OK(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "more.ptx", 0, nullptr, nullptr));
  OK(cuLinkComplete(link, &image, &bytes));
  OK(cuModuleLoadDataEx(&module, image, 2, options, values));
  EQUAL(log[0], 0);
  OK(cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, "more.ptx", 0, nullptr, nullptr));
  EQUAL(cuLinkComplete(link, &image, &bytes), CUDA_ERROR_INVALID_IMAGE);
  OK(cuLinkDestroy(link));
}

TEST(librariesServeBothApis) {
  CUlib_st* library;
  CUkern_st* kernel;
  CUmodule module;
  int* counter;
  int* managed;
  std::ofstream("library.ptx") << fake::image;
  OK(cudaLibraryLoadFromFile(&library, "library.ptx", nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cudaLibraryUnload(library));
  INVALID(cudaLibraryUnload(library));
  OK(cudaLibraryLoadData(&library, fake::image, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cudaLibraryGetKernel(&kernel, library, "heavy"));
  OK(cudaLibraryGetGlobal(out(&counter), nullptr, library, "counter"));
  OK(cudaLibraryGetManaged(out(&managed), nullptr, library, "managed"));
  OK(cuLibraryGetModule(&module, library));
  TRUE(fetch(counter) == 9 && *managed == 3);
  int value = 0;
  OK(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100, kernel, 0));
  OK(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0));
  EQUAL(value, 100);
  EQUAL(cuKernelSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_L1, 1), CUDA_ERROR_INVALID_DEVICE);
}

TEST(theDriverSuggestsABlockSize) {
  start();
  CUfunction heavy = functionNamed("heavy");
  int registers, blocks, threads;
  OK(cuFuncLoad(heavy));
  OK(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, heavy));
  OK(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, heavy, nullptr, 0, 0));
  TRUE(registers == 128 && threads == 512 && blocks == 4);
  OK(cuOccupancyMaxPotentialBlockSizeWithFlags(
      &blocks, &threads, heavy, [](int) -> size_t { return 16; }, 0, 200, 0));
  TRUE(threads == 128 && blocks == 16);
}

TEST(theDriversLinearCopiesAndFills) {
  start();
  const CUdeviceptr a = allocated(32);
  const CUdeviceptr b = allocated(32);
  const Ints values = {1, 2};
  OK(cuMemcpyHtoD(a, &values[0], 4));
  OK(cuMemcpyHtoDAsync(a + 4, &values[1], 4, nullptr));
  OK(cuMemcpyDtoD(a + 8, a, 4));
  OK(cuMemcpyDtoDAsync(a + 12, a + 4, 4, nullptr));
  OK(cuMemcpy(a + 16, a, 4));
  OK(cuMemcpyAsync(a + 20, a + 4, 4, nullptr));
  OK(cuStreamWriteValue32(nullptr, a + 24, 7, 0));
  Ints back(8);
  OK(cuMemcpyDtoHAsync(back.data(), a, 32, nullptr));
  TRUE(back == (Ints{1, 2, 1, 2, 1, 2, 7, 0}));

  OK(cuMemsetD8(b, 1, 1));
  OK(cuMemsetD8Async(b + 4, 2, 2, nullptr));
  OK(cuMemsetD16(b + 8, 3, 1));
  OK(cuMemsetD16Async(b + 12, 4, 2, nullptr));
  OK(cuMemsetD32(b + 16, 5, 1));
  OK(cuMemsetD32Async(b + 20, 6, 2, nullptr));
  TRUE(download(b, 8) == (Ints{1, 0x202, 3, 0x40004, 5, 6, 6, 0}));
  INVALID(cuMemsetD32(b + 2, 5, 1));
  OK(cuMemsetD2D32(a, 16, 0, 4, 2));
  OK(cuMemsetD2D32Async(a, 16, 1, 1, 2, nullptr));
  OK(cuMemsetD2D16(a + 4, 16, 2, 1, 2));
  OK(cuMemsetD2D16Async(a + 6, 16, 3, 1, 2, nullptr));
  OK(cuMemsetD2D8(a + 8, 16, 4, 1, 2));
  OK(cuMemsetD2D8Async(a + 12, 16, 5, 1, 2, nullptr));
  TRUE(download(a, 8) == (Ints{1, 0x30002, 4, 5, 1, 0x30002, 4, 5}));
}

TEST(theDriverKnowsItsPointers) {
  start();
  CUdeviceptr pitched, managed, base;
  size_t pitch, bytes;
  INVALID(cuMemAlloc(&base, 0));
  INVALID(cuMemAllocPitch(&pitched, &pitch, 8, 2, 3));
  OK(cuMemAllocPitch(&pitched, &pitch, 8, 2, 4));
  OK(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
  OK(cuMemGetAddressRange(&base, &bytes, pitched + 9));
  TRUE(base == pitched && bytes == 2 * pitch);
  unsigned value = 0;
  OK(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_IS_MANAGED, managed));
  EQUAL(value, 1);
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* data = &value;
  INVALID(cuPointerGetAttribute(data, attribute, reinterpret_cast<CUdeviceptr>(data)));
  OK(cuPointerGetAttributes(1, &attribute, &data, reinterpret_cast<CUdeviceptr>(data)));
  EQUAL(value, 0);
}

TEST(theDriversArraysAndTextures) {
  start();
  const CUDA_ARRAY_DESCRIPTOR lineShape = {4, 0, CU_AD_FORMAT_UNSIGNED_INT16, 2};
  CUarray line;
  OK(cuArrayCreate(&line, &lineShape));
  CUDA_ARRAY_DESCRIPTOR read;
  OK(cuArrayGetDescriptor(&read, line));
  TRUE(read.Width == 4 && read.Format == lineShape.Format && read.NumChannels == 2);
  const Ints values = {1, 2, 3, 4, 5, 6, 7, 8};
  const CUdeviceptr device = allocated(4);
  Ints back(4);
  OK(cuMemcpyHtoA(line, 0, &values[0], 4));
  OK(cuMemcpyHtoAAsync(line, 4, &values[1], 4, nullptr));
  OK(cuMemcpyAtoA(line, 8, line, 0, 4));
  OK(cuMemcpyAtoD(device, line, 4, 4));
  OK(cuMemcpyDtoA(line, 12, device, 4));
  OK(cuMemcpyAtoH(&back[0], line, 0, 8));
  OK(cuMemcpyAtoHAsync(&back[2], line, 8, 8, nullptr));
  TRUE(back == (Ints{1, 2, 1, 2}));

  CUDA_ARRAY3D_DESCRIPTOR shape = {2, 2, 2, CU_AD_FORMAT_SIGNED_INT32, 1, 0};
  CUarray volume;
  CUmipmappedArray mipmap;
  OK(cuArray3DCreate(&volume, &shape));
  shape = {};
  OK(cuArray3DGetDescriptor(&shape, volume));
  OK(cuMipmappedArrayCreate(&mipmap, &shape, 2));
  CUDA_MEMCPY3D in = {0, 0, 0, 0, CU_MEMORYTYPE_HOST, values.data()};
  in.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  in.dstArray = volume;
  in.WidthInBytes = 8;
  in.Height = in.Depth = 2;
  OK(cuMemcpy3D(&in));
  in.dstZ = 1;
  INVALID(cuMemcpy3DAsync(&in, nullptr));
  CUDA_MEMCPY2D column = {
      4, 0, CU_MEMORYTYPE_ARRAY, nullptr, 0, volume, 0, 0, 0, CU_MEMORYTYPE_HOST, back.data(), 0, nullptr, 8, 4, 2};
  OK(cuMemcpy2D(&column));
  column.srcXInBytes = 0;
  column.dstXInBytes = 4;
  OK(cuMemcpy2DAsync(&column, nullptr));
  TRUE(back == (Ints{2, 1, 4, 3}));

  const CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY, {{line}}};
  const CUDA_TEXTURE_DESC sampling = {
      {CU_TR_ADDRESS_MODE_MIRROR}, CU_TR_FILTER_MODE_LINEAR, CU_TRSF_NORMALIZED_COORDINATES};
  CUtexObject texture;
  CUsurfObject surface;
  OK(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
  OK(cuSurfObjectCreate(&surface, &resource));
  const ptxplus::Image& image = *fake::host->image(texture);
  TRUE(image.normalizedValues && image.channels == 2 && image.addressModes[0] == ptxplus::AddressMode::mirror);
  EQUAL(fake::host->image(surface)->levels[0].address, image.levels[0].address);
}

TEST(theDriversGraphNodes) {
  start();
  CUdeviceptr number = allocated(4);
  int digit = 1;
  Ints back(3);
  void* arguments[] = {&number, &digit};
  CUDA_KERNEL_NODE_PARAMS kernel = {functionNamed("append"), 1, 1, 1, 1, 1, 1, 0, arguments};
  CUDA_MEMCPY3D copy = {0, 0, 0, 0, CU_MEMORYTYPE_DEVICE, nullptr, number};
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = back.data();
  copy.WidthInBytes = 4;
  copy.Height = copy.Depth = 1;
  CUgraph graph;
  CUgraphNode first, second;
  CUgraphExec executable;
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
  OK(cuGraphAddMemcpyNode(&second, graph, &first, 1, &copy, current()));
  OK(cuGraphInstantiate(&executable, graph, 0));
  OK(cuGraphLaunch(executable, nullptr));
  digit = 2;
  copy.dstXInBytes = 4;
  OK(cuGraphExecKernelNodeSetParams(executable, first, &kernel));
  OK(cuGraphExecMemcpyNodeSetParams(executable, second, &copy, current()));
  OK(cuGraphLaunch(executable, nullptr));
  digit = 3;
  copy.dstXInBytes = 8;
  OK(cuGraphKernelNodeSetParams(first, &kernel));
  OK(cuGraphMemcpyNodeSetParams(second, &copy));
  OK(cuGraphInstantiate(&executable, graph, 0));
  OK(cuGraphLaunch(executable, nullptr));
  OK(cuCtxSynchronize());
  TRUE(back == (Ints{1, 12, 123}));
  CUDA_KERNEL_NODE_PARAMS read;
  OK(cuGraphKernelNodeGetParams(first, &read));
  TRUE(read.func == kernel.func && *static_cast<int*>(read.kernelParams[1]) == 3);
}

TEST(functionsAreFoundByNameAndRelease) {
  const auto finds = [](const char* name, int release, int flags, const char* symbol) {
    void* function = nullptr;
    OK(cuGetProcAddress_v2(name, &function, release, flags, nullptr));
    return function != nullptr && function == dlsym(RTLD_DEFAULT, symbol);
  };
  TRUE(finds("cuMemAlloc", 11080, 0, "cuMemAlloc_v2"));
  TRUE(finds("cuCtxCreate", 11030, 0, "cuCtxCreate_v2"));
  TRUE(finds("cuCtxCreate", 12000, 0, "cuCtxCreate_v3"));
  TRUE(finds("cuMemcpyHtoD", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, "cuMemcpyHtoD_v2_ptds"));
  void* function = &function;
  EQUAL(cuGetProcAddress("cuAbsent", &function, 11080, 0), CUDA_ERROR_NOT_FOUND);
  cudaDriverEntryPointQueryResult outcome;
  OK(cudaGetDriverEntryPointByVersion("cudaMalloc", &function, 12000, 0, &outcome));
  TRUE(function == nullptr && outcome == cudaDriverEntryPointSymbolNotFound);
  OK(cudaGetDriverEntryPoint("cuInit", &function, 0, &outcome));
  TRUE(function == reinterpret_cast<void*>(cuInit) && outcome == cudaDriverEntryPointSuccess);
}

TEST(launchesOfBeforeCuda4) {
  OK(cuInit(0));
  int* number = deviceInts();
  CUfunction function = nullptr;
  OK(cudaGetFuncBySymbol(&function, &fake::append));
  OK(cuFuncSetBlockShape(function, 2, 3, 4));
  OK(cuFuncSetSharedSize(function, 64));
  OK(cuParamSetv(function, 0, &number, sizeof number));
  OK(cuParamSeti(function, 8, 7));
  OK(cuParamSetSize(function, 12));
  OK(cuLaunchGrid(function, 5, 6));
  OK(cuLaunch(function));
  OK(cuParamSetf(function, 8, 0.0F));
  OK(cuLaunchGridAsync(function, 1, 1, nullptr));
  EQUAL(fetch(number), 770);
  const ptxplus::Launch& first = fake::started.at(0).launch;
  TRUE(first.grid.y == 6 && first.block.z == 4 && first.dynamicSharedBytes == 64);
  INVALID(cuParamSeti(function, -4, 0));
}

TEST(storageKeepsItsBytesAtAnyAddress) {
  OK(cuInit(0));
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t page = 0;
  CUdeviceptr start = 0;
  CUmemGenericAllocationHandle storage = 0;
  OK(cuMemGetAllocationGranularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  OK(cuMemAddressReserve(&start, 3 * page, 8 * page, 0, 0));
  EQUAL(start % (8 * page), 0);
  INVALID(cuMemCreate(&storage, page + 1, &properties, 0));
  OK(cuMemCreate(&storage, page, &properties, 0));
  OK(cuMemMap(start, page, 0, storage, 0));
  OK(cuMemMap(start + page, page, 0, storage, 0));
  INVALID(cuMemMap(start, page, 0, storage, 0));
  INVALID(cuMemMap(start + 3 * page, page, 0, storage, 0));
  OK(cuMemRelease(storage));
  EQUAL(fake::host->mapping(start).size, 0);
  OK(cuMemSetAccess(start, 2 * page, &access, 1));

  // The last word of the first mapping and the first of the second are the two ends of the storage.
  auto* seam = reinterpret_cast<int*>(start + page);
  OK(cudaMemset(seam - 1, 1, 2 * sizeof(int)));
  EQUAL(fetch(reinterpret_cast<int*>(start)), 0x01010101);
  OK(cudaMemset(seam, 0, page));
  EQUAL(fetch(seam - 1), 0);

  unsigned long long flags = 0;
  OK(cuMemGetAccess(&flags, &properties.location, start));
  OK(cuMemRetainAllocationHandle(&storage, seam));
  OK(cuMemGetAllocationPropertiesFromHandle(&properties, storage));
  TRUE(flags == access.flags && properties.type == CU_MEM_ALLOCATION_TYPE_PINNED);
  const CUmemAccessDesc reading = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
  OK(cuMemSetAccess(start, page, &reading, 1));
  OK(cuMemGetAccess(&flags, &properties.location, start));
  EQUAL(flags, CU_MEM_ACCESS_FLAGS_PROT_READ);
  const CUmemAccessDesc none = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_NONE};
  OK(append(seam, 5));
  OK(cuMemSetAccess(start + page, page, &none, 1));
  EQUAL(fetch(reinterpret_cast<int*>(start)), 5);
  OK(cuMemSetAccess(start + page, page, &access, 1));

  INVALID(cuMemAddressFree(start, 3 * page));
  OK(cuMemUnmap(start, page));
  TRUE(fake::host->mapping(start).size == 0 && fake::host->mapping(start + page).size != 0);
  OK(cuMemUnmap(start + page, page));
  OK(cuMemAddressFree(start, 3 * page));
}
