// The simulator's arbiter has each output of the crossbar look at each input. This makes the same grants in one pass.
#include <algorithm>

#include "gpgpusim/shortcuts/shortcuts.h"
#include "linkage/redirect.h"
#include "src/gpgpu-sim/local_interconnect.h"

namespace ptxplus::shortcuts {
namespace crossbar {
namespace {

void (*simulatorArbitrate)(xbar_router*);
// For each output, the inputs whose first packet is for it. They are empty between cycles.
std::vector<std::vector<unsigned>> contenders;

void grant(xbar_router& router, unsigned output) {
  const unsigned nodes = router.total_nodes;
  const auto turn = [&](unsigned input) { return (input + nodes - router.next_node[output]) % nodes; };
  const unsigned input = *std::min_element(contenders[output].begin(), contenders[output].end(),
                                           [&](unsigned a, unsigned b) { return turn(a) < turn(b); });
  auto& packets = router.in_buffers[input];
  router.out_buffers[output].push(packets.front());
  packets.pop();
  router.next_node[output] = (input + 1) % nodes;
  ++router.reqs_util;
  // The outputs choose in order, so a later one can still take the input's next packet.
  if (!packets.empty() && packets.front().output_deviceID > output) {
    contenders[packets.front().output_deviceID].push_back(input);
  }
}

void arbitrate(xbar_router* router) {
  if (router->verbose != 0 || router->grant_cycles != 1) return simulatorArbitrate(router);
  contenders.resize(router->total_nodes);
  unsigned waiting = 0;
  unsigned conflicts = 0;
  for (unsigned input = 0; input < router->total_nodes; ++input) {
    const auto& packets = router->in_buffers[input];
    if (packets.empty()) continue;
    std::vector<unsigned>& rivals = contenders[packets.front().output_deviceID];
    conflicts += rivals.empty() ? 0 : 1;
    rivals.push_back(input);
    waiting += packets.size();
  }
  const uint64_t grantsBefore = router->reqs_util;
  for (unsigned output = 0; output < router->total_nodes; ++output) {
    const auto& packets = router->out_buffers[output];
    if (packets.empty() && (waiting == 0 || contenders[output].empty())) continue;
    if (packets.size() >= router->out_buffer_limit) {
      ++router->out_buffer_full;
    } else if (!contenders[output].empty()) {
      grant(*router, output);
    }
    contenders[output].clear();
    router->out_buffer_util += packets.size();
  }
  router->in_buffer_util += waiting - (router->reqs_util - grantsBefore);
  router->conflicts += conflicts;
  router->conflicts_util += conflicts;
  router->cycles_util += waiting != 0 ? 1 : 0;
  ++router->cycles;
}

}  // namespace
}  // namespace crossbar

void connectCrossbar() {
  crossbar::simulatorArbitrate = redirect("_ZN11xbar_router13iSLIP_AdvanceEv", &crossbar::arbitrate);
}

}  // namespace ptxplus::shortcuts
