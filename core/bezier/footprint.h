#ifndef HULLCAST_CORE_BEZIER_FOOTPRINT_H_
#define HULLCAST_CORE_BEZIER_FOOTPRINT_H_

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/bezier/segment_frame.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

inline constexpr size_t kMaxFootprintPoints = 256;

// A mover's shape: a simple polygon and its interior, in the mover's frame. The
// origin follows the trajectory, and x points forward. Immutable.
class Footprint {
 public:
  // The points may run either way round, and may repeat the first at the end.
  // The polygon need not be convex, nor contain the origin. Errors start with
  // "footprint".
  static absl::StatusOr<Footprint> Make(absl::Span<const Point2> points);

  // Anticlockwise. Each edge starts at a vertex and ends at the next.
  absl::Span<const SegmentFrame> edges() const { return edges_; }
  const Rect& bounds() const { return bounds_; }

  // The distance from the origin to the farthest vertex.
  double radius() const { return radius_; }
  // The radius of the largest disc around the origin that the polygon holds.
  // Negative if the origin is outside.
  double inner_radius() const { return inner_radius_; }

  // The distance from `point` to the outline, negative inside.
  double SignedDistance(Point2 point) const;
  // The point of the outline that is nearest to `point`.
  Point2 NearestOnOutline(Point2 point) const;

 private:
  explicit Footprint(absl::Span<const Point2> vertices);

  std::vector<SegmentFrame> edges_;
  Rect bounds_;
  double radius_ = 0;
  double inner_radius_ = 0;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_FOOTPRINT_H_
