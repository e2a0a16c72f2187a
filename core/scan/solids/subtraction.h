// Takes shadows away from lists of pieces. Each side of a shadow in turn cuts
// off the part of a piece that is outside it, and what is left at the end is
// dropped. A piece's corners are in SIMD lanes, and the results are the same on
// every instruction set.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_SUBTRACTION_H_
#define HULLCAST_CORE_SCAN_SOLIDS_SUBTRACTION_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/scan/solids/piece.h"
#include "core/scan/solids/quad_shadows.h"
#include "core/scan/solids/shadow.h"

namespace hullcast::scan {

// Takes `shadow` away from the pieces from `first` on, the last one first. Once
// it has `max_sides` it gains no more, and may then leave some of itself.
// Returns the steps of work done.
int64_t SubtractShadow(Shadow& shadow, size_t max_sides, size_t first,
                       PieceList& pieces);

// The pieces from `first` on, which must be in one plane, and the place of the
// shadow to take away from them.
struct QuadSubtraction {
  PieceList* pieces;
  size_t first;
  size_t shadow;
};

// Does up to QuadShadows::kCapacity of them, on different lists. The cuts of
// all take turns, so that the processor overlaps their work.
void SubtractQuads(const QuadShadows& shadows,
                   absl::Span<const QuadSubtraction> subtractions);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_SUBTRACTION_H_
