#include <dlfcn.h>

#include <thread>

#include "runtime/harness.h"

#undef cudaGetDeviceProperties
extern "C" cudaError_t cudaGetDeviceProperties(void*, int);

TEST(nothingHappensUntilTheGpuIsNeeded) {
  int count = 0;
  int device = -1;
  OK(cudaGetDeviceCount(&count));
  OK(cudaSetDevice(0));
  OK(cudaGetDevice(&device));
  OK(cudaFree(nullptr));
  OK(cudaDeviceSynchronize());
  OK(cudaDeviceReset());
  TRUE(count == 1 && device == 0 && !fake::opened);
  int* number = deviceInts();
  TRUE(fake::opened && fake::loads == 0);
  OK(append(number, 1));
  OK(append(number, 2));
  EQUAL(fake::loads, 1);
}

TEST(thereIsOneDevice) {
  int device = -1;
  int devices[] = {0, 1};
  cudaDeviceProp wanted = {};
  EQUAL(cudaSetDevice(1), cudaErrorInvalidDevice);
  EQUAL(cudaSetDevice(-1), cudaErrorInvalidDevice);
  INVALID(cudaGetDeviceCount(nullptr));
  OK(cudaChooseDevice(&device, &wanted));
  EQUAL(device, 0);
  OK(cudaSetValidDevices(devices, 1));
  EQUAL(cudaSetValidDevices(devices + 1, 1), cudaErrorInvalidDevice);
  INVALID(cudaSetValidDevices(devices, 2));
  int possible = 1;
  OK(cudaDeviceCanAccessPeer(&possible, 0, 0));
  EQUAL(possible, 0);
  EQUAL(cudaDeviceCanAccessPeer(&possible, 0, 1), cudaErrorInvalidDevice);
  EQUAL(cudaDeviceEnablePeerAccess(1, 0), cudaErrorInvalidDevice);
  EQUAL(cudaDeviceDisablePeerAccess(1), cudaErrorInvalidDevice);
  EQUAL(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
  EQUAL(cudaDeviceGetP2PAttribute(&possible, cudaDevP2PAttrAccessSupported, 0, 0), cudaErrorInvalidDevice);

  char bus[16];
  device = -1;
  OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  OK(cudaDeviceGetByPCIBusId(&device, bus));
  EQUAL(device, 0);
  OK(cudaDeviceGetByPCIBusId(&device, bus + 5));
  EQUAL(cudaDeviceGetByPCIBusId(&device, "0000:7f:00.0"), cudaErrorInvalidDevice);
  INVALID(cudaDeviceGetByPCIBusId(&device, "?"));
}

TEST(versionsAndCallsWithoutEffect) {
  int runtime = 0;
  int driver = 0;
  OK(cudaRuntimeGetVersion(&runtime));
  OK(cudaDriverGetVersion(&driver));
  TRUE(runtime == CUDART_VERSION && driver == 12090);
  INVALID(cudaDriverGetVersion(nullptr));
  double value = 0.1;
  OK(cudaSetDoubleForDevice(&value));
  OK(cudaSetDoubleForHost(&value));
  TRUE(value == 0.1);
  OK(cudaProfilerStart());
  OK(cudaProfilerStop());
  OK(cudaCtxResetPersistingL2Cache());
}

TEST(flagsAndPreferences) {
  unsigned flags = 0;
  OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  OK(cudaGetDeviceFlags(&flags));
  EQUAL(flags, cudaDeviceScheduleYield | cudaDeviceMapHost);
  INVALID(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceScheduleSpin));
  OK(cudaInitDevice(0, cudaDeviceScheduleSpin, 0));
  OK(cudaGetDeviceFlags(&flags));
  EQUAL(flags & cudaDeviceScheduleMask, cudaDeviceScheduleYield);
  OK(cudaInitDevice(0, cudaDeviceScheduleSpin, cudaInitDeviceFlagsAreValid));
  OK(cudaGetDeviceFlags(&flags));
  EQUAL(flags & cudaDeviceScheduleMask, cudaDeviceScheduleSpin);

  cudaFuncCache cache;
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&cache));
  EQUAL(cache, cudaFuncCachePreferL1);
  cudaSharedMemConfig banks;
  OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
  OK(cudaDeviceGetSharedMemConfig(&banks));
  EQUAL(banks, cudaSharedMemBankSizeFourByte);
}

TEST(limits) {
  size_t value = 0;
  OK(cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize));
  EQUAL(value, 8 << 20);
  EQUAL(cudaDeviceGetLimit(&value, static_cast<cudaLimit>(7)), cudaErrorUnsupportedLimit);
  INVALID(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4000));
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 4096));
  OK(runAction([](ptxplus::Host& host, const ptxplus::Launch& launch) {
    EQUAL(launch.stackBytes, 4000);
    const uint64_t first = host.heapAllocate(3000);
    TRUE(first != 0 && first % 16 == 0 && host.mapping(first).holds(first, 3000));
    EQUAL(host.heapAllocate(3000), 0);
    EQUAL(host.heapAllocate(UINT64_MAX), 0);
    TRUE(host.heapFree(first) && !host.heapFree(first) && host.heapFree(0));
    EQUAL(host.heapAllocate(4096), first);
    host.print("");
    return std::nullopt;
  }));
  INVALID(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 8192));
  INVALID(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 8192));
}

TEST(propertiesComeFromTheConfiguration) {
  cudaDeviceProp p;
  OK(cudaGetDeviceProperties_v2(&p, 0));
  TRUE(std::string(p.name) == "Fake" && p.major == 8 && p.minor == 6);
  struct Expected {
    cudaDeviceAttr attribute;
    int64_t field;
    int64_t value;
  };
  const Expected all[] = {
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount, 4},
      {cudaDevAttrClockRate, p.clockRate, 1000000},
      {cudaDevAttrMemoryClockRate, p.memoryClockRate, 7000000},
      {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth, 256},
      {cudaDevAttrL2CacheSize, p.l2CacheSize, 1 << 22},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor, 1536},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor, 16},
      {cudaDevAttrMaxSharedMemoryPerBlock, int64_t(p.sharedMemPerBlock), 48 << 10},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, int64_t(p.sharedMemPerBlockOptin), 99 << 10},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1], 65535},
      {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2], 64},
      {cudaDevAttrMaxTexture2DLayeredLayers, p.maxTexture2DLayered[2], 2048},
      {cudaDevAttrCooperativeLaunch, p.cooperativeLaunch, 1},
      {cudaDevAttrClusterLaunch, p.clusterLaunch, 0},
  };
  int value = -1;
  for (const Expected& expected : all) {
    OK(cudaDeviceGetAttribute(&value, expected.attribute, 0));
    EQUAL(value, expected.value);
    EQUAL(expected.field, expected.value);
  }
  INVALID(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(0), 0));
  EQUAL(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 1), cudaErrorInvalidDevice);
  EQUAL(cudaGetDeviceProperties_v2(&p, 1), cudaErrorInvalidDevice);

  // CUDA 11's structure has 728 bytes.
  std::vector<char> old(1024, 'x');
  OK(cudaGetDeviceProperties(old.data(), 0));
  TRUE(std::memcmp(old.data(), p.name, sizeof p.name) == 0 && old[727] != 'x' && old[728] == 'x');
}

TEST(lastErrorIsKeptForEachThread) {
  cudaSetDevice(9);
  deviceInts();
  std::thread([] { OK(cudaGetLastError()); }).join();
  EQUAL(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EQUAL(cudaGetLastError(), cudaErrorInvalidDevice);
  OK(cudaGetLastError());
}

// NVIDIA's library answers these two without a GPU.
TEST(errorTextsAreNvidias) {
  void* nvidia = dlopen(std::getenv("NVIDIA_CUDART"), RTLD_NOW);
  TRUE(nvidia != nullptr);
  using Text = const char* (*)(int);
  const auto name = reinterpret_cast<Text>(dlsym(nvidia, "cudaGetErrorName"));
  const auto description = reinterpret_cast<Text>(dlsym(nvidia, "cudaGetErrorString"));
  TRUE(reinterpret_cast<void*>(name) != reinterpret_cast<void*>(cudaGetErrorName));
  for (int code = 0; code <= 10000; code++) {
    const auto error = static_cast<cudaError_t>(code);
    const bool same = std::string(name(code)) == cudaGetErrorName(error) &&
                      std::string(description(code)) == cudaGetErrorString(error);
    EQUAL(same ? -1 : code, -1);
  }
}

TEST(aFaultIsStickyUntilReset) {
  int* number = managedInts();
  cudaStream_t stream = newStream();
  static cudaError_t told = cudaSuccess;
  OK(append(nullptr, 1, stream));
  OK(append(number, 2, stream));
  OK(cudaLaunchHostFunc(
      stream, [](void* p) { *static_cast<int*>(p) = 7; }, number));
  OK(cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t status, void*) { told = status; }, nullptr, 0));
  EQUAL(cudaStreamSynchronize(stream), cudaErrorIllegalAddress);
  TRUE(*number == 0 && told == cudaErrorIllegalAddress);
  TRUE(fake::failures == std::vector<std::string>{"append went astray"});
  void* more = nullptr;
  EQUAL(cudaGetLastError(), cudaErrorIllegalAddress);
  EQUAL(cudaGetLastError(), cudaErrorIllegalAddress);
  EQUAL(cudaMalloc(&more, 4), cudaErrorIllegalAddress);
  EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  OK(cudaGetLastError());
  number = deviceInts();
  OK(append(number, 3));
  EQUAL(fetch(number), 3);
}

TEST(eachFaultHasItsCode) {
  using Kind = ptxplus::FaultKind;
  const std::map<Kind, int> codes = {{Kind::misalignedAddress, 716},
                                     {Kind::invalidAddressSpace, 717},
                                     {Kind::invalidPc, 718},
                                     {Kind::trap, 719},
                                     {Kind::assertion, 710}};
  const auto faultWith = [](Kind kind) {
    return runAction([=](auto&, auto&) { return ptxplus::Fault{kind, "the reason"}; });
  };
  const Ending ending = inChild([&] { faultWith(Kind::unsupported); });
  TRUE(ending.status == 1 && ending.says("the reason"));
  for (const auto& [kind, code] : codes) {
    EQUAL(faultWith(kind), code);
    OK(cudaDeviceReset());
  }
}

TEST(resetDiscardsEverything) {
  int* number = deviceInts();
  cudaStream_t stream = newStream();
  cudaEvent_t event = newEvent();
  int value = 1;
  OK(cudaMemcpyToSymbol(&fake::counter, &value, 4));
  OK(cudaFuncSetAttribute(&fake::heavy, cudaFuncAttributeMaxDynamicSharedMemorySize, 16));
  OK(cudaDeviceReset());
  INVALID(cudaFree(number));
  EQUAL(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
  EQUAL(cudaEventQuery(event), cudaErrorInvalidResourceHandle);
  OK(cudaMemcpyFromSymbol(&value, &fake::counter, 4));
  EQUAL(value, 9);
  OK(cudaLaunchKernel(&fake::heavy, 1, 1, nullptr, 32, nullptr));
  OK(cudaThreadExit());
  TRUE(deviceInts() == number);
}

TEST(resetLeavesThePoolsAllocations) {
  int* pooled = nullptr;
  OK(cudaMallocAsync(out(&pooled), 4, nullptr));
  OK(append(pooled, 6));
  OK(cudaDeviceReset());
  TRUE(deviceInts() != pooled);
  EQUAL(fetch(pooled), 6);
  OK(cudaFreeAsync(pooled, nullptr));
}

TEST(forkWorksOnlyBeforeTheFirstUse) {
  const auto use = [] {
    void* pointer = nullptr;
    std::exit(cudaMalloc(&pointer, 4));
  };
  EQUAL(inChild(use).status, cudaSuccess);
  int* number = deviceInts();
  OK(append(number, 4));
  EQUAL(inChild(use).status, cudaErrorInitializationError);
  EQUAL(fetch(number), 4);
}

TEST(queuedKernelsRunAtExit) {
  const Ending ending = inChild([] {
    auto* action = new fake::Action([](ptxplus::Host& host, auto&) {
      host.printError("it ran");
      return std::nullopt;
    });
    void* arguments[] = {&action};
    OK(cudaLaunchKernel(&fake::act, 1, 1, arguments, 0, nullptr));
  });
  TRUE(ending.status == 0 && ending.errors == "it ran");
}

TEST(aMissingFunctionNamesItselfOnce) {
  const Ending ending = inChild([] {
    for (int i = 0; i < 2; i++) EQUAL(cudaIpcCloseMemHandle(nullptr), cudaErrorNotSupported);
    EQUAL(cudaGetLastError(), cudaErrorNotSupported);
  });
  TRUE(ending.status == 0 && ending.says("cudaIpcCloseMemHandle is not supported"));
  EQUAL(ending.errors.find('\n'), ending.errors.size() - 1);
}

TEST(thePrivateInterfaceGivesAnErrorAndFailsTheRunLater) {
  EQUAL(cuGetExportTable(nullptr, nullptr), CUDA_ERROR_NOT_SUPPORTED);
  EQUAL(cudaGetExportTable(nullptr, nullptr), cudaErrorNotSupported);
  TRUE(fake::failures.at(0).find("--cudart shared") != std::string::npos);
}
