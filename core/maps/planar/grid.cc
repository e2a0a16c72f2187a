#include "core/maps/planar/grid.h"

#include <algorithm>

#include "core/base/status.h"

namespace hullcast::maps {
namespace {

constexpr uint32_t kBlockedArea = 1;

// Adds the borders that lie on `lines` + 1 parallel lines, each `length` long.
// The callbacks take a position along a line, and then the line.
template <typename IsBlocked, typename ToPoint>
absl::Status AddBorders(int lines, int length, IsBlocked is_blocked,
                        ToPoint to_point, bezier::Layout& layout) {
  for (int line = 0; line <= lines; ++line) {
    int run_side = 0;
    int run_start = 0;
    for (int along = 0; along <= length; ++along) {
      const int side = is_blocked(along, line) - is_blocked(along, line - 1);
      if (side == run_side) continue;
      if (run_side != 0) {
        if (layout.segments.size() == bezier::kMaxSegments) {
          return OverLimit("its outline has more than the limit of ",
                           bezier::kMaxSegments, " segments");
        }
        layout.Add({to_point(run_start, line), to_point(along, line)},
                   {.area = kBlockedArea});
      }
      run_side = side;
      run_start = along;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckGridSize(int64_t width, int64_t height) {
  if (width < 1 || height < 1) {
    return Invalid("its size, ", width, " by ", height, ", must be positive");
  }
  if (width > static_cast<int64_t>(kMaxGridCells) / height) {
    return OverLimit("its size, ", width, " by ", height,
                     ", is more than the limit of ", kMaxGridCells, " cells");
  }
  return absl::OkStatus();
}

void FlipRows(Grid& grid) {
  const auto row = [&](int y) {
    return grid.blocked.begin() + ptrdiff_t{y} * grid.width;
  };
  for (int y = 0; y < grid.height / 2; ++y) {
    std::swap_ranges(row(y), row(y + 1), row(grid.height - 1 - y));
  }
}

absl::StatusOr<bezier::Layout> Outline(const Grid& grid) {
  const auto is_blocked = [&](int x, int y) -> int {
    return x < 0 || y < 0 || x >= grid.width || y >= grid.height ||
           grid.blocked[y * grid.width + x] != 0;
  };
  const auto corner = [](double x, double y) { return Point2{x, y}; };
  bezier::Layout layout = {.unbounded_area = kBlockedArea,
                           .bounds = {{0, 0}, corner(grid.width, grid.height)}};
  HULLCAST_RETURN_IF_ERROR(
      AddBorders(grid.height, grid.width, is_blocked, corner, layout));
  HULLCAST_RETURN_IF_ERROR(AddBorders(
      grid.width, grid.height, [&](int y, int x) { return is_blocked(x, y); },
      [&](int y, int x) { return corner(x, y); }, layout));
  return layout;
}

}  // namespace hullcast::maps
