#ifndef HULLCAST_CORE_MAPS_PLANAR_GRID_H_
#define HULLCAST_CORE_MAPS_PLANAR_GRID_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/bezier/layout.h"

namespace hullcast::maps {

inline constexpr size_t kMaxGridCells = size_t{1} << 28;

// Square cells, each free or blocked. Cell (x, y) spans x to x + 1 and y to
// y + 1, and everything outside the grid is blocked.
struct Grid {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> blocked{};  // Row after row, from y = 0.
};

// Fails unless a grid may have this size.
absl::Status CheckGridSize(int64_t width, int64_t height);

// Reverses the order of the rows.
void FlipRows(Grid& grid);

// The longest straight borders between free and blocked that keep the blocked
// side the same: the horizontal ones by y then x, and then the vertical ones by
// x then y.
absl::StatusOr<bezier::Layout> Outline(const Grid& grid);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_GRID_H_
