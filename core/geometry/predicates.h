// Questions about points in the plane, answered exactly for all finite doubles.

#ifndef HULLCAST_CORE_GEOMETRY_PREDICATES_H_
#define HULLCAST_CORE_GEOMETRY_PREDICATES_H_

#include <cmath>
#include <limits>

#include "core/geometry/point2.h"

namespace hullcast {

// Orientation(), in rational arithmetic.
int ExactOrientation(Point2 a, Point2 b, Point2 c);

// 1 if `c` lies left of the line from `a` to `b`, -1 if right, 0 if on it.
// Adds 1 to `exact_count` if it needs ExactOrientation(), which is far slower.
inline int Orientation(Point2 a, Point2 b, Point2 c, int& exact_count) {
  using Limits = std::numeric_limits<double>;
  const double left = (b.x - a.x) * (c.y - a.y);
  const double right = (b.y - a.y) * (c.x - a.x);
  // Each product is rounded three times, and may underflow. Overflow makes the
  // comparison false.
  const double error =
      2 * Limits::epsilon() * (std::abs(left) + std::abs(right)) +
      Limits::min();
  if (std::abs(left - right) > error) return left > right ? 1 : -1;
  ++exact_count;
  return ExactOrientation(a, b, c);
}

// Whether `path` crosses `segment` once `path` is moved by (e, e^2), for an
// infinitely small e > 0. Nothing then merely touches, so the crossings of a
// chain of paths with a closed ring are odd exactly if the chain changes side.
inline bool CrossesWhenNudged(const Segment2& path, const Segment2& segment,
                              int& exact_count) {
  const auto side = [&](const Segment2& line, Point2 point, int nudge) {
    if (const int sign = Orientation(line.a, line.b, point, exact_count)) {
      return sign;
    }
    if (line.a.y != line.b.y) return line.a.y > line.b.y ? nudge : -nudge;
    return line.a.x < line.b.x ? nudge : -nudge;
  };
  return segment.a != segment.b &&
         side(segment, path.a, 1) != side(segment, path.b, 1) &&
         side(path, segment.a, -1) != side(path, segment.b, -1);
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_PREDICATES_H_
