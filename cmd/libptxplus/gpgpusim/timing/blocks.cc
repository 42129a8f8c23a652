#include "gpgpusim/timing/blocks.h"

#include <algorithm>
#include <utility>

#include "linkage/redirect.h"
#include "occupancy.h"

namespace ptxplus::timing {
namespace blocks {
namespace {

Core* cores = nullptr;
Launches* launches = nullptr;
// By core.
std::vector<L1Shape> l1Shapes;

// The simulator has one configuration for all cores' L1s.
L1Shape exchangeL1(L1Shape shape) {
  l1d_cache_config& l1 = gpu().m_shader_config->m_L1D_config;
  return {std::exchange(l1.m_assoc, shape.ways), std::exchange(l1.m_alloc_policy, shape.allocation)};
}

unsigned (*simulatorMaxBlocks)(shader_core_config*, const kernel_info_t&);

// The simulator's own function decides. It is shown only the registers and the shared memory that the kernel can use.
// The first time that it is asked, it also divides L1 between the cache and shared memory.
unsigned maxBlocks(shader_core_config* config, const kernel_info_t& kernel) {
  TimedLaunch& launch = launches->of(kernel);
  const Grid& grid = *launch.grid;
  const unsigned warps =
      occupancy::warpsThatFit(config->gpgpu_shader_registers, grid.properties.registerParts, grid.kernel);
  const unsigned registers =
      std::exchange(config->gpgpu_shader_registers, warps * occupancy::registersPerWarp(grid.kernel));
  const unsigned shared =
      std::exchange(config->gpgpu_shmem_size, grid.launch.carveOut.value_or(config->gpgpu_shmem_size));
  const bool divides = config->adaptive_cache_config && !kernel.cache_config_set;
  unsigned blocks = 0;
  if (divides) {
    const std::vector<unsigned> carveOuts = config->shmem_opt_list;
    if (grid.launch.carveOut) config->shmem_opt_list = {*grid.launch.carveOut};
    const L1Shape before{config->m_L1D_config.m_assoc, config->m_L1D_config.m_alloc_policy};
    blocks = simulatorMaxBlocks(config, kernel);
    // Outside a core's own cycle, the configuration has the most ways so far, so that a flush reaches all of every L1.
    launch.l1 = exchangeL1({std::max(before.ways, config->m_L1D_config.m_assoc), before.allocation});
    config->shmem_opt_list = carveOuts;
  } else {
    blocks = simulatorMaxBlocks(config, kernel);
  }
  config->gpgpu_shader_registers = registers;
  config->gpgpu_shmem_size = shared;
  launch.blocksOnCore = blocks;
  return blocks;
}

bool (*simulatorHasRoom)(shader_core_ctx*, kernel_info_t&);

// How many more blocks of a launch a core could take. If kernels share cores, the simulator tells only of the next one.
unsigned roomFor(const TimedLaunch& launch, shader_core_ctx& core) {
  if (!core.m_config->gpgpu_concurrent_kernel_sm) {
    const bool isOthers = core.m_n_active_cta != 0 && core.m_kernel != launch.kernel;
    return isOthers ? 0 : launch.blocksOnCore - core.m_n_active_cta;
  }
  return simulatorHasRoom(&core, *launch.kernel) && cores[core.m_sid].blocksOf(launch) < launch.blocksOnCore ? 1 : 0;
}

// When kernels share a core, the simulator adds up their resources and does not hold each to its own limit. A cluster
// starts only when there is room for all of its blocks.
bool hasRoom(shader_core_ctx* core, kernel_info_t& kernel) {
  if (!simulatorHasRoom(core, kernel)) return false;
  const TimedLaunch& launch = launches->of(kernel);
  if (core->m_config->gpgpu_concurrent_kernel_sm && cores[core->m_sid].blocksOf(launch) >= launch.blocksOnCore) {
    return false;
  }
  const uint64_t blocks = launch.grid->launch.cluster.count();
  if (blocks == 1 || launch.grid->startedBlocks % blocks != 0 || !kernel.running()) return true;
  uint64_t room = 0;
  for (shader_core_ctx* other : simulatorCores()) room += roomFor(launch, *other);
  return room >= blocks;
}

// A core's L1 can be divided anew only while it has no blocks, and then loses its contents.
void reshapeL1(shader_core_ctx& core, L1Shape shape) {
  L1Shape& own = l1Shapes[core.m_sid];
  if (own.ways != shape.ways) {
    const L1Shape usual = exchangeL1({core.m_config->m_L1D_config.get_max_assoc(), shape.allocation});
    core.m_ldst_unit->m_L1D->m_tag_array->is_used = own.ways != 0;
    core.cache_invalidate();
    exchangeL1(usual);
  }
  own = shape;
}

void (*simulatorCoreCycle)(shader_core_ctx*);

void coreCycle(shader_core_ctx* core) {
  const L1Shape& own = l1Shapes[core->m_sid];
  if (own.ways == 0) return simulatorCoreCycle(core);
  const L1Shape usual = exchangeL1(own);
  simulatorCoreCycle(core);
  exchangeL1(usual);
}

unsigned initThread(shader_core_ctx* /*core*/) { return 1; }

void (*simulatorInitWarps)(shader_core_ctx*, unsigned, unsigned, unsigned, unsigned, int, kernel_info_t&);

void initWarps(shader_core_ctx* core, unsigned place, unsigned firstThread, unsigned endThread, unsigned block,
               int threads, kernel_info_t& kernel) {
  TimedLaunch& launch = launches->of(kernel);
  if (core->m_n_active_cta == 0 && launch.l1.ways != 0) reshapeL1(*core, launch.l1);
  simulatorInitWarps(core, place, firstThread, endThread, block, threads, kernel);
  cores[core->m_sid].placeBlock(launch, firstThread / kLanes);
}

kernel_info_t* kernelOfWarp(const shd_warp_t* warp) {
  return cores[warp->m_shader->m_sid].kernelOf(warp->get_warp_id());
}

}  // namespace
}  // namespace blocks

void connectBlocks(std::vector<Core>& cores, Launches& launches) {
  using namespace blocks;
  blocks::cores = cores.data();
  blocks::launches = &launches;
  l1Shapes.resize(cores.size());
  const shader_core_config& config = *gpu().m_shader_config;
  simulatorMaxBlocks = redirect("_ZNK18shader_core_config7max_ctaERK13kernel_info_t", &maxBlocks);
  simulatorHasRoom = redirect("_ZN15shader_core_ctx16can_issue_1blockER13kernel_info_t", &hasRoom);
  if (config.adaptive_cache_config) simulatorCoreCycle = redirect("_ZN15shader_core_ctx5cycleEv", &coreCycle);
  redirect("_ZN20exec_shader_core_ctx15sim_init_threadER13kernel_info_tPP15ptx_thread_infoijjjP6core_tjjP7gpgpu_t",
           &initThread);
  simulatorInitWarps = redirect("_ZN15shader_core_ctx10init_warpsEjjjjiR13kernel_info_t", &initWarps);
  redirect("_ZNK10shd_warp_t15get_kernel_infoEv", &kernelOfWarp);
}

}  // namespace ptxplus::timing
