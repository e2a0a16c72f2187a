#ifndef HULLCAST_CORE_BEZIER_SEGMENT_FRAME_H_
#define HULLCAST_CORE_BEZIER_SEGMENT_FRAME_H_

#include <algorithm>

#include "core/geometry/point2.h"

namespace hullcast::bezier {

// No error bound is smaller, so that the bounds also cover underflow.
inline constexpr double kLeastError = 1e-280;

// `vector` in the axes whose x runs along the unit vector `axis`, and back.
inline Point2 RotateInto(Point2 axis, Point2 vector) {
  return {Dot(axis, vector), Cross(axis, vector)};
}
inline Point2 RotateOutOf(Point2 axis, Point2 vector) {
  return RotateInto({axis.x, -axis.y}, vector);
}

// In radians from +x towards +y.
inline double AngleOf(Point2 vector) { return std::atan2(vector.y, vector.x); }

// The vector to `point` from the nearest point of the segment that runs from
// (0, 0) to (length, 0).
inline Point2 OffsetFromSegment(double length, Point2 point) {
  return {point.x - std::clamp(point.x, 0.0, length), point.y};
}

// Coordinates in which a segment runs from (0, 0) to (length, 0). Distances are
// kept, so nothing is squared, and nothing overflows or underflows.
struct SegmentFrame {
  static SegmentFrame Of(const Segment2& segment) {
    const double length = Length(segment.b - segment.a);
    // So short a segment is a point, to within every error bound.
    if (length < kLeastError / 4) return {segment.a, {1, 0}, 0};
    return {segment.a, (segment.b - segment.a) / length, length};
  }

  Point2 ToFrame(Point2 point) const {
    return RotateInto(direction, point - origin);
  }
  // The point at the distance `x` along the segment's line.
  Point2 At(double x) const { return origin + direction * x; }
  Point2 end() const { return At(length); }
  Point2 normal() const { return {-direction.y, direction.x}; }

  Point2 NearestTo(Point2 point) const {
    return At(std::clamp(ToFrame(point).x, 0.0, length));
  }
  double DistanceTo(Point2 point) const {
    return Length(OffsetFromSegment(length, ToFrame(point)));
  }

  Point2 origin;
  Point2 direction;
  double length;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_SEGMENT_FRAME_H_
