#include "gpgpusim/timing/meters.h"
#include "linkage/redirect.h"
#include "src/accelwattch/gpgpu_sim_wrapper.h"

namespace ptxplus::timing {
namespace {

// The power model forgets its samples with each report.
PowerSamples forgottenSamples;
void (*simulatorForgetSamples)(gpgpu_sim_wrapper*);

void forgetSamples(gpgpu_sim_wrapper* model) {
  forgottenSamples = powerSamples();
  simulatorForgetSamples(model);
}

}  // namespace

void connectPowerMeter() {
  if (!gpu().m_config.g_power_simulation_enabled) return;
  simulatorForgetSamples = redirect("_ZN17gpgpu_sim_wrapper14reset_countersEv", &forgetSamples);
}

PowerSamples powerSamples() {
  if (!gpu().m_config.g_power_simulation_enabled) return {};
  const gpgpu_sim_wrapper& model = *gpu().m_gpgpusim_wrapper;
  return {forgottenSamples.watts + model.kernel_tot_power, forgottenSamples.count + model.kernel_sample_count};
}

}  // namespace ptxplus::timing
