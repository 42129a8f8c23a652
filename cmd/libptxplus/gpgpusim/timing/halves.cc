#include "gpgpusim/timing/halves.h"

#include <algorithm>
#include <array>

#include "gpgpusim/timing/channels.h"

namespace ptxplus::timing {
namespace halves {
namespace {

struct FarCopy {
  new_addr_type line = 0;
  mem_access_sector_mask_t sectors;
};
// Each half's are mapped directly, by the number of the line.
std::array<std::vector<FarCopy>, 2> farCopies;

FarCopy& copyOf(unsigned half, new_addr_type line) { return farCopies[half][line % farCopies[half].size()]; }

}  // namespace
}  // namespace halves

void divideL2() {
  const memory_config& config = *gpu().m_memory_config;
  const size_t lines = size_t{config.m_L2_config.get_num_lines()} * config.m_n_mem_sub_partition;
  halves::farCopies.fill(std::vector<halves::FarCopy>(std::max<size_t>(lines / 2, 1)));
}

bool goesFar(const mem_fetch& request) {
  const unsigned home = request.get_tlx_addr().chip % 2;
  const bool isFar = request.get_sid() % 2 != home;
  const new_addr_type line = request.get_addr() / kLineBytes;
  const mem_access_sector_mask_t sectors = request.get_access_sector_mask();
  halves::FarCopy& copy = halves::copyOf(1 - home, line);
  if (request.get_is_write() || request.isatomic()) {
    if (copy.line == line) copy.sectors &= ~sectors;
    return isFar;
  }
  if (!isFar) return false;
  if (copy.line != line) copy = {line, {}};
  const bool isCopied = (copy.sectors & sectors) == sectors;
  copy.sectors |= sectors;
  return !isCopied;
}

void warmFarCopy(const WarmLine& line) {
  if (halves::farCopies[0].empty()) return;
  const unsigned far = 1 - placeOf(line.address).chip % 2;
  const new_addr_type number = line.address / kLineBytes;
  halves::FarCopy& copy = halves::copyOf(far, number);
  if ((line.readers >> far & 1) != 0) {
    copy = {number, line.touched};
  } else if (copy.line == number && line.written != 0) {
    copy = {};
  }
}

void forgetFarCopies() {
  for (auto& copies : halves::farCopies) std::fill(copies.begin(), copies.end(), halves::FarCopy{});
}

}  // namespace ptxplus::timing
