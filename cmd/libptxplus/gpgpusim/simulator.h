// The simulator's headers, and its two central objects.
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

namespace ptxplus {

inline gpgpu_context& context() { return *GPGPU_Context(); }

// It exists once the simulator has booted.
inline gpgpu_sim& gpu() { return *context().the_gpgpusim->g_the_gpu; }

}  // namespace ptxplus
