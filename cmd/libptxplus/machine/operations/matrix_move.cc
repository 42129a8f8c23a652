// ldmatrix, stmatrix and movmatrix, on 8x8 matrices of 16-bit elements. In registers, lane 4r+n holds elements 2n and
// 2n+1 of row r. In shared memory, row r of matrix m is at the address that lane 8m+r gives.
#include <cstring>

#include "machine/memory.h"
#include "machine/operations/operations.h"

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

}  // namespace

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
    if (e.modifiers().transposes) {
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
