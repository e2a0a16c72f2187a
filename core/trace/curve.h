// A polynomial curve in three dimensions: a parabola or a Bézier curve, in the
// one form that the narrow phase in contact.h reads.

#ifndef HULLCAST_CORE_TRACE_CURVE_H_
#define HULLCAST_CORE_TRACE_CURVE_H_

#include <cstddef>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/trace/arc.h"

namespace hullcast::trace {

inline constexpr int kMaxDegree = 15;

class Curve {
 public:
  // `arc`, for t from 0 to `end`.
  void SetParabola(const Arc& arc, Vec3f acceleration, double end);
  // For t from 0 to 1. There are from 1 to kMaxDegree + 1 control points.
  void SetBezier(absl::Span<const Vec3f> control_points);

  double end() const { return end_; }
  // No coordinate strays further than this from its value at the start.
  double size() const { return size_; }

  Vec3d At(double t) const {
    Vec3d point = powers_[degree_];
    for (int i = degree_ - 1; i >= 0; --i) point = point * t + powers_[i];
    return point;
  }

  Vec3d VelocityAt(double t) const {
    Vec3d velocity;
    for (int i = degree_; i > 0; --i) velocity = velocity * t + powers_[i] * i;
    return velocity;
  }

  // Points whose convex hull holds the second derivative at every t. So from
  // `a` to `b` the curve lies in the hull of At(a), At(b), and the middle of
  // those two less (b - a)² / 4 times each of these.
  absl::Span<const Vec3d> accelerations() const {
    return {accelerations_, static_cast<size_t>(degree_ - 1)};
  }

  // Bounds the offsets of any piece of this `width` from its chord, at equal t.
  Box3d StrayFromChord(double width) const;

  // The greatest acceleration against `direction`. It may be negative.
  double PullAgainst(Vec3d direction) const;

  // A time before which the curve has not moved by `drop` against `direction`
  // from where it is at `from`. It is usually the time when it has done so, to
  // within `slack`; any time after `to` means that it does not by then.
  double TimeToDrop(Vec3d direction, double drop, double slack, double from,
                    double to) const;

 private:
  // At least 2: lower degrees have coefficients of zero.
  int degree_ = 2;
  double end_ = 0;
  double size_ = 0;
  // The coefficients of 1, t, t² and so on.
  Vec3d powers_[kMaxDegree + 1];
  Vec3d accelerations_[kMaxDegree - 1];
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CURVE_H_
