// The closed forms that separate a sphere or a capsule from a triangle. They
// are inline, since passing vectors between functions takes as long as they do.

#ifndef HULLCAST_CORE_TRACE_TRIANGLE_GAP_H_
#define HULLCAST_CORE_TRACE_TRIANGLE_GAP_H_

#include <algorithm>

#include "core/geometry/vec3.h"

namespace hullcast::trace {

// Negative if `point` is beyond the edge from `from` to `to` of a polygon whose
// corners run anticlockwise about `normal`.
inline double SideOf(Vec3d point, Vec3d from, Vec3d to, Vec3d normal) {
  return Dot(Cross(to - from, point - from), normal);
}

// The shortest vector to the segment between -`half_axis` and `half_axis` from
// the segment between `from` and `to`, which has a length.
inline Vec3d FromEdge(Vec3d half_axis, Vec3d from, Vec3d to) {
  // It takes 0 / 0 to `low`, and has no branch to mispredict.
  const auto clamped = [](double value, double low) {
    return std::min(1.0, std::max(low, value));
  };
  const Vec3d edge = to - from;
  const double per_edge = 1 / Dot(edge, edge);
  const auto on_edge = [&](Vec3d point) {
    return from + edge * clamped(Dot(point - from, edge) * per_edge, 0);
  };
  if (half_axis == Vec3d{}) return Vec3d{} - on_edge({});
  const double per_axis = 1 / Dot(half_axis, half_axis);
  // Cross products do not cancel where the segments are nearly parallel.
  const Vec3d across = Cross(half_axis, edge);
  const Vec3d point = on_edge(
      half_axis *
      clamped(Dot(Cross(from, edge), across) / Dot(across, across), -1));
  return half_axis * clamped(Dot(point, half_axis) * per_axis, -1) - point;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_TRIANGLE_GAP_H_
