// ldmatrix, stmatrix, movmatrix and the operands of wgmma, in 8x8 matrices of 16-bit elements. In registers, lane 4r+n
// holds elements 2n and 2n+1 of row r. In shared memory, row r of matrix m is at the address that lane 8m+r gives.
#include <cstring>

#include "machine/memory.h"
#include "machine/operations/operations.h"
#include "tensor_map.h"

namespace ptxplus::operations {
namespace {

constexpr unsigned kMatrixRows = 8;
constexpr unsigned kMatrixRowBytes = 16;
constexpr unsigned kLanesInMatrixRow = kLanes / kMatrixRows;

// Lane 4c+n gets column c of rows 2n and 2n+1.
[[gnu::always_inline]] inline Row transposedMatrix(const Row& matrix) {
  const auto gather = [&](Words lane) {
    const Words column = lane / kLanesInMatrixRow;
    const Words source = lane % kLanesInMatrixRow * 2 * kLanesInMatrixRow + column / 2;
    const auto element = [&](Words from) { return shiftedRight(pickedFrom(matrix.vectors, from), column % 2 * 16); };
    return (element(source) & 0xffff) | element(source + kLanesInMatrixRow) << 16;
  };
  return mapRows(gather, laneNumbers());
}

// Each row starts with 16 packed values. They become the low bits of its 16 bytes.
Row widened(const Row& matrix, unsigned bits) {
  const auto widen = [&](Words lane) {
    const Words firstBit = lane % kLanesInMatrixRow * 4 * bits;
    const Words word = lane - lane % kLanesInMatrixRow + firstBit / 32;
    const Words shift = firstBit % 32;
    const Words low = pickedFrom(matrix.vectors, word);
    const Words high = pickedFrom(matrix.vectors, word + 1);
    const Words four = shiftedRight(low, shift) | shiftedLeft(high, 32 - shift);
    Words bytes{};
    for (unsigned n = 0; n < 4; n++) bytes |= (four >> n * bits & ((1U << bits) - 1)) << 8 * n;
    return bytes;
  };
  return mapRows(widen, laneNumbers());
}

// Gives the host's pointer for each lane that names a row, and `absent` for the others.
std::array<uint8_t*, kLanes> locateRows(Execution e, unsigned operand, unsigned matrices, uint8_t* absent) {
  std::array<uint8_t*, kLanes> rows;
  rows.fill(absent);
  const Mask naming = e.lanes() & kAllLanes >> (kLanes - kMatrixRows * matrices);
  eachSpan(e.warp, e.modifiers().access, addressesAt(e, operand), naming, [&](const Span& span) {
    for (const unsigned lane : LanesOf{span.lanes}) rows[lane] = span.at(lane);
  });
  return rows;
}

// Says where the tiles of a warpgroup's operand are. It has the fields of the PTX manual's matrix descriptor.
class MatrixDescriptor {
 public:
  MatrixDescriptor(uint64_t bits, bool transposes)
      : start_(field(bits, 0)),
        firstRow_(bits >> 49 & 7),
        span_(bits >> 62 == 0 ? kMatrixRowBytes : 256 >> (bits >> 62)),
        transposes_(transposes) {
    // A transposed matrix without a swizzle has the leading offset and the stride offset the other way round.
    const bool swaps = transposes && span_ == kMatrixRowBytes;
    betweenSpans_ = field(bits, swaps ? 32 : 16);
    betweenEights_ = field(bits, swaps ? 16 : 32);
  }

  // The address of one row of a tile. `eight` counts the tiles down A or across B, and `along` those along the sum.
  uint32_t rowOf(unsigned eight, unsigned along, unsigned row) const {
    const uint32_t byte = (transposes_ ? eight : along) * kMatrixRowBytes;
    const uint32_t place = (transposes_ ? along : eight) * betweenEights_ + row * span_;
    const uint32_t spans = byte >> __builtin_ctz(span_);
    return swizzled(start_ + place + spans * betweenSpans_ + (byte & (span_ - 1)), span_, firstRow_);
  }

 private:
  static uint32_t field(uint64_t bits, unsigned shift) { return (bits >> shift & 0x3fff) * kMatrixRowBytes; }

  const uint32_t start_;
  // The manual's base offset: the row of 128 bytes at which the swizzle's pattern starts.
  const uint32_t firstRow_;
  // The bytes that are contiguous, and that the swizzle permutes.
  const uint32_t span_;
  const bool transposes_;
  uint32_t betweenSpans_;
  uint32_t betweenEights_;
};

}  // namespace

void loadFragment(Execution e) {
  const wire::Modifiers& how = e.modifiers();
  const unsigned lane = firstOf(e.lanes());
  const MatrixDescriptor descriptor(e.wide(4, lane), how.transposes);
  const unsigned halves = how.fragment.halves;
  // A warp reads its own 16 rows of A, and the 8 columns of B that the immediate names.
  const unsigned firstEight = halves == 2 ? e.warp.number % kWarpsInGroup * 2 : e.immediate() / kMatrixRows;
  Block& block = e.warp.block;
  for (unsigned tile = 0; tile < how.fragment.tiles * halves; tile++) {
    Row matrix;
    for (unsigned row = 0; row < kMatrixRows; row++) {
      const uint32_t address = descriptor.rowOf(firstEight + tile % halves, tile / halves, row);
      if (address >= block.grid.sharedBytes) {
        badAddress(FaultKind::illegalAddress, lane, "a matrix descriptor that leads to the illegal shared address",
                   address);
      }
      std::memcpy(&matrix[kLanesInMatrixRow * row], block.shared() + address, kMatrixRowBytes);
    }
    e.write(tile, how.transposes ? transposedMatrix(matrix) : matrix);
  }
}

void loadMatrices(Execution e) {
  const unsigned matrices = e.first(6);
  std::array<uint8_t, kMatrixRowBytes> zeros{};
  const auto rows = locateRows(e, 4, matrices, zeros.data());
  for (unsigned m = 0; m < matrices; m++) {
    Row matrix;
    FOR_EACH_VECTOR(n) {
      matrix.vectors[n] =
          loadQuads([&](unsigned group) { return rows[kMatrixRows * m + n * kVectorLanes / 4 + group]; });
    }
    if (e.modifiers().from.width != 0) {
      e.write(m, widened(matrix, e.modifiers().from.width));
    } else if (e.modifiers().transposes) {
      e.write(m, transposedMatrix(matrix));
    } else {
      e.write(m, matrix);
    }
  }
}

void storeMatrices(Execution e) {
  const unsigned matrices = e.first(2);
  std::array<uint8_t, kMatrixRowBytes> nowhere;
  const auto rows = locateRows(e, 0, matrices, nowhere.data());
  for (unsigned m = 0; m < matrices; m++) {
    Row matrix = e.modifiers().transposes ? transposedMatrix(e.row(3 + m)) : e.row(3 + m);
    for (unsigned row = 0; row < kMatrixRows; row++) {
      std::memcpy(rows[kMatrixRows * m + row], &matrix[kLanesInMatrixRow * row], kMatrixRowBytes);
    }
  }
}

void transpose(Execution e) { e.write(0, transposedMatrix(e.row(1))); }

}  // namespace ptxplus::operations
