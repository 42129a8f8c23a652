#include <atomic>
#include <cmath>
#include <thread>

#include "runtime/harness.h"

extern "C" cudaError_t cudaLaunchKernel_ptsz(const void*, dim3, dim3, void**, size_t, cudaStream_t);
extern "C" cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t);
extern "C" cudaError_t cudaFuncGetParamCount(const void*, size_t*);

static Ints startCycles() {
  OK(cudaDeviceSynchronize());
  Ints cycles(fake::started.size());
  for (const fake::Started& started : fake::started) cycles[started.launch.id - 1] = started.cycle;
  return cycles;
}

TEST(requiredShapeOfBlocksRuns) {
  OK(cudaLaunchKernel(&fake::shaped, 1, {32, 2}, nullptr, 0, nullptr));
  EQUAL(startCycles().size(), 1U);
}

TEST(impossibleLaunchesDoNotRun) {
  const auto launch = [](const void* kernel, dim3 grid, dim3 block, size_t shared = 0) {
    return cudaLaunchKernel(kernel, grid, block, nullptr, shared, nullptr);
  };
  EQUAL(launch(&fake::heavy, 0, 1), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::heavy, {1, 65536}, 1), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::heavy, 1, {1, 1, 65}), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::heavy, 1, {33, 32}), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::bounded, 1, 65), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::shaped, 1, 32), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::shaped, 1, 64), cudaErrorInvalidConfiguration);
  EQUAL(launch(&fake::heavy, 1, 513), cudaErrorLaunchOutOfResources);
  INVALID(launch(&fake::heavy, 1, 1, (44 << 10) + 1));
  INVALID(launch(&fake::heavy, 1, 1, 1ULL << 32));
  INVALID(launch(&fake::append, 1, 1));
  EQUAL(launch(&fake::counter, 1, 1), cudaErrorInvalidDeviceFunction);
  cudaStream_t gone = newStream();
  OK(cudaStreamDestroy(gone));
  EQUAL(append(deviceInts(), 1, gone), cudaErrorInvalidResourceHandle);
  TRUE(startCycles().empty());
  OK(launch(&fake::heavy, 1, 512, 44 << 10));
}

TEST(aKernelThatCannotRunEndsTheRun) {
  Ending ending = inChild([] { cudaLaunchKernel(&fake::refused, 1, 1, nullptr, 0, nullptr); });
  TRUE(ending.status == 1 && ending.says("cannot translate kernel refused: no such opcode"));
  ending = inChild([] { cudaLaunchKernel(&fake::absent, 1, 1, nullptr, 0, nullptr); });
  TRUE(ending.status == 1 && ending.says("kernel absent has no machine code for sm_86"));
}

TEST(nvccsLaunchSequence) {
  dim3 grid, block;
  size_t shared;
  cudaStream_t stream;
  CUkern_st* kernel = nullptr;
  OK(__cudaPushCallConfiguration(2, 3, 4, nullptr));
  OK(__cudaPushCallConfiguration(5, 6, 7, nullptr));
  OK(__cudaPopCallConfiguration(&grid, &block, &shared, &stream));
  TRUE(grid.x == 5 && block.x == 6 && shared == 7);
  OK(__cudaPopCallConfiguration(&grid, &block, &shared, &stream));
  EQUAL(__cudaPopCallConfiguration(&grid, &block, &shared, &stream), cudaErrorMissingConfiguration);
  OK(__cudaGetKernel(&kernel, &fake::heavy));
  OK(__cudaLaunchKernel(kernel, grid, block, nullptr, shared, stream));
  __cudaUnregisterFatBinary(fake::handle);
  OK(cudaDeviceSynchronize());
  const ptxplus::Launch& launch = fake::started.at(0).launch;
  TRUE(launch.kernel->name == "heavy" && launch.grid.x == 2 && launch.block.x == 3 && launch.dynamicSharedBytes == 4);
  EQUAL(cudaLaunchKernel(&fake::heavy, 1, 1, nullptr, 0, nullptr), cudaErrorInvalidDeviceFunction);
}

TEST(kernelAttributesAndOccupancy) {
  cudaFuncAttributes a;
  OK(cudaFuncGetAttributes(&a, &fake::heavy));
  TRUE(a.numRegs == 128 && a.sharedSizeBytes == 4096 && a.localSizeBytes == 24 && a.constSizeBytes == 64);
  TRUE(a.maxThreadsPerBlock == 512 && a.maxDynamicSharedSizeBytes == 44 << 10 && a.binaryVersion == 86);
  int blocks = -1;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, &fake::heavy, 32, 20 << 10));
  EQUAL(blocks, 4);  // of 4 + 20 + 1 KiB in 100
  size_t shared = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&shared, &fake::heavy, 4, 32));
  EQUAL(shared, 20 << 10);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, &fake::heavy, 32, 90 << 10, 0));
  EQUAL(blocks, 0);
  INVALID(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, &fake::heavy, 0, 0));

  cudaKernel_t kernel;
  cudaFunction_t function;
  OK(cudaGetKernel(&kernel, &fake::heavy));
  OK(cudaGetFuncBySymbol(&function, &fake::heavy));
  INVALID(cudaFuncSetAttribute(&fake::heavy, cudaFuncAttributeMaxDynamicSharedMemorySize, (95 << 10) + 1));
  OK(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 95 << 10, 0));
  OK(cudaLaunchKernel(function, 1, 32, nullptr, 90 << 10, nullptr));
  OK(cudaLaunchKernel(function, 1, 32, nullptr, 20 << 10, nullptr));
  OK(cudaDeviceSynchronize());
  TRUE(fake::started[0].launch.blocksPerMultiprocessor == 1 && fake::started[1].launch.blocksPerMultiprocessor == 4);

  const char* name = nullptr;
  size_t offset, bytes;
  OK(cudaFuncGetName(&name, &fake::append));
  OK(cudaFuncGetParamInfo(&fake::append, 1, &offset, &bytes));
  TRUE(std::string(name) == "append" && offset == 8 && bytes == 4);
  INVALID(cudaFuncGetParamInfo(&fake::append, 2, &offset, &bytes));
  size_t parameters = 0;
  OK(cudaFuncGetParamCount(&fake::append, &parameters));
  EQUAL(parameters, 2);
  OK(cudaFuncSetCacheConfig(&fake::append, cudaFuncCachePreferL1));
  OK(cudaFuncSetSharedMemConfig(&fake::append, cudaSharedMemBankSizeFourByte));
  EQUAL(cudaFuncSetCacheConfig(nullptr, cudaFuncCachePreferL1), cudaErrorInvalidDeviceFunction);
}

TEST(aFunctionsAttributeOutranksItsKernels) {
  cudaKernel_t kernel;
  cudaFuncAttributes attributes;
  OK(cudaGetKernel(&kernel, &fake::heavy));
  OK(cudaFuncSetAttribute(&fake::heavy, cudaFuncAttributeMaxDynamicSharedMemorySize, 16));
  OK(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 32, 0));
  OK(cudaFuncGetAttributes(&attributes, &fake::heavy));
  EQUAL(attributes.maxDynamicSharedSizeBytes, 16);
}

TEST(cooperativeLaunchesMustFit) {
  fake::Action action = [](ptxplus::Host& host, const ptxplus::Launch& launch) {
    TRUE(host.mapping(launch.gridWorkspace).holds(launch.gridWorkspace, 8));
    EQUAL(reinterpret_cast<int*>(launch.gridWorkspace)[1]++, 0);
    return std::nullopt;
  };
  fake::Action* pointer = &action;
  void* arguments[] = {&pointer};
  // Three blocks of 512 threads fit on each of four multiprocessors.
  OK(cudaLaunchCooperativeKernel(&fake::act, 12, 512, arguments, 0, nullptr));
  EQUAL(cudaLaunchCooperativeKernel(&fake::act, 13, 512, arguments, 0, nullptr), cudaErrorCooperativeLaunchTooLarge);
  cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t config = {12, 512, 0, nullptr, &attribute, 1};
  OK(cudaLaunchKernelExC(&config, &fake::act, arguments));
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 1, 1};
  EQUAL(cudaLaunchKernelExC(&config, &fake::act, arguments), cudaErrorInvalidClusterSize);
  EQUAL(startCycles().size(), 2);
}

TEST(theOrderOfALaunchsAttributesDoesNotMatter) {
  fake::properties.carveOuts = {16 << 10, 100 << 10};
  // A carve-out of 0 per cent holds three blocks on each of four multiprocessors.
  const auto preferredCarveOut = static_cast<cudaLaunchAttributeID>(14);
  cudaLaunchAttribute attributes[] = {{cudaLaunchAttributeCooperative}, {preferredCarveOut}};
  attributes[0].val.cooperative = 1;
  const cudaLaunchConfig_t config = {13, 32, 0, nullptr, attributes, 2};
  EQUAL(cudaLaunchKernelExC(&config, &fake::heavy, nullptr), cudaErrorCooperativeLaunchTooLarge);
  std::swap(attributes[0], attributes[1]);
  EQUAL(cudaLaunchKernelExC(&config, &fake::heavy, nullptr), cudaErrorCooperativeLaunchTooLarge);
}

TEST(streamsOverlapButForTheLegacyOne) {
  int* numbers = deviceInts(2);
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  OK(append(numbers, 1, first, 3));
  OK(append(numbers, 2, first));
  OK(append(numbers + 1, 3, second));
  OK(append(numbers, 4));
  OK(append(numbers + 1, 5, second));
  OK(append(deviceInts(), 6, newStream(cudaStreamNonBlocking)));
  OK(cudaStreamDestroy(first));
  TRUE(startCycles() == (Ints{0, 3000, 0, 4000, 5000, 0}));
  TRUE(fetch(numbers, 2) == (Ints{124, 35}));
}

TEST(eachThreadHasADefaultStream) {
  const auto launch = [] { OK(cudaLaunchKernel_ptsz(&fake::heavy, 1, 1, nullptr, 0, nullptr)); };
  launch();
  std::thread(launch).join();
  OK(cudaLaunchKernel(&fake::heavy, 1, 1, nullptr, 0, cudaStreamPerThread));
  OK(cudaLaunchKernel_ptsz(&fake::heavy, 1, 1, nullptr, 0, cudaStreamLegacy));
  OK(cudaStreamSynchronize_ptsz(nullptr));
  EQUAL(fake::started.size(), 3);
  TRUE(startCycles() == (Ints{0, 0, 1000, 2000}));
}

TEST(streamsHaveFlagsAndPriorities) {
  fake::properties.concurrentKernels = 1;
  int least, greatest, priority, device;
  unsigned flags;
  unsigned long long ids[2];
  cudaStream_t plain, urgent;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  INVALID(cudaStreamCreateWithFlags(&plain, 2));
  OK(cudaStreamCreate(&plain));
  OK(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest - 100));
  OK(cudaStreamGetPriority(urgent, &priority));
  OK(cudaStreamGetFlags(urgent, &flags));
  OK(cudaStreamGetDevice(urgent, &device));
  OK(cudaStreamGetId(plain, &ids[0]));
  OK(cudaStreamGetId(urgent, &ids[1]));
  TRUE(greatest < least && priority == greatest && flags == cudaStreamNonBlocking && device == 0 && ids[0] != ids[1]);
  OK(append(deviceInts(), 1, plain));
  OK(append(deviceInts(), 1, urgent));
  TRUE(startCycles() == (Ints{1000, 0}));

  cudaStreamAttrValue value = {};
  value.syncPolicy = cudaSyncPolicyYield;
  OK(cudaStreamSetAttribute(urgent, cudaStreamAttributeSynchronizationPolicy, &value));
  OK(cudaStreamCopyAttributes(plain, urgent));
  value = {};
  OK(cudaStreamGetAttribute(plain, cudaStreamAttributeSynchronizationPolicy, &value));
  EQUAL(value.syncPolicy, cudaSyncPolicyYield);
  EQUAL(cudaStreamDestroy(nullptr), cudaErrorInvalidResourceHandle);
}

TEST(eventsOrderStreamsAndMeasureSimulatedTime) {
  int* number = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  cudaEvent_t start = newEvent();
  cudaEvent_t end = newEvent();
  float milliseconds = 0;
  OK(cudaEventQuery(end));
  OK(cudaStreamWaitEvent(second, end));
  EQUAL(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  cudaGetLastError();
  OK(cudaEventRecord(start, first));
  OK(append(number, 1, first, 5));
  OK(cudaEventRecordWithFlags(end, first, 0));
  OK(cudaStreamWaitEvent(second, end));
  OK(append(number, 2, second));
  EQUAL(cudaEventQuery(end), cudaErrorNotReady);
  EQUAL(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
  OK(cudaGetLastError());
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime_v2(&milliseconds, start, end));
  EQUAL(std::lround(milliseconds * 1e6), 5000);
  // A wait concerns the recording that came before it.
  OK(cudaEventRecord(end, second));
  OK(cudaEventDestroy(end));
  EQUAL(fetch(number), 12);
  EQUAL(cudaEventDestroy(end), cudaErrorInvalidResourceHandle);

  INVALID(cudaEventCreateWithFlags(&end, cudaEventInterprocess));
  OK(cudaEventCreateWithFlags(&end, cudaEventDisableTiming));
  OK(cudaEventRecord(end));
  EQUAL(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
}

TEST(pollingMakesProgress) {
  int* flag = pinnedInts();
  void* arguments[] = {&flag};
  OK(cudaLaunchKernel(&fake::spin, 1, 1, arguments, 0, nullptr));
  for (int i = 0; i < 100; i++) EQUAL(cudaStreamQuery(nullptr), cudaErrorNotReady);
  *flag = 1;
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) continue;
  OK(cudaStreamQuery(nullptr));
}

TEST(anotherThreadCanReleaseAKernel) {
  int* flag = deviceInts();
  cudaStream_t other = newStream(cudaStreamNonBlocking);
  void* arguments[] = {&flag};
  OK(cudaLaunchKernel(&fake::spin, 1, 1, arguments, 0, nullptr));
  std::thread releaser([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    OK(cudaMemsetAsync(flag, 1, 1, other));
  });
  OK(cudaDeviceSynchronize());
  releaser.join();
}

TEST(hostFunctionsKeepTheStreamsOrder) {
  int* number = managedInts();
  cudaStream_t stream = newStream();
  OK(append(number, 1, stream));
  const auto doubleIt = [](void* p) {
    *static_cast<int*>(p) *= 2;
    EQUAL(cudaDeviceSynchronize(), cudaErrorNotPermitted);
  };
  OK(cudaLaunchHostFunc(stream, doubleIt, number));
  OK(append(number, 3, stream));
  EQUAL(fetch(number), 23);
  INVALID(cudaLaunchHostFunc(stream, nullptr, nullptr));
  INVALID(cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
}

TEST(aHostFunctionMayWaitForTheHost) {
  static std::atomic<bool> open{false};
  int* numbers = managedInts(2);
  cudaStream_t gated = newStream();
  cudaStream_t free = newStream();
  const auto gate = [](void*) {
    while (!open) std::this_thread::yield();
  };
  OK(cudaLaunchHostFunc(gated, gate, nullptr));
  OK(append(numbers, 1, gated));
  OK(append(numbers + 1, 2, free));
  OK(cudaStreamSynchronize(free));
  for (int i = 0; i < 20; i++) EQUAL(cudaStreamQuery(gated), cudaErrorNotReady);
  TRUE(numbers[0] == 0 && numbers[1] == 2);
  open = true;
  EQUAL(fetch(numbers), 1);
}

TEST(theHostMayWaitWithoutACall) {
  static std::atomic<int> calls{0};
  for (int i = 1; i <= 20; i++) {
    OK(append(deviceInts(), 1));
    OK(cudaStreamAddCallback(
        nullptr, [](cudaStream_t, cudaError_t, void*) { calls++; }, nullptr, 0));
    while (calls != i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EQUAL(fake::started.size(), 20);
}

TEST(manyThreadsLaunchAtOnce) {
  constexpr int kThreads = 4;
  constexpr int kLaunches = 5000;
  int* numbers = deviceInts(kThreads * kLaunches);
  std::vector<std::thread> threads;
  for (int t = 0; t < kThreads; t++) {
    threads.emplace_back([=] {
      cudaStream_t stream = t % 2 == 0 ? nullptr : newStream();
      for (int i = 0; i < kLaunches; i++) OK(append(numbers + t * kLaunches + i, 7, stream));
      OK(cudaStreamSynchronize(stream));
    });
  }
  for (std::thread& thread : threads) thread.join();
  TRUE(fetch(numbers, kThreads * kLaunches) == Ints(kThreads * kLaunches, 7));
}

TEST(aLongQueueRuns) {
  for (int i = 0; i < 10000; i++) OK(cudaLaunchKernel(&fake::heavy, 1, 1, nullptr, 0, nullptr));
  TRUE(fake::started.size() > 5000);
}
