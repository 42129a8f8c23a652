// Runs PTX with the simulator's own instructions, as the baseline.
#include "gpgpusim/parts.h"
#include "gpgpusim/ptx_module.h"
#include "gpgpusim/ptx_services.h"
#include "gpgpusim/simulator.h"
#include "linkage/confine.h"

namespace ptxplus {
namespace {

// Divides the simulator's one count of threads' instructions into those that were timed and the others.
class InstructionCounter {
 public:
  // The simulator's own count has only 32 bits.
  uint32_t takeExecuted() {
    const uint32_t now = context().func_sim->g_ptx_sim_num_insn;
    return now - std::exchange(executed_, now);
  }
  void noteTimed() { timed_ += takeExecuted(); }
  int64_t takeTimed() { return std::exchange(timed_, 0) + takeExecuted(); }

 private:
  uint32_t executed_ = 0;
  int64_t timed_ = 0;
};

class PtxJob : public Job {
 public:
  PtxJob(const Launch& launch, InstructionCounter& counter)
      : counter(counter),
        id(launch.id),
        kernel(static_cast<const PtxKernel&>(*launch.kernel)),
        info(toCuda(launch.grid), toCuda(launch.block), kernel.entry, launch.stream) {
    gpgpu_ptx_sim_info resources{};
    resources.regs = static_cast<int>(std::max(kernel.registers, 1U));
    resources.smem = static_cast<int>(kernel.sharedBytes + launch.dynamicSharedBytes);
    resources.lmem = static_cast<int>(kernel.localBytes);
    kernel.entry->set_kernel_info(resources);
    for (const auto& [index, parameter] : kernel.entry->m_ptx_kernel_param_info) {
      kernel.entry->get_symtab()->lookup(parameter.get_name().c_str())->set_address(kernel.parameters.at(index).offset);
    }
    for (size_t i = 0; i < launch.parameters.size(); i++) {
      info.get_param_memory()->write(i, 1, &launch.parameters[i], nullptr, nullptr);
    }
  }

  std::optional<Fault> fault() const override { return std::nullopt; }

  // The simulator counts only the blocks that it has started.
  uint64_t finishedBlocks() const override { return info.get_next_cta_id_single(); }

  void count(wire::LaunchFigures& figures, CountersBySlot*) override { figures.ptxInstructions = counter.takeTimed(); }

  InstructionCounter& counter;
  const uint64_t id;
  const PtxKernel& kernel;
  kernel_info_t info;
};

// The simulator's functional mode writes memory after each kernel, and stops part of the way through the last.
void runTowardsCheckpoint(kernel_info_t& kernel) {
  context().func_sim->gpgpu_cuda_ptx_sim_main_func(kernel, /*openCL=*/true);
  if (kernel.get_uid() >= gpu().checkpoint_kernel) cutShort();
}

// Takes from the checkpoint what it has of a kernel, and skips those blocks.
void resume(kernel_info_t& kernel) {
  if (kernel.get_uid() > gpu().resume_kernel) return;
  std::string path = "checkpoint_files/global_mem_" + std::to_string(kernel.get_uid()) + ".txt";
  checkpoint().load_global_mem(gpu().get_global_memory(), path.data());
  const size_t done = kernel.get_uid() == gpu().resume_kernel ? gpu().resume_CTA : kernel.num_blocks();
  for (size_t i = 0; i < done && !kernel.no_more_ctas_to_run(); i++) kernel.increment_cta_id();
}

class PtxRunner : public Runner {
 public:
  explicit PtxRunner(Host& host) : host_(host) { servePtx(host); }

  std::unique_ptr<Module> load(wire::Module table) override {
    return std::make_unique<PtxModule>(std::move(table), host_);
  }

  std::unique_ptr<Job> start(const Launch& launch, TimedScheduler* timed, bool, uint64_t) override {
    auto job = std::make_unique<PtxJob>(launch, counter_);
    context().func_sim->g_ptx_kernel_count++;
    if (gpu().checkpoint_option != 0) runTowardsCheckpoint(job->info);
    if (gpu().resume_option != 0) resume(job->info);
    if (timed != nullptr && !job->info.no_more_ctas_to_run()) {
      timed->start(launch, job->info);
    } else {
      functional_.push_back(job.get());
    }
    return job;
  }

  std::vector<uint64_t> advance() override {
    counter_.noteTimed();
    if (functional_.empty()) return {};
    PtxJob& job = *functional_.front();
    if (!job.info.no_more_ctas_to_run()) {
      functionalCoreSim(&job.info, &gpu(), kLanes).execute(0, job.info.get_next_cta_id_single());
    }
    cycles_ += counter_.takeExecuted() / kLanes + 1;
    if (!job.info.no_more_ctas_to_run()) return {};
    functional_.pop_front();
    return {job.id};
  }

  void stop() override { functional_.clear(); }
  uint64_t cycles() const override { return cycles_; }

 private:
  Host& host_;
  std::list<PtxJob*> functional_;
  uint64_t cycles_ = 0;
  InstructionCounter counter_;
};

}  // namespace

std::unique_ptr<Runner> makePtxRunner(Host& host) { return std::make_unique<PtxRunner>(host); }

}  // namespace ptxplus
