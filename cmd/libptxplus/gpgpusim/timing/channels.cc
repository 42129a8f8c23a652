#include "gpgpusim/timing/channels.h"

#include "linkage/redirect.h"

namespace ptxplus::timing {
namespace channels {
namespace {

void (*simulatorDecode)(const linear_to_raw_address_translation*, new_addr_type, addrdec_t*);

// The simulator's hashes need a number of channels that is a power of two. This one serves any number: addresses go
// round the channels in order, but each round starts at a channel of its own.
void decodeAddress(const linear_to_raw_address_translation* mapping, new_addr_type address, addrdec_t* place) {
  simulatorDecode(mapping, address, place);
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const unsigned inChannel = mapping->m_n_sub_partition_in_channel;
  const uint64_t round = (address >> mapping->ADDR_CHIP_S) / mapping->m_n_channel / inChannel;
  const unsigned turn = (round * kGoldenRatio >> 32) % mapping->m_n_channel;
  place->chip = (place->chip + turn) % mapping->m_n_channel;
  place->sub_partition = place->chip * inChannel + place->sub_partition % inChannel;
}

}  // namespace
}  // namespace channels

void hashChannels() {
  using namespace channels;
  if (gpu().m_memory_config->m_address_mapping.memory_partition_indexing != CONSECUTIVE) return;
  simulatorDecode = redirect("_ZNK33linear_to_raw_address_translation11addrdec_tlxEyP9addrdec_t", &decodeAddress);
}

// Our own direct calls of the simulator's functions are not redirected.
addrdec_t placeOf(new_addr_type address) {
  const linear_to_raw_address_translation& mapping = gpu().m_memory_config->m_address_mapping;
  addrdec_t place{};
  if (channels::simulatorDecode != nullptr) {
    channels::decodeAddress(&mapping, address, &place);
  } else {
    mapping.addrdec_tlx(address, &place);
  }
  return place;
}

}  // namespace ptxplus::timing
