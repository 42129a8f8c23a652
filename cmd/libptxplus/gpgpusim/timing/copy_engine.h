// A multiprocessor's tensor memory accelerator. It sends the requests of one bulk copy after another straight to the
// interconnect, past L1, and tells the copy's barriers when all have been answered.
#pragma once

#include <functional>
#include <list>
#include <unordered_map>

#include "gpgpusim/timing/launch.h"
#include "machine/cluster.h"

namespace ptxplus::timing {

class CopyEngine {
 public:
  explicit CopyEngine(shader_core_ctx& core) : core_(core) {}

  // Queues the copy of an instruction that is being issued, and returns the number of its requests. It starts after
  // `latency`, and a copy from one block to another also takes `remoteLatency`.
  size_t add(const BulkCopy& copy, const warp_inst_t& instruction, std::shared_ptr<Cluster> cluster, Cycle latency,
             Cycle remoteLatency);
  // Calls done once the warp's stores so far have ended.
  void afterStores(unsigned warp, std::function<void()> done);

  bool idle() const { return copies_.empty(); }
  void cycle(Cycle now);
  // Takes and deletes the reply to one of its own requests. Returns false for any other.
  bool accept(mem_fetch* reply);

 private:
  struct Sector {
    new_addr_type address;
    // A bit for each byte.
    uint32_t bytes;
  };
  struct Copy {
    BulkCopy record;
    std::shared_ptr<Cluster> cluster;
    unsigned warp = 0;
    uint64_t stream = 0;
    address_type pc = 0;
    Cycle start = 0;
    Cycle earliestEnd = 0;
    std::vector<Sector> sectors;
    size_t sent = 0;
    size_t answered = 0;
    // Set if this is no copy, but the mark that afterStores leaves in the queue.
    std::function<void()> done;
  };

  static std::vector<Sector> sectorsOf(const std::vector<Range>& ranges);
  bool send(Copy& copy, Cycle now);
  void endCopies(Cycle now);

  shader_core_ctx& core_;
  std::list<Copy> copies_;
  std::unordered_map<const mem_fetch*, Copy*> requests_;
  // When the link to other multiprocessors is free.
  Cycle linkFreeAt_ = 0;
};

}  // namespace ptxplus::timing
