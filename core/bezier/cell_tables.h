// The arrays behind a Decomposition, shared by its builder and its search.

#ifndef HULLCAST_CORE_BEZIER_CELL_TABLES_H_
#define HULLCAST_CORE_BEZIER_CELL_TABLES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/geometry/point2.h"

namespace hullcast::bezier {

// The part of a band in one of a fixed number of equal columns.
struct Tile {
  int column;
  int band;
};

// Which of the borders in a box a search is to list.
enum class Wanted { kAll, kAllIfFew, kAny };

// Geometry here is in unit coordinates, in which the segments' bounds start at
// the origin and have a longer side of at most 1.
struct CellTables {
  // The most SIMD lanes that a search loads at once. Arrays are padded by as
  // much.
  static constexpr size_t kPadding = 16;
  // In place of a cut's index: the region is one cell.
  static constexpr uint32_t kCell = std::numeric_limits<uint32_t>::max();

  // Divides a convex region along a line. Borders are numbered in the tree's
  // order, so every region's are consecutive, and run roughly left to right.
  struct Cut {
    // Dot(normal, p) - offset is negative before the line. A zero normal holds
    // all borders "on" the line, undivided.
    Point2 normal;
    double offset;
    uint32_t before;
    uint32_t after;
    // The borders that lie on the line.
    uint32_t first_border;
    uint32_t end_border;
  };

  // A convex region: its first cut, and its borders.
  struct Region {
    uint32_t cut;
    uint32_t first_border;
    uint32_t end_border;
  };

  Point2 ToUnit(Point2 point) const { return (point - origin) * scale; }

  Tile TileAtUnit(Point2 point) const {
    const auto index = [](double position, double last) {
      return static_cast<int>(std::min(std::max(position, 0.0), last));
    };
    return {index(point.x * tiles_per_unit.x, last_tile.x),
            index(point.y * tiles_per_unit.y, last_tile.y)};
  }

  // `box` with the margin added, clamped so that it cannot overflow.
  Rect SearchBox(const Rect& box) const {
    const auto clamp = [](Point2 p) {
      return Point2{std::min(std::max(p.x, -1.0), 2.0),
                    std::min(std::max(p.y, -1.0), 2.0)};
    };
    const Rect unit = Rect{ToUnit(box.low), ToUnit(box.high)}.Grown(margin);
    return {clamp(unit.low), clamp(unit.high)};
  }

  // The least and greatest value that the line of `cut` takes on `box`.
  struct Sides {
    double least;
    double greatest;
  };
  static Sides SidesOf(const Cut& cut, const Rect& box) {
    const auto [low_y, high_y] =
        std::minmax({cut.normal.y * box.low.y, cut.normal.y * box.high.y});
    return {cut.normal.x * box.low.x + low_y - cut.offset,
            cut.normal.x * box.high.x + high_y - cut.offset};
  }

  Point2 origin{};
  double scale = 1;
  Point2 size{};  // Of all the tiles together.
  double margin = 0;
  double grain = 0;  // In map units.
  int columns = 1;
  int bands = 1;
  Point2 tiles_per_unit{};
  Point2 last_tile{};
  Point2 tile_size{};  // In map units.

  std::vector<Region> band_regions;
  std::vector<Cut> cuts;

  // Each border's AABB and segment, as a structure of arrays for SIMD loads.
  size_t border_count = 0;
  std::vector<float> low_x, low_y, high_x, high_y;
  std::vector<uint32_t> segment;

  // The ends of each border's whole segment.
  std::vector<float> a_x, a_y, b_x, b_y;

  // Prefix sums that let a search skip the top of the trees. In each tile, the
  // band's borders before some `first` lie wholly left of the column, and those
  // from some `end` on wholly right of it. These hold, at [column * (bands + 1)
  // + band], the sums of each over the bands below, modulo 2^32. Four of them
  // therefore count the borders of any box.
  std::vector<int32_t> first_sums, end_sums;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_CELL_TABLES_H_
