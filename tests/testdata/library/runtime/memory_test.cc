#include <sys/mman.h>
#include <sys/resource.h>

#include <numeric>

#include "runtime/harness.h"

static Ints counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST(allocationFollowsTheStatedSize) {
  size_t before = 0;
  size_t after = 0;
  size_t total = 0;
  void* pointer = &total;
  OK(cudaMemGetInfo(&before, &total));
  EQUAL(cudaMalloc(&pointer, total + 1), cudaErrorMemoryAllocation);
  EQUAL(cudaMalloc(&pointer, SIZE_MAX), cudaErrorMemoryAllocation);
  OK(cudaMalloc(&pointer, 0));
  TRUE(pointer == nullptr);
  INVALID(cudaMalloc(nullptr, 4));

  const size_t bytes = 8ULL << 30;
  int* large = deviceInts(bytes / 4);
  OK(cudaMemGetInfo(&after, &total));
  EQUAL(before - after, bytes);
  EQUAL(cudaMalloc(&pointer, after + 1), cudaErrorMemoryAllocation);
  OK(cudaMemset(large, 0, bytes));
  OK(append(large + bytes / 4 - 1, 5));
  EQUAL(fetch(large + bytes / 4 - 1), 5);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  TRUE(usage.ru_maxrss < 200 << 10);  // KiB
}

TEST(freedMemoryIsReusedAndUnmapped) {
  int* first = deviceInts(64 << 20);
  for (int i = 0; i < 200; i++) {
    OK(append(first, 1));
    OK(cudaFree(first));
    EQUAL(fake::host->mapping(reinterpret_cast<uint64_t>(first + (1 << 20))).size, 0);
    TRUE(deviceInts(64 << 20) == first);
    EQUAL(fetch(first), 0);
  }
  INVALID(cudaFree(first + 1));
  OK(cudaFree(first));
  INVALID(cudaFree(first));
  INVALID(cudaFree(pinnedInts()));
  INVALID(cudaFreeHost(deviceInts()));
}

TEST(allocationsNeverOverlap) {
  std::map<char*, size_t> live;
  uint64_t random = 1;
  for (int i = 0; i < 3000; i++) {
    random = random * 6364136223846793005 + 1442695040888963407;
    if (live.size() > 50 && random >> 63 != 0) {
      const auto victim = std::next(live.begin(), (random >> 32) % live.size());
      OK(cudaFree(victim->first));
      live.erase(victim);
      continue;
    }
    const size_t count = 1 + (random >> 20) % (1 << (random >> 58) % 22);
    auto* start = reinterpret_cast<char*>(i % 3 != 0 ? deviceInts(count) : managedInts(count));
    const auto address = reinterpret_cast<uint64_t>(start);
    TRUE(address % 256 == 0 && fake::host->mapping(address).holds(address, 4 * count));
    const auto next = live.lower_bound(start);
    TRUE(next == live.end() || start + 4 * count <= next->first);
    TRUE(next == live.begin() || std::prev(next)->first + std::prev(next)->second <= start);
    live[start] = 4 * count;
  }
}

TEST(kernelsReachHostMemory) {
  int* pinned = nullptr;
  int* mapped = nullptr;
  unsigned flags = 0;
  INVALID(cudaHostAlloc(out(&pinned), 8, 0x100));
  OK(cudaHostAlloc(out(&pinned), 8, cudaHostAllocPortable | cudaHostAllocMapped));
  OK(cudaHostGetFlags(&flags, pinned));
  EQUAL(flags, cudaHostAllocPortable | cudaHostAllocMapped);
  OK(cudaHostGetDevicePointer(out(&mapped), pinned + 1, 0));
  pinned[1] = 1;
  OK(append(mapped, 2));

  int own[4] = {3};
  INVALID(cudaHostGetDevicePointer(out(&mapped), own, 0));
  INVALID(cudaHostGetFlags(&flags, own));
  EQUAL(cudaHostUnregister(own), cudaErrorHostMemoryNotRegistered);
  INVALID(cudaHostRegister(pinned, 8, 0));
  INVALID(cudaHostRegister(reinterpret_cast<void*>(4096), 8, 0));
  OK(cudaHostRegister(own + 1, 4, 0));
  EQUAL(cudaHostRegister(own, sizeof own, 0), cudaErrorHostMemoryAlreadyRegistered);
  OK(cudaHostUnregister(own + 1));
  OK(cudaHostRegister(own, 8, cudaHostRegisterMapped));
  OK(append(own, 4));
  OK(cudaDeviceSynchronize());
  TRUE(pinned[1] == 12 && own[0] == 34);
  OK(cudaFreeHost(pinned));
  OK(append(own + 2, 5));
  EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

TEST(pointersKnowTheirKind) {
  int own = 0;
  const std::map<int*, cudaMemoryType> kinds = {{&own, cudaMemoryTypeUnregistered},
                                                {deviceInts(2) + 1, cudaMemoryTypeDevice},
                                                {pinnedInts(), cudaMemoryTypeHost},
                                                {managedInts(), cudaMemoryTypeManaged}};
  for (const auto& [pointer, kind] : kinds) {
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    EQUAL(attributes.type, kind);
    TRUE(attributes.devicePointer == (kind == cudaMemoryTypeUnregistered ? nullptr : pointer));
    TRUE(attributes.hostPointer == (kind == cudaMemoryTypeDevice ? nullptr : pointer));
  }
}

TEST(linearCopies) {
  const Ints values = counting(4);
  Ints back(4);
  int* first = deviceInts(4);
  int* second = deviceInts(4);
  OK(cudaMemcpy(first, values.data(), 16, cudaMemcpyDefault));
  OK(cudaMemcpy(second, first + 1, 12, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(back.data(), second, 16, cudaMemcpyDefault));
  TRUE(back == (Ints{2, 3, 4, 0}));
  TRUE(fake::uploads.size() == 1 && fake::uploads[0].size == 16);
  OK(cudaMemcpyPeer(second, 0, first, 0, 4));
  OK(cudaMemcpyPeerAsync(second + 3, 0, first, 0, 4, nullptr));
  TRUE(fetch(second, 4) == (Ints{1, 3, 4, 1}));
  EQUAL(cudaMemcpyPeer(second, 1, first, 0, 4), cudaErrorInvalidDevice);
  OK(cudaMemcpy(back.data(), values.data(), 16, cudaMemcpyHostToHost));
  TRUE(back == values);

  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(first, values.data(), 17, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(back.data(), values.data(), 4, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(first, nullptr, 4, cudaMemcpyHostToDevice));
  EQUAL(cudaMemcpy(first, second, 4, static_cast<cudaMemcpyKind>(5)), cudaErrorInvalidMemcpyDirection);
  OK(cudaFree(first));
  INVALID(cudaMemcpy(back.data(), first, 4, cudaMemcpyDefault));
}

TEST(pageableMemoryIsFreeOnceAnAsyncCopyReturns) {
  cudaStream_t stream = newStream();
  for (size_t count : {2, 1 << 20}) {
    int* device = deviceInts(count);
    Ints host(count, 1);
    OK(append(device, 9, stream));
    OK(cudaMemcpyAsync(device, host.data(), 4 * count, cudaMemcpyHostToDevice, stream));
    host[0] = 5;
    OK(append(device, 2, stream));
    OK(cudaMemcpyAsync(host.data(), device, 4, cudaMemcpyDeviceToHost, stream));
    EQUAL(host[0], 12);
  }
}

TEST(pitchedCopiesAndFills) {
  int* plane = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(out(&plane), &pitch, 12, 2));
  TRUE(pitch >= 12 && pitch % 32 == 0);
  const Ints values = counting(6);
  OK(cudaMemset2D(plane, pitch, 0xff, 12, 2));
  OK(cudaMemcpy2D(plane, pitch, values.data(), 12, 8, 2, cudaMemcpyHostToDevice));
  OK(cudaMemset2DAsync(plane, pitch, 0, 4, 1));
  Ints back(8);
  OK(cudaMemcpy2DAsync(back.data(), 16, plane, pitch, 12, 2, cudaMemcpyDeviceToHost));
  TRUE(back == (Ints{0, 2, -1, 0, 4, 5, -1, 0}));
  EQUAL(cudaMemcpy2D(plane, pitch, values.data(), 4, 8, 2, cudaMemcpyHostToDevice), cudaErrorInvalidPitchValue);
  INVALID(cudaMemcpy2D(plane, pitch, values.data(), 4, 4, 3, cudaMemcpyHostToDevice));
  EQUAL(cudaMemcpy2D(plane, 1ULL << 32, values.data(), 4, 4, 1, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
  INVALID(cudaMemset2D(plane, 4, 0, 8, 2));
  INVALID(cudaMemset(back.data(), 0, 4));
  OK(cudaMemsetAsync(plane, 0x101, 3));
  EQUAL(fetch(plane), 0x010101);
}

TEST(volumeCopiesAndFills) {
  cudaPitchedPtr volume;
  OK(cudaMalloc3D(&volume, {8, 2, 2}));
  OK(cudaMemset3D(volume, 0xff, {8, 2, 2}));
  OK(cudaMemset3DAsync(volume, 0, {4, 1, 2}));
  Ints values = counting(27);
  cudaMemcpy3DParms in = {nullptr, {4, 1, 1}, {values.data(), 12, 12, 3}, nullptr, {4, 0, 0},
                          volume,  {4, 2, 2}, cudaMemcpyHostToDevice};
  OK(cudaMemcpy3D(&in));
  Ints back(8);
  cudaMemcpy3DParms outward = {nullptr, {}, volume, nullptr, {}, {back.data(), 8, 8, 2}, {8, 2, 2}, cudaMemcpyDefault};
  OK(cudaMemcpy3DAsync(&outward));
  TRUE(back == (Ints{0, 14, -1, 17, 0, 23, -1, 26}));

  cudaMemcpy3DPeerParms peer = {nullptr, {4, 0, 0}, volume, 0, nullptr, {}, volume, 0, {4, 1, 2}};
  OK(cudaMemcpy3DPeer(&peer));
  peer.srcPos.y = peer.dstPos.y = 1;
  OK(cudaMemcpy3DPeerAsync(&peer));
  OK(cudaMemcpy3D(&outward));
  TRUE(back == (Ints{14, 14, 17, 17, 23, 23, 26, 26}));
  in.dstPos.z = 1;
  INVALID(cudaMemcpy3D(&in));
  INVALID(cudaMemcpy3D(nullptr));
}

TEST(symbols) {
  const Ints values = counting(2);
  int* address = nullptr;
  size_t bytes = 0;
  OK(cudaGetSymbolAddress(out(&address), fake::table));
  OK(cudaGetSymbolSize(&bytes, fake::table));
  EQUAL(bytes, 64);
  OK(cudaMemcpyToSymbol(fake::table, values.data(), 8, 4));
  OK(cudaMemcpyToSymbolAsync(fake::table, address + 2, 4, 12, cudaMemcpyDeviceToDevice));
  TRUE(fetch(address, 4) == (Ints{0, 1, 2, 2}));
  int value = 0;
  OK(cudaMemcpyFromSymbolAsync(&value, fake::table, 4, 4, cudaMemcpyDefault));
  EQUAL(value, 1);
  INVALID(cudaMemcpyToSymbol(fake::table, values.data(), 8, 60));
  EQUAL(cudaMemcpyToSymbol(&value, values.data(), 4), cudaErrorInvalidSymbol);
  EQUAL(cudaMemcpyFromSymbol(&value, fake::table, 4, 0, cudaMemcpyHostToDevice), cudaErrorInvalidMemcpyDirection);
  INVALID(cudaFree(address));
}

TEST(managedVariables) {
  TRUE(__cudaInitModule(fake::handle));
  OK(append(fake::managed, 4));
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, fake::managed, 4));
  TRUE(value == 34 && *fake::managed == 34);
  OK(cudaMemPrefetchAsync(fake::managed, 4, 0));
  INVALID(cudaFree(fake::managed));
}

TEST(adviceCanBeReadBack) {
  constexpr size_t kPage = 1 << 16;
  void* none = nullptr;
  INVALID(cudaMallocManaged(&none, 4, 0));
  INVALID(cudaMallocManaged(&none, 0));
  auto* start = reinterpret_cast<char*>(managedInts(kPage));
  const auto attribute = [&](cudaMemRangeAttribute which, size_t bytes) {
    int value = 7;
    OK(cudaMemRangeGetAttribute(&value, 4, which, start, bytes));
    return value;
  };
  OK(cudaMemAdvise(start, kPage, cudaMemAdviseSetReadMostly, 0));
  EQUAL(attribute(cudaMemRangeAttributeReadMostly, kPage), 1);
  EQUAL(attribute(cudaMemRangeAttributeReadMostly, 2 * kPage), 0);
  OK(cudaMemAdvise(start, 2 * kPage, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  OK(cudaMemAdvise_v2(start, kPage, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeDevice, 0}));
  EQUAL(attribute(cudaMemRangeAttributePreferredLocation, kPage), 0);
  EQUAL(attribute(cudaMemRangeAttributePreferredLocation, 2 * kPage), cudaInvalidDeviceId);
  INVALID(cudaMemAdvise_v2(start, kPage, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeHostNuma, 0}));
  OK(cudaMemPrefetchAsync(start, kPage, cudaCpuDeviceId));
  EQUAL(attribute(cudaMemRangeAttributeLastPrefetchLocation, kPage), cudaCpuDeviceId);
  OK(cudaMemPrefetchAsync_v2(start, kPage, {cudaMemLocationTypeDevice, 0}, 0, nullptr));
  EQUAL(attribute(cudaMemRangeAttributeLastPrefetchLocation, kPage), 0);

  OK(cudaMemAdvise(start, kPage, cudaMemAdviseSetAccessedBy, 0));
  Ints devices(2);
  void* data = devices.data();
  size_t bytes = 8;
  cudaMemRangeAttribute which = cudaMemRangeAttributeAccessedBy;
  OK(cudaMemRangeGetAttributes(&data, &bytes, &which, 1, start, kPage));
  TRUE(devices == (Ints{0, cudaInvalidDeviceId}));
  EQUAL(cudaMemPrefetchAsync(start, 4, 1), cudaErrorInvalidDevice);
  INVALID(cudaMemPrefetchAsync(deviceInts(), 4, 0));
  OK(cudaStreamAttachMemAsync(newStream(), start));
  INVALID(cudaStreamAttachMemAsync(nullptr, start));
  INVALID(cudaStreamAttachMemAsync(newStream(), start, 4));
}

static uint64_t poolBytes(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  uint64_t value = 0;
  OK(cudaMemPoolGetAttribute(pool, attribute, &value));
  return value;
}

TEST(aPoolReusesMemoryOnlyInOrder) {
  cudaStream_t stream = newStream();
  int* result = pinnedInts();
  int* first = nullptr;
  int* second = nullptr;
  OK(cudaMallocAsync(out(&first), 4, stream));
  OK(append(first, 1, stream));
  OK(cudaMemcpyAsync(result, first, 4, cudaMemcpyDefault, stream));
  OK(cudaFreeAsync(first, stream));
  INVALID(cudaFreeAsync(first, stream));
  OK(cudaMallocAsync(out(&second), 4, newStream()));
  TRUE(second != first);
  OK(cudaFree(second));
  OK(cudaMallocAsync(out(&second), 4, stream));
  TRUE(second == first);
  OK(cudaStreamSynchronize(stream));
  EQUAL(*result, 1);
  // More than the device has, in sizes that cannot be reused.
  for (size_t i = 0; i < 40; i++) {
    OK(cudaMallocAsync(out(&first), (1 << 30) + i, stream));
    OK(append(first, 1, stream));
    OK(cudaFreeAsync(first, stream));
  }
  OK(cudaDeviceSynchronize());
}

TEST(poolsKeepWhatTheyAreToldTo) {
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool, standard, current;
  OK(cudaMemPoolCreate(&pool, &properties));
  OK(cudaDeviceGetDefaultMemPool(&standard, 0));
  OK(cudaDeviceSetMemPool(0, pool));
  OK(cudaDeviceGetMemPool(&current, 0));
  TRUE(current == pool && pool != standard);
  uint64_t value = UINT64_MAX;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value));
  INVALID(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
  void* block = nullptr;
  OK(cudaMallocFromPoolAsync(&block, 4096, pool, nullptr));
  EQUAL(poolBytes(pool, cudaMemPoolAttrUsedMemCurrent), 4096);
  OK(cudaFreeAsync(block, nullptr));
  OK(cudaDeviceSynchronize());
  EQUAL(poolBytes(pool, cudaMemPoolAttrUsedMemCurrent), 0);
  EQUAL(poolBytes(pool, cudaMemPoolAttrUsedMemHigh), 4096);
  EQUAL(poolBytes(pool, cudaMemPoolAttrReservedMemCurrent), 4096);
  OK(cudaMemPoolTrimTo(pool, 0));
  EQUAL(poolBytes(pool, cudaMemPoolAttrReservedMemCurrent), 0);

  cudaMemAccessDesc access = {properties.location, cudaMemAccessFlagsProtNone};
  TRUE(cudaMemPoolSetAccess(pool, &access, 1) != cudaSuccess);
  OK(cudaMemPoolGetAccess(&access.flags, pool, &access.location));
  EQUAL(access.flags, cudaMemAccessFlagsProtReadWrite);
  INVALID(cudaMemPoolDestroy(standard));
  OK(cudaMemPoolDestroy(pool));
  OK(cudaDeviceGetMemPool(&current, 0));
  TRUE(current == standard);
}

TEST(readOnlyMemoryCannotBeRegistered) {
  void* page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  INVALID(cudaHostRegister(page, 4096, 0));
  OK(mprotect(page, 4096, PROT_READ | PROT_WRITE));
  OK(cudaHostRegister(page, 4096, 0));
}

TEST(aPeerCopyIsOrderedWithEveryStream) {
  int* numbers = deviceInts(2);
  OK(append(numbers, 7, newStream(cudaStreamNonBlocking)));
  OK(cudaMemcpyPeer(numbers + 1, 0, numbers, 0, 4));
  EQUAL(fetch(numbers + 1), 7);
}
