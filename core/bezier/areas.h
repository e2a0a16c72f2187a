#ifndef HULLCAST_CORE_BEZIER_AREAS_H_
#define HULLCAST_CORE_BEZIER_AREAS_H_

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/bezier/decomposition.h"
#include "core/bezier/layout.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Whether a point is in a blocked area. Of two lookups for the same areas, the
// greater tells more.
enum class Occupancy : uint8_t { kUnknown, kFree, kBlocked };

// The latest point that a search was needed for, and the areas that hold it.
// The search for a point close by can start from there.
struct AreaCursor {
  std::optional<Point2> point;
  std::vector<uint32_t> areas;
};

// An exact point-in-polygon test for all the blocked areas of a map.
//
// A grid of squares lies over the map. Each has an anchor, a point whose area
// is computed at load. In a square that no segment touches that is the
// answer; elsewhere a query counts the rings crossed on the way to a near
// anchor. Every call must pass the layout and cells that Make() was given.
class Areas {
 public:
  // Fails only if `budget` stops it.
  static absl::StatusOr<Areas> Make(const Layout& layout,
                                    const Decomposition& cells, Budget& budget);

  // What is known with no search. It has no branch that depends on `point`.
  Occupancy LookUp(Point2 point, const Decomposition& cells) const {
    if (squares_.empty()) return Occupancy::kFree;
    const Square square = squares_[IndexOf(point, cells)];
    const int known = square.is_touched ? 0 : 1;
    return static_cast<Occupancy>(
        known + (known & (square.area != Owner::kNoArea ? 1 : 0)));
  }

  // `point` must lie on no segment. If `budget` runs out, the result means
  // nothing. A `cursor`, if any, must be used with no other Areas, and changes
  // no result.
  bool Contain(Point2 point, const Layout& layout, const Decomposition& cells,
               Candidates& scratch, Budget& budget, AreaCursor* cursor) const;

  // The lowest-numbered area that holds `point` other than on its border, or
  // Owner::kNoArea. If `budget` runs out, the result means nothing.
  uint32_t LowestAround(Point2 point, const Layout& layout,
                        const Decomposition& cells, Candidates& scratch,
                        Budget& budget) const;

  // kNoSegment if no segment bounds `area`.
  uint32_t FirstSegmentOf(uint32_t area) const;

 private:
  static constexpr int kRowsPerBand = 3;
  // In place of an anchor's area: it is in more than one. With `is_touched`, it
  // may instead not have been worked out.
  static constexpr uint32_t kSeveralAreas = (uint32_t{1} << 31) - 1;

  struct Square {
    uint32_t area : 31;
    uint32_t is_touched : 1;
  };

  // Where a run of segments that bound the same area starts.
  struct Run {
    uint32_t area;
    uint32_t segment;

    friend auto operator<=>(const Run&, const Run&) = default;
  };

  Areas() = default;

  static std::vector<Run> ListRuns(const Layout& layout);

  // Sets `areas` to the areas that hold `point`, in order. A point on an area's
  // border may count as in it or not.
  void ListAround(Point2 point, const Layout& layout,
                  const Decomposition& cells, Candidates& areas,
                  Budget& budget) const;

  // Of the square that holds `point`, or the nearest.
  size_t IndexOf(Point2 point, const Decomposition& cells) const {
    const Point2 tiles = cells.ToTiles(point);
    const auto index = [](double position, int count) {
      return static_cast<int64_t>(
          std::min(std::max(position, 0.0), count - 1.0));
    };
    return index(tiles.y * kRowsPerBand, cells.band_count() * kRowsPerBand) *
               cells.column_count() +
           index(tiles.x, cells.column_count());
  }

  static Point2 Corner(const Decomposition& cells, double column, double row) {
    return cells.FromTiles({column, row / kRowsPerBand});
  }
  static Point2 Anchor(const Decomposition& cells, int column, int row);

  // By row, then column. Empty if there are no areas.
  std::vector<Square> squares_;
  // Sorted.
  std::vector<Run> runs_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_AREAS_H_
