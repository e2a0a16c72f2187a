#ifndef HULLCAST_CORE_GEOMETRY_CONVEX_HULL_H_
#define HULLCAST_CORE_GEOMETRY_CONVEX_HULL_H_

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/geometry/point2.h"

namespace hullcast {

using ConvexPolygon = absl::InlinedVector<Point2, 32>;

// The corners of the hull of `points`, anticlockwise, by Andrew's monotone
// chain. A corner that is straight to within rounding may be kept or dropped.
inline ConvexPolygon ConvexHull(absl::Span<const Point2> points) {
  ConvexPolygon sorted(points.begin(), points.end());
  if (sorted.size() < 2) return sorted;
  std::ranges::sort(sorted, [](Point2 a, Point2 b) {
    return std::tie(a.x, a.y) < std::tie(b.x, b.y);
  });
  ConvexPolygon hull;
  for (int chain = 0; chain < 2; ++chain) {
    const size_t start = hull.size();
    for (const Point2 point : sorted) {
      while (hull.size() >= start + 2 &&
             Cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <=
                 0) {
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();  // The other chain starts with it.
    std::ranges::reverse(sorted);
  }
  return hull;
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_CONVEX_HULL_H_
