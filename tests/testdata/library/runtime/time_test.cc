// What events measure, and what happens when the host does not simply wait.
#include <unistd.h>

#include <cmath>
#include <thread>

#include "runtime/harness.h"

namespace {

// The fake GPU's 256 bits at twice 7 GHz move 448 bytes in a cycle.
constexpr size_t kThousandCycles = 448000;

long cyclesOf(const std::function<void()>& work) {
  cudaEvent_t start = newEvent();
  cudaEvent_t end = newEvent();
  OK(cudaEventRecord(start));
  work();
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  return std::lround(milliseconds * 1e6);
}

// Launches in one stream, spins until that kernel has run, and launches again.
Ending pauseBetweenLaunches(bool sameStream) {
  return inChild([=] {
    int* number = pinnedInts(2);
    cudaStream_t first = newStream();
    cudaStream_t second = sameStream ? first : newStream();
    OK(append(number, 1, first));
    while (*static_cast<volatile int*>(number) == 0) usleep(1000);
    OK(append(number + 1, 2, second));
  });
}

}  // namespace

TEST(transfersTakeTheTimeOfDram) {
  int* first = deviceInts(kThousandCycles / 4);
  int* second = deviceInts(kThousandCycles / 4);
  cudaStream_t one = newStream();
  cudaStream_t other = newStream();
  EQUAL(cyclesOf([&] { OK(cudaMemset(first, 0, kThousandCycles)); }), 1000);
  EQUAL(cyclesOf([&] { OK(cudaMemcpy(first, second, kThousandCycles, cudaMemcpyDefault)); }), 2000);
  const auto twoFills = [&] {
    OK(cudaMemsetAsync(first, 0, kThousandCycles, one));
    OK(cudaMemsetAsync(second, 0, kThousandCycles, other));
  };
  EQUAL(cyclesOf(twoFills), 2000);
  const auto kernelAfterFill = [&] {
    OK(cudaMemsetAsync(first, 0, kThousandCycles, one));
    OK(cudaStreamSynchronize(one));
    OK(append(second, 1, other, 3));
  };
  EQUAL(cyclesOf(kernelAfterFill), 4000);
  const auto kernelBesideFill = [&] {
    OK(cudaMemsetAsync(first, 0, kThousandCycles, one));
    OK(append(second, 1, other, 3));
  };
  EQUAL(cyclesOf(kernelBesideFill), 3000);
}

TEST(timingACopyOverTheLinkIsPointedOut) {
  const auto timed = [](bool copy) {
    return inChild([=] {
      int* device = deviceInts(kThousandCycles / 4);
      fetch(device);
      EQUAL(cyclesOf([=] { copy ? void(fetch(device, kThousandCycles / 4)) : OK(append(device, 1)); }), 1000);
    });
  };
  Ending ending = timed(true);
  TRUE(ending.status == 0 && ending.says("none for PCIe"));
  ending = timed(false);
  TRUE(ending.status == 0 && ending.errors.empty());
}

TEST(aHostThatPollsCountsAsWaiting) {
  const Ending ending = pauseBetweenLaunches(false);
  TRUE(ending.status == 0 && ending.errors.empty());
}

TEST(aPauseWithinAStreamChangesNothing) {
  const Ending ending = pauseBetweenLaunches(true);
  TRUE(ending.status == 0 && ending.errors.empty());
}

TEST(aSlowHostFunctionBesideKernelsIsPointedOut) {
  const Ending ending = inChild([] {
    const auto forEver = [](void*) { pause(); };
    cudaStream_t other = newStream();
    OK(cudaLaunchHostFunc(newStream(), forEver, nullptr));
    OK(append(deviceInts(), 1, other));
    OK(cudaStreamSynchronize(other));
  });
  TRUE(ending.status == 0 && ending.says("slow host function"));
}

TEST(theHostMayWatchAKernelThroughCopies) {
  int* flag = deviceInts();
  OK(append(flag, 1, newStream(cudaStreamNonBlocking)));
  while (fetch(flag) == 0) continue;
}

TEST(aThreadMayExitWhileAnotherWaitsForEver) {
  const Ending ending = inChild([] {
    int* flag = deviceInts();
    int* started = pinnedInts();
    void* arguments[] = {&flag};
    OK(cudaLaunchKernel(&fake::spin, 1, 1, arguments, 0, newStream()));
    OK(append(started, 1, newStream()));
    std::thread(cudaDeviceSynchronize).detach();
    while (*static_cast<volatile int*>(started) == 0) usleep(1000);
    std::exit(4);
  });
  TRUE(ending.status == 4 && ending.says("have no figures"));
}

TEST(workThatADestructorSubmitsRuns) {
  const Ending ending = inChild([] {
    // It is registered before the runtime's own handler, and so runs after it.
    std::atexit([] {
      OK(append(deviceInts(), 1));
      OK(cudaLaunchHostFunc(
          nullptr, [](void*) { _exit(10 + fake::started.size()); }, nullptr));
    });
    deviceInts();
  });
  EQUAL(ending.status, 11);
}
