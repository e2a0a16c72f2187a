#ifndef HULLCAST_CORE_BEZIER_OBSTACLES_H_
#define HULLCAST_CORE_BEZIER_OBSTACLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/areas.h"
#include "core/bezier/decomposition.h"
#include "core/bezier/layout.h"
#include "core/bezier/segment_frame.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Segments and blocked areas, ready to be checked against. Immutable, so any
// number of threads may share one.
class Obstacles {
 public:
  // For a map. Any segments will do: vertical, repeated, overlapping, crossing
  // or of no length. Fails past kMaxCoordinate, kMaxSegments or kMaxBorders.
  static absl::StatusOr<Obstacles> Make(Layout layout);
  // The same, within a budget.
  static absl::StatusOr<Obstacles> Make(Layout layout, Budget& budget);

  // For obstacles that will meet only about `curve_count` curves. They are
  // decomposed only if that pays, and may cross any number of times.
  static absl::StatusOr<Obstacles> MakeTransient(Layout layout,
                                                 size_t curve_count,
                                                 Budget& budget);

  absl::Span<const Segment2> segments() const { return layout_.segments; }
  const Layout& layout() const { return layout_; }
  const Rect& bounds() const { return layout_.bounds; }
  const Decomposition& cells() const { return cells_; }
  const SegmentFrame& frame(uint32_t segment) const { return frames_[segment]; }

  double radius(uint32_t segment) const {
    return layout_.radii.empty() ? 0 : layout_.radii[segment];
  }
  double least_radius() const { return least_radius_; }
  double greatest_radius() const { return greatest_radius_; }

  Owner owner(uint32_t segment) const {
    return layout_.owners.empty() ? Owner{} : layout_.owners[segment];
  }
  absl::string_view feature_name(uint32_t feature) const {
    if (feature >= layout_.feature_names.size()) return {};
    return layout_.feature_names[feature];
  }

  // What a table lookup tells of `point`.
  Occupancy LookUp(Point2 point) const { return areas_.LookUp(point, cells_); }

  // Of two points in the same areas, one that needs no search, if there is one.
  Point2 Easier(Point2 point, Point2 same_side) const {
    return LookUp(point) != Occupancy::kUnknown ? point : same_side;
  }

  // Whether `point`, which must lie on no segment, is in a blocked area.
  bool Blocks(Point2 point, Candidates& scratch, Budget& budget,
              AreaCursor* cursor = nullptr) const {
    return areas_.Contain(point, layout_, cells_, scratch, budget, cursor);
  }

  // The first segment of the lowest-numbered blocked area that holds `point`
  // other than on its border, if any does. kNoSegment if that area has none.
  std::optional<uint32_t> FindAreaAround(Point2 point, Candidates& scratch,
                                         Budget& budget) const {
    const uint32_t area =
        areas_.LowestAround(point, layout_, cells_, scratch, budget);
    if (area == Owner::kNoArea) return std::nullopt;
    return areas_.FirstSegmentOf(area);
  }

 private:
  Obstacles(Layout layout, Decomposition cells, Areas areas,
            std::vector<SegmentFrame> frames);

  static absl::StatusOr<Obstacles> Assemble(Layout layout, Decomposition cells,
                                            Budget& budget);

  Layout layout_;
  Decomposition cells_;
  Areas areas_;
  std::vector<SegmentFrame> frames_;
  double least_radius_ = 0;
  double greatest_radius_ = 0;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OBSTACLES_H_
