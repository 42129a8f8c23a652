// The latencies and rates of Hopper's asynchronous units, by the GPU's own clock.
#define main unusedMain
#include "../barriers.h"
#undef main

constexpr int kRounds = 64;

#define EIGHT(n)                                                                                              \
  "+f"(d[n]), "+f"(d[n + 1]), "+f"(d[n + 2]), "+f"(d[n + 3]), "+f"(d[n + 4]), "+f"(d[n + 5]), "+f"(d[n + 6]), \
      "+f"(d[n + 7])
#define THIRTY_TWO EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
#define SIXTEEN_SUMS "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define THIRTY_TWO_SUMS SIXTEEN_SUMS ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"

#define CHAIN(name, text)                                                                           \
  __global__ void __launch_bounds__(128, 1) name(float* out) {                                      \
    float d[32];                                                                                    \
    for (int i = 0; i < 32; i++) d[i] = out[i];                                                     \
    /* Every tile is the start of the dynamic shared memory. */ const u64 descriptor = 1024 / 16;   \
    const auto [a, b, c, e] = reinterpret_cast<uint4*>(out)[threadIdx.x % 2];                       \
    asm volatile("wgmma.fence.sync.aligned;" : THIRTY_TWO : "r"(a), "r"(b), "r"(c), "r"(e));        \
    const long long begin = clock64();                                                              \
    _Pragma("unroll") for (int i = 0; i < 4 * kRounds; i++) {                                       \
      asm volatile("wgmma.mma_async.sync.aligned." text ";"                                         \
                   : THIRTY_TWO                                                                     \
                   : "l"(descriptor), "r"(a), "r"(b), "r"(c), "r"(e));                              \
    }                                                                                               \
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : THIRTY_TWO); \
    out[0] = (clock64() - begin) / (4.0f * kRounds);                                                \
    for (int i = 0; i < 32; i++) out[1 + i] = d[i];                                                 \
  }

CHAIN(described64, "m64n64k16.f32.f16.f16 " THIRTY_TWO_SUMS "}, %32, %32, 1, 1, 1, 0, 0")
CHAIN(described32, "m64n32k16.f32.f16.f16 " SIXTEEN_SUMS "}, %32, %32, 1, 1, 1, 0, 0")
CHAIN(inRegisters32, "m64n32k16.f32.f16.f16 " SIXTEEN_SUMS "}, {%33, %34, %35, %36}, %32, 1, 1, 1, 0")

// Both read the same sectors of L2, one after another.
__global__ void copyLessLoad(float* out, const u32* zeros) {
  __shared__ alignas(16) u32 tile[4];
  __shared__ u64 barrier;
  expectBytes(&barrier, 0);
  long long cycles[3];
  u32 offset = 0;
  for (int pass = 0; pass < 3; pass++) {
    const long long begin = clock64();
    for (int i = 0; i < kRounds && pass < 2; i++) offset += __ldcg(zeros + offset + 32 * i);
    for (int i = 0; i < kRounds && pass == 2; i++) {
      asm volatile(
          "mbarrier.arrive.expect_tx.shared.b64 _, [%2], 16;"
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];" ::"r"(
              sharedAddress(tile)),
          "l"(zeros + 32 * i), "r"(sharedAddress(&barrier))
          : "memory");
      awaitPhase(&barrier, (i + 1) % 2);
    }
    if (offset == 0) cycles[pass] = clock64() - begin;
  }
  *out = float(cycles[2] - cycles[1]) / kRounds;
}

__global__ void __cluster_dims__(2) chaseNeighbour(float* out) {
  __shared__ u32 next;
  next = inBlock(sharedAddress(&next), blockIdx.x);
  syncCluster();
  u32 address = inBlock(sharedAddress(&next), 1 - blockIdx.x);
  const long long begin = clock64();
#pragma unroll
  for (int i = 0; i < kRounds; i++) address = PTX(u32, "r", "ld.shared::cluster.u32 %0, [%1];", "r"(address));
  if (address != 0) *out = float(clock64() - begin) / kRounds;
  syncCluster();
}

__global__ void copyMuch(float* out, const u32* zeros) {
  constexpr u32 kBytes = 32768, kCopies = 16;
  __shared__ alignas(16) u8 tile[kBytes];
  __shared__ u64 barrier;
  expectBytes(&barrier, kCopies * kBytes);
  const long long begin = clock64();
  for (int i = 0; i < kCopies; i++) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     sharedAddress(tile)),
                 "l"(zeros), "n"(kBytes), "r"(sharedAddress(&barrier))
                 : "memory");
  }
  awaitPhase(&barrier);
  *out = float(kCopies * kBytes) / (clock64() - begin);
}

int main() {
  float* out = toDevice(std::vector<float>(64));
  const u32* zeros = toDevice(std::vector<u32>(8192));
  const auto show = [out](const char* name) { printf("%s %f\n", name, toHost(out, 1)[0]); };
  described64<<<1, 128, 1024>>>(out);
  show("wgmma_64_described");
  described32<<<1, 128, 1024>>>(out);
  show("wgmma_32_described");
  inRegisters32<<<1, 128, 1024>>>(out);
  show("wgmma_32_in_registers");
  copyLessLoad<<<1, 1>>>(out, zeros);
  show("copy_less_load");
  chaseNeighbour<<<2, 1>>>(out);
  show("remote_latency");
  copyMuch<<<1, 1>>>(out, zeros);
  show("copied_bytes_in_cycle");
}
