// The Device that the runtime sees. It sends each launch to the timing model or past it, and reports on them.
#include <cerrno>
#include <map>

#include "engine/inside.h"
#include "engine/report.h"
#include "engine/runner.h"
#include "engine/simulator.h"
#include "engine/skipping.h"
#include "linkage/confine.h"
#include "wire/connection.h"

namespace ptxplus {
namespace {

// The runtime calls a module directly, so that is a way into the engine too.
class EngineModule : public Module {
 public:
  explicit EngineModule(std::unique_ptr<Module> module) : module_(std::move(module)) { variables = module_->variables; }

  const Kernel* kernel(const std::string& name) override {
    return inside([&] { return module_->kernel(name); });
  }

  void reset() override {
    inside([&] { module_->reset(); });
  }

 private:
  std::unique_ptr<Module> module_;
};

class Engine : public Device {
 public:
  Engine(Host& host, wire::Settings settings) : host_(host), settings_(std::move(settings)) {
    Simulator simulator = settings_.bridge.empty() ? Simulator{} : loadSimulator(host, settings_);
    timed_ = std::move(simulator.timed);
    runner_ = simulator.ptx ? std::move(simulator.ptx) : makeSassRunner(host, settings_);
    if (settings_.selective || settings_.sampled) beginSkipping();
  }

  const Properties& properties() override { return settings_.gpu; }

  std::unique_ptr<Module> load(const void* image, size_t bytes) override {
    auto table = ask<wire::Module>(wire::LoadModule{imageAt(image, bytes)});
    if (table.id == 0) return nullptr;
    return inside([&] { return std::make_unique<EngineModule>(runner_->load(std::move(table))); });
  }

  bool canStart(const Launch&) override {
    return running_.size() < std::max(settings_.gpu.concurrentKernels, 1U) && (!timed_ || timed_->canStart());
  }

  void start(const Launch& launch) override {
    const bool chosen = isChosen(launch);
    if (!chosen) beginSkipping();
    TimedScheduler* timed = chosen && !settings_.sampled ? timed_.get() : nullptr;
    if (skipping_ && timed != nullptr) inside([&] { skipping_->warmL2(); });
    Running& running = running_[launch.id];
    running.launch = launch;
    // A stand-in that is not timed is still counted, so that the report shows that it ran.
    running.isCounted = chosen ? settings_.counted : launch.kernel->isStandIn && !settings_.functional;
    for (auto& [id, each] : running_) each.overlaps = running_.size() > 1;
    running.startCycle = cycles();
    // Timed launches and the others advance separate clocks. A kernel reads the sum, so that time never goes back.
    const uint64_t clockBase =
        settings_.sampled ? 0 : cycles() - (timed != nullptr ? timed->cycles() : runner_->cycles());
    running.job = inside([&] { return runner_->start(running.launch, timed, chosen, clockBase); });
    if (skipping_) skipping_->prepare(*running.job->machineGrid(), timed != nullptr, chosen && settings_.sampled);
  }

  std::vector<Completion> advance() override {
    return inside([&] {
      std::vector<Completion> ended = advanceBriefly();
      if (!ended.empty()) {
        progress_.hide();
      } else if (!running_.empty() && progress_.due()) {
        showProgress();
      }
      return ended;
    });
  }

  std::optional<Standstill> standstill() override { return runner_->standstill(); }

  void transferred(Range range) override {
    if (skipping_) return skipping_->transferred(range);
    if (timed_) inside([&] { timed_->transferred(range); });
  }

  void uploaded(Range range) override { runner_->uploaded(range); }

  uint64_t cycles() override {
    if (settings_.sampled) return estimatedCycles_;
    if (settings_.ptx) return runner_->cycles();
    // Autotuners repeat a launch until events show some 0.1 s, so untimed work had better seem slow.
    constexpr uint64_t kUntimedSlowdown = 16;
    return kUntimedSlowdown * runner_->cycles() + (timed_ ? timed_->cycles() : 0);
  }

 private:
  struct Running {
    Launch launch;
    std::unique_ptr<Job> job;
    // Its figures are reported although it is not timed.
    bool isCounted = false;
    // Another launch has been running at the same time.
    bool overlaps = false;
    uint64_t startCycle = 0;
    Progress::Clock::time_point started = Progress::Clock::now();
  };

  // `run` chooses under -launches and -kernels, and for each stand-in.
  bool isChosen(const Launch& launch) const {
    if (!settings_.selective && !launch.kernel->isStandIn) return true;
    return ask<wire::Choice>(wire::ChooseLaunch{launch.id, launch.kernel->id, launch.ranges}).chosen;
  }

  void beginSkipping() {
    if (timed_ && !settings_.ptx && !skipping_) skipping_.emplace(host_, *timed_, settings_);
  }

  std::vector<Completion> advanceBriefly() {
    std::vector<uint64_t> ended = runner_->advance();
    if (timed_ && !timed_->idle()) {
      for (TimedResult& result : timed_->advance()) {
        const Running& running = running_.at(result.launch);
        // The figures of a kernel that faulted would be those of some part of it.
        if (!running.job->fault()) reportLaunch(running.launch, *running.job, &result, settings_.profile);
        if (!result.timing.cutShort) ended.push_back(result.launch);
      }
    }
    std::vector<Completion> completions = finish(ended);
    if (timed_ && timed_->limitReached()) cutShort();
    return completions;
  }

  std::vector<Completion> finish(const std::vector<uint64_t>& ended) {
    std::vector<Completion> completions;
    std::optional<Fault> fault;
    for (const uint64_t id : ended) {
      const Running& running = running_.at(id);
      Job& job = *running.job;
      completions.push_back({id, job.fault()});
      if (job.fault()) {
        fault = job.fault();
      } else {
        job.complete();
        if (running.isCounted) reportLaunch(running.launch, job, nullptr, settings_.profile);
        // -cold times one launch after another anyway.
        const bool overlapped = running.overlaps && !settings_.cold;
        if (skipping_) estimatedCycles_ += skipping_->finish(*job.machineGrid(), overlapped, progress_);
      }
      running_.erase(id);
    }
    if (fault) {
      runner_->stop();
      if (timed_) timed_->stop();
      for (const auto& [id, running] : running_) completions.push_back({id, fault});
      running_.clear();
    }
    return completions;
  }

  void showProgress() {
    const Running& oldest = running_.begin()->second;
    progress_.show(oldest.launch, oldest.job->finishedBlocks(), cycles() - oldest.startCycle, oldest.started);
  }

  Host& host_;
  wire::Settings settings_;
  std::unique_ptr<TimedScheduler> timed_;
  std::unique_ptr<Runner> runner_;
  // Present if some launches of machine code are timed and some are not.
  std::optional<Skipping> skipping_;
  // What events measure under -sample.
  uint64_t estimatedCycles_ = 0;
  std::map<uint64_t, Running> running_;
  Progress progress_;
};

}  // namespace

Device& openDevice(Host& host, const void* image, size_t bytes) {
  auto settings = ask<wire::Settings>(wire::OpenDevice{program_invocation_name, imageAt(image, bytes)});
  watchForCrashes(settings.bridge.empty() ? "our library" : "the simulator");
  return *inside([&] { return new Engine(host, std::move(settings)); });
}

}  // namespace ptxplus
