#include "gpgpusim/timing/copy_engine.h"

#include <algorithm>

#include "gpgpusim/timing/channels.h"
#include "machine/memory_barrier.h"

namespace ptxplus::timing {
namespace {

// A line's worth. The interconnect and L2 set the rate below that.
constexpr unsigned kRequestsInCycle = 4;
constexpr unsigned kLinkBytesInCycle = 32;

}  // namespace

std::vector<CopyEngine::Sector> CopyEngine::sectorsOf(const std::vector<Range>& ranges) {
  std::vector<Sector> sectors;
  for (const Range& range : ranges) {
    const uint64_t end = range.start + range.size;
    for (uint64_t address = range.start - range.start % SECTOR_SIZE; address < end; address += SECTOR_SIZE) {
      if (sectors.empty() || sectors.back().address != address) sectors.push_back({address, 0});
      const uint64_t before = std::max(range.start, address) - address;
      const uint64_t upTo = std::min<uint64_t>(end - address, SECTOR_SIZE);
      sectors.back().bytes |= (uint64_t{1} << upTo) - (uint64_t{1} << before);
    }
  }
  return sectors;
}

size_t CopyEngine::add(const BulkCopy& copy, const warp_inst_t& instruction, std::shared_ptr<Cluster> cluster,
                       Cycle latency, Cycle remoteLatency) {
  const Cycle start = cycleOf(gpu()) + latency;
  Cycle earliestEnd = start;
  if (copy.route == wire::Route::across) {
    linkFreeAt_ = std::max(linkFreeAt_, start) + copy.bytes / kLinkBytesInCycle;
    earliestEnd = linkFreeAt_ + remoteLatency;
  }
  copies_.push_back({copy, std::move(cluster), instruction.warp_id(), instruction.get_streamID(), instruction.pc, start,
                     earliestEnd, sectorsOf(copy.ranges)});
  return copies_.back().sectors.size();
}

void CopyEngine::afterStores(unsigned warp, std::function<void()> done) {
  Copy& marker = copies_.emplace_back();
  marker.warp = warp;
  marker.done = std::move(done);
}

bool CopyEngine::send(Copy& copy, Cycle now) {
  const bool isStore = copy.record.route == wire::Route::store;
  const unsigned control = isStore ? WRITE_PACKET_SIZE : READ_PACKET_SIZE;
  if (core_.m_icnt->full(control + SECTOR_SIZE, isStore)) return false;
  const Sector& sector = copy.sectors[copy.sent++];
  // A reduction needs the old value. L2 fetches that for a write of less than a whole sector, so it is sent as one.
  const uint32_t written = copy.record.reduces ? 1 : sector.bytes;
  const mem_access_byte_mask_t bytes = mem_access_byte_mask_t(written) << sector.address % MAX_MEMORY_ACCESS_SIZE;
  const mem_access_t access(isStore ? GLOBAL_ACC_W : GLOBAL_ACC_R, sector.address, SECTOR_SIZE, isStore, 1, bytes,
                            sectorOf(sector.address), &context());
  auto* request = new mem_fetch(access, nullptr, copy.stream, control, copy.warp, core_.get_sid(), core_.m_tpc,
                                gpu().m_memory_config, now);
  request->m_inst.pc = copy.pc;
  requests_[request] = &copy;
  core_.m_icnt->push(request);
  return true;
}

bool CopyEngine::accept(mem_fetch* reply) {
  const auto found = requests_.extract(reply);
  if (found.empty()) return false;
  found.mapped()->answered++;
  delete reply;
  return true;
}

void CopyEngine::endCopies(Cycle now) {
  // The warps that have an unfinished store earlier in the queue.
  std::bitset<MAX_THREAD_PER_SM / kLanes> storing;
  for (auto copy = copies_.begin(); copy != copies_.end();) {
    const bool hasEnded =
        copy->done ? !storing[copy->warp] : copy->answered == copy->sectors.size() && now >= copy->earliestEnd;
    if (!hasEnded) {
      if (copy->record.route == wire::Route::store) storing.set(copy->warp);
      ++copy;
      continue;
    }
    if (copy->done) {
      copy->done();
    } else {
      complete(*copy->cluster, copy->record);
    }
    copy = copies_.erase(copy);
  }
}

void CopyEngine::cycle(Cycle now) {
  endCopies(now);
  unsigned room = kRequestsInCycle;
  for (Copy& copy : copies_) {
    if (now < copy.start) return;
    for (; copy.sent < copy.sectors.size(); room--) {
      if (room == 0 || !send(copy, now)) return;
    }
  }
}

}  // namespace ptxplus::timing
