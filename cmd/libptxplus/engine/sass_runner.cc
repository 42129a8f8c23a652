// Runs machine code, as PTXPlus, on the library's warps.
#include "engine/functional.h"
#include "engine/report.h"
#include "engine/runner.h"
#include "engine/standstill.h"
#include "engine/trace/trace.h"
#include "machine/grid.h"
#include "machine/program.h"

namespace ptxplus {
namespace {

class SassJob : public Job {
 public:
  uint64_t finishedBlocks() const override { return grid->finishedBlocks; }
  std::optional<Fault> fault() const override { return grid->fault(); }
  void count(wire::LaunchFigures& figures, CountersBySlot* slots) override { countInstructions(*grid, figures, slots); }
  void complete() override {
    if (trace) trace->complete();
  }
  Grid* machineGrid() override { return grid.get(); }

  std::shared_ptr<Grid> grid;
  std::unique_ptr<KernelTrace> trace;
};

class SassRunner : public Runner {
 public:
  SassRunner(Host& host, const wire::Settings& settings)
      : host_(host), properties_(settings.gpu), functional_(settings.cores) {
    if (!settings.traceDirectory.empty()) traces_.emplace(settings.traceDirectory);
  }

  std::unique_ptr<Module> load(wire::Module table) override {
    return std::make_unique<Program>(std::move(table), host_);
  }

  std::unique_ptr<Job> start(const Launch& launch, TimedScheduler* timed, bool chosen, uint64_t clockBase) override {
    auto job = std::make_unique<SassJob>();
    job->grid = std::make_shared<Grid>(launch, host_, properties_);
    job->grid->clockBase = clockBase;
    if (chosen && traces_) {
      job->trace = std::make_unique<KernelTrace>(*traces_, *job->grid);
      job->grid->observer = job->trace.get();
    }
    watch_.add(job->grid);
    if (timed != nullptr) {
      timed->start(job->grid);
    } else {
      functional_.start(job->grid);
    }
    return job;
  }

  std::vector<uint64_t> advance() override {
    std::vector<uint64_t> ended;
    for (const auto& grid : functional_.advance()) ended.push_back(grid->launch.id);
    return ended;
  }

  void stop() override { functional_.stop(); }
  uint64_t cycles() const override { return functional_.cycles(); }

  std::optional<Standstill> standstill() override { return watch_.check(); }

  void uploaded(Range range) override {
    if (traces_) traces_->addCopy(range);
  }

 private:
  Host& host_;
  const Properties& properties_;
  FunctionalScheduler functional_;
  std::optional<TraceList> traces_;
  StandstillWatch watch_;
};

}  // namespace

std::unique_ptr<Runner> makeSassRunner(Host& host, const wire::Settings& settings) {
  return std::make_unique<SassRunner>(host, settings);
}

}  // namespace ptxplus
