#include "machine/copier.h"

#include <cstring>

#include "machine/memory.h"
#include "machine/memory_barrier.h"
#include "machine/numbers.h"
#include "tensor_map.h"

namespace ptxplus {
namespace {

using wire::Route;

constexpr uint32_t kBoxAlignment = 128;

// Takes the block's rank off a shared address.
uint32_t offsetOf(uint32_t address) { return address % (1U << kRankShift); }

void roundToTf32(uint8_t* row, size_t bytes) {
  using arithmetic::kTf32;
  for (size_t i = 0; i < bytes; i += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, row + i, sizeof word);
    word = arithmetic::convert(kTf32, arithmetic::kF32, word, {}) << (arithmetic::kF32.bits() - kTf32.bits());
    std::memcpy(row + i, &word, sizeof word);
  }
}

}  // namespace

Copier::Copier(Execution e, const wire::Modifiers& how, uint32_t swizzleSpan)
    : warp_(e.warp),
      lane_(firstOf(e.lanes())),
      how_(how),
      route_(how.bulk.route),
      swizzleSpan_(swizzleSpan),
      offset_(offsetOf(e.first(0))) {
  record_.route = route_;
  record_.reduces = how.bulk.reduces;
  if (route_ == Route::prefetch) return;
  const uint32_t alignment = how.bulk.axes != 0 ? kBoxAlignment : kChunkBytes;
  if (offset_ % alignment != 0) {
    badAddress(FaultKind::misalignedAddress, lane_, "the misaligned shared address", offset_);
  }
  if (route_ == Route::store) {
    blocks_ = {&warp_.block};
    return;
  }
  const uint32_t barrier = e.first(1);
  if (barrier % sizeof(uint64_t) != 0) {
    badAddress(FaultKind::misalignedAddress, lane_, "the misaligned barrier", barrier);
  }
  const auto add = [&](uint32_t dataRank, uint32_t barrierRank) {
    blocks_.push_back(&blockOfRank(warp_, dataRank, lane_));
    record_.barriers.push_back(sharedAt(blockOfRank(warp_, barrierRank, lane_), offsetOf(barrier), sizeof(uint64_t)));
  };
  if (how.bulk.multicasts) {
    for (const unsigned rank : LanesOf{e.first(4)}) add(rank, rank);
  } else {
    add(e.first(0) >> kRankShift, barrier >> kRankShift);
  }
}

uint8_t* Copier::sharedAt(Block& block, uint32_t offset, uint32_t bytes) const {
  if (!Range{0, block.grid.sharedBytes}.holds(offset, bytes)) {
    badAddress(FaultKind::illegalAddress, lane_, "the illegal shared address", offset);
  }
  return block.shared() + offset;
}

template <class Use>
void Copier::eachGlobalPiece(Range range, Use use) {
  wire::Access access;
  access.kind = route_ == Route::store ? AccessKind::store : AccessKind::load;
  access.ordered = how_.bulk.reduces;
  for (uint64_t done = 0; done < range.size;) {
    const Range piece = hostPiece(warp_, access, lane_, {range.start + done, range.size - done});
    use(bytesAt(piece.start), done, piece.size);
    done += piece.size;
  }
  if (warp_.issue != nullptr && range.size != 0) record_.ranges.push_back(range);
}

void Copier::read(Range other, uint8_t* to) {
  if (route_ == Route::across) {
    std::memcpy(to, sharedAt(warp_.block, offsetOf(other.start), other.size), other.size);
    return;
  }
  eachGlobalPiece(other,
                  [to](const uint8_t* piece, size_t done, size_t bytes) { std::memcpy(to + done, piece, bytes); });
  if (how_.from.padding != 0) roundToTf32(to, other.size);
}

void Copier::write(Range other, const uint8_t* from) {
  eachGlobalPiece(other, [&](uint8_t* piece, size_t done, size_t bytes) { put(piece, from + done, bytes); });
}

// A reduction combines each element in a word of its own, since a row of halves may end in the middle of a word.
void Copier::put(uint8_t* to, const uint8_t* from, size_t bytes) const {
  if (!how_.bulk.reduces) {
    std::memcpy(to, from, bytes);
    return;
  }
  const unsigned elementBytes = how_.from.width / 8;
  for (size_t i = 0; i < bytes; i += elementBytes) {
    uint64_t element = 0;
    Update update{reinterpret_cast<uint8_t*>(&element), 0};
    std::memcpy(&element, to + i, elementBytes);
    std::memcpy(&update.value, from + i, elementBytes);
    applyUpdates(how_, &update, 1, false);
    std::memcpy(to + i, &element, elementBytes);
  }
}

void Copier::copyRow(uint32_t bytes, uint32_t skipped, Range other) {
  std::array<uint8_t, kLongestRow> row;
  // A prefetch never faults.
  if (route_ == Route::prefetch) {
    if (other.size != 0 && warp_.executor->mapping(other.start).holds(other.start, other.size)) read(other, row.data());
    return;
  }
  if (route_ != Route::store) {
    if (other.size != bytes) std::fill_n(row.begin(), bytes, 0);
    read(other, row.data() + skipped);
  }
  const uint32_t pieceBytes = swizzleSpan_ > kChunkBytes ? kChunkBytes : bytes;
  for (Block* block : blocks_) {
    for (uint32_t done = 0; done < bytes; done += pieceBytes) {
      uint8_t* piece = sharedAt(*block, swizzled(offset_ + done, swizzleSpan_), pieceBytes);
      if (route_ == Route::store) {
        std::memcpy(row.data() + done, piece, pieceBytes);
      } else {
        put(piece, row.data() + done, pieceBytes);
      }
    }
  }
  if (route_ == Route::store) write(other, row.data() + skipped);
  offset_ += bytes;
  record_.bytes += bytes;
}

void Copier::finish() {
  if (warp_.block.grid.clock) {
    warp_.issue->copy = std::move(record_);
  } else {
    complete(warp_.block.cluster, record_);
  }
}

}  // namespace ptxplus
