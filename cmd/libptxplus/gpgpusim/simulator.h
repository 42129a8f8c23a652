// The simulator's headers, its two central objects, and what the whole bridge needs of them.
#pragma once

// The simulator's headers rely on their includer for these.
#include <cstring>
#include <list>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

// clang-format off
#include "libcuda/gpgpu_context.h"
#include "src/cuda-sim/memory.h"
#include "src/cuda-sim/ptx_ir.h"
#include "src/cuda-sim/ptx_sim.h"
#include "src/gpgpu-sim/gpu-sim.h"
#include "src/gpgpu-sim/shader.h"
// clang-format on

#include "device.h"

namespace ptxplus {

inline gpgpu_context& context() { return *GPGPU_Context(); }

// It exists once the simulator has booted.
inline gpgpu_sim& gpu() { return *context().the_gpgpusim->g_the_gpu; }

inline dim3 toCuda(Dim3 size) { return {size.x, size.y, size.z}; }

// Of all slices together.
inline uint64_t l2Bytes() {
  const memory_config& config = *gpu().m_memory_config;
  if (config.m_L2_config.disabled()) return 0;
  return uint64_t{config.m_L2_config.get_total_size_inKB()} * 1024 * config.m_n_mem_sub_partition;
}

}  // namespace ptxplus
