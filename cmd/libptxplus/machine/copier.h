// Moves the bytes of one bulk copy, row by row. They all move when the copy is issued, since the program may neither
// change the source nor read the target before a barrier or a wait says that it is done. A timed run delays only that.
#pragma once

#include "machine/execution.h"

namespace ptxplus {

class Copier {
 public:
  static constexpr uint32_t kChunkBytes = 16;
  static constexpr uint32_t kLongestRow = 2048;

  // The operation's first two operands are the shared address and the barrier's, and its fifth has the ranks. `how`
  // says how a reduction combines its elements.
  Copier(Execution e, const wire::Modifiers& how, uint32_t swizzleSpan);

  // Copies the next `bytes` of shared memory. `other` is where the part from `skipped` on lies in the other memory. A
  // load fills the rest of the row with zeros, and a store leaves it out.
  void copyRow(uint32_t bytes, uint32_t skipped, Range other);
  // Tells the barriers, or in a timed run leaves that to the timing model.
  void finish();

 private:
  void read(Range other, uint8_t* to);
  void write(Range other, const uint8_t* from);
  void put(uint8_t* to, const uint8_t* from, size_t bytes) const;
  template <class Use>
  void eachGlobalPiece(Range range, Use use);
  uint8_t* sharedAt(Block& block, uint32_t offset, uint32_t bytes) const;

  Warp& warp_;
  const unsigned lane_;
  const wire::Modifiers& how_;
  const wire::Route route_;
  const uint32_t swizzleSpan_;
  // The blocks whose shared memory it fills, or for a store the one that it reads.
  std::vector<Block*> blocks_;
  // Where the next row starts in each of them.
  uint32_t offset_;
  BulkCopy record_;
};

}  // namespace ptxplus
