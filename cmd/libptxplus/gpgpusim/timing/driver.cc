// Drives the timing model by launch and cycle, in place of the simulator's own thread.
#include <algorithm>
#include <stdexcept>

#include "gpgpusim/parts.h"
#include "gpgpusim/shortcuts/shortcuts.h"
#include "gpgpusim/timing/blocks.h"
#include "gpgpusim/timing/channels.h"
#include "gpgpusim/timing/inspection.h"
#include "gpgpusim/timing/l2.h"
#include "gpgpusim/timing/meters.h"
#include "gpgpusim/timing/pipelines.h"
#include "gpgpusim/timing/placement.h"
#include "gpgpusim/timing/replies.h"
#include "gpgpusim/timing/seam.h"
#include "gpgpusim/timing/slices.h"
#include "occupancy.h"

namespace ptxplus {
namespace {

using timing::TimedLaunch;

void emptyL1(shader_core_ctx& core) {
  ldst_unit& unit = *core.m_ldst_unit;
  if (unit.m_L1D != nullptr) unit.m_L1D->invalidate();
  unit.m_L1C->invalidate();
  unit.m_L1T->m_tags.invalidate();
  core.m_L1I->invalidate();
}

class Driver : public TimedScheduler {
 public:
  Driver(Host& host, TimingMode mode, const wire::Settings& settings);

  bool canStart() const override { return simulator_.can_start_kernel() && (!cold_ || idle()); }
  void start(std::shared_ptr<Grid> grid) override;
  void start(const Launch& launch, kernel_info_t& kernel) override { begin(launch, kernel); }
  std::vector<TimedResult> advance() override;
  bool idle() const override { return launches_.empty(); }
  void stop() override;
  uint64_t cycles() const override { return timing::cycleOf(simulator_); }
  bool limitReached() const override { return limitReached_; }
  bool transfersFillL2() const override { return simulator_.m_memory_config->m_perf_sim_memcpy; }
  void transferred(Range range) override { timing::passThroughL2(range); }
  void warm(const std::vector<WarmLine>& lines) override { timing::warmL2(lines); }
  TimedResult figuresSoFar() override { return resultOf(launches_.front()); }

 private:
  TimedLaunch& begin(const Launch& launch, kernel_info_t& kernel);
  void takeShortcuts(const wire::Settings& settings);
  void step();
  void checkForDeadlock();
  bool isBusy();
  void collectFinished(std::vector<TimedResult>& results);
  void cutShort(std::vector<TimedResult>& results);
  TimedResult resultOf(const TimedLaunch& launch) const;
  TimedResult report(TimedLaunch& launch);

  gpgpu_sim& simulator_ = gpu();
  timing::Launches launches_;
  const bool cold_;
  bool skipsLatency_ = false;
  // Code has run that may have bulk copies and mbarriers.
  bool isAsynchronous_ = false;
  // Without a log, only a user's own code in the simulator could notice that its reports are left out.
  bool printsReports_ = true;
  bool limitReached_ = false;
  const std::vector<shader_core_ctx*> simulatorCores_ = timing::simulatorCores();
  timing::Decoder decoder_;
  std::vector<timing::Core> cores_;
};

Driver::Driver(Host& host, TimingMode mode, const wire::Settings& settings) : cold_(settings.cold), decoder_(mode) {
  const wire::Stock& stock = settings.stock;
  timing::connectMeters(launches_);
  if (settings.extras.hashChannels != 0) timing::hashChannels();
  timing::connectSlices(settings.extras);
  timing::takeRepliesInCycle(settings.extras.repliesInCycle);
  timing::connectPowerMeter();
  timing::connectPlacement(launches_, settings.extras.blocksInCycle);
  timing::connectCounters(launches_);
  if (mode == TimingMode::ptx) return;
  for (shader_core_ctx* core : simulatorCores_) {
    cores_.emplace_back(*core, decoder_, !stock.everything, settings.extras);
  }
  timing::preparePipelines(stock.pipelines);
  timing::connectBlocks(cores_, launches_);
  timing::connectCores(cores_);
  timing::connectInspection(host, cores_, decoder_);
  if (settings.extras.everyCycle == 0) takeShortcuts(settings);
}

void Driver::takeShortcuts(const wire::Settings& settings) {
  const wire::Stock& stock = settings.stock;
  if (stock.kernelSearch) shortcuts::connectKernelSearch(launches_);
  if (stock.crossbar) shortcuts::connectCrossbar();
  if (stock.dram) shortcuts::connectDram();
  const gpgpu_sim_config& config = simulator_.m_config;
  // These read the statistics of every part while a kernel runs, so no part may fall behind.
  if (config.g_power_simulation_enabled || config.g_visualizer_enabled || config.gpu_runtime_stat_flag != 0) return;
  if (stock.cores) {
    shortcuts::connectPlacement(launches_);
    shortcuts::connectCores(cores_);
  }
  skipsLatency_ = stock.everything;
  printsReports_ = settings.logged || !stock.everything;
}

TimedLaunch& Driver::begin(const Launch& launch, kernel_info_t& kernel) {
  if (launches_.empty()) {
    simulator_.init();
    simulator_.set_cache_config(kernel.name());
    // The simulator's own flush drops only the dirty lines, and only in some slices.
    if (cold_ || simulator_.m_config.gpgpu_flush_l2_cache) timing::emptyL2();
  }
  if (cold_) {
    for (shader_core_ctx* core : simulatorCores_) emptyL1(*core);
    for (timing::Core& core : cores_) core.dropCode();
  }
  // The simulator marks each instruction and request with its stream, which tells whose it is.
  // The branches of a graph overlap in one stream, so they get numbers that no stream has.
  constexpr uint64_t kBranchStride = uint64_t{1} << 32;
  kernel.m_streamID = launch.stream;
  while (launches_.inStream(kernel.m_streamID) != nullptr) kernel.m_streamID += kBranchStride;
  TimedLaunch& timed = launches_.emplace_back();
  timed.kernel = &kernel;
  timed.priority = launch.priority;
  timed.result.launch = launch.id;
  timed.result.timing.distorted = launch.dependsOnHost || launch.mayStartEarly;
  if (launch.mayStartEarly) {
    reportNotice("a dependent launch was timed as if it waited for the whole of the one before it");
  }
  timed.result.timing.startCycle = timing::cycleOf(simulator_);
  timed.result.timing.launchLatency = kernel.m_kernel_TB_latency;
  timed.powerAtStart = timing::powerSamples();
  simulator_.launch(&kernel);
  return timed;
}

void Driver::start(std::shared_ptr<Grid> grid) {
  const Launch& launch = grid->launch;
  auto function = std::make_unique<function_info>(/*entry_point=*/1, &context());
  function->set_name(grid->kernel.name.c_str());
  function->maxnt_id = 0;
  function->m_kernel_info = {};
  function->m_kernel_info.regs = static_cast<int>(occupancy::registersPerWarp(grid->kernel) / kLanes);
  function->m_kernel_info.smem = static_cast<int>(
      occupancy::allocatedShared(grid->properties, uint64_t{grid->kernel.sharedBytes} + launch.dynamicSharedBytes));

  auto kernel =
      std::make_unique<kernel_info_t>(toCuda(launch.grid), toCuda(launch.block), function.get(), launch.stream);
  isAsynchronous_ = isAsynchronous_ || grid->kernel.arch >= 90;
  grid->clock = [this] { return cycles(); };

  TimedLaunch& timed = begin(launch, *kernel);
  timed.grid = std::move(grid);
  timed.ownFunction = std::move(function);
  timed.ownKernel = std::move(kernel);
}

// Advances to the next edge of any clock.
void Driver::step() {
  const timing::Cycle before = timing::cycleOf(simulator_);
  simulator_.cycle();
  if (timing::cycleOf(simulator_) == before) return;
  if (isAsynchronous_) {
    for (timing::Core& core : cores_) core.cycleAsynchronously();
  }
  if (skipsLatency_) shortcuts::skipLaunchLatency(launches_);
  timing::sampleOccupancy(simulatorCores_, launches_);
  if (std::any_of(launches_.begin(), launches_.end(), [](const TimedLaunch& launch) { return launch.abandoned; })) {
    for (timing::Core& core : cores_) core.evictAbandoned();
  }
  if (simulator_.gpu_deadlock) checkForDeadlock();
}

// The simulator calls it a deadlock when no instruction has ended for a long time.
void Driver::checkForDeadlock() {
  const auto sleeps = [](const timing::Core& core) { return core.hasSleeper(); };
  // A launch that is past its latency is stuck whether or not it has blocks on the cores.
  const auto runs = [](const TimedLaunch& launch) { return launch.kernel->m_kernel_TB_latency == 0; };
  const auto stuck = std::find_if(launches_.begin(), launches_.end(), runs);
  if (stuck != launches_.end() && std::none_of(cores_.begin(), cores_.end(), sleeps)) {
    throw std::runtime_error("the simulator's timing model is deadlocked in " + stuck->kernel->name());
  }
  simulator_.gpu_deadlock = false;
}

TimedResult Driver::resultOf(const TimedLaunch& launch) const {
  TimedResult result = launch.result;
  result.timing.cycles = timing::cycleOf(simulator_) - result.timing.startCycle;
  result.timing.launchLatency = std::min(result.timing.launchLatency, result.timing.cycles);
  if (launch.possibleWarpCycles > 0) {
    result.timing.occupancy =
        static_cast<double>(launch.residentWarpCycles) / static_cast<double>(launch.possibleWarpCycles);
  }
  const timing::PowerSamples power = timing::powerSamples();
  if (power.count > launch.powerAtStart.count) {
    result.timing.hasPower = true;
    result.timing.watts =
        (power.watts - launch.powerAtStart.watts) / static_cast<double>(power.count - launch.powerAtStart.count);
  }
  for (const auto& [slot, counters] : result.slots) {
    for (size_t reason = 0; reason < wire::kStallReasons; ++reason) {
      result.timing.stalls[reason] += counters.stalls[reason];
    }
  }
  for (const auto& [name, value] : launch.counters) result.timing.counters.push_back({name, value});
  return result;
}

TimedResult Driver::report(TimedLaunch& launch) {
  shortcuts::wakeCores();
  if (printsReports_) simulator_.print_stats(launch.kernel->get_streamID());
  simulator_.clear_executed_kernel_info();
  simulator_.update_stats();
  if (printsReports_) context().print_simulation_time();

  TimedResult result = resultOf(launch);
  // The simulator would keep the kernel's times, and its cores a pointer to it, for ever.
  simulator_.gpu_kernel_time.at(launch.kernel->get_streamID()).erase(launch.kernel->get_uid());
  for (shader_core_ctx* core : simulatorCores_) {
    if (core->m_kernel == launch.kernel) core->m_kernel = nullptr;
  }
  return result;
}

bool Driver::isBusy() {
  const auto copies = [](timing::Core& core) { return !core.copyEngine().idle(); };
  return simulator_.active() || !timing::slicesAreIdle() || std::any_of(cores_.begin(), cores_.end(), copies);
}

void Driver::collectFinished(std::vector<TimedResult>& results) {
  while (const unsigned id = simulator_.finished_kernel()) {
    const auto launch = std::find_if(launches_.begin(), launches_.end(),
                                     [id](const TimedLaunch& each) { return each.kernel->get_uid() == id; });
    if (launch == launches_.end()) continue;
    if (!launch->kernel->done()) {
      launch->result.timing.cutShort = true;
      limitReached_ = true;
    }
    // As in the simulator, the last launch ends when the memory system has nothing more to answer.
    while (launches_.size() == 1 && !limitReached_ && isBusy()) step();
    results.push_back(report(*launch));
    launches_.erase(launch);
  }
}

void Driver::cutShort(std::vector<TimedResult>& results) {
  limitReached_ = true;
  simulator_.stop_all_running_kernels();
  collectFinished(results);
}

std::vector<TimedResult> Driver::advance() {
  constexpr unsigned kSteps = 512;
  std::vector<TimedResult> results;
  for (unsigned i = 0; i < kSteps && results.empty() && !launches_.empty(); ++i) {
    if (limitReached_ || simulator_.cycle_insn_cta_max_hit()) {
      cutShort(results);
    } else {
      step();
      collectFinished(results);
    }
  }
  // -gpgpu_max_cta may keep a launch from starting at all.
  if (!launches_.empty() && (limitReached_ || (simulator_.hit_max_cta_count() && !simulator_.active()))) {
    cutShort(results);
  }
  return results;
}

void Driver::stop() {
  for (TimedLaunch& launch : launches_) {
    launch.abandon();
    if (!launch.kernel->running()) simulator_.set_kernel_done(launch.kernel);
  }
  while (!launches_.empty()) advance();
}

}  // namespace

std::unique_ptr<TimedScheduler> makeTimedScheduler(Host& host, const wire::Settings& settings) {
  const TimingMode forSass = settings.scoreboard ? TimingMode::scoreboard : TimingMode::controlBits;
  return std::make_unique<Driver>(host, settings.ptx ? TimingMode::ptx : forSass, settings);
}

}  // namespace ptxplus
